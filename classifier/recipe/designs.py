"""Synthetic pages. Junk and articles use the same designs, so the design leaks no label."""

import csv
import html
import random
from pathlib import Path

DESIGNS = 60
_FONTS = ["serif", "Arial", "sans-serif", "system-ui", "Noto Serif", "monospace", "Noto Sans"]
_MENU = "Home About Products Services News Blog Pricing Support Careers Contact Shop Events"
_TOPICS = ["Cheap flights", "Car insurance", "Online courses", "Credit cards", "Web hosting"]
_SPINNER = (
    '<div style="width:44px;height:44px;margin:20px auto;border:5px solid #ccc;'
    'border-top-color:#36c;border-radius:50%"></div>'
)
_DEFAULT_TITLES = [
    "{} default page",
    "Welcome to {}",
    "{} test page",
    "Congratulations! {} works!",
    "Placeholder page",
    "Your hosting account is ready",
]
_DEFAULT_ADVICE = [
    "If you can read this, the web server is installed and answering requests.",
    "Replace this page by putting your own files in <code>/var/www/html</code>.",
    "If you are a visitor, the site's administrator has not set it up yet.",
    "The configuration file lies in <code>/etc</code>, with one section for each site.",
    "Restart the service after each change, and look in its logs if it does not start.",
    "The document root can be moved, as long as the server may read the new folder.",
    "Point your domain's records at this machine before you ask for a certificate.",
    "Modules are switched on and off one by one, and are described in the manual.",
    "Problems with the package itself belong in the distribution's bug tracker.",
]
_GREY_BAR = '<div style="height:22px;width:{}%;margin:14px 0;background:#e3e3e6"></div>'

with Path(__file__).with_name("messages.csv").open(encoding="utf-8") as _file:
    _MESSAGES = list(csv.DictReader(_file))
JUNK_KINDS = sorted({message["kind"] for message in _MESSAGES})


def junk(kind: str, rng: random.Random) -> tuple[str, str]:
    """A title, and the markup of a message of one kind."""
    message = rng.choice([message for message in _MESSAGES if message["kind"] == kind])
    heading, level = html.escape(message["heading"]), rng.choice("1123")
    parts = [f"<h{level}>{heading}</h{level}><p>{html.escape(message['detail'])}</p>"]
    if kind in {"error", "blocked"} and rng.random() < 0.5:
        code = rng.choice([404, 404, 404, 500, 503] if kind == "error" else [403, 429])
        parts.insert(0, f'<div style="font-size:{rng.choice([24, 60, 130])}px">{code}</div>')
    extras = {
        "error": ["", '<a href="/">Home</a>', "<input> <button>Go</button>", _links(rng, 6, "li")],
        "blocked": ["", _SPINNER, "<p><input type=checkbox> OK</p><small>ID 8c1f3a77e2</small>"],
        "login_wall": [
            "<form><p><input placeholder=E-mail></p><p><input type=password></p>"
            f'<button>{heading}</button><p><a href="/help">?</a></p></form>'
        ],
        "placeholder": [
            "",
            "".join(f'<h3><a href="/q">{topic}</a></h3>' for topic in _TOPICS),
            "<input placeholder=E-mail> <button>Send</button>",
        ],
        "blank": ["", _SPINNER, "".join(_GREY_BAR.format(rng.randint(40, 100)) for _ in range(9))],
    }
    parts.append(rng.choice(extras.get(kind, [""])))
    if kind != "blank" and rng.random() < 0.3:
        parts.insert(0, _drawing(rng))
    return heading if rng.random() < 0.6 else "example.test", "".join(parts)


def server_default(rng: random.Random) -> tuple[str, str]:
    """The title and markup of a web server's default page, which can be several screens long."""
    product = rng.choice(["Apache", "nginx", "OpenResty", "Plesk", "cPanel", "Tomcat", "IIS"])
    title = rng.choice(_DEFAULT_TITLES).format(product)
    sections = (
        f"<h2>{rng.choice(['What now?', 'Configuration', 'About this page', 'Need help?'])}</h2>"
        + "".join(f"<p>{' '.join(rng.sample(_DEFAULT_ADVICE, 3))}</p>" for _ in range(2))
        for _ in range(rng.randint(1, 5))
    )
    return title, f"<h1>{title}</h1>{''.join(sections)}"


def article(heading: str, paragraphs: list[str], rng: random.Random) -> str:
    body = "".join(
        f"<h2>{html.escape(text[:30])}</h2>" * (n % 4 == 3) + f"<p>{html.escape(text)}</p>"
        for n, text in enumerate(paragraphs)
    )
    return f"<h1>{html.escape(heading)}</h1>{_drawing(rng) * (rng.random() < 0.3)}{body}"


def page(design: int, title: str, content: str) -> str:
    rng = random.Random(design)
    start = f"<!doctype html><meta charset=utf-8><title>{html.escape(title)}</title>"
    start += '<meta name=viewport content="width=device-width">' * (rng.random() < 0.8)
    if design % 6 == 0:
        return start + content
    hue, is_dark = rng.randrange(360), rng.random() < 0.25
    paper = rng.choice(["#fff", "#f4f4f5", f"hsl({hue} 40% 95%)"])
    paper = f"linear-gradient(hsl({hue} 50% 14%), #111)" if is_dark else paper
    card = "border:1px solid #8884;border-radius:10px;box-shadow:0 2px 9px #0002"
    style = (
        f"body{{margin:0;min-height:100vh;font:{rng.randint(14, 18)}px/1.5 {rng.choice(_FONTS)};"
        f"background:{paper};color:{'#eee' if is_dark else '#222'}}}"
        f"a{{color:hsl({hue} 60% {70 if is_dark else 38}%)}}"
        f"#c{{max-width:{rng.choice([420, 640, 800, 1100])}px;padding:24px;"
        f"margin:{rng.choice([10, 60, 160])}px auto;{card * (rng.random() < 0.4)};"
        f"text-align:{rng.choice(['left', 'left', 'center'])}}}"
        f".top,.end{{display:flex;flex-wrap:wrap;gap:14px 40px;padding:20px;"
        f"background:hsl({hue} 45% 28%)}}.top *,.end *{{color:#fff;list-style:none}}"
    )
    top, end = rng.choice([("header", "footer"), ("nav", "footer"), ("div", "div")])
    columns = "".join(f"<ul>{_links(rng, 5, 'li')}</ul>" for _ in range(rng.randint(0, 5)))
    header = f"<{top} class=top><b>Example</b>{_links(rng, rng.randint(3, 9), 'span')}</{top}>"
    footer = f"<{end} class=end>{columns}<p>© Example Ltd. All rights reserved.</p></{end}>"
    framed = rng.random() < 0.5
    return (
        f"{start}<style>{style}</style>{header * framed}<div id=c>{content}</div>{footer * framed}"
    )


def _links(rng: random.Random, count: int, tag: str) -> str:
    return "".join(f'<{tag}><a href="/">{w}</a></{tag}>' for w in rng.sample(_MENU.split(), count))


def _drawing(rng: random.Random) -> str:
    circles = "".join(
        f'<circle cx="{rng.randrange(100)}" cy="{rng.randrange(60)}" r="{rng.randint(4, 24)}" '
        f'fill="hsl({rng.randrange(360)} 60% 60%)"/>'
        for _ in range(9)
    )
    return f'<svg viewBox="0 0 100 60" width="{rng.randint(120, 340)}">{circles}</svg>'
