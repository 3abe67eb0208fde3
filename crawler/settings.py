"""Defaults. Each can be changed with `-s NAME=VALUE`, or PAGETRUTH_NAME in the environment."""

from crawler.environment import settings_in_environment
from pagetruth.records.options.settings import setting_defaults

BOT_NAME = "pagetruth"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

# STORE_URI and all others of docs/settings.md. They are declared in pagetruth/records/options/.
globals().update(setting_defaults())

DOWNLOAD_DELAY_JITTER = 0
ROBOTSTXT_USER_AGENT = "Pagetruth"

FEED_EXPORTERS = {"csv": "crawler.extensions.feeds.SpreadsheetSafeExporter"}
FEED_EXPORT_ENCODING = "utf-8"

REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

declared_names = [name for name in dir() if name.isupper()]

globals().update(settings_in_environment())
