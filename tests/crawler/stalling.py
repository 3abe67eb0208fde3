"""An extension that stops its process, as SIGSTOP does, once a screenshot has been stored."""

import os
import signal

from crawler.run.parts import parts_of


class Stall:
    @classmethod
    def from_crawler(cls, crawler):
        store, frontier = parts_of(crawler).store, parts_of(crawler).frontier
        put = store.put

        def put_and_stall(key, data):
            put(key, data)
            if key.endswith(".png"):
                with frontier._database.reading():  # so that it holds no lock on the file
                    os.kill(os.getpid(), signal.SIGSTOP)

        store.put = put_and_stall
        return cls()
