"""`python -m pagetruth.records.schema` prints the record's JSON Schema, as kept in docs/."""

import msgspec

from pagetruth.records.record import Record, StateRecord


def record_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    kinds, parts = msgspec.json.schema_components((Record, StateRecord))
    encoded = msgspec.json.encode(schema | {"anyOf": kinds, "$defs": parts})
    return msgspec.json.format(encoded).decode() + "\n"


if __name__ == "__main__":
    print(record_schema(), end="")
