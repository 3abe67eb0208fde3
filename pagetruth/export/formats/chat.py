import dataclasses
import json
import math
import random
import shlex
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from PIL import Image

from pagetruth.export.chat.mix import RowSampler
from pagetruth.export.chat.presets import PRESETS, Notation, preset_named
from pagetruth.export.chat.questions import Question, Questions
from pagetruth.export.chat.screen import Screen
from pagetruth.export.chat.sheet import Row, draw_rows
from pagetruth.export.contact_sheet import PLACES, lot_of
from pagetruth.export.formats.base import Writer
from pagetruth.export.formats.cards import chat_card
from pagetruth.export.options import SPLITS, TASKS, Options
from pagetruth.export.report import Summary, write_line
from pagetruth.export.samples import Sample, has_screens
from pagetruth.export.staging import final_place
from pagetruth.export.visual import components_of
from pagetruth.records.errors import InputError

_TAGS = {"role_tag": "role", "content_tag": "content", "user_tag": "user"}
_TAGS |= {"assistant_tag": "assistant"}
_TEMPLATE_TOKENS, _LENGTH_STEP = 128, 256
"""Room for the roles and a system prompt, and what a length is rounded up to."""


class ChatWriter(Writer):
    needs_rendered = True

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        if not options.chat:
            raise InputError(f"chat needs --model, one of {', '.join(PRESETS)}.")
        self._preset = preset_named(options.chat.model)
        self._chat = dataclasses.replace(options.chat, tasks=options.chat.tasks or TASKS)
        self._mix = RowSampler(self._chat)
        self.cleanup.callback(self._mix.close)
        self._files = {split: self.open(f"{split}.jsonl") for split in SPLITS}
        self._chosen: tuple[Notation, list[Question]] | None = None
        self._screens: dict[str, tuple[Questions, Sample]] = {}
        """The current page's screens, which a later state may follow."""
        self._saved: set[str] = set()
        self._shown: list[list[Row]] = []
        self._counts = Counter[str]()
        self._most_pixels = self._most_tokens = 0

    def prepare(self, samples: list[Sample]) -> list[Sample]:
        """Real screens take the place of tiles where the page was scrolled for them."""
        assert samples[0].rendered
        page = samples[0].rendered.record
        screens = samples[1:] if has_screens(page) else samples
        return [dataclasses.replace(sample, page=page) for sample in screens]

    def has_labels(self, sample: Sample) -> bool:
        assert sample.rendered and sample.page
        source, state = sample.source, sample.source.state
        rng, size = random.Random(f"{self.options.seed} {source.id}"), (source.width, source.height)
        screen = Screen(sample.rendered, components_of(sample.rendered), (0, source.top, *size))
        notation = Notation(self._preset, size, self._preset.size_for(size, self._chat.max_pixels))
        questions, actions = Questions(screen, sample.elements, notation, rng), []
        if any(earlier.page is not sample.page for _, earlier in self._screens.values()):
            self._screens, self._saved = {}, set()
        if state and state.before in self._screens and "action" in self._chat.tasks:
            actions = list(self._screens[state.before][0].action(state))
        chosen = self._mix.choose(source.site, questions, sample.page, actions, rng)
        self._screens[source.id] = questions, sample  # even with no row of its own
        self._chosen = notation, chosen
        return bool(chosen)

    def add(self, sample: Sample) -> str:
        assert self._chosen
        notation, chosen = self._chosen
        source, rows = sample.source, []
        for number, question in enumerate(chosen):
            shown = [sample]
            if question.task == "action" and source.state and source.state.before:
                shown.insert(0, self._screens[source.state.before][1])
            images = [self._save(each, notation) for each in shown]
            rows.append(_row(question, images, notation) | _about(sample, number))
            tokens = len(images) * self._preset.tokens_for(notation.image)
            tokens += _most_tokens_in(question.prompt + question.answer)
            self._most_tokens = max(self._most_tokens, tokens)
            write_line(self._files[source.split], rows[-1])
            self._counts.update([source.split, f"task {question.task}", f"kind {question.kind}"])
            self._counts.update([f"difficulty {question.difficulty}"])
            self._counts.update([f"target {question.target}"] if question.target else [])
        self._mix.note(source.site, chosen)
        if own := [row for row in rows if len(row["images"]) == 1] or rows:
            self._shown = sorted([*self._shown, own], key=lambda g: lot_of(g[0]["id"]))[:PLACES]
        return self._save(sample, notation)

    def _save(self, sample: Sample, notation: Notation) -> str:
        assert sample.rendered
        source, (width, height) = sample.source, notation.image
        name = f"images/{source.split}/{sample.file_name}"
        self._most_pixels = max(self._most_pixels, width * height)
        if name not in self._saved and notation.image == notation.screen:
            self.save_image(sample)
        elif name not in self._saved:
            image = Image.fromarray(sample.rendered.pixels_in((0, source.top, *notation.screen)))
            resized = image.resize(notation.image, Image.Resampling.BICUBIC)
            resized.save(self.path(name), sample.ending, compress_level=2, quality=95)
        self._saved.add(name)
        return name

    def contact_sheet(self) -> Image.Image:
        return draw_rows(self.folder, self._shown)

    def finish(self, summary: Summary) -> None:
        summary.rows = dict(sorted(self._counts.items()))
        filled = [split for split in SPLITS if self._counts[split]]
        columns = {"columns": {"messages": "messages", "images": "images"}, "tags": _TAGS}
        described = {
            f"pagetruth_{split}": {"file_name": f"{split}.jsonl", "formatting": "sharegpt"}
            | columns
            for split in filled
        }
        self.path("dataset_info.json").write_text(json.dumps(described, indent=2))
        lines = [f"dataset_dir: {json.dumps(str(final_place(self.folder)))}"]
        length = math.ceil((self._most_tokens + _TEMPLATE_TOKENS) / _LENGTH_STEP) * _LENGTH_STEP
        summary.training = {"image_max_pixels": self._most_pixels, "cutoff_len": length}
        lines += [
            "dataset: pagetruth_train",
            *(f"{n}: {v}" for n, v in summary.training.items()),
            "",
        ]
        self.path("llamafactory.yaml").write_text("\n".join(lines))
        self.path("README.md").write_text(chat_card(summary), "utf-8")


def swift_command(folder: Path, summary: Summary) -> str:
    root, rows = (shlex.quote(str(path.resolve())) for path in (folder, folder / "train.jsonl"))
    length = summary.training["cutoff_len"]
    return f"ROOT_IMAGE_DIR={root} swift sft --dataset {rows} --max_length {length} --model MODEL"


def _most_tokens_in(text: str) -> int:
    """An upper bound on tokens: one per byte, after Qwen's normalisation."""
    return max(len(form.encode()) for form in (text, unicodedata.normalize("NFC", text)))


def _row(question: Question, images: list[str], notation: Notation) -> Row:
    row: Row = {
        "messages": [
            {"role": "user", "content": "<image>" * len(images) + question.prompt},
            {"role": "assistant", "content": question.answer},
        ],
        "images": images,
        "task": question.task,
        "kind": question.kind,
        "difficulty": question.difficulty,
        "instruction": question.instruction or "",
        "target": question.target or "",
    }
    places = {"box": question.box, "point": question.point}
    return row | {name: notation.in_image(place) for name, place in places.items() if place}


def _about(sample: Sample, number: int) -> dict[str, Any]:
    return {"id": f"{sample.source.id}-{number}", "url": sample.source.url}
