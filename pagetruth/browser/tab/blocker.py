"""Keeping a page from its third parties' analytics and advertising."""

import base64
from collections import Counter

from pagetruth.browser.devtools.interception import Interceptors, Pattern, Paused
from pagetruth.net.blocklist import BlockList
from pagetruth.net.urls import BadUrlError, parse_url

_KINDS = {
    "Script": "script",
    "XHR": "xmlhttprequest",
    "Fetch": "xmlhttprequest",
    "Ping": "ping",
    "Image": "image",
    "Document": "subdocument",
}
"""From DevTools' resource types to those of block lists."""
_HOSTS_NAMED = 50
_URL_LENGTH = 4096
_CLEAR_PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


class Blocker:
    """For one page. What its own site serves is never blocked, so no rule can break that."""

    def __init__(self, rules: BlockList, frame_id: str, interceptors: Interceptors) -> None:
        self._rules = rules
        self._frame_id = frame_id
        self._page_url = self._site = ""
        self._hosts = Counter[str]()
        self.has_blocked_code = False
        self.close = interceptors.add(self._check, *(Pattern(kind=kind) for kind in _KINDS))

    @property
    def blocked(self) -> dict[str, int]:
        """How many requests, for the hosts with the most."""
        return dict(sorted(self._hosts.most_common(_HOSTS_NAMED)))

    async def _check(self, paused: Paused) -> None:
        kind = _KINDS.get(paused.event["resourceType"])
        if paused.body is _CLEAR_PIXEL:  # answered again, so that no archive takes it for real
            _refuse(paused, "image")
        if paused.is_response or not kind:
            return
        try:
            address = parse_url("/".join(paused.url.split("/", 3)[:3]))
        except BadUrlError:
            return
        url = paused.url[:_URL_LENGTH]
        if paused.is_document and paused.event["frameId"] == self._frame_id:
            self._page_url, self._site = url, address.site
        elif address.site != self._site and self._rules.matches(url, self._page_url, kind):
            self._hosts[address.hostname] += 1
            self.has_blocked_code |= kind in {"script", "xmlhttprequest"}
            _refuse(paused, kind)


def _refuse(paused: Paused, kind: str) -> None:
    """As ad blockers do, which sites expect; but with no sign of a broken picture or frame."""
    if kind == "image":
        headers = {"Content-Type": "image/gif", "Cache-Control": "no-store"}
        paused.fulfil(_CLEAR_PIXEL, headers | {"Access-Control-Allow-Origin": "*"})
    else:
        paused.fail("Aborted" if paused.is_document else "BlockedByClient")


class TrackersNeededError(Exception):
    """The page shows nothing, or a wall, while something that it asked for is blocked."""
