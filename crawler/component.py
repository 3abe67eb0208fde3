"""Lets Scrapy, which passes a component only the crawler, build one with its own arguments."""

import functools
from typing import Any, Self, cast
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.signalmanager import SignalManager

Factory = functools.partial[Any]
"""A component's class with its arguments."""

_registered: WeakKeyDictionary[Crawler, tuple[list[Factory], dict[type, "Component"]]] = (
    WeakKeyDictionary()
)


def register(crawler: Crawler, factories: list[Factory]) -> None:
    _registered[crawler] = factories, {}
    crawler.signals.connect(_forget, signals.engine_stopped)


def _forget(sender: Crawler) -> None:
    _registered.pop(sender, None)


class Component:
    """Built with the arguments that `crawler.assembly` has registered, and off without any."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Gives the same one each time, so that one download handler serves http and https."""
        factories, built = _registered.get(crawler, ([], {}))
        if cls not in built:
            # The settings may name a subclass.
            if not (factory := next((f for f in factories if f.func in cls.__mro__), None)):
                raise NotConfigured
            built[cls] = cls(*factory.args, **factory.keywords)
            built[cls].connect(crawler.signals)
        return cast(Self, built[cls])

    def connect(self, manager: SignalManager) -> None:
        """Subscribes to the signals that it needs."""
