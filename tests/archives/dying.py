"""An extension that kills its process between an archive's bodies and the file that names them."""

import os
import signal

from pagetruth.store.files.s3 import S3Store


class Die:
    @classmethod
    def from_crawler(cls, crawler):
        put = S3Store.put

        def put_or_die(store, key, data):
            if key.startswith("data/"):
                os.kill(os.getpid(), signal.SIGKILL)
            put(store, key, data)

        S3Store.put = put_or_die
        return cls()
