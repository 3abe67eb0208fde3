"""For a settings module of your own: `from pagetruth.settings import *`."""

import pagetruth.cli  # noqa: F401  finds our packages, even beside a user's crawler.py
from crawler.settings import *  # noqa: F403
