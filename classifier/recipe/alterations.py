"""Real pages changed on purpose: broken in each way, or changed in ways that leave them fit."""

import html
import json
import random
import re
from pathlib import Path

from classifier.recipe.designs import article, junk

_SCRIPT = Path(__file__).with_name("alter.js").read_text().replace("export const", "const")
MISLEADING_TITLES = [
    "How to fix a 404 Not Found error",
    "What does 403 Forbidden: access denied mean?",
    "Fehler 404: Seite nicht gefunden, und was dagegen hilft",
    "Why your domain is for sale, and how to get it back",
    "Coming soon: our spring collection",
    "Designing a better login page",
    "Error handling",
    "500 recipes for busy evenings",
    "Страница не найдена: как настроить ошибку 404",
]
_WIDGETS = [
    "<form><input placeholder=User> <input type=password> <button>Log in</button></form>",
    '<div style="position:fixed;right:16px;bottom:16px;z-index:9999;width:260px;padding:20px;'
    'background:#fff;color:#222;border:1px solid #aaa">Any questions? Chat with us.</div>',
]
REASONS = {
    "soft_error": "error",
    "soft_blocked": "blocked",
    "soft_login_wall": "login_wall",
    "soft_blank": "blank",
    "soft_too_little": "too_little",
    "unstyled": "unstyled",
    "covered": "overlay",
    "loader": "blank",
    "piled": "overlap",
    "hidden": "blank",
    "lost_pictures": "",
    "retitled": "",
    "widget": "",
    "soft_article": "",
}
"""The unfit reason that each alteration causes. Empty if the page stays fit."""
SOMETIMES_BREAKING = {
    "half_styled": "removeLargestStyleSheet",
    "no_pictures": "loseAllPictures",
    "hollow": "hideLowerPart",
    "modal": "openModal",
}
"""Whether these leave a page unfit depends on the page, so each result has its own label."""


def altered(page: bytes, name: str, rng: random.Random) -> bytes:
    title = ""
    if name == "soft_article":
        call = "replaceContent", article(rng.choice(MISLEADING_TITLES), paragraphs(page), rng)
    elif name in SOMETIMES_BREAKING:
        call = SOMETIMES_BREAKING[name], ""
    elif name.startswith("soft_"):
        title, markup = junk(name.removeprefix("soft_"), rng)
        call = "replaceContent", markup
    else:
        call = {
            "unstyled": ("removeStyles", ""),
            "covered": ("cover", junk(rng.choice(["login_wall", "blocked"]), rng)[1]),
            "loader": ("cover", junk("blank", rng)[1]),
            "piled": ("pileUp", ""),
            "hidden": ("hideAll", ""),
            "lost_pictures": ("losePictures", ""),
            "retitled": ("retitle", rng.choice(MISLEADING_TITLES)),
            "widget": ("addWidget", rng.choice(_WIDGETS)),
        }[name]
    retitle = f"document.title = {json.dumps(title)};" * (bool(title) and "example" not in title)
    choice = rng.random() * (0.4 if name == "loader" else 1)
    run = f"{retitle}alterations.{call[0]}({json.dumps(call[1])}, {choice})"
    script = f"{{{_SCRIPT}\naddEventListener('load', () => setTimeout(() => {{{run}}}, 300))}}"
    return page + f"<script>{script}</script>".encode("ascii", "backslashreplace")


def paragraphs(page: bytes) -> list[str]:
    found = re.findall(
        r'<(?:p|div class="para")[\s>](.*?)</(?:p|div)>', page.decode(errors="ignore"), re.DOTALL
    )
    texts = (" ".join(html.unescape(re.sub(r"^[^<>]*>|<[^>]*>", "", p)).split()) for p in found)
    return [text for text in texts if len(text) > 90][:14]
