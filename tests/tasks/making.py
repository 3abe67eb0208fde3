"""Making trajectories without a crawl, for pages on loopback."""

import asyncio
import contextlib
import dataclasses
from urllib.parse import urlsplit

from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.interception import Pattern
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.process.provider import Provider, ProviderConfig
from pagetruth.browser.session.session import NetworkPolicy, open_session
from pagetruth.browser.tab.tab import TabKey, open_tab
from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.net.urls.action_urls import is_action_url
from pagetruth.records.viewports import viewport_named
from pagetruth.tasks.attempt import Attempt
from pagetruth.tasks.environment import Sent
from pagetruth.tasks.maker import TaskMaker
from pagetruth.tasks.view import View

CONFIG = CaptureConfig("png", 85, 8000, 60, True)
UNTOUCHED = dataclasses.replace(CONFIG, declines_consent=False, closes_popups=False)


class PlainTraffic(NetworkPolicy):
    """Refuses all but GET, unless the application is disposable."""

    def __init__(self, is_disposable):
        self.sent, self.refused, self._is_disposable = [], 0, is_disposable

    async def apply(self, session):
        session.tab.interceptors.add(self._answer, Pattern())
        await session.tab.interceptors.enable()
        methods = {}

        def note(event, response):
            if response and (method := methods.get(event["requestId"], "GET")) != "GET":
                self.sent.append(Sent(method, response["url"], response["status"]))

        def note_request(event):
            note(event, event.get("redirectResponse"))
            methods[event["requestId"]] = event["request"]["method"]

        session.tab.cdp.on("Network.requestWillBeSent", note_request)
        session.tab.cdp.on("Network.responseReceived", lambda e: note(e, e["response"]))

    async def _answer(self, paused):
        is_get = paused.event["request"]["method"] == "GET"
        if not (paused.is_response or is_get or self._is_disposable):
            paused.fail()
            self.refused += 1


@dataclasses.dataclass
class PlainEnvironment:
    devtools: object
    url: str
    key: TabKey
    is_disposable: bool = False
    can_reset: bool = False
    opened: int = 0

    @contextlib.asynccontextmanager
    async def open(self):
        self.opened += 1
        traffic = PlainTraffic(self.is_disposable)
        async with open_session(
            self.devtools, Connector(), self.key, UNTOUCHED, traffic
        ) as session:
            await session.go_to(self.url)
            yield session, traffic

    async def may_visit(self, url):
        return urlsplit(url).netloc == urlsplit(self.url).netloc and not is_action_url(url)


class Workshop:
    """One browser. `credentials` are those of `Visitor.credentials_for`."""

    def __init__(self):
        self._runner = asyncio.Runner()
        self.run = self._runner.run
        launch = ProviderConfig(launch_options(find_chromium(), {}))
        self._instance = self.run(Instance(Provider, launch, 1 << 30).start())

    def close(self):
        self.run(self._instance.close())
        self._runner.close()

    def environment(self, url, disposable=False, viewport="desktop", credentials=None):
        address = urlsplit(url)
        policy = Policy(own=(address.hostname, address.port))
        key = TabKey(viewport_named(viewport), policy, None, credentials)
        return PlainEnvironment(self._instance.devtools, url, key, disposable)

    def capture(self, environment):
        """The whole page."""

        async def capture():
            devtools, key = environment.devtools, environment.key
            async with open_tab(devtools, Connector(), key, CONFIG.agent) as tab:
                return await capture_page(tab, environment.url, "page", CONFIG)

        return self.run(capture())

    def make(self, url, recipes=(), count=5, maker=None, **options):
        """The page's capture with its trajectories, and the maker, which knows what it dropped."""
        environment, maker = self.environment(url, **options), maker or TaskMaker(recipes)
        return self.run(maker.add_to(self.capture(environment), environment, count)), maker

    def attempt(self, url, work, **options):
        """The result of `await work(attempt)`, from the page's first screen."""
        environment = self.environment(url, **options)
        page = View(self.capture(environment))

        async def attempt():
            async with environment.open() as (session, traffic):
                attempt = Attempt(environment, session, traffic, page)
                await attempt.look()
                return await work(attempt)

        return self.run(attempt())
