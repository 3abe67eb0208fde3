"""An extension that kills its process once a second state's record has been stored."""

import os
import signal

from pagetruth.store.files import FolderStore


class Die:
    @classmethod
    def from_crawler(cls, crawler):
        put = FolderStore.put

        def put_and_die(store, key, data):
            put(store, key, data)
            if key.endswith(".s02.json"):
                os.kill(os.getpid(), signal.SIGKILL)

        FolderStore.put = put_and_die
        return cls()
