"""Why a tuned model may remember places and not look for them.

python -m benchmarks.finetuning.causes EXPORT
"""

import argparse
import io
import random
import re
from collections import defaultdict
from pathlib import Path

from PIL import Image

from benchmarks.chat_coverage import Json, holds
from benchmarks.finetuning.controls import turns_of
from benchmarks.finetuning.server import Question
from benchmarks.finetuning.smolvlm import MODEL, smolvlm
from pagetruth.evaluate.wording import percent

_LABELS = 40
_READ = "Read the word in the image."


def answerable_blind(export: Path) -> float:
    """The share of `train` that the best single point for each instruction gets right."""
    asked: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for site, _, turn, _, _ in turns_of(export, "train"):
        asked[site, turn["instruction"]].append(turn)
    right = sum(
        max(sum(holds(other["box"], *turn["point"]) for other in turns) for turn in turns)
        for turns in asked.values()
    )
    return right / sum(map(len, asked.values()))


def labels_read(export: Path, pixels: int) -> int:
    """How many of `val`'s links and buttons the untuned model reads, each alone on its screen."""
    labels = {}
    for _, image, turn, _, _ in turns_of(export, "val"):
        quoted = re.fullmatch(r'the "([A-Za-z ]{4,})" (?:link|button|tab)', turn["instruction"])
        if quoted and turn["kind"] == "text":
            labels[quoted[1].lower()] = image, turn["box"]
    chosen = random.Random(0).sample(sorted(labels), _LABELS)
    questions = [Question(_alone(*labels[words]), _READ) for words in chosen]
    replies = smolvlm(MODEL, pixels)(questions)
    return sum(words in reply.lower() for words, reply in zip(chosen, replies, strict=True))


def _alone(image: Path, box: list[float]) -> bytes:
    screen, (x, y, width, height) = Image.open(image), map(round, box)
    blank = Image.new("RGB", screen.size, "white")
    blank.paste(screen.crop((x, y, x + width, y + height)), (x, y))
    blank.save(file := io.BytesIO(), "png")
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("export", type=Path, help="A chat export with --turns and --tasks point")
    export = parser.parse_args().export
    print(f"Rows of train that need no screenshot: {percent(answerable_blind(export))}")
    for pixels in (512, 1024):
        print(f"Labels read at {pixels:,} pixels: {labels_read(export, pixels)} of {_LABELS}")


if __name__ == "__main__":
    main()
