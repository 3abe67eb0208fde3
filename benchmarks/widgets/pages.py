"""A page of widgets for each seed. `data-look` marks the class that each is meant to have."""

import base64
import io
import random
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from faker import Faker
from jinja2 import Environment, Template
from markupsafe import Markup
from PIL import Image

HERE = Path(__file__).parent
KITS = tomllib.loads((HERE / "kits.toml").read_text())
RARE = ["switch", "radio", "checkbox", "select", "slider", "tab", "dialog", "menu"]
RARE += ["progress_bar", "table", "text_input", "video"]
_IN_EVERY_DESIGN = {"words", "card", "video"}
_OWN_SHARE, _OWN_SITES, _DIALOG_SHARE = 0.6, 5, 0.5
_IN_DIALOGS = ["text_input", "text_input", "select", "checkbox", "radio", "switch", "slider"]
FONTS = ["Liberation Sans", "Noto Sans", "DejaVu Sans", "DejaVu Sans Condensed", "Noto Serif"]
_COLUMNS = {"1280x800": (1, 2, 3, 3), "1440x900": (2, 3, 3), "820x1100": (1, 2), "390x844": (1,)}
_LAYOUT = """body { margin: 0 } [data-look=menu] { position: relative }
.page-columns { display: flex; gap: 32px; margin: auto; padding: 16px }
.page-columns > div { flex: 1; min-width: 0 }
.page-part { margin: 0 0 14px }
.page-row { display: flex; flex-wrap: wrap; gap: 4px 16px }"""


class Page(NamedTuple):
    html: str
    url: str
    """Each library is a site, so that a split by site holds out whole designs."""
    viewport: str


def page_for(seed: int, libraries: Path | None) -> Page:
    """`libraries` is a node_modules folder. Without it, every design is our own."""
    rng = random.Random(seed)
    is_own = rng.random() < _OWN_SHARE or not libraries
    name = "own" if is_own else rng.choice([name for name in KITS if name != "own"])
    kit, viewport = KITS[name], rng.choices(list(_COLUMNS), [6, 1, 1, 2])[0]
    writer, is_dark = Writer(rng, kit["widgets"]), rng.random() < 0.25
    if libraries and not is_own:
        css = "".join((libraries / writer.render(sheet)).read_text() for sheet in kit["sheets"])
    else:
        tokens = {"is_dark": is_dark, "font": rng.choice(FONTS), "between": rng.randint}
        css = writer.render((HERE / "own.css.jinja").read_text(), **tokens)
    count, has_dialog = rng.choice(_COLUMNS[viewport]), rng.random() < _DIALOG_SHARE
    columns = "".join(f"<div>{writer.column(6 if count > 1 else 9)}</div>" for _ in range(count))
    # A backdrop covers one screen, so a page with a dialog ends there.
    cut = "height:100vh;overflow:hidden" if has_dialog else ""
    html = f"""<!doctype html><html lang="en" {kit.get("dark", "") * is_dark}><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><title>{writer.words(2)}</title>
<style>{css}{_LAYOUT}</style><div style="{cut}">{writer.header()}
<div class="page-columns" style="max-width:{count * rng.randint(420, 640)}px">{columns}</div></div>
{writer.dialog() if has_dialog else ""}"""
    site = f"own-{seed % _OWN_SITES}" if is_own else name
    return Page(html, f"https://{site}.example/{seed}", viewport)


@cache
def _template(source: str) -> Template:
    return Environment(autoescape=True).from_string(source)


