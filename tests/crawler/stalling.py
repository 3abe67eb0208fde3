"""An extension that stops its process, as SIGSTOP does, once a screenshot has been stored."""

import os
import signal

from pagetruth.frontier.sqlite import SqliteFrontier
from pagetruth.store.files import open_store


class Stall:
    @classmethod
    def from_crawler(cls, crawler):
        kind, frontiers = type(open_store(crawler.settings["STORE_URI"])), []
        put, begin_storing = kind.put, SqliteFrontier.begin_storing

        def note_frontier(frontier, *arguments):
            frontiers.append(frontier)
            return begin_storing(frontier, *arguments)

        def put_and_stall(store, key, data):
            put(store, key, data)
            if key.endswith(".png"):
                with frontiers[0]._database.reading():  # so that it holds no lock on the file
                    os.kill(os.getpid(), signal.SIGSTOP)

        kind.put, SqliteFrontier.begin_storing = put_and_stall, note_frontier
        return cls()
