import json
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from pagetruth.export.formats.cards import COLUMNS, croissant, dataset_card
from pagetruth.export.formats.shards import ShardedWriter
from pagetruth.export.report import Summary
from pagetruth.export.samples import Sample
from pagetruth.records.record import Element

_GROUP_BYTES, _GROUP_ROWS = 24_000_000, 100
_TEXT, _NUMBERS = pa.string(), pa.list_(pa.float64())
_AS_JSON = ("attributes", "state", "style")
_ELEMENT = pa.struct(
    dict.fromkeys(Element.__struct_fields__, _TEXT)
    | {"id": pa.int32(), "parent": pa.int32(), "visible_fraction": pa.float64()}
    | {"box": _NUMBERS, "visible_box": _NUMBERS, "click": _NUMBERS}
    | {"lines": pa.list_(_NUMBERS), "line_texts": pa.list_(_TEXT)}
)
_PLAIN = {"Text": _TEXT, "Integer": pa.int64(), "Float": pa.float64()}
_SCHEMA = pa.schema(
    {name: _PLAIN[kind] for name, (kind, _) in COLUMNS.items()}
    | {
        "image": pa.struct({"bytes": pa.binary(), "path": _TEXT}),
        "objects": pa.list_(pa.struct({"class": _TEXT, "box": _NUMBERS, "ignore": pa.bool_()})),
        "elements": pa.list_(_ELEMENT),
    },
    # With this, Hugging Face's `datasets` gives the column as images.
    {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})},
)


class _File:
    def __init__(self, path: Path) -> None:
        self._writer = pq.ParquetWriter(path, _SCHEMA, compression="zstd")
        self._rows: list[Any] = []

    def add(self, sample: Sample) -> None:
        row = msgspec.structs.asdict(sample.source) | {
            "image": {"bytes": sample.image, "path": sample.file_name},
            "profile": msgspec.json.encode(sample.source.profile).decode(),
            "columns": msgspec.json.encode(sample.source.columns).decode(),
            "state": msgspec.json.encode(sample.source.state).decode(),
            "html": sample.html,
            "objects": sample.objects(),
            "elements": list(map(_element, sample.elements)),
        }
        self._rows.append(pa.Table.from_pylist([row], _SCHEMA))
        if len(self._rows) >= _GROUP_ROWS or sum(r.nbytes for r in self._rows) >= _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        if self._rows:
            self._writer.write_table(pa.concat_tables(self._rows))
        self._rows = []


def _element(element: Element) -> dict[str, Any]:
    fields = msgspec.structs.asdict(element)
    return fields | {name: msgspec.json.encode(fields[name]).decode() for name in _AS_JSON}


class ParquetWriter(ShardedWriter):
    ending = "parquet"
    shard = _File

    def finish(self, summary: Summary) -> None:
        self.path("README.md").write_text(dataset_card(summary), "utf-8")
        self.path("croissant.json").write_text(json.dumps(croissant(summary), indent=2))
