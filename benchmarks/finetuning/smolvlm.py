"""SmolVLM on a CPU: in batches, and with each tile of a screen encoded once.

`transformers serve` takes one request at a time and encodes its screen anew, which would cost
more than the training.
"""

import hashlib
import io
from typing import Any

import cachetools
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.modeling_outputs import BaseModelOutput

from benchmarks.finetuning.server import Answerer, Question
from examples.finetune import has_bfloat16

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
_MOST_TOKENS = 24
_MOST_TILES = 2000


def smolvlm(name: str, longest_edge: int) -> Answerer:
    size = {"longest_edge": longest_edge}
    processor = AutoProcessor.from_pretrained(name, size=size, padding_side="left")
    dtype = torch.bfloat16 if has_bfloat16() else torch.float32
    model = AutoModelForImageTextToText.from_pretrained(name, dtype=dtype)
    encoder = model.get_encoder("image")
    encode = encoder.forward

    @cachetools.cached(cachetools.LRUCache(_MOST_TILES), key=_digest)
    def features_of(tile: torch.Tensor) -> Any:
        return encode(pixel_values=tile[None]).last_hidden_state

    # Tiles are never padded, so their mask is not needed.
    encoder.forward = lambda pixel_values, **_: BaseModelOutput(
        torch.cat([features_of(tile) for tile in pixel_values])
    )

    def answer(questions: list[Question]) -> list[str]:
        chats = [[{"role": "user", "content": _content(question)}] for question in questions]
        inputs = processor.apply_chat_template(
            chats,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        )
        tokens = model.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False)
        said = tokens[:, inputs["input_ids"].shape[1] :]
        return [text.strip() for text in processor.batch_decode(said, skip_special_tokens=True)]

    return answer


def _content(question: Question) -> list[dict[str, Any]]:
    image = Image.open(io.BytesIO(question.image)).convert("RGB")
    return [{"type": "image", "image": image}, {"type": "text", "text": question.prompt}]


def _digest(tile: torch.Tensor) -> bytes:
    return hashlib.sha256(tile.contiguous().view(torch.uint8).numpy().data).digest()
