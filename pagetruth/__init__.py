"""Screenshots of web pages, with labels that match the pixels. docs/python.md is the manual."""

import importlib
import sys
from types import TracebackType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagetruth.blocking import Capturer, capture, capture_html
    from pagetruth.browser.process.chromium import find_chromium
    from pagetruth.capturing import AsyncCapturer, capture_async, capture_html_async
    from pagetruth.errors import CaptureError
    from pagetruth.labelling import label, label_async
    from pagetruth.reading import Dataset, open_dataset
    from pagetruth.recording import NotRecordedWarning, Recording, record
    from pagetruth.records.errors import InputError, PagetruthError, StorageError
    from pagetruth.records.labels import Category, Consent, Doubt, Flag, Hidden, Popup
    from pagetruth.records.options.library import Options, PageOptions
    from pagetruth.records.outcomes import Outcome, Reason
    from pagetruth.records.record import Element, Profile, Record, StateRecord, Viewport
    from pagetruth.records.rows import IndexedPage, Label, PageRow, Score
    from pagetruth.records.states import Action, ScreenState, StateKind, Widget
    from pagetruth.records.trajectories import Condition, Step, StepAction, TaskKind, Trajectory
    from pagetruth.records.version import __version__
    from pagetruth.store.shot import Shot, ShotStep, ShotTrajectory, StoredShot

else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that reading a dataset never loads Playwright."""
        if name not in __all__:
            raise AttributeError(f"module 'pagetruth' has no attribute {name!r}")
        module = next(module for module, names in _MODULES.items() if name in names.split())
        return getattr(importlib.import_module(f"pagetruth.{module}"), name)

    def __dir__() -> list[str]:
        return __all__


_MODULES = {
    "blocking": "Capturer capture capture_html",
    "browser.process.chromium": "find_chromium",
    "capturing": "AsyncCapturer capture_async capture_html_async",
    "errors": "CaptureError",
    "labelling": "label label_async",
    "reading": "Dataset open_dataset",
    "recording": "NotRecordedWarning Recording record",
    "records.errors": "InputError PagetruthError StorageError",
    "records.labels": "Category Consent Doubt Flag Hidden Popup",
    "records.options.library": "Options PageOptions",
    "records.outcomes": "Outcome Reason",
    "records.record": "Element Profile Record StateRecord Viewport",
    "records.rows": "IndexedPage Label PageRow Score",
    "records.states": "Action ScreenState StateKind Widget",
    "records.trajectories": "Condition Step StepAction TaskKind Trajectory",
    "records.version": "__version__",
    "store.shot": "Shot ShotStep ShotTrajectory StoredShot",
}
__all__ = [
    "Action",
    "AsyncCapturer",
    "CaptureError",
    "Capturer",
    "Category",
    "Condition",
    "Consent",
    "Dataset",
    "Doubt",
    "Element",
    "Flag",
    "Hidden",
    "IndexedPage",
    "InputError",
    "Label",
    "NotRecordedWarning",
    "Options",
    "Outcome",
    "PageOptions",
    "PageRow",
    "PagetruthError",
    "Popup",
    "Profile",
    "Reason",
    "Record",
    "Recording",
    "Score",
    "ScreenState",
    "Shot",
    "ShotStep",
    "ShotTrajectory",
    "StateKind",
    "StateRecord",
    "Step",
    "StepAction",
    "StorageError",
    "StoredShot",
    "TaskKind",
    "Trajectory",
    "Viewport",
    "Widget",
    "__version__",
    "capture",
    "capture_async",
    "capture_html",
    "capture_html_async",
    "find_chromium",
    "label",
    "label_async",
    "open_dataset",
    "record",
]


def _refuse_windows() -> None:
    """With an ImportError, which a program can catch. Uncaught, it is shown as one line."""
    refusal = ImportError("Pagetruth does not run on Windows. Use Linux, for instance in WSL 2.")
    usual = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if error is refusal:
            print(f"Error: {error}", file=sys.stderr)
        else:
            usual(kind, error, trace)

    sys.excepthook = show
    raise refusal


if sys.platform == "win32":  # the browser is handed over through Unix sockets
    _refuse_windows()
