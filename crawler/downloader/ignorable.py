"""Under Scrapy, the errors that end an attempt are its IgnoreRequest too, as errbacks expect."""

from scrapy.exceptions import IgnoreRequest

from pagetruth.net.failures import AttemptError, DeferPage, PageError


def make_errors_ignorable() -> None:
    """They cannot be declared so, since capturing must work without Scrapy."""
    for error in (PageError, DeferPage):
        error.__bases__ = (AttemptError, IgnoreRequest)
