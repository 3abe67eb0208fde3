"""Added shots and their trajectories in the review app."""

import pytest
import requests
from playwright.sync_api import expect

import pagetruth
from pagetruth.records.record import Viewport
from tests.store.trajectories import made_up_shot
from tests.support.project import Project
from tests.web.browsing import idle, press

ATTACK = "<img src=x onerror=alert(1)>"
SENTENCES = [
    "Click “Search” at 140, 100",
    "Type “red shoes” in “Search”",
    "Press Enter",
    "Select “Large” in “Size”",
    "Scroll down by 300 px",
    "Hover over “Save” at 500, 320",
    "Proved by a replay. Its check:",
]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("app"))
    with pagetruth.open_dataset(project.store, create=True) as dataset:
        shot = made_up_shot("Find red shoes", ATTACK, viewport=Viewport("640x400", 640, 400, 2))
        page_id = dataset.add(shot).row.id
        dataset.add(made_up_shot(url="about:blank"))
    with project.serving(SERVE_WORKER=False) as origin:
        yield origin, page_id


def test_a_trajectory_is_found_and_stepped_through(app, page):
    origin, page_id = app
    page.goto(origin)
    expect(page.locator(".cards li")).to_contain_text(["about:blank", "2 trajectories"])
    page.get_by_label("Trajectories").select_option("yes")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("h1")).to_have_text("1 capture")
    page.click(".cards a")
    page.get_by_role("link", name="Find red shoes").click()
    expect(page.locator("#goal")).to_have_text("Find red shoes")
    expect(page.locator("#deed circle")).to_have_attribute("cx", "280")
    for number, sentence in enumerate(SENTENCES, 1):
        expect(page.locator("#told")).to_have_text(sentence)
        assert page.url.endswith(f"?trajectory=1&step={number}")
        assert page.get_attribute("#shot", "src").endswith(f"/screens/{number}/screenshot")
        page.keyboard.press("ArrowRight")
    expect(page.locator("#check")).to_have_text("h1 shows “Find red shoes, after 6”")
    page.keyboard.press("n")
    expect(page.locator("#details")).to_contain_text("Find red shoes, after 6")

    page.get_by_role("link", name="HTML source").click()
    expect(page.locator("body")).to_have_text("<h1>Find red shoes, after 6</h1>")
    page.go_back()
    idle(page)
    page.keyboard.type("2f")
    expect(page.locator("#warning")).to_contain_text("label keys are off")
    page.go_back()
    expect(page.locator("#player")).to_be_hidden()
    expect(page.locator("#warning")).to_be_hidden()
    press(page, "1")  # as for the first trajectory
    assert requests.get(f"{origin}/api/pages/{page_id}/labels").json()["history"] == []


def test_a_link_opens_a_step_on_a_phone_and_text_stays_text(app, new_page):
    origin, page_id = app
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    page.goto(f"{origin}/pages/{page_id}?trajectory=2&step=3")
    expect(page.locator("#goal")).to_have_text(ATTACK)
    page.get_by_label("Previous step").tap()
    expect(page.locator("#deed span")).to_have_text("red shoes")
    expect(page.locator("#shot")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#leave").tap()
    expect(page.locator("#shot")).to_have_attribute("src", f"/pages/{page_id}/screenshot")
    expect(page.locator("#deed")).to_be_empty()


def test_a_screen_that_is_not_there_is_not_found(app):
    assert requests.get("{}/pages/{}/screens/99/record".format(*app)).status_code == 404
