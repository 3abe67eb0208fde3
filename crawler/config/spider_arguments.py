"""Separates Pagetruth's spider arguments from those that a subclass adds."""

import inspect
import logging
from collections.abc import Mapping

from scrapy import Spider
from scrapy.settings import BaseSettings

from crawler.config.arguments import Arguments, parse_arguments
from pagetruth.records.options.arguments import ARGUMENTS
from pagetruth.records.values import near_miss

logger = logging.getLogger("pagetruth")

_USUAL_NAMES = ("tasks", "reset")
"""A subclass may have these for its own ends, as in `self.tasks = []`."""


def arguments_of(
    spider: Spider, given: Mapping[str, object], settings: BaseSettings, is_subclass: bool
) -> Arguments:
    """As in any spider, an argument becomes an attribute, and a subclass may set that itself."""
    ours = {n: v for n, v in given.items() if not (is_subclass and _is_its_own(spider, n))}
    for name in ARGUMENTS:
        value = getattr(spider, name, None)
        if name in _USUAL_NAMES and not isinstance(value, ARGUMENTS[name].type | str):
            continue
        if value is not None and not callable(value):
            ours[name] = value if name in vars(spider) or name not in given else given[name]
    if limit := settings.getint("DEPTH_LIMIT"):
        ours.setdefault("depth", limit)
    domains = getattr(spider, "allowed_domains", None) or ()
    return parse_arguments(ours | {"_start_urls": spider.start_urls, "_domains": domains})


def _is_its_own(spider: Spider, name: str) -> bool:
    if name in ARGUMENTS or name.startswith("_"):
        return False
    classes = type(spider).__mro__
    if any(
        name in {*vars(c), *inspect.get_annotations(c), *inspect.signature(c.__init__).parameters}  # type: ignore[misc]
        for c in classes
    ):
        return True
    if near_miss(name, ARGUMENTS):
        return False
    logger.warning(
        "%s does not declare the argument %s. It is set as an attribute.", classes[0].__name__, name
    )
    return True
