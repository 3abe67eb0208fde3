"""From a Scrapy request to what the browser is to do."""

from collections.abc import Mapping

from scrapy import Request, Spider
from scrapy.settings import BaseSettings

from crawler.downloader.contexts import DEFAULT, Context, Contexts
from crawler.downloader.messages import (
    CLEANUP,
    FILE_NAME,
    REDIRECT_CHECK,
    ROW_ID,
    STOPWATCH,
    policy_of,
)
from crawler.downloader.page_methods import FEATURES, script_for
from pagetruth.browser.capturer import Visit
from pagetruth.browser.tab.scripted import PageScript
from pagetruth.browser.tab.tab import TabKey
from pagetruth.browser.tab.target import Stopwatch
from pagetruth.frontier import Entry
from pagetruth.net.addresses import Network
from pagetruth.net.credentials import Cookie, Credentials, Login, checked_headers
from pagetruth.net.urls import PageUrl, is_ip_address, parse_url
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError
from pagetruth.records.record import Profile
from pagetruth.records.viewports import viewport_named

_REFUSED_META = {
    "proxy": "set UPSTREAM_PROXY",
    "bindaddress": "set UPSTREAM_PROXY",
    "cookiejar": "name a playwright_context",
    "dont_redirect": "the browser follows redirects",
    "handle_httpstatus_all": "an error page is never captured",
    "handle_httpstatus_list": "an error page is never captured",
    "playwright_page": "a page serves one request; name a playwright_context to keep its cookies",
}
_NOT_WITH_TASKS = (
    "playwright_include_page",
    "playwright_page_init_callback",
    "playwright_page_methods",
)


class Visits:
    """`login` is the run's. It is used for the entries that were listed with it."""

    def __init__(
        self,
        spider: Spider,
        settings: BaseSettings,
        contexts: Contexts,
        login: Login,
        networks: tuple[Network, ...],
    ) -> None:
        self._spider = spider
        self._settings = settings
        self._contexts = contexts
        self._login = login
        self._networks = networks

    def for_request(self, request: Request, entry: Entry) -> Visit:
        """Raises InputError for what is not supported."""
        _refuse_unsupported(request)
        if entry.states and entry.states.kinds and request.meta.get("playwright_include_page"):
            raise InputError("playwright_include_page is not supported with states.")
        if entry.states and entry.states.tasks:
            for key in filter(request.meta.get, _NOT_WITH_TASKS):
                raise InputError(f"{key} is not supported with tasks: they start from a URL.")
        meta, page, listed = request.meta, parse_url(request.url), entry.rules.profile or Profile()
        context = self._context(request)
        visitor = Visitor(
            listed.locale,
            listed.timezone,
            listed.color_scheme,
            checked_headers(request.headers.to_unicode_dict(), "The request"),
            self._login if listed.login else Login(),
        ).overridden_by(context.visitor)
        headers = dict(visitor.headers)
        agent, referrer = headers.pop("user-agent", None), headers.pop("referer", None)
        script = self._script(request, context, page)
        kept = script.context.login if script and script.context else None
        cookies = _cookies(request, page)
        given, credentials = (
            Credentials.for_page(page, headers, Login(login.cookies + cookies, login.origins))
            for login in (visitor.login, visitor.login if kept is None else kept)
        )
        profile = Profile(
            listed.id,
            visitor.locale,
            visitor.timezone,
            visitor.color_scheme,
            agent,
            headers=tuple(name for name, _ in credentials.headers) if credentials else (),
            login=bool(credentials and credentials.login),
            from_archive=listed.from_archive,
        )
        return Visit(
            url=request.url,
            name=meta.get(FILE_NAME) or meta.get(ROW_ID, entry.id),
            key=TabKey(
                viewport_named(entry.viewport),
                policy_of(request, self._networks),
                None if profile == Profile() else profile,
                credentials,
            ),
            given=given,
            referrer=referrer,
            check_redirect=meta.get(REDIRECT_CHECK),
            script=script,
            keep_open=meta[CLEANUP] if meta.get("playwright_include_page") else None,
            states=entry.states,
            stopwatch=meta.get(STOPWATCH) or Stopwatch(),
        )

    def _context(self, request: Request) -> Context:
        name, own = (
            request.meta.get("playwright_context"),
            request.meta.get("playwright_context_kwargs"),
        )
        if own is not None and not (name and name != DEFAULT and name in self._contexts.named):
            context = Context.read(own, "playwright_context_kwargs")
            return self._contexts.keep(name, context) if name else context
        return self._contexts.named.get(name or DEFAULT, Context())

    def _script(self, request: Request, context: Context, page: PageUrl) -> PageScript | None:
        """None if the request needs nothing of Playwright."""
        is_asked_for = any(map(request.meta.get, FEATURES))
        if not (is_asked_for or context.options or self._settings["PLAYWRIGHT_ABORT_REQUEST"]):
            return None
        script = script_for(request, self._spider, self._settings)
        script.context_options = dict(context.options)
        if basic := context.options.get("http_credentials"):  # any host could ask for them
            script.context_options["http_credentials"] = {"origin": page.origin, **basic}
        if name := request.meta.get("playwright_context"):
            script.context = self._contexts.state_of(name, page.site)
        return script


def _refuse_unsupported(request: Request) -> None:
    for key in filter(request.meta.get, map(str, request.meta)):
        is_unknown = key.startswith("playwright_") and key not in FEATURES
        if key in _REFUSED_META or is_unknown:
            reason = _REFUSED_META.get(key, f"there are {', '.join(FEATURES)}")
            raise InputError(f"The meta key {key} is not supported for a page: {reason}.")
    if request.method != "GET" or request.body:
        raise InputError(
            f"A {request.method} or a body is not supported for a page: use a PageMethod."
        )
    if request.meta.get("playwright_include_page") and CLEANUP not in request.meta:
        raise InputError("playwright_include_page is not supported with engine.download.")


def _cookies(request: Request, page: PageUrl) -> tuple[Cookie, ...]:
    given = request.cookies
    listed = (
        [{"name": n, "value": v} for n, v in given.items()] if isinstance(given, Mapping) else given
    )
    cookies = []
    for cookie in listed:
        texts = {
            k: v.decode() if isinstance(v, bytes) else str(v)
            for k, v in cookie.items()
            if v is not None
        }
        domain = f".{texts['domain'].lstrip('.')}" if "domain" in texts else page.hostname
        own = Cookie(
            texts["name"],
            texts["value"],
            page.hostname if is_ip_address(page.hostname) else domain,
            texts.get("path", "/"),
            secure=bool(cookie.get("secure")),
        )
        if not own.belongs_to(page):
            raise InputError(f"The cookie {own.name} is for another site, which is not supported.")
        cookies.append(own)
    return tuple(cookies)
