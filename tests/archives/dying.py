"""An extension that kills its process between an archive's bodies and the file that names them."""

import os
import signal

from pagetruth.store.files import FolderStore


class Die:
    @classmethod
    def from_crawler(cls, crawler):
        put = FolderStore.put

        def put_or_die(store, key, data):
            if key.startswith("data/"):
                os.kill(os.getpid(), signal.SIGKILL)
            put(store, key, data)

        FolderStore.put = put_or_die
        return cls()
