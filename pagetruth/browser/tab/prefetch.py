"""Keeping a page from fetching its own links in advance, since one of them may act.

Speculation rules are not seen here. A switch in `launch.py` holds them back.
"""

from pagetruth.browser.devtools.interception import Interceptors, Pattern, Paused
from pagetruth.net.urls.action_urls import is_action_url

_OF_SCRIPTS = {"purpose", "x-purpose", "x-sec-purpose", "next-router-prefetch"}


def refuse_prefetches(interceptors: Interceptors) -> None:
    interceptors.add(_check, Pattern(kind="Fetch"), Pattern(kind="XHR"))


async def _check(paused: Paused) -> None:
    """Refuse all the browser's prefetches, and a script's only if its URL may act."""
    names = {name.lower() for name in paused.event["request"]["headers"]}
    is_unwanted = "sec-purpose" in names or (names & _OF_SCRIPTS and is_action_url(paused.url))
    if is_unwanted and not paused.is_response:
        paused.fail()
