import asyncio
import contextlib

import pytest

from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.process.provider import Provider, ProviderConfig
from pagetruth.browser.session.session import open_session
from pagetruth.browser.tab.tab import TabKey
from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.records.viewports import viewport_named


class Blocking:
    """A session whose calls wait for their results."""

    def __init__(self, session, run):
        self._session, self._run = session, run

    def __getattr__(self, name):
        return lambda *arguments: self._run(getattr(self._session, name)(*arguments))


@pytest.fixture(scope="module")
def browser():
    with asyncio.Runner() as runner:
        launch = ProviderConfig(launch_options(find_chromium(), {}))
        instance = runner.run(Instance(Provider, launch, 1 << 30).start())
        yield instance, runner.run
        runner.run(instance.close())


@pytest.fixture
def new_session(browser, site):
    """Opens a session that may reach `site` only."""
    (instance, run), stack = browser, contextlib.AsyncExitStack()

    def new_session(viewport="desktop", policy=None, deadline=60):
        key = TabKey(viewport_named(viewport), Policy(own=("127.0.0.1", site.port)))
        config = CaptureConfig("png", 85, 8000, deadline, True)
        opening = open_session(instance.devtools, Connector(), key, config, policy)
        return Blocking(run(stack.enter_async_context(opening)), run)

    yield new_session
    run(stack.aclose())
