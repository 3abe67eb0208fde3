"""Items as bytes, with their classes, which filters and field serializers go by.

A store may come from a stranger, so nothing but items and plain values is ever unpickled.
"""

import collections
import datetime
import decimal
import enum
import io
import pathlib
import pickle
import sys
import uuid
from collections.abc import Iterator
from typing import IO, Any

from itemadapter import ItemAdapter

from pagetruth.records.errors import StorageError

_PLAIN = (int, float, complex, str, bytes, list, tuple, dict, set, frozenset)
_VALUES = {
    *_PLAIN,
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone),
    *(collections.OrderedDict, decimal.Decimal, pathlib.PosixPath, uuid.UUID),
}


def packed(item: Any) -> bytes:
    """Any other value is kept as its text."""
    _Packer(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(item)
    return file.getvalue()


def unpacked(file: IO[bytes]) -> Iterator[Any]:
    """Of any number of them in a row."""
    while True:
        try:
            yield _Unpacker(file).load()
        except EOFError:
            return
        except pickle.UnpicklingError as error:
            raise StorageError(f"The items kept for the feed cannot be read: {error}.") from error


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, datetime.datetime) and value.tzinfo:
            zone = datetime.timezone(value.utcoffset() or datetime.timedelta())
            return datetime.datetime, (*value.timetuple()[:6], value.microsecond, zone)
        if _is_allowed(value) or _is_allowed(kind):
            return NotImplemented
        if ItemAdapter.is_item(value):
            return dict, (dict(ItemAdapter(value)),)
        plain: Any = next((plain for plain in _PLAIN if isinstance(value, plain)), str)
        return plain, (plain(value),)


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if not _is_allowed(found := _imported(module, name)):
            raise pickle.UnpicklingError(f"this spider has no item class {module}.{name}")
        return found


def _is_allowed(kind: Any) -> bool:
    if not isinstance(kind, type) or _imported(kind.__module__, kind.__qualname__) is not kind:
        return False
    is_item = ItemAdapter.is_item_class(kind) and kind is not collections.defaultdict
    return kind in _VALUES or is_item or issubclass(kind, enum.Enum)


def _imported(module: str, name: str) -> Any:
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found
