"""The options of `export`, checked, and which formats take each."""

import argparse
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from pagetruth.records.errors import InputError
from pagetruth.records.values import choice, number

if TYPE_CHECKING:
    from pagetruth.export.options import Options

_BOXED = {"coco", "yolo", "parquet", "webdataset", "grounding"}
_CHAT, _PAIRS = {"chat"}, {"design2code"}
_DATASETS = _BOXED | _CHAT | _PAIRS
FORMATS = _DATASETS | {"wacz"}
_SWITCH: dict[str, Any] = {"action": "store_const", "const": True}
_EITHER = {"action": argparse.BooleanOptionalAction}


class _Option(NamedTuple):
    formats: set[str]
    help: str
    parsing: dict[str, Any] = {}


_OPTIONS = {
    "classes": _Option(_BOXED, "basic, full, visual, or a JSON file"),
    "viewport": _Option(FORMATS, "may be repeated", {"action": "append"}),
    "login": _Option(FORMATS, "signed-in captures: include, exclude or only"),
    "per_site": _Option(_DATASETS, "the most pages of one site (50)"),
    "split": _Option(_DATASETS, "shares of train, val and test (80,10,10)"),
    "seed": _Option(_DATASETS, "deals the sites out differently", {"type": int}),
    "shard_size": _Option(_BOXED, "megabytes of images (256)"),
    "tiles": _Option(_BOXED | _CHAT, "viewport-sized tiles in place of whole pages", _EITHER),
    "states": _Option(FORMATS - _PAIRS, "also the pages' states", _SWITCH),
    "include_unfit": _Option(FORMATS, "also unfit and unscored pages", _SWITCH),
    "include_earlier": _Option(FORMATS, "also the captures since refreshed", _SWITCH),
    "include_incomplete": _Option(_DATASETS, "also pages that lack parts", _SWITCH),
    "include_drifted": _Option(_DATASETS, "also pages that moved when captured", _SWITCH),
    "include_hidden": _Option(_BOXED, "also hidden elements, in parquet and webdataset", _SWITCH),
    "keep_duplicates": _Option(FORMATS, "keep near-duplicates, within one split", _SWITCH),
    "redact": _Option(_DATASETS, "mask e-mail addresses, phone and card numbers, keys", _EITHER),
    "adult_filter": _Option(_DATASETS, "leave out adult pages", _EITHER),
    "model": _Option(_CHAT, "chat: qwen2-vl, qwen2.5-vl, qwen3-vl, pixels or normalized"),
    "tasks": _Option(_CHAT, "chat: some of point,box,name,read,list,action,absent"),
    "max_pixels": _Option(_CHAT, "chat: the largest image, in place of the model's limit"),
    "rows_per_image": _Option(_CHAT, "chat: at most (8)"),
    "rows_per_site": _Option(_CHAT, "chat: at most (400)"),
    "sections": _Option(_PAIRS, "design2code: single sections in place of pages", _SWITCH),
    "placeholders": _Option(_PAIRS, "design2code: grey in place of pictures", _SWITCH),
    "max_tokens": _Option(_PAIRS, "design2code: leave out longer HTML"),
    "min_likeness": _Option(_PAIRS, "design2code: the least share of pixels alike (0.95)"),
    "tokenizer": _Option(_PAIRS, "design2code: a model on Hugging Face, or a tokenizer.json"),
}


def add_export_options(parser: argparse.ArgumentParser) -> None:
    for name, option in _OPTIONS.items():
        parser.add_argument(_flag(name), help=option.help, **option.parsing)


def given_options(opts: argparse.Namespace) -> dict[str, Any]:
    """One that the format does not take is refused."""
    kind = opts.format.lower()
    given = {name: value for name in _OPTIONS if (value := getattr(opts, name)) is not None}
    for name in given if kind in FORMATS else []:
        if kind not in (formats := _OPTIONS[name].formats):
            raise InputError(
                f"{_flag(name)} is not for {kind}, but for {', '.join(sorted(formats))}."
            )
    if kind in _CHAT and given.get("tiles") is False:
        raise InputError("--no-tiles is not for chat, whose rows are about single screens.")
    return given


def export_options(kind: str, given: dict[str, Any]) -> "Options":
    from pagetruth.export.classes import read_classes
    from pagetruth.export.options import LOGINS, TASKS, ChatOptions, Options, PairOptions

    def counts(*names: str, least: int = 1) -> dict[str, Any]:
        return {n: number(_flag(n), given[n], int, least) for n in names if n in given}

    def taken(*names: str) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    tasks = [
        choice("--tasks", t.strip(), TASKS) for t in given.get("tasks", ",".join(TASKS)).split(",")
    ]
    chat = counts("rows_per_image", "rows_per_site") | counts("max_pixels", least=256**2)
    pairs = PairOptions(
        min_likeness=number("--min-likeness", given.get("min_likeness", 0.95), float, 0, 1),
        **counts("max_tokens") | taken("sections", "placeholders", "tokenizer"),
    )
    return Options(
        format=kind,
        classes=read_classes(given.get("classes", "basic")),
        viewports=tuple(given.get("viewport", ())),
        login=choice("--login", given["login"], LOGINS) if "login" in given else None,
        shares=_shares(given.get("split", "80,10,10")),
        shard_megabytes=number("--shard-size", given.get("shard_size", 256), float, 0.001),
        chat=ChatOptions(model=given["model"].lower(), tasks=tuple(tasks), **chat)
        if "model" in given
        else None,
        pairs=pairs if kind in _PAIRS else None,
        **counts("per_site")
        | taken("seed", "tiles", "states", "keep_duplicates", "redact", "adult_filter")
        | taken("include_unfit", "include_earlier", "include_hidden")
        | taken("include_incomplete", "include_drifted"),
    )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _shares(text: str) -> tuple[float, ...]:
    shares = tuple(number("--split", part, float, 0) for part in re.split(r"[,/:]", text))
    if len(shares) != 3 or not any(shares):
        raise InputError(f"--split takes three shares, as in 80,10,10, not {text!r}")
    return shares
