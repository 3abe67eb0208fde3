"""A stand-in for an OpenAI-compatible server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": text} | message}
    return 200, {"choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(asked := self.server.question_in(request))
        self.server.sent.add((self.path, request["model"], self.headers["Authorization"]))
        answer = self.server.answer(asked)
        status, body = completion(answer) if isinstance(answer, str) else answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`answer` gives a text, or a status and a body."""

    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.asked, self.sent = answer, [], set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def question_in(self, request):
        return request["messages"][-1]["content"]
