"""A product behind a login, whose sessions can expire or rotate."""

import itertools
import json
import threading
from http.cookies import SimpleCookie

from tests.support.web import Answer, Site, redirect

FORM = """<form method=post><input name=email placeholder=E-mail><input type=password name=pw>
  <button>Sign in</button></form>"""
SIGN_IN = f"<title>Acme</title><h1>Welcome back</h1>{FORM}"
QUICK = {
    "ALLOWED_NETWORKS": "127.0.0.0/8",
    "BLOCK_TRACKERS": False,
    "CONSENT": "keep",
    "SCORER_URI": "none",
    "viewports": "400x300",
}
"""Options for a crawl that is about logins alone."""


class _Requests(list):
    """Each of the server's threads can ask for the headers of the request that it is answering."""

    own = threading.local()

    def append(self, request):
        self.own.sent = request[1]
        super().append(request)


class Product(Site):
    """`refusal` is the answer without a login. `rotates_every` counts the pages served."""

    def __init__(self, address="127.0.0.1", refusal=None, rotates_every=0):
        super().__init__(address)
        self.requests, self._lock = _Requests(), threading.Lock()
        self._numbers, self._address = itertools.count(1), address
        self.refusal, self.rotates_every = refusal or redirect("/login?next=x"), rotates_every
        self.sessions, self.issued, self.served, self.refused = set(), [], 0, 0
        self.pages_left = float("inf")
        self["/login"] = SIGN_IN

    def new_session(self):
        self.issued.append(f"s3ss10n-{self.port}-{next(self._numbers):04}")
        self.sessions.add(self.issued[-1])
        return self.issued[-1]

    def sign_in(self):
        """Gives the cookie, as Playwright saves it."""
        self.pages_left = float("inf")
        value = self.new_session()
        return {"name": "sid", "value": value, "domain": self._address, "httpOnly": True}

    def private(self, path, answer=None):
        answer = answer or f"<h1>Private {path}</h1>"
        self[path] = lambda: self._answer(answer if isinstance(answer, Answer) else Answer(answer))

    def _answer(self, answer):
        sent = self.requests.own.sent
        cookie = SimpleCookie(sent.get("cookie", "")).get("sid")
        session = cookie.value if cookie else sent.get("authorization", "").removeprefix("Bearer ")
        with self._lock:
            if session not in self.sessions or self.pages_left <= 0:
                self.refused += 1
                return self.refusal
            self.served, self.pages_left, headers = self.served + 1, self.pages_left - 1, {}
            if self.rotates_every and self.served % self.rotates_every == 0:
                self.sessions.remove(session)
                headers = {"Set-Cookie": f"sid={self.new_session()}; Path=/; HttpOnly"}
        return Answer(
            answer.body, answer.status, answer.kind, answer.headers | headers, answer.delay
        )


def save_login(path, *cookies, origins=()):
    path.write_text(json.dumps({"cookies": cookies, "origins": origins}))
    return path
