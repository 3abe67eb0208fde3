"""Made-up shots with trajectories, which need no browser."""

import io
from datetime import UTC, datetime

from PIL import Image, ImageDraw

from pagetruth.records.labels import Category
from pagetruth.records.record import Element, Record, Screenshot, Style, Viewport
from pagetruth.records.trajectories import Condition, StepAction, TaskKind
from pagetruth.store.captures import Capture
from pagetruth.store.shot import Shot
from pagetruth.tasks.attempt import Taken
from pagetruth.tasks.recipes.base import Goal
from pagetruth.tasks.storing import Finished, with_trajectories
from pagetruth.tasks.view import View

URL = "https://shop.example.com/orders"
VIEWPORT = Viewport("640x400", 640, 400, 1)
CONTROLS = {"Search": (40, 80, 200, 40), "Size": (280, 80, 120, 40), "Save": (440, 300, 120, 40)}
"""Their ids are 1, 2 and 3. The heading's is 0."""
ACTIONS = [
    (StepAction("click", point=(140, 100)), 1),
    (StepAction("type", text="red shoes"), 1),
    (StepAction("press", key="Enter"), 1),
    (StepAction("select", point=(340, 100), text="Large"), 2),
    (StepAction("scroll", point=(320, 200), delta=(0, 300)), None),
    (StepAction("hover", point=(500, 320)), 3),
]
"""One of each type, with its target's id."""
_STYLE = Style("block", "static", "black", "white", "sans-serif", "16px", "400")


def made_up_screen(heading="Orders", url=URL, viewport=VIEWPORT):
    """A capture with a heading and the CONTROLS. Each heading gives another picture."""
    scale = viewport.scale
    image = Image.new("RGB", (viewport.width * scale, viewport.height * scale), "white")
    draw, elements = ImageDraw.Draw(image), []
    for number, (words, place) in enumerate([(heading, (40, 20, 560, 40)), *CONTROLS.items()]):
        x, y, width, height = box = tuple(side * scale for side in place)
        draw.rectangle((x, y, x + width, y + height), "#dde" if number else "white")
        draw.text((x + 8, y + 8), words, "black", font_size=16 * scale)
        control = {"role": "button", "name": words, "click": (x + width / 2, y + height / 2)}
        elements.append(
            Element(
                id=number, parent=None, tag="button" if number else "h1", attributes={}, box=box,
                category=Category.BUTTON if number else Category.HEADING, visible_box=box,
                visible_fraction=1, hidden=None, uncertain=None, text=words, lines=[box],
                line_texts=[words], style=_STYLE, **control if number else {},
            )
        )  # fmt: skip
    name, file = f"{0:024}-{viewport.name}", io.BytesIO()
    image.save(file, "png", compress_level=1)
    record = Record(
        url=url, final_url=url, status=200, captured_at=datetime.now(UTC), title="Orders",
        language="en", flags=[], viewport=viewport, html=f"{name}.html.gz", consent=None, links=[],
        screenshot=Screenshot(f"{name}.png", *image.size), nofollow=[], elements=elements,
    )  # fmt: skip
    return Capture.packed(record, file.getvalue(), f"<h1>{heading}</h1>")


def made_up_shot(*goals, url=URL, actions=ACTIONS, viewport=VIEWPORT):
    """A page with a trajectory of those actions for each goal. They share their first screen."""

    def finished(goal):
        headings = ["Orders", *(f"{goal}, after {n}" for n in range(1, len(actions) + 1))]
        *views, end = (View(made_up_screen(heading, url, viewport)) for heading in headings)
        steps = [
            Taken(view=view, action=action, element=element)
            for view, (action, element) in zip(views, actions, strict=True)
        ]
        check = [Condition("text", headings[-1], "h1")]
        return Finished(Goal(words=goal, kind=TaskKind.SEARCH, check=check), steps, end)

    page = made_up_screen(url=url, viewport=viewport)
    return Shot(with_trajectories(page, list(map(finished, goals))))
