import dataclasses
import random
from collections import Counter
from pathlib import Path

from PIL import Image

from pagetruth.export.chat.mix import RowSampler
from pagetruth.export.chat.paraphraser import Paraphraser
from pagetruth.export.chat.paraphrases import reworded
from pagetruth.export.chat.presets import Notation, tasks_for
from pagetruth.export.chat.questions import Question, Questions
from pagetruth.export.chat.rows import Row, Turn, as_command, packed_row, single_row
from pagetruth.export.chat.sheet import draw_cells, preview_of
from pagetruth.export.chat.turns import conversations
from pagetruth.export.contact_sheet import Preview
from pagetruth.export.formats.base import image_path
from pagetruth.export.formats.cards import chat_card
from pagetruth.export.formats.conversations import ConversationWriter
from pagetruth.export.options import ChatOptions, Options
from pagetruth.export.output import Output
from pagetruth.export.report import Refusal, Summary
from pagetruth.export.samples import Needs, Sample
from pagetruth.records.errors import InputError
from pagetruth.screens.screen import Screen
from pagetruth.screens.visual import components_of
from pagetruth.store.captures import encode_pixels
from pagetruth.store.files import FileStore


class ChatWriter(ConversationWriter):
    needs = Needs(rendered=True)
    _card = staticmethod(chat_card)

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        tasks = tasks_for(self._chat.model, self._chat.tasks)
        self._chat = dataclasses.replace(self._chat, tasks=tasks)
        self._paraphraser = _paraphraser_for(self._chat, options.masks_text)
        if self._paraphraser:
            self.cleanup.callback(self._paraphraser.close)
        self._mix = RowSampler(self._chat, self.tally.capped)
        self._chosen: tuple[Notation, list[Question]] | None = None
        self._screens: dict[str, tuple[Questions, Sample]] = {}
        """The current page's screens, which a later state may follow."""
        self._saved: set[str] = set()

    def refusal(self, sample: Sample) -> Refusal | None:
        assert sample.rendered and sample.page
        source, state = sample.source, sample.source.state
        rng, size = random.Random(f"{self.options.seed} {source.id}"), (source.width, source.height)
        screen = Screen(sample.rendered, components_of(sample.rendered), (0, source.top, *size))
        notation = self._notation(size)
        questions, actions = Questions(screen, sample.elements, notation, source.id), []
        if any(earlier.page is not sample.page for _, earlier in self._screens.values()):
            self._screens, self._saved = {}, set()
        if state and state.before in self._screens and "action" in self._chat.tasks:
            actions = list(self._screens[state.before][0].action(state))
        chosen = self._mix.choose(sample, questions, actions, rng)
        self._screens[source.id] = questions, sample  # even with no row of its own
        self._chosen = notation, chosen
        return None if chosen else (self._mix.refusal, None)

    def add(self, sample: Sample) -> str:
        assert self._chosen
        notation, chosen = self._chosen
        source, turns = sample.source, []
        for question in chosen:
            shown = [sample]
            if question.task == "action" and source.state and source.state.before:
                shown.insert(0, self._screens[source.state.before][1])
            images = tuple(self._save(each, notation) for each in shown)
            turns.append(Turn(question.id_on(source.id), question, images))
            self._counts.update([f"task {question.task}", f"kind {question.kind}"])
            self._counts.update([f"difficulty {question.difficulty}"])
            self._counts.update([f"target {question.target}"] if question.target else [])
        self._mix.note(source)
        self.tally.questions += len(turns)
        turns = self._worded(turns, self._screens[source.id][0].screen)
        self._write(turns, sample, notation)
        if own := [turn for turn in turns if len(turn.images) == 1] or turns:
            self.show(preview_of(own, notation))
        return self._save(sample, notation)

    def _worded(self, turns: list[Turn], screen: Screen) -> list[Turn]:
        if self._paraphraser:
            asked = (turn.question.instruction or "" for turn in turns if turn.is_instructed)
            names = {name or "" for c in screen.controls for name in (c.label, c.element.name)}
            fates = Counter[str]()
            turns = reworded(turns, self._paraphraser.replies_to(asked), names, fates)
            self._counts.update({f"paraphrase {why}": count for why, count in fates.items()})
        return list(map(as_command, turns)) if self._preset.form.only_acts else turns

    def _write(self, turns: list[Turn], sample: Sample, notation: Notation) -> None:
        source = sample.source
        if self._chat.turns == 1:
            rows = [single_row(turn, source.url, notation) for turn in turns]
        else:
            packed = conversations(turns, self._chat.turns)
            rows = [packed_row(source.id, own, source.url, notation) for own in packed]
            self._counts[f"turns {source.split}"] += len(turns)
        for row in rows:
            self._write_row(source.split, row | self._about(sample, notation), notation)

    def _about(self, sample: Sample, notation: Notation) -> Row:
        """More fields for each row of this image."""
        return {}

    def _save(self, sample: Sample, notation: Notation) -> str:
        name = image_path(sample)
        if name not in self._saved and notation.image == notation.screen:
            self.save_image(sample)
        elif name not in self._saved:
            resized = Image.fromarray(sample.pixels()).resize(
                notation.image, Image.Resampling.BICUBIC
            )
            self.path(name).write_bytes(encode_pixels(resized, sample.ending))
        self._saved.add(name)
        return name

    def contact_sheet(self, previews: list[Preview], files: FileStore) -> Image.Image:
        return draw_cells(files, previews)

    def finish(self, summary: Summary, output: Output) -> None:
        summary.capped |= sorted(self.tally.capped.items())
        super().finish(summary, output)
        missed = self._chat.missed_in and {"split": self._chat.missed_in.split}
        summary.options["chat"] = dataclasses.asdict(self._chat) | {"missed_in": missed}
        self.path("README.md").write_text(self._card(summary), "utf-8")


def _paraphraser_for(chat: ChatOptions, is_masked: bool) -> Paraphraser | None:
    if chat.rewrite_with is None and chat.served_model is None:
        return None
    if not (chat.rewrite_with and chat.served_model):
        raise InputError("--rewrite-with URL and --served-model NAME each need the other.")
    if not is_masked:
        raise InputError("--rewrite-with sends only masked text, so it cannot go with --no-redact.")
    return Paraphraser(chat.rewrite_with, chat.served_model)
