"""Components that lose a page: by a kill once a second state is stored, or by dropping it."""

import os
import signal

from scrapy.exceptions import DropItem

from pagetruth.store.files import FolderStore
from pagetruth.store.files.s3 import S3Store


def _dying(put):
    def put_and_die(store, key, data):
        put(store, key, data)
        if key.endswith(".s02.json"):
            os.kill(os.getpid(), signal.SIGKILL)

    return put_and_die


class Die:
    @classmethod
    def from_crawler(cls, crawler):
        for kind in (FolderStore, S3Store):
            kind.put = _dying(kind.put)
        return cls()


class Drop:
    def process_item(self, item):
        raise DropItem("not wanted")
