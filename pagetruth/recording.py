"""Recording a Playwright script as a trajectory."""

import asyncio
import contextlib
import os
import warnings
from typing import Any, Self

from playwright import async_api, sync_api

from pagetruth.browser.capture.calls import with_async_api, with_sync_api
from pagetruth.reading import Dataset, open_dataset
from pagetruth.records.errors import InputError
from pagetruth.store.shot import Shot, StoredShot
from pagetruth.tasks.recording.finishing import recorded_page, redactor_of
from pagetruth.tasks.recording.recorder import Recorder

Place = str | os.PathLike[str]


class NotRecordedWarning(UserWarning):
    """The script ran, but did something that a trajectory cannot express."""


class Recording:
    """What `record` gives: `with` it for Playwright's sync API, `async with` for the async one."""

    shot: StoredShot | None = None
    """Once it is stored: the first screen, with the trajectory."""
    problem: str | None = None
    """Why nothing was stored."""

    def __init__(self, page: Any, dataset: Place, goal: str, index: Place | None) -> None:
        if not isinstance(page, sync_api.Page | async_api.Page):
            raise InputError(f"record() needs a Playwright page, not a {type(page).__name__}.")
        if not isinstance(goal, str) or not goal.strip():
            raise InputError("record() needs a goal in words, such as goal='Open an issue'.")
        if (browser := page.context.browser) and browser.browser_type.name != "chromium":
            raise InputError(f"Only Chromium can be recorded, not {browser.browser_type.name}.")
        self._page, self._goal, self._place = page, goal.strip(), (dataset, index)
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        if isinstance(self._page, async_api.Page):
            raise InputError("This page is of Playwright's async API: use `async with record(…)`.")
        return self._start()

    def __exit__(self, kind: object, *_: object) -> None:
        with self._stack:
            if kind is None:
                with_sync_api(self._recorder.finish)
                self._store()

    async def __aenter__(self) -> Self:
        if not isinstance(self._page, async_api.Page):
            raise InputError("This page is of Playwright's sync API: use a plain `with record(…)`.")
        return self._start()

    async def __aexit__(self, kind: object, *_: object) -> None:
        with self._stack:
            if kind is None:
                await with_async_api(self._recorder.finish)
                await asyncio.to_thread(self._store)

    def _start(self) -> Self:
        """The dataset is opened first, so that a bad one is refused before the script runs."""
        self._dataset = self._stack.enter_context(open_dataset(*self._place, create=True))
        self._recorder = Recorder(self._page)
        self._stack.enter_context(self._recorder.watching())
        return self

    def _store(self) -> None:
        self.problem = problem_of(self._recorder)
        if self.problem:
            warnings.warn(f"Nothing was recorded: {self.problem}.", NotRecordedWarning, 3)
        else:
            self.shot = store(self._recorder, self._dataset, self._goal)


def record(page: Any, dataset: Place, *, goal: str, index: Place | None = None) -> Recording:
    """Store what the block does to `page` as a trajectory, unless it raises."""
    return Recording(page, dataset, goal, index)


def problem_of(recorder: Recorder) -> str | None:
    if recorder.problem:
        return redactor_of(recorder.take).text(recorder.problem)
    return None if recorder.take.steps else "no action was taken on the page"


def store(recorder: Recorder, dataset: Dataset, goal: str, name: str = "") -> StoredShot:
    """As a newer version of any with its start URL and name. The default name is its goal."""
    page = recorded_page(recorder.take, goal)
    return dataset.add(Shot(page), name=name or page.record.trajectories[0].goal)
