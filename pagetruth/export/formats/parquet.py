import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from pagetruth.export.formats.cards import COLUMNS, croissant, dataset_card
from pagetruth.export.formats.shards import ShardedWriter
from pagetruth.export.output import Output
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


def _element(element: Element) -> dict[str, Any]:
    fields = msgspec.structs.asdict(element)
    return fields | {name: msgspec.json.encode(fields[name]).decode() for name in _AS_JSON}


class ParquetWriter(ShardedWriter):
    ending = "parquet"

    def encoded(self, sample: Sample) -> bytes:
        row = msgspec.structs.asdict(sample.source) | {
            "image": {"bytes": sample.image, "path": sample.file_name},
            "profile": msgspec.json.encode(sample.source.profile).decode(),
            "columns": msgspec.json.encode(sample.source.columns).decode(),
            "state": msgspec.json.encode(sample.source.state).decode(),
            "html": sample.html,
            "objects": sample.objects(),
            "elements": list(map(_element, sample.elements)),
        }
        sink, how = (
            pa.BufferOutputStream(),
            pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False),
        )
        with pa.ipc.new_stream(sink, _SCHEMA, options=how) as stream:
            stream.write_table(pa.Table.from_pylist([row], _SCHEMA))
        return bytes(sink.getvalue())

    @staticmethod
    def write_file(path: Path, samples: Iterable[bytes]) -> None:
        how, rows = pa.ipc.IpcReadOptions(use_threads=False), []
        with pq.ParquetWriter(path, _SCHEMA, compression="zstd") as writer:
            for sample in samples:
                rows.append(pa.ipc.open_stream(sample, options=how).read_all())
                if len(rows) >= _GROUP_ROWS or sum(row.nbytes for row in rows) >= _GROUP_BYTES:
                    writer.write_table(pa.concat_tables(rows))
                    rows.clear()
            if rows:
                writer.write_table(pa.concat_tables(rows))

    def finish(self, summary: Summary, output: Output) -> None:
        self.path("README.md").write_text(dataset_card(summary), "utf-8")
        self.path("croissant.json").write_text(json.dumps(croissant(summary), indent=2))
