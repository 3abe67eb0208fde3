"""Recording the tests of a pytest-playwright suite."""

import contextlib
import inspect
import re
from collections.abc import Generator
from typing import Any

import pytest
from playwright import async_api, sync_api

from pagetruth.browser.capture.calls import with_sync_api
from pagetruth.reading import open_dataset
from pagetruth.recording import problem_of, store
from pagetruth.records.errors import PagetruthError
from pagetruth.tasks.recording.recorder import Recorder

_STORED = "stored"


class _Test:
    """The pages of one test, from the moment at which a fixture makes them."""

    def __init__(self) -> None:
        self.recorders: dict[Any, Recorder] = {}
        self.watching = contextlib.ExitStack()
        self.has_begun = False
        self.has_passed = True
        self.problem = ""

    def notice(self, value: object) -> None:
        if isinstance(value, async_api.Page | async_api.BrowserContext):
            self.problem = "the option records only the sync API; use `async with record(…)`"
        elif isinstance(value, sync_api.BrowserContext):
            listener = lambda page: self.notice(page)  # noqa: E731  (one for each context)
            value.on("page", listener)
            self.watching.callback(value.remove_listener, "page", listener)
        elif isinstance(value, sync_api.Page) and value not in self.recorders:
            self.recorders[value] = recorder = Recorder(value)
            self.watching.enter_context(recorder.watching())
            if not self.has_begun:
                recorder.prepare()


class SuiteRecorder:
    def __init__(self, config: pytest.Config, dataset: str) -> None:
        try:
            self._dataset = open_dataset(dataset, create=True)
        except PagetruthError as error:
            raise pytest.UsageError(f"--pagetruth-record: {error}") from None
        config.add_cleanup(self._dataset.close)
        self._place = dataset
        self._test = _Test()
        self._outcomes: dict[str, str] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None]:
        self._test = _Test()
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        self._test.notice(value := (yield))
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        test = self._test
        for value in getattr(item, "funcargs", {}).values():  # those of earlier tests too
            test.notice(value)
        test.has_begun = True
        for recorder in test.recorders.values():
            recorder.begin()
        with test.watching:
            yield
            for recorder in list(test.recorders.values()):
                with_sync_api(recorder.finish)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report, test = (yield), self._test
        test.has_passed &= report.passed
        if not test.has_passed:
            test.watching.close()
        elif report.when == "teardown" and (test.recorders or test.problem):
            report.pagetruth = self._store(test, item)  # xdist sends it on with the report
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := getattr(report, "pagetruth", None):
            self._outcomes[report.nodeid] = outcome

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        left_out = {test: why for test, why in self._outcomes.items() if why != _STORED}
        terminalreporter.section("pagetruth")
        for test, why in left_out.items():
            terminalreporter.line(f"Not recorded: {test}: {why}")
        count = len(self._outcomes) - len(left_out)
        terminalreporter.line(f"Trajectories stored in {self._place}: {count}")

    def _store(self, test: _Test, item: pytest.Item) -> str:
        recorders = list(test.recorders.values())
        used = [each for each in recorders if each.take.steps or each.problem] or recorders[:1]
        if problem := test.problem or next(filter(None, map(problem_of, used)), None):
            return problem
        if len(used) > 1:
            return "it acts on several pages"
        try:
            store(used[0], self._dataset, _goal_of(item), item.nodeid)
        except PagetruthError as error:
            return str(error)
        return _STORED


def _goal_of(item: pytest.Item) -> str:
    """The docstring's first paragraph, or else the name as a sentence."""
    paragraph = inspect.cleandoc(getattr(item, "function", item).__doc__ or "").split("\n\n")[0]
    name = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda m: f" {m[0].lower()}", item.name)
    words = " ".join(name.partition("[")[0].removeprefix("test").replace("_", " ").split())
    return " ".join(paragraph.split()) or words[:1].upper() + words[1:] or item.name
