"""Opening one file of the user's, whether it lies on disk or in S3."""

import tempfile
from typing import IO

from pagetruth.records.errors import InputError
from pagetruth.store.uris import local_path, scheme_of


def open_file(uri: str, what: str) -> IO[bytes]:
    """A seekable file, which the caller closes. `what` names it in errors."""
    if scheme_of(uri) == "s3":
        from pagetruth.store.files.s3 import S3Store  # boto3 is slow to import

        bucket, _, key = uri.split("://", 1)[1].partition("/")
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        S3Store(f"s3://{bucket}").download(key, copy)
        copy.seek(0)
        return copy

    path = local_path(uri, f"The {what} must be a path or s3://bucket/key")
    try:
        file = path.open("rb")
        if file.seekable():
            return file
        with file:
            copy = tempfile.TemporaryFile()  # noqa: SIM115
            copy.writelines(iter(lambda: file.read(1 << 20), b""))
        copy.seek(0)
        return copy
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}") from error
