"""How each of a page's states was reached, for the app's strip of them."""

import msgspec

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.record import Element, Screenshot, StateRecord, decode_record
from pagetruth.records.states import ScreenState
from pagetruth.store.batch import in_threads
from pagetruth.store.files import FileStore, MissingFileError


class Summary(msgspec.Struct):
    state: ScreenState
    screenshot: Screenshot
    scale: float
    before: int | None
    """The number of the state before it, if that can be read."""
    targets: list[Element | None]
    """The element of each action."""


def summarise_states(store: FileStore, keys: list[str]) -> list[Summary | None]:
    """None stands for a state whose record is missing or damaged."""

    def read(key: str) -> StateRecord | None:
        try:
            record = decode_record(store.get(key))
        except (DamagedCaptureError, MissingFileError):
            return None
        return record if isinstance(record, StateRecord) else None

    records = list(in_threads(read, keys))
    by_name = {own.screenshot.file.rpartition(".")[0]: own for own in records if own}
    return [_summary(own, by_name) if own else None for own in records]


def _summary(record: StateRecord, by_name: dict[str, StateRecord]) -> Summary:
    before = by_name.get(record.state.before or "")
    elements = {element.id: element for element in before.elements} if before else {}
    return Summary(
        state=record.state,
        screenshot=record.screenshot,
        scale=record.viewport.scale,
        before=before.state.number if before else None,
        targets=[
            None if a.element is None else elements.get(a.element) for a in record.state.actions
        ],
    )
