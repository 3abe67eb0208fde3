"""The command line of `export`, built from the fields in export/options.py."""

import argparse
import dataclasses
from typing import Any

from pagetruth.export.options import (
    ASKING,
    CLASSES_OF_STYLE,
    FORMATS,
    ChatOptions,
    Option,
    Options,
    PairOptions,
)
from pagetruth.records.errors import InputError

_GROUPS = {
    Options: "export",
    ChatOptions: "chat, tasks, screenspot and rl",
    PairOptions: "design2code",
}


def add_export_options(parser: argparse.ArgumentParser) -> None:
    for owner, title in _GROUPS.items():
        group = parser.add_argument_group(f"{title} options")
        for field, flag, option in _declared(owner):
            how: dict[str, Any] = {"metavar": flag[2:].upper().replace("-", "_")}
            if option.repeats:
                how["action"] = "append"
            elif not option.parse:
                is_either = field.default is None
                how = {"action": argparse.BooleanOptionalAction if is_either else "store_true"}
            text = option.help + _shown(field.default)
            group.add_argument(flag, dest=field.name, default=None, help=text, **how)


def export_options(kind: str, opts: argparse.Namespace) -> Options:
    """Checked. An option that the format does not take is refused."""
    own, chat, pairs = (_given(owner, kind, opts) for owner in _GROUPS)
    if kind in ASKING and own.get("tiles") is False:
        raise InputError(f"--no-tiles is not for {kind}, whose rows are about single screens.")
    if kind == "screenspot":
        chat["model"] = "pixels"  # each model's harness resizes the images for it
    _check_drawing(kind, own, pairs)
    return Options(
        format=kind,
        chat=ChatOptions(**chat) if "model" in chat else None,
        pairs=PairOptions(**pairs) if kind == "design2code" else None,
        **own,
    )


def _check_drawing(kind: str, own: dict[str, Any], pairs: dict[str, Any]) -> None:
    """Refuses what has no effect with this style or without one, and fills in its classes."""
    from pagetruth.export.classes import check_classes, read_classes  # loads numpy

    style = own.get("style")
    if "variants" in own and style != "sketch":
        raise InputError("--variants needs --style sketch.")
    if "sections" in own and not style and kind != "design2code":
        raise InputError(f"--sections needs --style in {kind}.")
    if own.get("sections") and own.get("tiles"):
        raise InputError("--sections and --tiles are two ways to divide a page. Give one of them.")
    if style:
        for name in ("include_hidden", "placeholders", "min_likeness"):
            if name in own | pairs:
                raise InputError(f"--{name.replace('_', '-')} is for screenshots, not for --style.")
        own.setdefault("classes", read_classes(CLASSES_OF_STYLE[style]))
    check_classes(own.get("classes", {}), style)


def _declared(owner: Any) -> list[tuple[dataclasses.Field[Any], str, Option]]:
    return [
        (field, option.flag or f"--{field.name.replace('_', '-')}", option)
        for field in dataclasses.fields(owner)
        if (option := field.metadata.get("option"))
    ]


def _given(owner: type, kind: str, opts: argparse.Namespace) -> dict[str, Any]:
    given = {}
    for field, flag, option in _declared(owner):
        if (value := getattr(opts, field.name)) is None:
            continue
        if kind in FORMATS - option.formats:
            formats = ", ".join(sorted(option.formats))
            raise InputError(f"{flag} is not for {kind}, but for {formats}.")
        given[field.name] = option.parse(flag, value) if option.parse else value
    return given


def _shown(default: object) -> str:
    if default and isinstance(default, tuple):
        return f" (default {','.join(map(str, default))})"
    return f" (default {default})" if type(default) in {int, float} else ""
