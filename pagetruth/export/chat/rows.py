"""The rows of a chat export: one question each, or a conversation of several."""

import dataclasses
import random
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from pagetruth.export.chat.presets import Notation
from pagetruth.export.chat.questions import Question, row_id

Row = dict[str, Any]
TOLD_IN_WORDS = {"name", "read", "absent"}
"""The tasks whose answer is no place and no action."""
_COMMANDS = ["Click {}.", "Click on {}.", "{}"]
_MESSAGE_TOKENS = 8
"""A template's tokens around one message."""


@dataclass(frozen=True)
class Turn:
    id: str
    question: Question
    images: tuple[str, ...]
    original: str | None = None
    """The checked instruction. Only an export that paraphrases has it."""

    @property
    def is_instructed(self) -> bool:
        """Whether the prompt holds an instruction. That of `name` is the answer."""
        return bool(self.question.instruction) and self.question.task != "name"

    def asking(self, **changes: Any) -> "Turn":
        return dataclasses.replace(self, question=dataclasses.replace(self.question, **changes))


def is_noun_phrase(instruction: str) -> bool:
    """As opposed to an imperative, such as "Add bold text"."""
    return instruction.startswith("the ")


def spaced(text: str) -> str:
    """Its words between spaces, so that `in` finds whole words only."""
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])


def as_command(turn: Turn) -> Turn:
    """An agent acts on what it is told, so it is not asked for coordinates or a box."""
    if not turn.is_instructed:
        return turn
    words = turn.question.instruction or ""
    wording = random.Random(turn.id).choice(_COMMANDS) if is_noun_phrase(words) else "{}"
    return turn.asking(prompt=wording.format(words))


def single_row(turn: Turn, url: str, notation: Notation) -> Row:
    facts = {name: value for name, value in _facts(turn, notation).items() if value is not None}
    return _conversation([turn], notation) | facts | {"url": url}


def packed_row(image: str, turns: list[Turn], url: str, notation: Notation) -> Row:
    """All turns have the same fields, as Arrow needs for a list of structs."""
    facts = [_facts(turn, notation) for turn in turns]
    name = row_id(image, *(turn.id for turn in turns))
    return _conversation(turns, notation) | {"turns": facts, "id": name, "url": url}


def most_tokens_in(row: Row, notation: Notation) -> int:
    """An upper bound: text takes one token per byte, after Qwen's normalisation."""
    text = "".join(message["content"] for message in row["messages"]).replace("<image>", "")
    words = max(len(form.encode()) for form in (text, unicodedata.normalize("NFC", text)))
    pictures = len(row["images"]) * notation.preset.tokens_for(notation.image)
    return pictures + words + len(row["messages"]) * _MESSAGE_TOKENS


def _conversation(turns: list[Turn], notation: Notation) -> Row:
    form, images = notation.preset.form, turns[0].images
    said = [("system", form.system)] if form.system else []
    for turn in turns:
        asked, shown = turn.question, "<image>" * len(images) if turn is turns[0] else ""
        answer = form.said(asked.answer) if asked.task in TOLD_IN_WORDS else asked.answer
        said += [("user", shown + asked.prompt), ("assistant", answer)]
    return {"messages": [{"role": role, "content": text} for role, text in said], "images": images}


def _facts(turn: Turn, notation: Notation) -> Row:
    question = turn.question
    return {
        "task": question.task,
        "kind": question.kind,
        "difficulty": question.difficulty,
        "instruction": question.instruction or "",
        **({} if turn.original is None else {"original_instruction": turn.original}),
        "target": question.target or "",
        "box": question.box and notation.in_image(question.box),
        "point": question.point and notation.in_image(question.point),
        "id": turn.id,
    }
