"""Labels against the screenshot. A new case is a new target in a page of `pages/`."""

import random

import pytest

from tests.browser.capturing import capture_all, record_of
from tests.browser.pixel_pages import PAGES, START
from tests.support.targets import TARGET, Shot, coloured, serve_pictures
from tests.support.web import Answer, Site

CASES = [(page, found[3]) for page in sorted(PAGES) for found in TARGET.finditer(PAGES[page])]
VIEWPORTS = ["desktop", "mobile"]
SEEDS = range(6)
FRAMED = """<body style="margin:0"><p data-text="text in frame {0}">Hi</p>
<div data-box="box in frame {0}"></div>"""


def random_layout(seed):
    """Containers that clip, stack, move and hide solid leaves."""
    rng, names = random.Random(seed), iter(range(999))

    def placed():
        offset = f"left:{rng.randrange(-40, 120, 4)}px;top:{rng.randrange(-40, 100, 4)}px"
        layer = rng.choice(["auto", "auto", -1, 0, 1, 2])
        return rng.choice(
            [
                f"position:absolute;{offset};z-index:{layer}",
                f"position:relative;{offset};z-index:{layer}",
                f"margin:-{rng.randrange(0, 48, 4)}px 0 0 -16px;order:{rng.randrange(3)}",
                "display:inline-block;vertical-align:top;margin-right:-24px",
                "float:right",
            ]
        )

    def node(depth):
        if not depth or rng.random() < 0.2:
            size = f"width:{rng.randrange(24, 160, 4)}px;height:{rng.randrange(24, 100, 4)}px"
            tag, kind = rng.choice([("div", "box"), ("div", "box"), ("img", "image")])
            style = f"flex:none;{size};{placed()}"
            return (
                f'<{tag} data-{kind}="{next(names)}" data-hidden="maybe" style="{style}"></{tag}>'
            )
        effects = "overflow:hidden overflow-y:clip background:#eee display:flex display:grid"
        effects += " translate:8px contain:paint clip-path:inset(12px) isolation:isolate color:red"
        size = f"width:{rng.randrange(120, 320, 4)}px;height:{rng.randrange(80, 240, 4)}px"
        children = "".join(node(depth - 1) for _ in range(rng.randint(2, 3)))
        style = ";".join([size, placed(), *rng.sample(effects.split(), 2)])
        return f'<div style="{style}">{children}</div>'

    groups = (f'<div style="position:relative;height:300px">{node(3)}</div>' for _ in range(4))
    return '<meta name=viewport content="width=device-width,initial-scale=1">' + "".join(groups)


@pytest.fixture(scope="module")
def shots():
    pages = PAGES | {str(seed): random_layout(seed) for seed in SEEDS}
    with Site() as site, Site("127.0.0.2") as other:
        for server in (site, other):
            serve_pictures(server)
            for n in (1, 2, 3):
                server[f"/framed/{n}"] = coloured(FRAMED.format(n), first=100 + 2 * n)
        site["/half.jpg"] = site.answers["/half.png"]
        site["/slow?1"] = site["/slow?2"] = Answer(delay=0.3)
        for name, html in pages.items():
            site[f"/{name}"] = START + coloured(html).replace("OTHER", other.url(""))
        urls = {(name, at): (site.url(f"/{name}"), at) for at in VIEWPORTS for name in pages}
        taken = capture_all(urls, allowed_networks="127.0.0.2")
    return {key: Shot(record_of(shot), shot.image) for key, shot in taken.items()}


@pytest.mark.parametrize("viewport", VIEWPORTS)
@pytest.mark.parametrize(("page", "name"), CASES)
def test_a_label_matches_the_pixels(shots, page, name, viewport):
    shot = shots[page, viewport]
    assert shot.fault(name) is None
    element = shot.targets[name]
    assert element["uncertain"] is None
    if lines := element["attributes"].get("data-lines"):
        assert element["line_texts"] == lines.split("|")


@pytest.mark.parametrize("viewport", VIEWPORTS)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_layouts_match_the_pixels(shots, seed, viewport):
    shot = shots[str(seed), viewport]
    assert sum(not element["hidden"] for element in shot.targets.values()) > 5
    assert {name: fault for name in shot.targets if (fault := shot.fault(name))} == {}


@pytest.mark.parametrize("viewport", VIEWPORTS)
@pytest.mark.parametrize(
    "name", [f"{kind} in frame {n}" for kind in ("text", "box") for n in "123"]
)
def test_frames_are_labelled_below_their_elements(shots, name, viewport):
    shot = shots["trees", viewport]
    assert shot.fault(name) is None
    tags, element = [], shot.targets[name]
    while element["parent"] is not None:
        element = shot.record["elements"][element["parent"]]
        tags.append(element["tag"])
    assert tags[:3] == ["body", "html", "iframe"]


def test_a_partly_visible_element_has_its_fraction(shots):
    assert shots["clipped", "desktop"].targets["overflow"]["visible_fraction"] == 0.583
    assert shots["covered", "desktop"].targets["by a canvas"]["visible_fraction"] == 0.5
    assert shots["covered", "desktop"].targets["wholly"]["visible_fraction"] == 0


def test_only_the_overlay_and_the_long_gaps_are_flagged(shots):
    flagged = {page: shot.record["flags"] for (page, at), shot in shots.items() if at == "desktop"}
    expected = {"backdrop": ["overlay"]} | {page: ["blank"] for page in ("hidden", "late", "trees")}
    assert {page: flags for page, flags in flagged.items() if flags} == expected
