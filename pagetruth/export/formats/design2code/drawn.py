"""Pairs of a drawing and the HTML of what was drawn. They need no browser and no archive."""

from pathlib import Path

from pagetruth.export.formats.base import Writer
from pagetruth.export.formats.cards import drawn_pairs_card
from pagetruth.export.formats.design2code.measures import ESTIMATE, token_counter
from pagetruth.export.options import Options, PairOptions
from pagetruth.export.output import Output
from pagetruth.export.report import Filter, Refusal, Summary
from pagetruth.export.samples import Sample


class DrawnPairWriter(Writer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._wanted = options.pairs or PairOptions()
        self._count_tokens = token_counter(self._wanted.tokenizer)

    def refusal(self, sample: Sample) -> Refusal | None:
        most = self._wanted.max_tokens
        if most and (tokens := self._count_tokens(sample.html)) > most:
            return Filter.TOO_LONG, f"{tokens} tokens"
        return super().refusal(sample)

    def add(self, sample: Sample) -> str:
        source = sample.source
        self.path(sample.file_name).write_bytes(sample.image)
        self.path(f"{source.id}.html").write_text(sample.html, "utf-8", newline="")
        row = {
            "id": source.id,
            "html": f"{source.id}.html",
            "image": sample.file_name,
            "picture": self.options.style,
            "objects": sample.objects(),
            "tokens": self._count_tokens(sample.html),
            "tokenizer": self._wanted.tokenizer or ESTIMATE,
            "url": source.url,
        }
        self.write(f"{source.split}.jsonl", row | sample.provenance())
        return sample.file_name

    def finish(self, summary: Summary, output: Output) -> None:
        self.path("README.md").write_text(drawn_pairs_card(summary), "utf-8")
