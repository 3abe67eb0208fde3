"""Parsing and normalising URLs, and finding the site that each belongs to."""

import functools
import ipaddress
import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import idna
from w3lib.url import canonicalize_url, safe_url_string

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_LENGTH = 4096

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+-]*):(?!\d+(?:[/?#]|$))")
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:/?#]*)(?::([^/?#]*))?([/?#].*)?", re.DOTALL)
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]{0,200}){0,15}/?", re.ASCII)
"""A path that needs no escaping. Most do not, and escaping is slow."""
_TRACKING = re.compile(
    r"(utm_[^=]*|gclid|gclsrc|gad_source|gad_campaignid|dclid|gbraid|wbraid|srsltid|fbclid|igshid"
    r"|msclkid|twclid|ttclid|yclid|li_fat_id|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc|_hsmi|__hstc"
    r"|__hssc|__hsfp|hsctatracking|vero_id|pk_campaign|pk_kwd|mtm_[^=]*"
    r"|jsessionid|phpsessid|aspsessionid\w*|session_?id|sessid|cfid|cftoken|oscsid|zenid)(=|$)"
    r"|sid=[0-9a-f]{32}$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*|/\([A-Z]\([\w-]+\)\)", re.IGNORECASE)


class BadUrlError(ValueError):
    """An unusable URL. The message completes "the address ...", and holds no password."""


class PageUrl(NamedTuple):
    """An http or https URL in ASCII."""

    scheme: str
    hostname: str
    port: int | None  # None for the scheme's default
    rest: str  # the path, query and fragment
    scheme_guessed: bool

    @property
    def host(self) -> str:
        return f"{self.hostname}:{self.port}" if self.port else self.hostname

    @property
    def endpoint(self) -> tuple[str, int]:
        """The host and port to connect to."""
        return self.hostname.strip("[]"), self.port or _DEFAULT_PORTS[self.scheme]

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def url(self) -> str:
        return self.origin + self.rest

    @property
    def site(self) -> str:
        """The registrable domain; for an IP address or a name without a dot, host and port."""
        return _registrable_domain(self.hostname) or self.host

    @property
    def key(self) -> str:
        """The canonical form for deduplication. It has no scheme, and is never fetched."""
        if self.rest and _PLAIN_PATH.fullmatch(self.rest):
            return self.host + self.rest
        document, _, route = self.without_noise().rest.partition("#")
        return self.host + _canonical(document) + (route and "#" + _canonical(f"/{route}")[1:])

    @property
    def route(self) -> str:
        """The fragment, if it chooses a screen of a single-page application: `/posts?page=2`."""
        return route_in(self.rest)

    @property
    def path(self) -> str:
        """The path, continued by that of the route."""
        path = re.split("[?#]", self.rest)[0]
        route = self.route.lstrip("!/").partition("?")[0]
        return f"{path.rstrip('/')}/{route}" if route else path

    @property
    def document(self) -> "PageUrl":
        """What the server is asked for."""
        return self._replace(rest=self.rest.partition("#")[0])

    def without_noise(self) -> "PageUrl":
        """Without tracking parameters, session ids, and a fragment that is not a route."""
        document, route = _without_noise(self.rest.partition("#")[0]), self.route
        return self._replace(rest=f"{document}#{route}" if route else document)


class Seed(PageUrl):
    """A seed URL with the other columns of its row. Compares equal to the plain URL."""

    columns: dict[str, str]

    @classmethod
    def of(cls, page: PageUrl, columns: dict[str, str] | None) -> PageUrl:
        if not columns:
            return page
        seed = cls(*page)
        seed.columns = columns
        return seed


def columns_of(page: PageUrl) -> dict[str, str] | None:
    return getattr(page, "columns", None)


def route_in(href: str) -> str:
    """The route in a link's fragment, without noise. Empty for an anchor, and for `#/`."""
    fragment = href.partition("#")[2].partition("#")[0]
    route = _without_noise(fragment) if fragment.startswith(("/", "!")) else ""
    return "" if route in {"/", "!", "!/"} else route


def parse_url(text: str) -> PageUrl:
    """Read a URL or a bare domain, for which https is assumed."""
    if len(text) > MAX_URL_LENGTH:
        raise BadUrlError(f"is longer than {MAX_URL_LENGTH} characters")
    scheme, remainder = _split_scheme(text)
    if "@" in remainder and "@" in re.split(r"[/?#]", remainder, maxsplit=1)[0]:
        raise BadUrlError("holds a user name or password" if scheme else "is an e-mail address")
    parts = _AUTHORITY.fullmatch(remainder)
    if not parts:
        raise BadUrlError("has no valid host name")
    hostname, port = _ascii_hostname(parts[1]), _port(parts[2])
    if not (scheme or port or "." in hostname or ":" in hostname or hostname == "localhost"):
        raise BadUrlError("is not a URL or a domain")
    guessed = not scheme and port not in _DEFAULT_PORTS.values()
    scheme = scheme or ("http" if port == 80 else "https")
    port = None if port == _DEFAULT_PORTS[scheme] else port
    return PageUrl(scheme, hostname, port, _ascii_rest(parts[3]), guessed)


def web_address(url: str) -> PageUrl | None:
    """None for the URL of a shot that is not from the web, such as a file or `about:blank`."""
    try:
        return parse_url(url)
    except BadUrlError:
        return None


def web_origin(url: str) -> PageUrl | None:
    """Also of a URL that could not be crawled, for its length or its password."""
    found = re.match(r"(?i)(https?://)(?:[^/?#]*@)?([^/?#]*)", url)
    return web_address(found[1] + found[2]) if found else None


def site_of(url: str) -> str:
    """Shots that are not from the web count as one site."""
    return origin.site if (origin := web_origin(url)) else "local"


@functools.cache
def _domain_splitter() -> "TLDExtract":
    from tldextract import TLDExtract  # slow to import, and most commands never need it

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def has_public_suffix(hostname: str) -> bool:
    return bool(_domain_splitter()(hostname).suffix)


def is_public_suffix(hostname: str) -> bool:
    return _domain_splitter()(hostname).suffix == hostname


def is_within(hostname: str, domain: str) -> bool:
    return f".{hostname}".endswith(f".{domain}")


def is_ip_address(hostname: str) -> bool:
    """Whether a host name that `parse_url` accepted is an IP address."""
    return hostname.startswith("[") or hostname.rpartition(".")[2].isdigit()


def internal_links(page: PageUrl, hrefs: list[str]) -> list[str]:
    """The other pages of `page`'s site among `hrefs`, once each and in order."""
    found, site = {page.key: ""}, page.site
    for href in dict.fromkeys(href if route_in(href) else href.partition("#")[0] for href in hrefs):
        if (link := _read_link(href)) and link[0] == site:
            found.setdefault(*link[1:])
    return list(found.values())[1:]


@functools.lru_cache(maxsize=8192)
def _read_link(href: str) -> tuple[str, str, str] | None:
    """A link's site, key and URL. Cached, since a site's pages share most of their links."""
    try:
        link = parse_url(href).without_noise()
    except BadUrlError:
        return None
    return None if link.scheme_guessed else (link.site, link.key, link.url)


def _without_noise(address: str) -> str:
    path, _, query = address.partition("?")
    path = _SESSION_IN_PATH.sub("", path) or "/"
    kept = "&".join(part for part in query.split("&") if part and not _TRACKING.match(part))
    return f"{path}?{kept}" if kept else path


def _canonical(address: str) -> str:
    return canonicalize_url("http://h" + address).removeprefix("http://h")


def _split_scheme(text: str) -> tuple[str | None, str]:
    match = _SCHEME.match(text)
    if not match:
        return None, text.removeprefix("//")
    scheme, remainder = match[1].lower(), text[match.end() :]
    if scheme not in _DEFAULT_PORTS:
        raise BadUrlError("is not http or https")
    if not remainder.startswith("//"):
        raise BadUrlError(f"lacks the // after {scheme}:")
    return scheme, remainder[2:]


def _ascii_hostname(name: str) -> str:
    try:
        if name.startswith("["):
            return f"[{ipaddress.IPv6Address(name[1:-1])}]"
        name = name.lower() if name.isascii() else idna.encode(name, uts46=True).decode()
        name = name.removesuffix(".")
        if is_ip_address(name):
            return str(ipaddress.IPv4Address(name))
    except ValueError:
        raise BadUrlError("has no valid host name") from None
    if len(name) > 253 or not _HOST_NAME.fullmatch(name):
        raise BadUrlError("has no valid host name")
    return name


def _port(text: str | None) -> int | None:
    if not text:
        return None
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 65536):
        raise BadUrlError("has no valid port")
    return int(text)


def _ascii_rest(rest: str | None) -> str:
    if not rest or _PLAIN_PATH.fullmatch(rest):
        return rest or "/"
    rest = "#".join(rest.split("#")[:2])  # escaped, an anchor would become part of its route
    try:
        parts = urlsplit(safe_url_string("http://h" + rest))
    except ValueError:
        raise BadUrlError("has characters that a URL cannot hold") from None
    escaped = parts._replace(path=parts.path or "/").geturl().removeprefix("http://h")
    if len(escaped) > MAX_URL_LENGTH - 300:
        raise BadUrlError(f"is longer than {MAX_URL_LENGTH} characters")
    return escaped


@functools.lru_cache(maxsize=4096)
def _registrable_domain(hostname: str) -> str | None:
    if is_ip_address(hostname) or "." not in hostname:
        return None
    if hostname.count(".") == 1:  # most of a ranking's rows, and no suffix list can change it
        return hostname
    parts = _domain_splitter()(hostname)
    if not parts.suffix:  # an unlisted ending, such as .test, counts as a suffix of one label
        return ".".join(hostname.split(".")[-2:])
    return parts.top_domain_under_public_suffix or hostname
