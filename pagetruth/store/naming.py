"""The names of a capture's files, which all start with its page's name."""

import dataclasses
import hashlib
import re
from collections.abc import Callable

from msgspec.structs import replace

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.record import Record, StateRecord, decode_record, encode_record
from pagetruth.records.states import ScreenState
from pagetruth.records.trajectories import Trajectory
from pagetruth.store.captures import Capture

_AFTER_NAME = r"(\.[st]\d+)?(\.(html\.gz|png|jpeg|webp))?"


def name_of(record: Record) -> str:
    return record.screenshot.file.rpartition(".")[0]


def as_state(screen: Capture, name: str, state: ScreenState) -> Capture:
    """A screen as one of a page's states, or as a screen of its trajectories."""
    record = screen.record
    fields = {field: getattr(record, field) for field in Record.__struct_fields__}
    own = StateRecord(**fields, state=state)
    ending = record.screenshot.file.rpartition(".")[2]
    own.screenshot, own.html = replace(own.screenshot, file=f"{name}.{ending}"), f"{name}.html.gz"
    return dataclasses.replace(screen, record=own)


def renamed(capture: Capture, old: str, new: str) -> Capture:
    """With its page's name changed everywhere, and without its archive, which is not copied."""

    def rename(name: str) -> str:
        if not re.fullmatch(re.escape(old) + _AFTER_NAME, name):
            raise DamagedCaptureError(f"The record of {old} names {name!r}, which is not its file.")
        return new + name.removeprefix(old)

    record = capture.record
    if isinstance(record, StateRecord):
        before = record.state.before and rename(record.state.before)
        record = replace(record, state=replace(record.state, page=new, before=before))
    record = replace(
        record,
        screenshot=replace(record.screenshot, file=rename(record.screenshot.file)),
        html=rename(record.html),
        archive=None,
        states=list(map(rename, record.states)),
        trajectories=[_with_screens(each, rename) for each in record.trajectories],
    )
    return dataclasses.replace(
        capture,
        record=record,
        states=tuple(renamed(state, old, new) for state in capture.states),
        screens=tuple(renamed(screen, old, new) for screen in capture.screens),
    )


def standing_alone(capture: Capture) -> Capture:
    """A state without its page no longer refers to the state before it."""
    record = capture.record
    if not isinstance(record, StateRecord):
        return capture
    state = replace(record.state, before=None, actions=[], appeared=[], went=[], changed=[])
    return dataclasses.replace(capture, record=replace(record, state=state))


def content_digest(capture: Capture) -> str:
    """Of all its files. It is the same whatever they are named."""
    nameless, digest = renamed(capture, name_of(capture.record), ""), hashlib.sha256()
    for part in (nameless, *nameless.states, *nameless.screens):
        record = decode_record(encode_record(part.record))  # as when it is read back: 1 is 1.0
        digest.update(encode_record(record) + part.screenshot + part.html.encode())
    return digest.hexdigest()


def _with_screens(trajectory: Trajectory, rename: Callable[[str], str]) -> Trajectory:
    steps = [replace(step, screen=rename(step.screen)) for step in trajectory.steps]
    return replace(trajectory, steps=steps, end=rename(trajectory.end))
