"""`python -m pagestore.schema` prints the record's JSON Schema, as kept in docs/."""

import msgspec

from pagestore.records import Record


def record_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    encoded = msgspec.json.encode(schema | msgspec.json.schema(Record))
    return msgspec.json.format(encoded).decode() + "\n"


if __name__ == "__main__":
    print(record_schema(), end="")
