"""Measuring a pair: its pixel likeness to the capture, and its length in tokens."""

import math
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from pagetruth.records.errors import InputError

ESTIMATE = "estimate"
_TOLERANCE = 8
"""In levels of 255, for each colour."""
_PIECES = re.compile(r" ?([A-Za-z]+)| ?([0-9]+)| ?([!-/:-@\[-`{-~]+)|([^\x00-\x7f]+)|(\s)")
_BYTES_PER_TOKEN = (6, 3, 4, 1.75, 1)
"""Of letters, digits, signs, other scripts and spaces. Fitted to GPT-2 on exported pages."""


def likeness_of(first: Image.Image, second: Image.Image) -> float:
    """The share of pixels that are alike. Those that only one has are not."""
    shared = (0, 0, min(first.width, second.width), min(first.height, second.height))
    apart = ImageChops.difference(first.crop(shared), second.crop(shared))
    red, green, blue = apart.split()
    most = np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))
    return float((most <= _TOLERANCE).sum() / max(math.prod(first.size), math.prod(second.size)))


def token_counter(name: str | None) -> Callable[[str], int]:
    """For a model on the Hugging Face hub or a `tokenizer.json`. The default needs neither."""
    if name in {None, ESTIMATE}:
        return estimated_tokens
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise InputError("--tokenizer needs tokenizers: pip install 'tokenizers<1'") from None
    try:
        is_file = Path(name or "").is_file() or (name or "").endswith(".json")
        tokenizer = Tokenizer.from_file(name) if is_file else Tokenizer.from_pretrained(name)
        tokenizer.no_truncation()
    except Exception as error:  # it and the hub's client raise many kinds
        cause = (str(error).splitlines() or [repr(error)])[0]
        raise InputError(f"Cannot load the tokenizer {name}: {cause}") from None
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


def estimated_tokens(text: str) -> int:
    return sum(
        math.ceil(len(piece[kind].encode()) / _BYTES_PER_TOKEN[kind - 1])
        for piece in _PIECES.finditer(text)
        if (kind := piece.lastindex)
    )
