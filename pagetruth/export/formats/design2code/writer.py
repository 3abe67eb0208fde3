"""Makes each pair, renders it again, and keeps it if it looks like its capture."""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from pagetruth.export.contact_sheet import Preview
from pagetruth.export.formats.base import Writer
from pagetruth.export.formats.cards import pairs_card
from pagetruth.export.formats.design2code.assets import (
    AssetFolder,
    as_placeholder,
    files_of,
    masked_file,
)
from pagetruth.export.formats.design2code.measures import ESTIMATE, likeness_of, token_counter
from pagetruth.export.formats.design2code.rendering import Renderer, RenderError
from pagetruth.export.formats.design2code.responses import Responses
from pagetruth.export.formats.design2code.sheet import draw_pairs, shown_pair
from pagetruth.export.masking.markup import masked_html
from pagetruth.export.options import Options, PairOptions
from pagetruth.export.output import Output
from pagetruth.export.report import Filter, Refusal, Summary
from pagetruth.export.samples import Needs, Sample
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.labels import Doubt, Flag
from pagetruth.store.captures import encode_pixels, load_html
from pagetruth.store.files import FileStore, MissingFileError

_MOST_COPIED = 0.5
"""The share of a page that may be frames, canvases and videos, which are cut from its picture."""


class _Pair(NamedTuple):
    picture: Image.Image
    rendering: Image.Image
    likeness: float
    tokens: int


class PairWriter(Writer):
    needs = Needs(rendered=True)
    """It reads the HTML itself, since with its URLs masked a page would lose its pictures."""

    def __init__(
        self, folder: Path, options: Options, store: FileStore, launch: dict[str, Any] | None
    ) -> None:
        super().__init__(folder.resolve(), options)
        self._store = store
        self._wanted = options.pairs or PairOptions()
        self._count_tokens = token_counter(self._wanted.tokenizer)
        self._assets, self._renderer = AssetFolder(self.folder), Renderer(launch)
        self.cleanup.callback(self._renderer.close)
        self._responses = functools.lru_cache(1)(functools.partial(Responses, store))
        self._pair: _Pair | None = None

    def refusal(self, sample: Sample) -> Refusal | None:
        try:
            refusal = self._attempt(sample)
        except RenderError as error:
            refusal = Filter.UNRENDERED, str(error)
        except (DamagedCaptureError, MissingFileError) as error:
            refusal = Filter.DAMAGED, str(error)
        if refusal:
            self._assets.take_back()
            self.path(f"{sample.source.id}.html").unlink(missing_ok=True)
        return refusal

    def _attempt(self, sample: Sample) -> Refusal | None:
        rendered, source, wanted = sample.rendered, sample.source, self._wanted
        assert rendered
        record = rendered.record
        if not record.archive:
            return Filter.NO_ARCHIVE, None
        section = sample.elements[0] if source.height < record.screenshot.height else None
        responses, file = self._responses(source.record), self.path(f"{source.id}.html")
        stored = load_html(self._store, source.record, record)
        made = self._renderer.standalone(record, stored, responses, section, wanted.placeholders)
        copied = sum(math.prod(a["box"][2:]) for a in made.assets if "box" in a) * made.zoom**2
        if copied > _MOST_COPIED * source.width * source.height:
            raise RenderError("It is mostly frames, canvases and videos.")
        screenshot = Image.fromarray(sample.screenshot())
        files, is_masked = files_of(made, responses, screenshot), sample.shows_any(sample.bars)
        if masker := sample.masker:
            plain = made.html, files
            made = made._replace(html=masked_html(masker, made.html))
            files = [masked_file(masker, each) for each in files]
            is_masked = is_masked or plain != (made.html, files)
        html = self._assets.link(made, files)
        if (tokens := self._count_tokens(html)) > (wanted.max_tokens or math.inf):
            return Filter.TOO_LONG, f"{tokens} tokens"

        def render(html: str) -> Image.Image:
            file.write_text(html, "utf-8", newline="")
            is_top = section or Flag.CUT in record.flags
            return self._renderer.picture(record, file, source.height * (1 if is_top else 2))

        picture = Image.fromarray(sample.pixels())
        rendering = render(html)
        if (likeness := likeness_of(picture, rendering)) < wanted.min_likeness:
            return Filter.UNLIKE, f"likeness {likeness:.3f}"
        if wanted.placeholders:
            self._assets.take_back()
            html = self._assets.link(made, list(map(as_placeholder, files)))
            rendering, tokens = render(html), self._count_tokens(html)
            if tokens > (wanted.max_tokens or math.inf):
                return Filter.TOO_LONG, f"{tokens} tokens"
        # The capture covers secrets with bars, which the HTML does not draw.
        has_bars = any(element.uncertain is Doubt.REDACTED for element in sample.elements)
        is_changed = wanted.placeholders or is_masked or has_bars
        self._pair = _Pair(rendering if is_changed else picture, rendering, likeness, tokens)
        return None

    def add(self, sample: Sample) -> str:
        assert self._pair and sample.rendered
        source, pair, name = sample.source, self._pair, sample.source.id
        self._assets.keep()
        self.path(f"{name}.png").write_bytes(encode_pixels(pair.picture, "png"))
        row = {
            "id": name,
            "html": f"{name}.html",
            "image": f"{name}.png",
            "picture": "rendering" if pair.picture is pair.rendering else "capture",
            "likeness": math.floor(pair.likeness * 1e4) / 1e4,
            "tokens": pair.tokens,
            "tokenizer": self._wanted.tokenizer or ESTIMATE,
            "viewport": sample.rendered.record.viewport,
            "url": source.url,
        }
        self.write(f"{source.split}.jsonl", row | sample.provenance())
        caption = f"{pair.likeness:.3f} alike, {pair.tokens:,} tokens: {source.url}"
        self.show(shown_pair(name, pair.picture, pair.rendering, caption))
        return f"{name}.png"

    def show_boxes(self, sample: Sample) -> None:
        pass

    def contact_sheet(self, previews: list[Preview], files: FileStore) -> Image.Image:
        return draw_pairs(previews)

    def finish(self, summary: Summary, output: Output) -> None:
        self.path("README.md").write_text(pairs_card(summary), "utf-8")
