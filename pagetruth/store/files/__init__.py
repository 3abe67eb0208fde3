"""Where screenshots, records and manifests are kept: a folder or an S3 bucket."""

from pagetruth.store.files.base import FileStore, MissingFileError
from pagetruth.store.files.folder import FolderStore
from pagetruth.store.uris import local_path, scheme_of

__all__ = ["FileStore", "FolderStore", "MissingFileError", "open_store"]


def open_store(uri: str) -> FileStore:
    if scheme_of(uri) == "s3":
        from pagetruth.store.files.s3 import S3Store  # boto3 is slow to import

        return S3Store(uri)
    return FolderStore(local_path(uri, "STORE_URI must be a folder or s3://bucket/prefix"))
