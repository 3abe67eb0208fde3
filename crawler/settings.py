"""Defaults. Each can be changed with `-s NAME=VALUE`, or PAGETRUTH_NAME in the environment."""

import os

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
PAGE_DEADLINE = 45
CONSENT = "decline"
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
SERVE_TOKEN = ""
SERVE_WORKER = True

CONCURRENT_REQUESTS = 6
CONCURRENT_REQUESTS_PER_DOMAIN = 3
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0
RETRY_TIMES = 1
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "Pagetruth"

SCHEDULER = "crawler.frontier.scheduler.FrontierScheduler"
DOWNLOAD_HANDLERS = {
    "http": "crawler.browser.handler.CaptureHandler",
    "https": "crawler.browser.handler.CaptureHandler",
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}
DOWNLOADER_MIDDLEWARES = {
    "crawler.middlewares.reuse.ReuseMiddleware": 60,
    "crawler.middlewares.fallback.HttpFallbackMiddleware": 80,
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    # The browser has the cookies, and UPSTREAM_PROXY names the proxy.
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    # The browser follows refreshes, and the frontier makes the retries.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
}
ITEM_PIPELINES = {
    "crawler.pipelines.store.StorePipeline": 100,
    "crawler.pipelines.index.IndexPipeline": 200,
    "crawler.pipelines.score.ScorePipeline": 300,
    "crawler.pipelines.follow.FollowPipeline": 900,
}
EXTENSIONS = {
    "crawler.reporting.progress.Progress": 100,
    "crawler.reporting.manifest.Manifest": 200,
    "crawler.reporting.presence.Presence": 300,
    "crawler.intake.Intake": 400,
    "scrapy.extensions.logstats.LogStats": None,
}
FEED_EXPORTERS = {"csv": "crawler.feeds.SpreadsheetSafeExporter"}
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "WARNING"
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

declared_names = [name for name in dir() if name.isupper()]

globals().update(
    (name.removeprefix("PAGETRUTH_"), value)
    for name, value in os.environ.items()
    if name.startswith("PAGETRUTH_")
)
