"""Whose requests go out while controls are pressed. No name or address here tells of harm."""

import pytest

import pagetruth
from tests.support.web import Answer, Site

SCRIPT = "text/javascript"
RISKY = {
    "fetch": "fetch('/risky/fetch')",
    "xhr": "ask('/risky/xhr')",
    "frame": "add('iframe', { src: '/risky/frame' })",
    "image": "new Image().src = '/risky/image?n=4'",
    "pixel": "add('img', { src: '/risky/pixel?n=4', width: 1 })",
    "gif": "new Image().src = '/risky/t.gif?n=4'",
    "jsonp": "add('script', { src: '/risky/jsonp.js?n=4&callback=f' })",
    "script": "add('script', { src: '/risky/script?n=4' })",
    "timer": "setTimeout(() => setTimeout(() => fetch('/risky/timer'), 2000), 2000)",
    "retry": """(function again(n) {
        fetch(`/risky/retry/${n}`).catch(() => setTimeout(again, 400, n + 1)) })(0)""",
    "queue": "queue.push('/risky/queue')",
    "worker": "worker.postMessage(1)",
}
START = """<meta charset=utf-8><script>
const queue = [], worker = new Worker("/worker.js");
const pressed = (name) => add("link", { rel: "stylesheet", href: `/pressed/${name}.css` });
const add = (tag, values) =>
  document.body.append(Object.assign(document.createElement(tag), values));
const flush = () => queue.splice(0).forEach((url) => fetch(url));
async function show(name) {
  flush(); panel.textContent = await (await fetch(`/panel/${name}`)).text() }
function ask(url) { const x = new XMLHttpRequest(); x.open("GET", url); x.send() }
onscroll = flush</script>"""
QUESTIONS = "".join(
    f"<details ontoggle=flush()><summary>Question {n}</summary>The answer to {n}</details>"
    for n in range(3)
)
TABS = ("Loaves", "Rolls", "Cakes")
DECLARED = {
    "popup": "<button aria-haspopup=menu {}>Flours</button>",
    "controls": "<button aria-controls=shut {}>Oats</button><div id=shut hidden>Rolled</div>",
    "bootstrap": "<button data-bs-toggle=dropdown {}>Rye</button>",
    "burger": "<button {}>☰</button>",
    **{f"tab{n}": f"<button role=tab {{}}>{name}</button>" for n, name in enumerate(TABS)},
}
UNDECLARED = {
    "stepper": "<button aria-controls=panel {}>+</button>",
    "tooltip": "<button data-bs-toggle=tooltip {}>·</button>",
    "never": "<button aria-haspopup=false {}>··</button>",
    "toggle": "<button aria-pressed=false data-bs-toggle=button {}>···</button>",
    "worded": "<button {}>Print menu</button>",
}
FILES = """add('img', { src: '/file/shown?n=4' }); new Image().src = '/file/delete.png?v=1';
add('script', { src: '/file/chunk.js' });
add('link', { rel: 'stylesheet', href: '/file/style?n=4' });
add('div', { style: 'height:9px;background:url(/file/ground)' })"""
CLOSING = """<button aria-haspopup=dialog onclick="box.showModal()">News</button>
<dialog id=box>The mill is open on Sundays<button onclick="box.close(); pressed('cross'); seen();
setTimeout(() => fetch('/risky/late'), 1500)">Close</button></dialog>
<script>const seen = () => fetch("/risky/cross").catch(() => queue.push("/risky/cross"))</script>"""
COMPLAINING = """<button onclick="fetch('/risky/list').catch((error) => add('p', {
  textContent: error, style: 'background:red;height:40px' }))" class=dropdown>Branch</button>
<div onclick="hint.hidden = false">Help</div>
<p id=hint hidden>Try again after a network error.</p>"""


def controls(markups, handler):
    return "".join(
        f"<div class={name[:3]}>{markup}</div>".format(f'onclick="{handler(name)}"')
        for name, markup in markups.items()
    )


@pytest.fixture(scope="module")
def site():
    risky = {name: f"<button {{}}>Thing {n}</button>" for n, name in enumerate(RISKY)}
    pages = {
        "/ways": controls(risky, lambda name: f"pressed('{name}'); {RISKY[name]}")
        + """<span onmouseenter="pressed('hover'); fetch('/risky/hover')">Spelt</span>"""
        + QUESTIONS,
        "/kinds": controls(UNDECLARED, lambda name: f"pressed('{name}'); fetch('/risky/{name}')")
        + controls(DECLARED, lambda name: f"show('{name}')")
        + f"<button onclick=files()>Pictures</button><script>files = () => {{{FILES}}}</script>",
        "/complaining": COMPLAINING,
        "/closing": CLOSING + controls({"tab": DECLARED["tab0"]}, lambda _: "show('after')"),
    }
    with Site() as site, pagetruth.Capturer(states="all", states_per_page=30) as capturer:
        site["/worker.js"] = Answer(
            "onmessage = () => setInterval(fetch, 99, '/risky/worker')", kind=SCRIPT
        )
        for name in [*DECLARED, "after"]:
            site[f"/panel/{name}"] = f"What the server says of {name}. " * 9
        site.shown, site.opened = set(), set()
        for path, html in pages.items():
            site[path] = f"{START}{html}<p id=panel>Nothing yet</p>"
            for state in capturer.capture(site.url(path)).states:
                site.shown |= {element.text for element in state.record.elements}
                site.opened |= {state.record.elements[n].text for n in state.state.appeared}
        yield site


def asked_for(site, start):
    return {path.removeprefix(start) for path, _ in site.log if path.startswith(start)}


def test_every_risky_control_was_tried(site):
    tried = {name.removesuffix(".css") for name in asked_for(site, "/pressed/")}
    assert tried == {*RISKY, *UNDECLARED, "hover", "cross"}


def test_no_request_of_theirs_goes_out_then_or_later(site):
    assert asked_for(site, "/risky/") == set()


def test_declared_openers_get_what_they_ask_for(site):
    assert asked_for(site, "/panel/") == {*DECLARED, "after"}
    assert any("What the server says of tab2" in text for text in site.shown)


def test_no_state_shows_a_complaint_about_a_refused_request(site):
    assert not any("Failed to fetch" in text for text in site.shown)
    assert "Try again after a network error." in site.opened


def test_pictures_styles_and_scripts_still_load(site):
    files = {"shown?n=4", "delete.png?v=1", "chunk.js", "style?n=4", "ground"}
    assert asked_for(site, "/file/") == files
