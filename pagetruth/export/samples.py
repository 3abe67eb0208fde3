"""A capture as the images of an export: one for the page, or one for each tile."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from pagetruth.export.boxes import Target, cut_box, cut_targets, targets_by_look, targets_of
from pagetruth.export.classes import BY_LOOK
from pagetruth.export.drawing.parts import Part
from pagetruth.export.loaded import LoadedCapture
from pagetruth.export.masking.markup import masked_attributes
from pagetruth.export.masking.masker import Masker
from pagetruth.export.missing_glyphs import unreadable_boxes
from pagetruth.export.options import Options
from pagetruth.records.geometry import share_within
from pagetruth.records.labels import MASK, Flag
from pagetruth.records.record import Box, Element, Profile, Record, StateRecord, is_box_doubtful
from pagetruth.records.rows import IndexedPage
from pagetruth.records.states import ScreenState, StateKind
from pagetruth.screens.visual import RenderedPage, components_of
from pagetruth.store.captures import encode_pixels
from pagetruth.store.png import Pixels

_LONGEST_NAME = 100
_MOST_BARRED = 0.5


class Source(msgspec.Struct, kw_only=True):
    """Where an image came from."""

    id: str
    split: str
    url: str
    final_url: str
    site: str
    captured_at: str
    record: str
    title: str
    language: str
    viewport: str
    scale: float
    top: int
    """The image's position in the page's screenshot."""
    width: int
    height: int
    score: float | None
    profile: Profile | None = None
    columns: dict[str, str] = {}
    """The seed list's other columns."""
    state: ScreenState | None = None
    """Its `page` and `before` are ids of this export's images."""


class Needs(NamedTuple):
    """The costly parts of a sample, which are empty unless a format asks for them."""

    html: bool = False
    rendered: bool = False
    elements: bool = True


@dataclass(frozen=True)
class Sample:
    source: Source
    screenshot: Callable[[], Pixels]
    """Of the whole page or state."""
    file: bytes | None
    """The image, if it needs no encoding."""
    ending: str
    targets: list[Target]
    elements: list[Element]
    html: str
    rendered: RenderedPage | None = None
    """The whole page, for the formats that need it."""
    page: Record | None = None
    flags: tuple[Flag, ...] = ()
    """The record's flags."""
    unreadable: tuple[Box, ...] = ()
    """Where the whole screenshot shows missing glyphs."""
    bars: tuple[Box, ...] = ()
    """Where the whole screenshot is masked."""
    masker: Masker | None = None
    parts: list[Part] = field(default_factory=list)
    """What is to be drawn of it, in an export with a style."""
    captures_left: int = 1
    """Of its site that are still to be written, counting its own."""
    images_left: int = 1
    """Likewise, of its capture."""
    site_rows: int | None = None
    """The most rows that its site may have in its shard."""

    @functools.cached_property
    def image(self) -> bytes:
        return self.file or encode_pixels(self.pixels(), self.ending)

    def pixels(self) -> Pixels:
        return self.screenshot()[self.source.top : self.source.top + self.source.height]

    def shows_any(self, boxes: tuple[Box, ...]) -> bool:
        window = (0, self.source.top, self.source.width, self.source.height)
        return any(cut_box(box, window) for box in boxes)

    @property
    def file_name(self) -> str:
        return f"{self.source.id}.{self.ending}"

    def provenance(self) -> dict[str, object]:
        """Its profile, seed columns and state, where it has any."""
        source = self.source
        found = {"profile": source.profile, "columns": source.columns, "state": source.state}
        return {name: value for name, value in found.items() if value}

    def objects(self) -> list[dict[str, Any]]:
        return [{"class": t.name, "box": t.box, "ignore": t.is_ignored} for t in self.targets]

    def named_controls(self) -> list[Element]:
        """Clickable controls whose name is unique in the image."""
        controls = [e for e in self.elements if e.name and e.visible_box]
        uses = Counter(_plain(control.name) for control in controls)
        return [
            control
            for control in controls
            if uses[name := _plain(control.name)] == 1
            and 0 < len(name) <= _LONGEST_NAME
            and MASK not in (control.name or "")
            and control.click
            and not (is_box_doubtful(control) or (control.state and control.state.disabled))
        ]


def _plain(name: str | None) -> str:
    return "".join(filter(str.isalnum, (name or "").casefold()))


