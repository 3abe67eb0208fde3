"""Which of a record's categories make up each class of an export."""

import json
from collections import Counter
from typing import Any

from pagetruth.records.errors import InputError
from pagetruth.records.labels import Category
from pagetruth.screens.visual import Look
from pagetruth.store.files.fetch import open_file

Classes = dict[str, list[str]]
"""Each class with its categories, in the order of the class numbers."""

ALL_TEXT = "all_text"
"""Stands for every line of text, whatever the category of its element."""
BASIC: Classes = {"text": [ALL_TEXT], "image": ["image", "icon", "video"]}
FULL: Classes = {category.value: [category.value] for category in Category}
BY_LOOK = "visual:"
"""Put before a class of `visual`, where a category would stand."""
VISUAL: Classes = {look.value: [BY_LOOK + look] for look in Look}
BY_PEN = "sketch:"
"""Likewise for a class of `sketch`, whose boxes are loose, as people label drawings."""
PARAGRAPH = "paragraph"
_SKETCHED = ["text", "heading", PARAGRAPH, "link", "image", "button", "text_input", "select"]
SKETCH: Classes = {name: [BY_PEN + name] for name in [*_SKETCHED, "checkbox", "radio"]}
"""The classes of Microsoft's Sketch2Code drawings, in their order."""
_NEAREST_SKETCHED = {"switch": "checkbox", "tab": "button", "video": "image"}
_MAX_BYTES = 100_000
_EXAMPLE = '{"clickable": ["link", "button"], "picture": ["image"]}'


def sketch_class(kind: str) -> str | None:
    """For a class of `visual`, or a paragraph."""
    return kind if kind in SKETCH else _NEAREST_SKETCHED.get(kind)


def check_classes(classes: Classes, style: str | None) -> None:
    """A drawing has no markup to give it categories, and a screenshot has no ink."""
    for category in (category for categories in classes.values() for category in categories):
        if style and not category.startswith((BY_LOOK, BY_PEN)):
            raise InputError(
                f"--classes has the category {category}, which a drawing lacks. With --style, "
                "give sketch, visual, or a file of their classes."
            )
        if not style and category.startswith(BY_PEN):
            raise InputError(f"--classes has {category}, which is only in drawings. Give --style.")


def read_classes(given: str) -> Classes:
    """`basic`, `full`, `visual`, `sketch`, or a JSON file."""
    if named := {"basic": BASIC, "full": FULL, "visual": VISUAL, "sketch": SKETCH}.get(given):
        return named
    with open_file(given, "class mapping") as file:
        content = file.read(_MAX_BYTES + 1)
    try:
        if len(content) > _MAX_BYTES:
            raise ValueError(f"it is over {_MAX_BYTES:,} bytes")
        return _checked(json.loads(content, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot use {given}: {error}. Write it like {_EXAMPLE}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it names {name!r} twice")
    return dict(pairs)


def _checked(mapping: object) -> Classes:
    if not (isinstance(mapping, dict) and mapping):
        raise ValueError("it is not an object with classes in it")
    known = [*FULL, ALL_TEXT, *(BY_LOOK + look for look in Look), *(BY_PEN + n for n in SKETCH)]
    classes = {}
    for name, value in mapping.items():
        classes[name] = value if isinstance(value, list) else [value]
        if not (name.strip() and name.isprintable() and classes[name]):
            raise ValueError(f"the class {name!r} needs a plain name and a category")
        if unknown := [category for category in classes[name] if category not in known]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(known)}")
    used = Counter(category for categories in classes.values() for category in categories)
    if used.most_common(1)[0][1] > 1:
        raise ValueError(f"it uses {used.most_common(1)[0][0]} twice")
    return classes
