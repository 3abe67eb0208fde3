"""A stand-in for an OpenAI-compatible server, which knows an export's answers."""

import base64
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.export.exporting import lines


class Asked(NamedTuple):
    facts: dict
    reference: str
    request: dict


def completion(text, finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": text} | message}
    return 200, {"choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        *system, user = request["messages"]
        *images, text = user["content"]
        shown = (base64.b64decode(image["image_url"]["url"].partition(",")[2]) for image in images)
        known = self.server.known.get((*(m["content"] for m in system), *shown, text["text"]))
        self.server.asked.append(asked := Asked(*known or ({}, "unknown"), request))
        self.server.keys.add(self.headers["Authorization"])
        answer = self.server.answer(asked)
        status, body = completion(answer) if isinstance(answer, str) else answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.known, self.asked, self.keys = {}, [], set()
        self.answer = lambda asked: asked.reference

    def learn(self, folder, split):
        """It knows a question only when asked on its own, with its images and system prompt."""
        for row in lines(folder / f"{split}.jsonl"):
            system = [m["content"] for m in row["messages"] if m["role"] == "system"]
            said = [m["content"].replace("<image>", "") for m in row["messages"][len(system) :]]
            images = [(folder / name).read_bytes() for name in row["images"]]
            for number, facts in enumerate(row.get("turns") or [row]):
                self.known[*system, *images, said[2 * number]] = facts, said[2 * number + 1]