def samples_of(
    page: IndexedPage,
    split: str,
    loaded: LoadedCapture,
    options: Options,
    masker: Masker | None,
    key: str,
    needs: Needs,
) -> Iterator[Sample]:
    """`key` is that of the record, which may be one of the page's states."""
    record, size, row = loaded.record, loaded.record.screenshot, page.row
    classes = {} if options.style else options.classes  # a drawing has boxes of its own
    targets = targets_of(record.elements, classes)
    rendered = (
        RenderedPage(record, loaded.screenshot()) if needs.rendered or options.style else None
    )
    if any(s.startswith(BY_LOOK) for sources in classes.values() for s in sources):
        targets += targets_by_look(
            components_of(rendered or RenderedPage(record, loaded.screenshot())), classes
        )
    if loaded.bars:
        targets = [
            t._replace(is_ignored=True) if _is_barred(t.box, loaded.bars) else t for t in targets
        ]
    unreadable = tuple(unreadable_boxes(record))
    # An added shot of one screen has a state's record, but is a page.
    state = record.state if isinstance(record, StateRecord) and key != row.record else None
    is_tiled = options.tiles and not (state or (options.chat and has_screens(record)))
    name = _exported_name(row.id, record.html.removesuffix(".html.gz")) if state else row.id
    if state:
        before = state.before and _exported_name(row.id, state.before)
        state = msgspec.structs.replace(state, page=row.id, before=before)
    for number, (top, height) in enumerate(tiles_of(record) if is_tiled else [(0, size.height)]):
        window = (0, top, size.width, height)
        source = Source(
            id=f"{name}_{number}" if is_tiled else name,
            split=split,
            url=row.url,
            final_url=record.final_url,
            site=row.site,
            captured_at=record.captured_at.isoformat(),
            record=key,
            title=record.title,
            language=record.language,
            viewport=row.viewport,
            scale=record.viewport.scale,
            top=top,
            width=size.width,
            height=height,
            score=page.score.value if page.score else None,
            profile=record.profile,
            columns=row.columns or {},
            state=state,
        )
        yield Sample(
            _masked_source(source, masker) if masker else source,
            loaded.screenshot,
            loaded.file if height == size.height else None,
            size.file.rpartition(".")[2],
            cut_targets(targets, window),
            _elements_in(record.elements, window, options.include_hidden) if needs.elements else [],
            loaded.html,
            rendered,
            flags=tuple(record.flags),
            unreadable=unreadable,
            bars=loaded.bars,
            masker=masker,
        )


def _is_barred(box: Box, bars: tuple[Box, ...]) -> bool:
    """A detector must not learn that a grey bar is text."""
    return sum(share_within(box, bar) for bar in bars) > _MOST_BARRED


def _masked_source(source: Source, masker: Masker) -> Source:
    profile, columns = source.profile, masked_attributes(masker, source.columns)
    if profile and profile.user_agent:
        profile = msgspec.structs.replace(profile, user_agent=masker.code(profile.user_agent))
    return msgspec.structs.replace(
        source,
        url=masker.code(source.url),
        final_url=masker.code(source.final_url),
        title=masker.text(source.title),
        profile=profile,
        columns={name: masker.text(value) for name, value in columns.items()},
    )


def has_screens(page: Record) -> bool:
    """Whether its states show all of it as a visitor sees it, so that tiles add nothing."""
    return bool(page.states and page.state_plan and StateKind.SCROLL in page.state_plan.kinds)


def _exported_name(page_id: str, state: str) -> str:
    """Without the dot, at which WebDataset would end it."""
    return f"{page_id}_{state.rpartition('.')[2]}"


def tiles_of(record: Record) -> list[tuple[int, int]]:
    """Tops and heights. The last is moved up to end with the page, so all are the same size."""
    size, viewport = record.screenshot, record.viewport
    height = min(size.height, round(viewport.height * size.width / viewport.width))
    return [(min(top, size.height - height), height) for top in range(0, size.height, height)]


def _elements_in(elements: list[Element], window: Box, include_hidden: bool) -> list[Element]:
    """Elements keep their ids. Each one's parent becomes its nearest kept ancestor."""
    kept, top = [], window[1]
    stand_ins: dict[int | None, int | None] = {None: None}
    for element in elements:
        visible = element.visible_box and cut_box(element.visible_box, window)
        parent = stand_ins[element.id] = stand_ins.get(element.parent)
        if not (visible or (include_hidden and not element.visible_box)):
            continue
        stand_ins[element.id] = element.id
        box, click = element.box, element.click
        cut = (cut_box(line, window) for line in element.lines)
        lines = [(line, text) for line, text in zip(cut, element.line_texts, strict=True) if line]
        moved = msgspec.structs.replace(
            element,
            parent=parent,
            box=box and (box[0], round(box[1] - top, 2), box[2], box[3]),
            visible_box=visible,
            lines=[line for line, _ in lines],
            line_texts=[text for _, text in lines],
            click=(click[0], round(click[1] - top, 2))
            if click and 0 <= click[1] - top < window[3]
            else None,
        )
        kept.append(moved)
    return kept
