"""One row per URL and viewport, with its outcome and score: in SQLite or DynamoDB."""

from pagetruth.store.index.base import Index
from pagetruth.store.index.sqlite import SqliteIndex
from pagetruth.store.uris import local_path, scheme_of

__all__ = ["Index", "open_index"]


def open_index(uri: str) -> Index:
    if scheme_of(uri) == "dynamodb":
        from pagetruth.store.index.dynamodb import DynamoIndex  # boto3 is slow to import

        return DynamoIndex(uri.split("://", 1)[1].strip("/"))
    return SqliteIndex(local_path(uri, "INDEX_URI must be a file or dynamodb://table"))
