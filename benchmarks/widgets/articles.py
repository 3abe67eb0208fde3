"""An article for each seed: prose with links, lists, icons, a form and a table."""

import random
from functools import cache
from pathlib import Path

from markupsafe import Markup

from benchmarks.widgets.pages import FONTS, HERE, KITS, Page, Writer

ICONS = "bootstrap-icons@1.13.1"
_SITES = 20
_MORE_FONTS = ["Liberation Sans", "Liberation Sans", "Liberation Serif", "Noto Sans Display"]
_PLAIN_ICON = '<svg viewBox="0 0 16 16"><path d="M2 2h12L8 14z"/></svg>'


def article_for(seed: int, libraries: Path | None) -> Page:
    """`libraries` is a node_modules folder. Without it, every icon is a triangle."""
    rng = random.Random(f"article {seed}")
    writer = Writer(rng, KITS["own"]["widgets"])
    viewport = rng.choices(["1280x800", "1440x900", "390x844"], [8, 1, 1])[0]

    def icon() -> Markup:
        svg = rng.choice(_icons(libraries)).read_text() if libraries else _PLAIN_ICON
        return Markup(svg)

    tokens = {
        "is_dark": rng.random() < 0.12,
        "is_narrow": viewport == "390x844",
        "font": rng.choice(FONTS + _MORE_FONTS),
        "between": rng.randint,
        "sample": rng.sample,
        "writer": writer,
        "icon": icon,
    }
    css, html = (
        "".join(writer.render((HERE / name).read_text(), **tokens) for name in names)
        for names in (["own.css.jinja", "article.css.jinja"], ["article.html.jinja"])
    )
    url = f"https://article-{seed % _SITES}.example/{seed}"
    return Page(f'<!doctype html><meta charset="utf-8"><style>{css}</style>{html}', url, viewport)


@cache
def _icons(libraries: Path) -> list[Path]:
    return sorted((libraries / "bootstrap-icons/icons").glob("*.svg"))
