"""An extension that kills its process once a second state's record has been stored."""

import os
import signal

from crawler.run.parts import parts_of


class Die:
    @classmethod
    def from_crawler(cls, crawler):
        store = parts_of(crawler).store
        put = store.put

        def put_and_die(key, data):
            put(key, data)
            if key.endswith(".s02.json"):
                os.kill(os.getpid(), signal.SIGKILL)

        store.put = put_and_die
        return cls()
