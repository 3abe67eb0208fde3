import contextlib
import functools
import io
import mimetypes
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from botocore.exceptions import ClientError
from cachetools import TTLCache

from pagetruth.records.errors import InputError
from pagetruth.store import aws
from pagetruth.store.files.base import MissingFileError
from pagetruth.store.files.ranges import RangeReader

_PROBE = "meta/.permission-check"


class S3Store:
    def __init__(self, uri: str) -> None:
        self._bucket, _, prefix = uri.split("://", 1)[1].partition("/")
        if not self._bucket:
            raise InputError(f"{uri} names no bucket. Write it as s3://bucket/prefix.")
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._seen: TTLCache[str, bool] = TTLCache(20_000, 60)
        self._lock = threading.Lock()
        with self._explained("access"):
            self._client = aws.session().client("s3", config=aws.CLIENT_CONFIG)

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_this_process, (self.location,)

    @property
    def location(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}".rstrip("/")

    def provision(self) -> bool:
        with self._explained("s3:ListBucket and s3:CreateBucket"):
            try:
                self._client.head_bucket(Bucket=self._bucket)
                return False
            except ClientError as error:
                if aws.error_code(error) not in {"404", "NoSuchBucket"}:
                    raise
            # S3 refuses to have its default region named.
            region, place = self._client.meta.region_name, dict[str, Any]()
            if region not in {"us-east-1", "aws-global"}:
                place["CreateBucketConfiguration"] = {"LocationConstraint": region}
            self._client.create_bucket(Bucket=self._bucket, **place)
            return True

    def check(self) -> None:
        probe = f"{_PROBE}-{uuid.uuid4().hex}"  # workers may start together
        self.put(probe, b"")
        self.get(probe)
        self.delete(probe)

    def put(self, key: str, data: bytes) -> None:
        with self._explained("s3:PutObject"):
            self._client.put_object(
                Bucket=self._bucket, Key=self._prefix + key, Body=data, ContentType=_type_of(key)
            )

    def move_in(self, key: str, file: Path) -> None:
        with self._explained("s3:PutObject"), file.open("rb") as content:
            about = {"ContentType": _type_of(key)}
            self._client.upload_fileobj(content, self._bucket, self._prefix + key, about)
        file.unlink()

    def get(self, key: str, **which: Any) -> bytes:
        with self._reading(key):
            answer = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key, **which)
            return answer["Body"].read()

    def open(self, key: str) -> IO[bytes]:
        return io.BufferedReader(RangeReader(self._size(key), functools.partial(self._part, key)))

    def has(self, key: str) -> bool:
        with self._lock:
            if key in self._seen:
                return True
        try:
            self._size(key)
        except MissingFileError:
            return False
        with self._lock:
            self._seen[key] = True
        return True

    def download(self, key: str, into: IO[bytes]) -> None:
        """Like `get`, for a file too large to hold in memory."""
        with self._reading(key):
            answer = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)
            into.writelines(answer["Body"].iter_chunks(1 << 20))

    def keys(self, prefix: str) -> Iterator[str]:
        return (key for key, _ in self._listing(prefix))

    def versions(self, prefix: str) -> dict[str, str]:
        return dict(self._listing(prefix))

    def delete(self, key: str) -> None:
        with self._lock:
            self._seen.pop(key, None)
        with self._explained("s3:DeleteObject"):
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    def _size(self, key: str) -> int:
        with self._reading(key):
            answer = self._client.head_object(Bucket=self._bucket, Key=self._prefix + key)
            return answer["ContentLength"]

    def _part(self, key: str, start: int, end: int) -> bytes:
        return self.get(key, Range=f"bytes={start}-{end - 1}")

    def _listing(self, prefix: str) -> Iterator[tuple[str, str]]:
        with self._explained("s3:ListBucket"):
            listing = self._client.get_paginator("list_objects_v2")
            for page in listing.paginate(Bucket=self._bucket, Prefix=self._prefix + prefix):
                for entry in page.get("Contents", []):
                    version = f"{entry['ETag']} {entry['LastModified'].timestamp()}"
                    yield entry["Key"].removeprefix(self._prefix), version

    @contextlib.contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        with self._explained("s3:GetObject"):
            try:
                yield
            except ClientError as error:
                if aws.error_code(error) not in {"404", "NoSuchKey"}:
                    raise
                raise MissingFileError(f"{self.location} has no file {key}") from None

    def _explained(self, permission: str) -> contextlib.AbstractContextManager[None]:
        return aws.explained(f"the S3 bucket {self._bucket}", permission)


@functools.cache
def _in_this_process(location: str) -> S3Store:
    return S3Store(location)


def _type_of(key: str) -> str:
    kind, packing = mimetypes.guess_type(key)
    return kind if kind and not packing else "application/octet-stream"
