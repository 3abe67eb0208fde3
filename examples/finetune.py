"""Fine-tunes a vision-language model on a `chat` or `tasks` export, with TRL and LoRA.

    python finetune.py --export chat-set --output_dir tuned

Copy this file and change it. It needs the `finetune` extra, and takes every option of TRL's
SFTConfig. The same command resumes from the last checkpoint. It ends with a whole model in
OUTPUT_DIR/model, for vLLM or `transformers serve`.
"""

import hashlib
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor, HfArgumentParser
from transformers.trainer_utils import get_last_checkpoint
from trl import SFTConfig, SFTTrainer


@dataclass
class Recipe:
    export: Path
    model: str = "Qwen/Qwen3-VL-2B-Instruct"
    rank: int = 32
    longest_edge: int = field(default=0, metadata={"help": "For SmolVLM: pixels, by 512s"})
    feature_cache: Path | None = field(default=None, metadata={"help": "A folder, for CPUs"})


def examples_in(export: Path) -> Dataset:
    """Images are read as they are needed, so the export may be larger than memory."""

    def example(line: str) -> dict[str, Any]:
        row = json.loads(line)
        system = [message for message in row["messages"] if message["role"] == "system"]
        said = [
            message | {"content": message["content"].replace("<image>", "")}  # TRL adds its own
            for message in row["messages"][len(system) :]
        ]
        turns = [said[n : n + 2] for n in range(0, len(said), 2)]
        # In a fixed order, one answer gives away the next. But reading must precede quoting.
        if all(turn["task"] != "read" for turn in row.get("turns", [])):
            random.shuffle(turns)
        images = [Image.open(export / name).convert("RGB") for name in row["images"]]
        return {"messages": system + [each for turn in turns for each in turn], "images": images}

    def batch(lines: dict[str, list[str]]) -> dict[str, Any]:
        rows = [example(line) for line in lines["text"]]
        return {column: [row[column] for row in rows] for column in ("messages", "images")}

    examples: Dataset = Dataset.from_text(str(export / "train.jsonl")).with_transform(batch)
    return examples


def cache_features(encoder: Any, folder: Path) -> None:
    """Runs the frozen vision encoder once for each batch of images, however many epochs."""
    encode = encoder.forward
    folder.mkdir(parents=True, exist_ok=True)
    weights = [weight.flatten()[:64] for weight in encoder.parameters()]

    def cached(*given: Any, **named: Any) -> Any:
        digest = hashlib.sha256()
        for tensor in filter(torch.is_tensor, [*weights, *given, *named.values()]):
            digest.update(tensor.detach().cpu().flatten().view(torch.uint8).numpy())
        file = folder / digest.hexdigest()
        if not file.exists():
            torch.save(encode(*given, **named), file.with_suffix(".part"))
            file.with_suffix(".part").rename(file)
        return torch.load(file, weights_only=False)

    encoder.forward = cached


def has_bfloat16() -> bool:
    """Where it is emulated, it is several times slower than float32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def main() -> None:
    parser = HfArgumentParser([Recipe, SFTConfig])  # type: ignore[list-item]
    parser.set_defaults(
        assistant_only_loss=True,
        bf16=has_bfloat16(),
        max_length=None,  # a cut row would lose answers or part of its image
        learning_rate=2e-4,
        warmup_steps=0.03,
        per_device_train_batch_size=1,
        remove_unused_columns=False,
        activation_checkpointing=torch.accelerator.is_available(),
        use_cpu=not torch.accelerator.is_available(),
        save_steps=200,
        save_total_limit=1,
    )
    recipe, config = parser.parse_args_into_dataclasses()
    size = {"size": {"longest_edge": recipe.longest_edge}} if recipe.longest_edge else {}
    processor = AutoProcessor.from_pretrained(recipe.model, **size)
    dtype = torch.bfloat16 if config.bf16 else torch.float32
    model = AutoModelForImageTextToText.from_pretrained(recipe.model, dtype=dtype)
    encoder = model.get_encoder("image")
    if recipe.feature_cache:
        cache_features(encoder, recipe.feature_cache)
    frozen = {*encoder.modules(), model.get_output_embeddings()}
    layers = [
        name
        for name, layer in model.named_modules()
        if isinstance(layer, torch.nn.Linear) and layer not in frozen
    ]
    trainer = SFTTrainer(
        model,
        config,
        train_dataset=examples_in(recipe.export),
        processing_class=processor,
        peft_config=LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules=layers),
    )
    trainer.train(resume_from_checkpoint=get_last_checkpoint(config.output_dir))
    tuned: Any = trainer.model
    for part in (tuned.merge_and_unload(), processor):
        part.save_pretrained(Path(config.output_dir, "model"))


if __name__ == "__main__":
    main()
