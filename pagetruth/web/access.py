"""Who may use the app: not other websites, and on a network only those with the token."""

import hashlib
import hmac
import re
from urllib.parse import quote, urlsplit

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

from pagetruth.net.addresses import is_loopback_name
from pagetruth.records.errors import InputError

LEAST_TOKEN_LENGTH = 16
_COOKIE = "pagetruth"
_OPEN_ENDPOINTS = {"static", "sign_in", "sign_out"}
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
"""A browser reads `//` and `/\\` as the start of another host's name."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def check_binding(host: str, token: str) -> None:
    if (token or not is_loopback_name(host)) and len(token) < LEAST_TOKEN_LENGTH:
        raise InputError(
            f"Serving on {host} {'with' if is_loopback_name(host) else 'needs'} a token: set "
            f"PAGETRUTH_SERVE_TOKEN to {LEAST_TOKEN_LENGTH} or more random characters."
        )


class Access:
    def __init__(self, token: str) -> None:
        self._token = token
        self._pass = hmac.new(token.encode(), b"cookie", hashlib.sha256).hexdigest()

    def guard(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_protect)
        app.add_url_rule("/sign-in", "sign_in", self._sign_in, methods=["POST"])
        app.add_url_rule("/sign-out", "sign_out", _sign_out, methods=["POST"])
        app.context_processor(
            lambda: {"is_signed_in": self._token and self._is_known(), "asked_for": _asked_for}
        )

    def _check(self) -> None:
        _refuse_other_sites()
        if not self._token:
            # A site can point a name of its own at this machine, and so become our origin.
            if not is_loopback_name(urlsplit(f"//{request.host}").hostname):
                abort(403, "Without a token, the app answers only to a loopback address.")
        elif request.endpoint not in _OPEN_ENDPOINTS and not self._is_known():
            abort(401, "Give the token that the app was started with.")

    def _is_known(self) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return _same(bearer, self._token) or _same(request.cookies.get(_COOKIE, ""), self._pass)

    def _sign_in(self) -> ResponseReturnValue:
        if not _same(request.form.get("token", ""), self._token):
            abort(401, "That is not the token.")
        response = redirect(_asked_for(), 303)
        response.set_cookie(
            _COOKIE, self._pass, httponly=True, samesite="Strict", secure=request.is_secure
        )
        return response


def _sign_out() -> ResponseReturnValue:
    response = redirect("/", 303)
    response.delete_cookie(_COOKIE)
    return response


def _asked_for() -> str:
    """Where to go after signing in, which is never another site."""
    if request.endpoint == "sign_in":
        path = request.form.get("next", "")
    else:
        query = request.query_string.decode("latin-1")
        path = quote(request.path) + (query and f"?{query}")
    return path if _OWN_PATH.fullmatch(path) else "/"


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(), wanted.encode())


def _refuse_other_sites() -> None:
    """Other websites may only link to a page of the app."""
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    if site:
        is_foreign = site not in {"same-origin", "none"}
    else:  # over plain http, browsers send that header only to loopback
        is_foreign = origin is not None and origin.partition("://")[2] != request.host
    is_visit = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if is_foreign and not is_visit:
        abort(403, "Other websites may not use this app.")


def _protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
