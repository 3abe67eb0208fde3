"""What `chat` and `tasks` share: rows for one model, and the files that its trainers need."""

import json
import math
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pagetruth.export.chat.presets import PRESETS, Notation, preset_named
from pagetruth.export.chat.rows import Row, most_tokens_in
from pagetruth.export.formats.base import Writer
from pagetruth.export.options import SPLITS, ChatOptions, Options
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.export.samples import Sample
from pagetruth.records.errors import InputError

_TAGS = {"role_tag": "role", "content_tag": "content", "user_tag": "user"}
_TAGS |= {"assistant_tag": "assistant", "system_tag": "system"}
_TEMPLATE_TOKENS, _LENGTH_STEP = 128, 256
"""Room for a template's own system prompt, and what a length is rounded up to."""


class ConversationWriter(Writer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        if not options.chat:
            raise InputError(f"{options.format} needs --model, one of {', '.join(PRESETS)}.")
        self._chat = options.chat
        self._preset = preset_named(options.chat.model)
        self._counts = self.tally.rows

    def show_boxes(self, sample: Sample) -> None:
        pass

    def _notation(self, screen: tuple[int, int]) -> Notation:
        return Notation(self._preset, screen, self._preset.size_for(screen, self._chat.max_pixels))

    def _write_row(self, split: str, row: Row, notation: Notation) -> None:
        self.write(f"{split}.jsonl", row)
        tokens, pixels = most_tokens_in(row, notation), math.prod(notation.image)
        self.tally.maxima |= Counter(tokens=tokens, pixels=pixels)
        self._counts[split] += 1

    def finish(self, summary: Summary, output: Output) -> None:
        summary.rows = dict(sorted(self._counts.items()))
        self._write_for_trainers(summary, output)

    def _length_limit(self) -> int:
        return (
            math.ceil((self.tally.maxima["tokens"] + _TEMPLATE_TOKENS) / _LENGTH_STEP)
            * _LENGTH_STEP
        )

    def _write_for_trainers(self, summary: Summary, output: Output) -> None:
        filled = [split for split in SPLITS if self._counts[split]]
        columns = {"columns": {"messages": "messages", "images": "images"}, "tags": _TAGS}
        described = {
            f"pagetruth_{split}": {"file_name": f"{split}.jsonl", "formatting": "sharegpt"}
            | columns
            for split in filled
        }
        self.path("dataset_info.json").write_text(json.dumps(described, indent=2))
        lines = [f"dataset_dir: {json.dumps(output.place)}"]
        summary.training = {
            "image_max_pixels": self.tally.maxima["pixels"],
            "cutoff_len": self._length_limit(),
        }
        lines += [
            "dataset: pagetruth_train",
            *(f"{n}: {v}" for n, v in summary.training.items()),
            "",
        ]
        self.path("llamafactory.yaml").write_text("\n".join(lines))


def closing_notes(folder: Path, summary: Summary, chat: ChatOptions) -> Iterator[str]:
    """What the rows leave to be said, and how to train."""
    counts = [f"{name} {n:,}" for name, n in summary.rows.items() if name.startswith("paraphrase")]
    if counts:
        yield f"Paraphrases: {', '.join(counts).replace('paraphrase ', '')}."
    if selects := summary.rows.get("action select"):
        yield f"Rows with `select`, an addition to the model's own actions: {selects:,}."
    if masked := summary.rows.get("masked steps"):
        yield f"Steps with no row, as their text or target is masked: {masked:,}."
    if summary.options["format"] == "screenspot":
        yield from _how_to_run_screenspot(folder.resolve(), summary)
    elif "train" in summary.rows and summary.options["format"] == "rl":
        yield from _how_to_reinforce(folder.resolve(), summary)
    elif "train" in summary.rows:
        yield from _how_to_tune(folder.resolve(), summary, chat)


def _how_to_run_screenspot(folder: Path, summary: Summary) -> Iterator[str]:
    images, annotations = (shlex.quote(str(folder / name)) for name in ("images", "annotations"))
    yield "In ScreenSpot-Pro's repository:"
    yield (
        f"  python eval_screenspot_pro.py --model_type MODEL --screenspot_imgs {images} "
        f"--screenspot_test {annotations} --task {_last_split(summary)} --language en "
        "--gt_type positive --inst_style instruction --log_path results/pagetruth.json"
    )


def _how_to_reinforce(folder: Path, summary: Summary) -> Iterator[str]:
    held_out = "val" if "val" in summary.rows else _last_split(summary)
    data = {
        "train_files": folder / "train.parquet",
        "val_files": folder / f"{held_out}.parquet",
        "prompt_key": "verl_prompt",
        **summary.training,
    }
    words = shlex.join(f"data.{name}={value}" for name, value in data.items())
    yield "For TRL's GRPOTrainer give reward_funcs=pagetruth.rewards.click_reward. For verl add:"
    yield f"  {words} reward.custom_reward_function.path=pkg://pagetruth.rewards"


def _last_split(summary: Summary) -> str:
    return next(split for split in reversed(SPLITS) if split in summary.rows)


def _how_to_tune(folder: Path, summary: Summary, chat: ChatOptions) -> Iterator[str]:
    root, rows = (shlex.quote(str(path)) for path in (folder, folder / "train.jsonl"))
    length = summary.training["cutoff_len"]
    if chat.model == "smolvlm":  # neither of the two trainers has it
        yield f"Rows take up to {length} tokens. To train on them, see examples/finetune.py."
        return
    yield "For LLaMA-Factory add the lines of llamafactory.yaml. For ms-swift:"
    yield f"  ROOT_IMAGE_DIR={root} swift sft --dataset {rows} --max_length {length} --model MODEL"
