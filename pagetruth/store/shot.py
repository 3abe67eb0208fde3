"""A capture as a program or a notebook uses it."""

import functools
import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from PIL import Image

from pagetruth.records.labels import Category
from pagetruth.records.record import Element, Record, StateRecord, decode_record
from pagetruth.records.rows import IndexedPage, Label, PageRow, Score
from pagetruth.records.states import ScreenState
from pagetruth.records.trajectories import Condition, StepAction, TaskKind, screens_of
from pagetruth.store.captures import (
    Capture,
    decode_image,
    key_beside,
    load_html,
    screen_keys,
    state_keys,
)
from pagetruth.store.files import FileStore
from pagetruth.store.overlay import draw_overlay
from pagetruth.store.saving import save_in_folder

_LONGEST_URL_SHOWN = 80


@dataclass(frozen=True)
class ShotStep:
    """An action, with the screen before it."""

    shot: "Shot"
    action: StepAction
    element_id: int | None

    @property
    def element(self) -> Element | None:
        """The action's target on that screen."""
        return next((e for e in self.shot.record.elements if e.id == self.element_id), None)


@dataclass(frozen=True)
class ShotTrajectory:
    """A `Trajectory` with shots in place of the names of its screens."""

    goal: str
    kind: TaskKind
    url: str
    steps: list[ShotStep]
    end: "Shot"
    check: list[Condition]
    is_replayed: bool


class Shot:
    """A screenshot with its labels."""

    def __init__(self, capture: Capture, whole_page: "Shot | None" = None) -> None:
        """For a state, `whole_page` is the page that it belongs to."""
        self._capture = capture
        self._whole_page = whole_page

    @functools.cached_property
    def record(self) -> Record:
        return self._capture.record

    @functools.cached_property
    def screenshot(self) -> bytes:
        """The image's file."""
        return self._capture.screenshot

    @functools.cached_property
    def image(self) -> Image.Image:
        return decode_image(self.screenshot)

    @functools.cached_property
    def html(self) -> str:
        """The page as rendered."""
        return self._capture.html

    @functools.cached_property
    def states(self) -> list["Shot"]:
        """The page's states, if they were asked for."""
        return [Shot(state, self) for state in self._capture.states]

    @functools.cached_property
    def trajectories(self) -> list[ShotTrajectory]:
        """The page's trajectories, if any were made or recorded."""
        shots = dict(zip(screens_of(self.record.trajectories), self._screens, strict=True))
        return [
            ShotTrajectory(
                each.goal,
                each.kind,
                each.url,
                [ShotStep(shots[step.screen], step.action, step.element) for step in each.steps],
                shots[each.end],
                each.check,
                each.is_replayed,
            )
            for each in self.record.trajectories
        ]

    @functools.cached_property
    def _screens(self) -> list["Shot"]:
        return [Shot(screen, self) for screen in self._capture.screens]

    @property
    def state(self) -> ScreenState | None:
        """How it was reached, if it is a state."""
        return self.record.state if isinstance(self.record, StateRecord) else None

    def overlay(self, categories: Iterable[str] = Category) -> Image.Image:
        """The screenshot with the boxes of these categories drawn on it."""
        return draw_overlay(Capture(self.record, self.screenshot), map(Category, categories))

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write its files, with its states and trajectories, as a crawl would.

        Gives the record's path. If another capture has its name there, a mark is added to it.
        """
        page = self._whole_page
        whole = Capture(page.record, page.screenshot) if page else None
        return save_in_folder(self.with_files(), whole, Path(folder))

    def with_files(self) -> Capture:
        """All that is stored of it. For Pagetruth's own use."""
        capture = Capture.packed(self.record, self.screenshot, self.html)
        return replace(
            capture,
            states=tuple(state.with_files() for state in self.states),
            screens=tuple(screen.with_files() for screen in self._screens),
        )

    def __repr__(self) -> str:
        return _described(self.record.url, self.record.viewport.name, len(self.record.elements))

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.overlay().save(file, "png", compress_level=3)
        return file.getvalue()


class StoredShot(Shot):
    """A shot in a dataset. Each file is read when it is first used."""

    def __init__(self, store: FileStore, page: IndexedPage, state_key: str = "") -> None:
        """A state or a trajectory's screen has its page's row, score and label."""
        self._store = store
        self._page = page
        self._whole_page = StoredShot(store, page) if state_key else None
        self._key = state_key or page.row.record or ""
        self.row: PageRow = page.row
        self.score: Score | None = page.score
        self.label: Label | None = page.label
        self.fit: bool | None = page.fit

    @functools.cached_property
    def record(self) -> Record:
        return decode_record(self._store.get(self._key))

    @functools.cached_property
    def screenshot(self) -> bytes:
        key = self._key == self.row.record and self.row.screenshot
        return self._store.get(key or key_beside(self._key, self.record.screenshot.file))

    @functools.cached_property
    def states(self) -> list[Shot]:
        keys = state_keys(self._key, self.record) if self.row.states else []
        return [StoredShot(self._store, self._page, key) for key in keys]

    @functools.cached_property
    def _screens(self) -> list[Shot]:
        keys = screen_keys(self._key, self.record)
        return [StoredShot(self._store, self._page, key) for key in keys]

    @functools.cached_property
    def html(self) -> str:
        return load_html(self._store, self._key, self.record)

    def __repr__(self) -> str:
        if self._key != self.row.record:
            return super().__repr__()
        return _described(self.row.url, self.row.viewport, self.row.elements or 0)


def _described(url: str, viewport: str, elements: int) -> str:
    shown = url if len(url) <= _LONGEST_URL_SHOWN else f"{url[:_LONGEST_URL_SHOWN]}..."
    return f"<Shot {shown} at {viewport}, {elements:,} elements>"
