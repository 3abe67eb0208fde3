"""Reading an export's rows as single questions."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, TypeVar

import msgspec
from PIL import Image

from pagetruth.evaluate.options import TASKS
from pagetruth.export.chat.presets import PRESETS, Point, Preset, Size
from pagetruth.export.contact_sheet import lot_of
from pagetruth.export.report import EXPORT_FORMAT, SUMMARY
from pagetruth.records.errors import InputError
from pagetruth.records.record import Box

Line = TypeVar("Line")


class Facts(msgspec.Struct):
    id: str
    task: str = ""
    kind: str = ""
    instruction: str = ""
    target: str = ""
    action: str = ""
    box: Box | None = None
    point: Point | None = None
    seen_in_train: bool | None = None
    """None in the exports of releases that did not mark it."""


class Source(msgspec.Struct):
    file: str
    url: str
    site: str
    viewport: str
    scale: float
    width: int
    height: int


class _Message(msgspec.Struct):
    role: str
    content: str


class _Row(Facts, kw_only=True):
    messages: list[_Message]
    images: tuple[str, ...]
    turns: list[Facts] = []


@dataclass(frozen=True)
class Question:
    facts: Facts
    system: str
    prompt: str
    reference: str
    images: tuple[Path, ...]
    """The first is the screen that the answer is about."""
    size: Size
    source: Source
    preset: Preset

    @property
    def zoom(self) -> float:
        """The image's pixels to one CSS pixel."""
        return self.size[0] / self.source.width * self.source.scale


class Export:
    def __init__(self, folder: Path) -> None:
        self.folder, self.model = folder, _model_of(folder)
        sources = self._lines("sources.jsonl", Source)
        # A resized copy has the name of its original.
        self._sources = {PurePath(source.file).name: source for source in sources}
        self._image = functools.cache(self._open_image)

    def questions(self, split: str, tasks: tuple[str, ...], limit: int | None) -> list[Question]:
        """In the file's order, which lets a server encode each image once."""
        every = [q for row in self._lines(f"{split}.jsonl", _Row) for q in self._questions_in(row)]
        if not every:
            raise InputError(f"The {split} split of {self.folder} is empty. Give another --split.")
        if not (chosen := [q for q in every if not tasks or q.facts.task in tasks]):
            present = ",".join(sorted({q.facts.task for q in every}))
            raise InputError(f"The {split} split has no such rows. Choose --tasks from {present}.")
        sample = set(sorted((q.facts.id for q in chosen), key=lot_of)[:limit])
        return [q for q in chosen if q.facts.id in sample]

    def _questions_in(self, row: _Row) -> Iterator[Question]:
        system, prompts, answers = (
            [message.content for message in row.messages if message.role == role]
            for role in ("system", "user", "assistant")
        )
        turns = row.turns or [row]
        is_whole = row.images and len(turns) == len(prompts) == len(answers)
        if not is_whole or any(turn.task not in TASKS for turn in turns):
            raise InputError(f"Row {row.id} of {self.folder} is no known question. Export again.")
        # The last, as old exports do not list a screen that is only shown before an action.
        if not (source := self._sources.get(PurePath(row.images[-1]).name)):
            raise InputError(f"{self.folder}/sources.jsonl lacks {row.images[-1]}. Export again.")
        paths, sizes = zip(*map(self._image, row.images), strict=True)
        prompts[0] = prompts[0].removeprefix("<image>" * len(paths))
        for facts, prompt, answer in zip(turns, prompts, answers, strict=True):
            preset = PRESETS[self.model]
            yield Question(facts, "".join(system), prompt, answer, paths, sizes[0], source, preset)

    def _open_image(self, name: str) -> tuple[Path, Size]:
        if PurePath(name).is_absolute() or ".." in PurePath(name).parts:  # it would be uploaded
            raise InputError(f"The image {name} lies outside {self.folder}.")
        try:
            with Image.open(path := self.folder / name) as image:
                return path, image.size
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or 'it is no image'}.") from None

    def _lines(self, name: str, kind: type[Line]) -> Iterator[Line]:
        path, number = self.folder / name, 0
        try:
            with path.open("rb") as lines:
                for number, line in enumerate(lines, 1):  # noqa: B007
                    if line.strip():
                        yield msgspec.json.decode(line, type=kind)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"Line {number} of {path} is damaged: {error}") from None


def _model_of(folder: Path) -> str:
    try:
        summary: Any = msgspec.json.decode((folder / SUMMARY).read_bytes())
        if summary["format"] > EXPORT_FORMAT:
            raise InputError(f"{folder} has export format {summary['format']}. Upgrade Pagetruth.")
        if (kind := summary["options"]["format"]) not in {"chat", "tasks"}:
            raise InputError(f"{folder} is a {kind} export. Give one of chat or tasks.")
        if (model := summary["options"]["chat"]["model"]) not in PRESETS:
            raise InputError(f"{folder} is for the unknown model {model}. Upgrade Pagetruth.")
        return str(model)
    except OSError as error:
        raise InputError(f"{folder} is not an export: {SUMMARY}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{folder / SUMMARY} is damaged. Export again.") from None
