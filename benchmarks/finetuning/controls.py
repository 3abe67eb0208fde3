"""Answers that tell a model that looks from one that remembers."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.chat_coverage import Json, holds, lines_of
from benchmarks.finetuning.server import Answerer, Question


def with_wrong_screens(answer: Answerer, export: Path, split: str) -> Answerer:
    """Each screen is replaced with one of another page of its site and split."""
    sources = [each for each in lines_of(export / "sources.jsonl") if each["split"] == split]
    rng, wrong = random.Random(0), {}
    for own in sources:
        others = [s for s in sources if s["site"] == own["site"] and s["url"] != own["url"]]
        wrong[(export / own["file"]).read_bytes()] = export / rng.choice(others)["file"]
    return lambda asked: answer([Question(wrong[q.image].read_bytes(), q.prompt) for q in asked])


def commonest_place(trained_on: Path, export: Path, split: str) -> Answerer:
    """The point that most of `train`'s boxes for that instruction hold. Another site's are used
    only for a new site. An instruction that `train` lacks gets no answer."""
    known: dict[tuple[str, str], list[tuple[Json, str]]] = defaultdict(list)
    for site, _, turn, _, said in turns_of(trained_on, "train"):
        for where in (site, ""):
            known[where, turn["instruction"]].append((turn, said))
    sites, answers = {site for site, _ in known}, {}
    for site, image, turn, prompt, _ in turns_of(export, split):
        places = known[site if site in sites else "", turn["instruction"]]
        votes = {s: sum(holds(o["box"], *t["point"]) for o, _ in places) for t, s in places}
        answers[Question(image.read_bytes(), prompt)] = max(
            votes, key=votes.__getitem__, default=""
        )
    return lambda asked: [answers[question] for question in asked]


def turns_of(export: Path, split: str) -> Iterator[tuple[str, Path, Json, str, str]]:
    """The site, the image, the facts, the prompt and the answer."""
    sites = {each["file"]: each["site"] for each in lines_of(export / "sources.jsonl")}
    for row in lines_of(export / f"{split}.jsonl"):
        (image,) = row["images"]
        texts = [message["content"].removeprefix("<image>") for message in row["messages"]]
        for turn, prompt, said in zip(row["turns"], texts[::2], texts[1::2], strict=True):
            yield sites[image], export / image, turn, prompt, said
