"""Which of a capture's images are exported, given all that came before it."""

import sqlite3
from typing import NamedTuple

from pagetruth.export.near_duplicates import ExportedImage, Signature, SignatureIndex
from pagetruth.export.options import Options
from pagetruth.export.report import Filter, Refusal
from pagetruth.export.signatures import CaptureFacts, ImageFacts
from pagetruth.records.labels import Flag


class Verdicts(NamedTuple):
    duplicate: Refusal | None
    """Of the capture. Some of its states may be exported all the same."""
    images: dict[str, Refusal | None]
    """By id. Those of a duplicate's page are not among them."""


def refusal_by_flags(flags: tuple[Flag, ...], options: Options) -> Refusal | None:
    if Flag.INCOMPLETE in flags and not options.include_incomplete:
        return Filter.INCOMPLETE, None
    if Flag.DRIFT in flags and not options.include_drifted:
        return Filter.DRIFTED, None
    return None


class ImageSelector:
    def __init__(self, database: sqlite3.Connection, options: Options) -> None:
        self._options = options
        self._seen = SignatureIndex(database, options.keep_duplicates)

    def verdicts(self, facts: CaptureFacts, page: ExportedImage) -> Verdicts:
        options, seen = self._options, self._seen
        # Most sections of a state are those of its page, so they are compared as tiles are.
        states = [image for image in facts.images if image.is_state and not options.sections]
        tiles = [image for image in facts.images if options.sections or not image.is_state]
        for signature in facts.signatures:
            if twin := seen.original(signature, page):
                # It may be the one page of its site that has the menus open.
                is_safe = all(
                    t.split == page.split for s in facts.signatures for t in seen.twins(s)
                )
                images = self._of_states(states, page, with_screens=False) if is_safe else {}
                return Verdicts((Filter(f"same_{signature.kind}"), twin), images)

        images, is_tile = {}, len(tiles) > 1 or bool(options.style and options.sections)
        for tile in tiles:
            twin = seen.original(tile.signature, page) if is_tile else None
            images[tile.id] = (Filter.SAME_TILE, twin) if twin else self._refusal(tile)
            if is_tile and not images[tile.id]:
                seen.add(tile.signature, page._replace(id=tile.id))
        images |= self._of_states(states, page, with_screens=True)
        if not all(images.values()):
            for signature in facts.signatures:
                seen.add(signature, page)
        return Verdicts(None, images)

    def _of_states(
        self, states: list[ImageFacts], page: ExportedImage, with_screens: bool
    ) -> dict[str, Refusal | None]:
        """An open menu looks much like its page, so only the very same picture is a duplicate."""
        needed, verdicts = set[str | None](), {}
        for state in reversed(states):
            if state.has_widget or state.id in needed:
                needed |= {state.id, state.before}
        for state in states:
            signature, is_needed = state.signature._replace(kind="state"), state.id in needed
            is_compared = with_screens or is_needed
            twin = self._state_twin(signature, page, is_needed) if is_compared else page.id
            verdicts[state.id] = (Filter.SAME_STATE, twin) if twin else self._refusal(state)
            if not verdicts[state.id]:
                self._seen.add(signature, page._replace(id=state.id))
        return verdicts

    def _state_twin(self, signature: Signature, page: ExportedImage, is_needed: bool) -> str | None:
        """A state that shows or leads to a widget is dropped only if another split has it."""
        for twin in self._seen.twins(signature, exactly=True):
            is_another_pages = not twin.id.startswith(f"{page.id}_")
            is_spare = is_another_pages and not (is_needed or self._options.keep_duplicates)
            if twin.split != page.split or is_spare:
                return twin.id
        return None

    def _refusal(self, image: ImageFacts) -> Refusal | None:
        return refusal_by_flags(image.flags, self._options) or (
            (Filter.MISSING_GLYPHS, None) if self._would_teach_missing_glyphs(image) else None
        )

    def _would_teach_missing_glyphs(self, image: ImageFacts) -> bool:
        """The other formats mark them as ignored, never ask about them, or do not draw them."""
        kind = None if self._options.style else self._options.format
        if kind in {"parquet", "webdataset"}:  # every tile has the HTML of the whole page
            return image.has_missing_glyphs
        return kind in {"yolo", "design2code"} and image.shows_missing_glyphs
