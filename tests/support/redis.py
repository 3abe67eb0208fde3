import subprocess

import redis

from tests.support.waiting import free_port, is_listening, wait_until


class Redis:
    """A real server, which keeps its data through `kill` and `start`."""

    def __init__(self, folder, *options):
        self.port = free_port()
        self.uri = f"redis://127.0.0.1:{self.port}/0"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", folder, "--save", "", "--appendonly", "yes", *map(str, options)]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))
        return self

    def kill(self, *error):
        self._process.kill()
        self._process.wait()

    def empty(self):
        with redis.Redis("127.0.0.1", self.port) as client:
            return client.flushall()

    __enter__, __exit__ = start, kill
