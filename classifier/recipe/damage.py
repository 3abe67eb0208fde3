"""Ways of breaking a real page on purpose. Each adds markup to the end of the page."""

import json
import random
from collections.abc import Callable

_ERRORS = [
    ("404", "Page not found"),
    ("500 Internal Server Error", "Please try again later."),
    ("Oops!", "Something went wrong on our side."),
    ("Seite nicht gefunden", "Die Seite wurde verschoben oder gelöscht."),
    ("Erreur 403", "Vous n'avez pas accès à cette page."),
    ("Service unavailable", "We are doing some maintenance and will be back soon."),
]


def _unstyled(rng: random.Random) -> str:
    return """<script>for (const delay of [0, 100, 300]) setTimeout(() => {
      for (const sheet of document.querySelectorAll('style, link[rel~=stylesheet]')) sheet.remove();
      for (const node of document.querySelectorAll('[style]')) node.removeAttribute('style');
    }, delay)</script>"""


def _blank(rng: random.Random) -> str:
    if rng.random() < 0.5:
        return "<style>body > * { display: none !important }</style>"
    left = rng.choice(["", "Loading…", "Please enable JavaScript to continue."])
    return f"<script>document.body.textContent = {json.dumps(left)}</script>"


def _error(rng: random.Random) -> str:
    heading, message = rng.choice(_ERRORS)
    look = rng.choice(["", "text-align:center;padding:15vh 0", "margin:60px;font-family:Arial"])
    body = f'<div style="{look}"><h1>{heading}</h1><p>{message}</p><a href="/">Home</a></div>'
    return (
        f"<script>document.body.innerHTML = {json.dumps(body)};"
        f"document.title = {json.dumps(heading)}</script>"
    )


DAMAGES: dict[str, Callable[[random.Random], str]] = {
    "unstyled": _unstyled,
    "blank": _blank,
    "error": _error,
}
