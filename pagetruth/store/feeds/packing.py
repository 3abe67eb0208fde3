"""Items as lines of JSON, with their classes, which filters and field serializers go by.

A store may come from a stranger. So reading imports nothing, passes nothing to a class that the
store names, and gives a dict for an item whose class is not the user's own.
"""

import contextlib
import datetime
import decimal
import enum
import json
import pathlib
import site
import sys
import sysconfig
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from typing import Any

from itemadapter import ItemAdapter

from pagetruth.records.errors import StorageError

_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_AS_TEXT: dict[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    bytes: (bytes.hex, bytes.fromhex),
    datetime.datetime: (str, datetime.datetime.fromisoformat),
    datetime.date: (str, datetime.date.fromisoformat),
    datetime.time: (str, datetime.time.fromisoformat),
    datetime.timedelta: (
        lambda span: str(span // span.resolution),
        lambda text: datetime.timedelta(microseconds=int(text)),
    ),
    **{kind: (str, kind) for kind in (complex, decimal.Decimal, pathlib.Path, uuid.UUID)},
}
_PARSERS = {kind.__name__: parse for kind, (_, parse) in _AS_TEXT.items()}
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_OURS = {"pagetruth", "classifier", "crawler"}
_OPEN_TO_USERS = ("crawler.items", "crawler.spiders.")


def packed(item: Any) -> bytes:
    """A value of any other kind is kept as its text."""
    return json.dumps(_tagged(item), separators=(",", ":")).encode() + b"\n"


def unpacked(lines: Iterable[bytes], packages: Collection[str] = ()) -> Iterator[Any]:
    """The user's own classes are those of `packages`, and those that are not installed."""
    try:
        for line in lines:
            yield _restored(json.loads(line), packages)
    except (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError) as error:
        raise StorageError(f"The items kept for the feed cannot be read: {error}.") from error


def _tagged(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if isinstance(value, enum.Enum):
        return ["enum", kind.__module__, kind.__qualname__, value.name, _tagged(value.value)]
    if isinstance(value, Mapping) or ItemAdapter.is_item(value):
        fields = value if isinstance(value, Mapping) else ItemAdapter(value)
        pairs = [[_tagged(key), _tagged(field)] for key, field in fields.items()]
        return ["item", kind.__module__, kind.__qualname__, pairs]
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return [name, *map(_tagged, value)]
    for known, (to_text, _) in _AS_TEXT.items():
        if isinstance(value, known):
            return [known.__name__, to_text(value)]
    return value if isinstance(value, int | float) else str(value)


def _restored(value: Any, packages: Collection[str]) -> Any:
    match value:
        case ["item", module, name, pairs]:
            fields = {_restored(key, packages): _restored(v, packages) for key, v in pairs}
            if _is_users(module, packages):
                with contextlib.suppress(KeyError, TypeError):  # its class has changed since
                    return _item(_imported(module, name), fields)
            return fields
        case ["enum", module, name, member, plain]:
            kind = _imported(module, name)
            members = kind.__members__ if isinstance(kind, enum.EnumType) else dict[str, Any]()
            return members.get(member, _restored(plain, packages))
        case [str(tag), *parts] if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](_restored(part, packages) for part in parts)
        case [str(tag), str(text)] if tag in _PARSERS:
            return _PARSERS[tag](text)
        case list():
            raise ValueError("a value is of no known kind")
    return value


def _item(kind: Any, fields: dict[Any, Any]) -> Any:
    """Its fields are set as they were, without `__post_init__`, converters or validators."""
    if not (isinstance(kind, type) and ItemAdapter.is_item_class(kind)):
        return fields
    if issubclass(kind, MutableMapping):
        (mapping := kind()).update(fields)
        return mapping
    if fields.keys() != set(ItemAdapter.get_field_names_from_class(kind) or ()):
        return fields
    if construct := getattr(kind, "model_construct", None):  # pydantic's
        return construct(**fields)
    item: object = object.__new__(kind)
    for name, value in fields.items():
        object.__setattr__(item, name, value)
    return item


def _is_users(module: str, packages: Collection[str]) -> bool:
    if (package := module.partition(".")[0]) in _OURS:
        return module.startswith(_OPEN_TO_USERS)
    file = _imported(module, "__file__")
    return package in packages or bool(file and not file.startswith(_INSTALLED))


def _imported(module: str, name: str) -> Any:
    """None unless it is defined there: a module also holds what it has imported."""
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return None if isinstance(found, type) and found.__module__ != module else found
