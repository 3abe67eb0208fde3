"""A stand-in for a SageMaker endpoint: the container's protocol, on the container's XGBoost."""

import io
import sys
import tarfile
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import xgboost

assert xgboost.__version__ == "1.7.4", "run `make test`, which installs the container's XGBoost"

with tarfile.open(sys.argv[1]) as package, tempfile.TemporaryDirectory() as folder:
    (member,) = package.getmembers()
    Path(folder, member.name).write_bytes(package.extractfile(member).read())
    booster = xgboost.Booster()
    booster.load_model(f"{folder}/{member.name}")


class Invocations(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path.endswith("/invocations")
        assert self.headers["Content-Type"] == "text/csv"
        body = self.rfile.read(int(self.headers["Content-Length"]))
        rows = np.loadtxt(io.BytesIO(body), delimiter=",", ndmin=2, dtype=np.float32)
        answer = "".join(f"{value}\n" for value in booster.predict(xgboost.DMatrix(rows))).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *args):
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Invocations)
print("ready", flush=True)
server.serve_forever()
