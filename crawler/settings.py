"""Defaults. Each can be changed with `-s NAME=VALUE`, or PAGETRUTH_NAME in the environment."""

from crawler.config.environment import settings_in_environment

BOT_NAME = "pagetruth"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

# Pagetruth's own settings; docs/settings.md describes them.
STORE_URI = "./dataset"
INDEX_URI = ""
FRONTIER_URI = ""
SCORER_URI = ""
FOLLOW_THRESHOLD = 0.5
SCREENSHOT_FORMAT = "png"
SCREENSHOT_QUALITY = 85
SCREENSHOT_MAX_HEIGHT = 8000
COMPACT = False
ARCHIVE = False
PROCESSES = 1
PAGE_DEADLINE = 45
CONSENT = "decline"
POPUPS = "close"
BLOCK_TRACKERS = True
BLOCK_LISTS = ""
PAGE_MEMORY_LIMIT = 1024
CHROMIUM_PATH = ""
CHROMIUM_SANDBOX = True
ALLOWED_NETWORKS = ""
UPSTREAM_PROXY = ""
CONTACT = ""
RESPECT_OPT_OUT = True
OUTAGE_PATIENCE = 300
PROGRESS_INTERVAL = 60
QUIET = "auto"
ELEMENT_ITEMS = False
SERVE_TOKEN = ""
SERVE_WORKER = True

CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 3
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0
RETRY_TIMES = 1
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "Pagetruth"

FEED_EXPORTERS = {"csv": "crawler.extensions.feeds.SpreadsheetSafeExporter"}
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "WARNING"
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

declared_names = [name for name in dir() if name.isupper()]
before_environment = {name: globals()[name] for name in declared_names}

globals().update(settings_in_environment())
