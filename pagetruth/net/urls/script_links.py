"""The addresses that elements other than `<a href>` declare, for a router or a script to go to."""

import functools
import re
from urllib.parse import urlsplit

from pagetruth.records.record import Element, Record

_OF_ROUTERS = ("routerlink", "ng-reflect-router-link", "to")
_ADDRESS = re.compile(r"(https?://|\.{0,2}/|#[/!]|[\w-]+[/.?])[^\s,{}…]*")
_ONLY_GOES = re.compile(
    r"""(?:window\.|document\.)?(?:location(?P<is_hash>\.hash)?(?:\.href)?\s*=|location\.assign\("""
    r"""|history\.pushState\([^,()]*,[^,()]*,)\s*(?P<quote>["'])(?P<to>[^"']+)(?P=quote)\s*\)?"""
    r"""[\s;]*(?:return false;?)?"""
)
_NO_LINKS = {"a", "img", "input", "link", "script", "source", "style", "use", "video"}
_LOADS_IN_PLACE = ("data-toggle", "data-bs-toggle", "data-target", "data-bs-target")


class ScriptLinks:
    def __init__(self, record: Record) -> None:
        self._record = record

    def href_of(self, element: Element) -> str | None:
        """What its `href` would be if it were a link."""
        own = element.attributes
        if not own or (element.tag in {"a", "area"} and "href" in own):
            return None
        for name in _OF_ROUTERS:
            if (route := own.get(name, "")).startswith("/") and _ADDRESS.fullmatch(route):
                return self._before_routes + route
        if goes := "onclick" in own and _ONLY_GOES.fullmatch(own["onclick"].strip()):
            return "#" + goes["to"].removeprefix("#") if goes["is_hash"] else goes["to"]
        href = own.get("data-href") or ("-" in element.tag and own.get("href"))
        if not href or element.tag in _NO_LINKS or any(name in own for name in _LOADS_IN_PLACE):
            return None
        return href if _ADDRESS.fullmatch(href) else None

    @functools.cached_property
    def _before_routes(self) -> str:
        """A router's paths go in the fragment if the page's others do, or else below its base."""
        record = self._record
        hrefs = [e.attributes.get("href", "") for e in record.elements if e.tag == "a"]
        for known in [f"#{urlsplit(record.final_url).fragment}", *hrefs]:
            if known.startswith(("#/", "#!/")):
                return known.partition("/")[0]
        return (
            "." if any(e.tag == "base" and "href" in e.attributes for e in record.elements) else ""
        )
