"""The fleet's order (what every box should run) and each box's receipt, in the store."""

import os
from datetime import datetime

import msgspec

from pagetruth.records.errors import InputError, StorageError
from pagetruth.store.files import FileStore, MissingFileError, open_store

ORDER = "fleet/order.json"
SOURCE = "fleet/source.tar.gz"
RECEIPTS = "meta/boxes/"
FORMAT = 1


class Order(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    id: str
    """Also the egg's version, and the prefix of its jobs' names."""
    jobs: int | None
    """Jobs per box. None runs as many as the box can hold."""
    arguments: dict[str, str] = {}
    settings: list[str] = []

    @property
    def egg_key(self) -> str:
        return f"fleet/{self.id}.egg"


class Receipt(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    box: str
    order: str
    jobs: int
    time: datetime


def fleet_store(uri: str | None = None) -> FileStore:
    if uri := uri or os.environ.get("PAGETRUTH_STORE_URI"):
        return open_store(uri)
    raise InputError("Name the fleet's store with --store or PAGETRUTH_STORE_URI.")


def read_order(store: FileStore) -> Order | None:
    try:
        order = msgspec.json.decode(store.get(ORDER), type=Order)
    except MissingFileError:
        return None
    if order.format > FORMAT:
        raise StorageError(f"The order has format {order.format}. Replace this box.")
    return order