class Writer:
    def __init__(self, rng: random.Random, widgets: dict[str, str]) -> None:
        self._rng, self._widgets = rng, widgets
        self._styles = {name: rng.randrange(3) for name in widgets}
        self._is_marked = rng.random() < 0.5
        self.fake = Faker("en_US")
        self.fake.seed_instance(rng.random())

    def render(self, source: str, **given: Any) -> str:
        return _template(source).render(given, pick=lambda *ways: self._rng.choice(ways))

    def words(self, most: int) -> str:
        return " ".join(self.fake.words(self._rng.randint(1, most))).capitalize()

    def header(self) -> str:
        """A navigation bar is there to be told from tabs."""
        bar = self.widget("navigation") if "navigation" in self._widgets else ""
        return f'{bar}<h1 style="margin:12px 16px;font-size:1.7em">{self.words(4)}</h1>'

    def column(self, count: int) -> str:
        kinds = [name for name in [*RARE, "text_input", "words", "card"] if name != "dialog"]
        return self._groups(self._rng.sample(kinds, count)) + self._buttons()

    def dialog(self) -> str:
        kinds = self._rng.sample(_IN_DIALOGS, self._rng.randint(0, 2))
        return self.widget("dialog", body=self._groups(["words", *kinds]) + self._buttons())

    def _groups(self, kinds: Sequence[str]) -> str:
        known = (kind for kind in kinds if kind in self._widgets or kind in _IN_EVERY_DESIGN)
        return "".join(f'<div class="page-part">{self.group(kind)}</div>' for kind in known)

    def group(self, kind: str) -> str:
        rng = self._rng
        if kind == "words":
            return f"<p>{self.fake.paragraph(rng.randint(1, 3))}</p>"
        if kind == "card":
            return self._card()
        if kind == "video":
            size = f"width:{rng.randint(65, 100)}%;aspect-ratio:16/9"
            video = f'<video controls poster="{self.picture(16, 9)}" style="{size}"></video>'
            return f'<div data-look="video" data-count="1">{video}</div>'
        if kind == "table":
            return self.widget(kind, body=self._table())
        if kind == "menu":  # with room below, so that it covers no other widget
            items = [self.words(2) for _ in range(rng.randint(3, 5))]
            room = f'<div style="height:{60 + 42 * len(items)}px"></div>'
            return self.widget(kind, items=items) + room
        if kind in {"checkbox", "radio"}:
            count = rng.randint(2, 4)
            chosen = rng.sample(range(count), 1 if kind == "radio" else rng.randint(0, count))
            marks = "".join(self.widget(kind, on=n in chosen) for n in range(count))
            return f'{self.words(3)}<div class="{rng.choice(["page-row", ""])}">{marks}</div>'
        count = 1 if kind == "tab" else rng.randint(1, 2)
        return "".join(f'<div class="page-part">{self.widget(kind)}</div>' for _ in range(count))

    def _card(self) -> str:
        rng = self._rng
        picture = f'<img src="{self.picture(rng.randint(3, 5), 3)}" width={rng.randint(70, 130)}>'
        title = f'<h3 style="margin:0;font-size:1.4em;font-weight:700">{self.words(3)}</h3>'
        link = f'<a href="/more" style="color:#37c">{self.words(2)}</a>'
        words = title + self.group("words") + rng.choice([link, ""])
        way = rng.choice(["row", "row", "row-reverse", "column"])
        style = f"display:flex;flex-direction:{way};align-items:start;gap:12px"
        return f'<div style="{style}">{picture}<div style="flex:1">{words}</div></div>'

    def picture(self, width: int, height: int) -> str:
        """Blurred patches of colour, as a data URL."""
        cells = self._rng.randint(1, 3)
        size, file = (width * cells, height * cells), io.BytesIO()
        patches = Image.frombytes("RGB", size, self._rng.randbytes(3 * size[0] * size[1]))
        tinted = Image.blend(patches, Image.new("RGB", size, self.fake.hex_color()), 0.6)
        tinted.resize((width * 40, height * 40)).save(file, "jpeg")
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"

    def _buttons(self) -> str:
        buttons = "".join(self.widget("button") for _ in range(self._rng.randint(1, 2)))
        side = self._rng.choice(["start", "end"])
        return f'<div class="page-row" style="justify-content:{side}">{buttons}</div>'

    def _table(self) -> str:
        fake, rng = self.fake, self._rng
        makers = rng.sample([fake.first_name, fake.last_name, fake.pricetag, fake.zipcode], 3)
        head = "".join(f"<th>{self.words(1)}" for _ in makers)
        rows = ("".join(f"<td>{make()}" for make in makers) for _ in range(rng.randint(2, 5)))
        return f"<thead><tr>{head}<tbody><tr>{'<tr>'.join(rows)}"

    def widget(self, kind: str, body: str = "", **given: Any) -> str:
        rng = self._rng
        items = [self.words(1)[:7] for _ in range(rng.randint(2, 4))]
        usual = {
            "words": self.words(2 if kind in {"button", "menu"} else 3),
            "value": rng.choice([self.fake.name, self.fake.city, self.fake.safe_email])(),
            "items": items,
            "chosen": rng.randrange(len(items)),
            "on": rng.random() < 0.5,
            "share": rng.randint(8, 95),
            "marked": self._is_marked,
            "style": self._styles[kind],
        }
        html = self.render(self._widgets[kind], **usual | given, body=Markup(body))
        count = len(items) if kind == "tab" else 1
        return f'<div data-look="{kind}" data-count="{count}">{html}</div>'
