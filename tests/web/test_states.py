"""A crawled page's states, its elements' details, and its captures side by side."""

import pytest
import requests
from playwright.sync_api import expect

from tests.support.project import Project
from tests.support.web import Site
from tests.web.browsing import DESKTOP, PHONE, idle, press, visit

PAGE = """<meta name=viewport content="width=device-width"><h1>Bakery</h1>
<details style="margin-top:540px"><summary>Opening hours</summary><p>From seven until noon</details>
<p style="margin-top:600px">Closed on Mondays</p>"""
on_both_devices = pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])


class Capture:
    def __init__(self, project, origin, row):
        self.url = f"{origin}/pages/{row['id']}"
        self.labels = f"{origin}/api/pages/{row['id']}/labels"
        self.files = [
            (project.store / row["record"]).with_name(f"{name}.json")
            for name in project.record(row)["states"]
        ]
        records = [requests.get(f"{self.url}/states/{n + 1}/record") for n in range(row["states"])]
        self.states = [record.json()["state"] for record in records]
        (self.opened,) = (state for state in self.states if state["kind"] == "open")


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    """The page's capture on a phone."""
    project = Project(tmp_path_factory.mktemp("states"))
    with Site() as site:
        site["/"] = PAGE
        project.crawl(site.url(), states="open,scroll", viewports="mobile")
        (row,) = project.rows()
        project.crawl(site.url(), refresh="0s", states="none", viewports="desktop,mobile")
        project.crawl(site.url(), locale="de-DE")
    with project.serving(SERVE_WORKER=False) as origin:
        yield Capture(project, origin, row)


def shown_state(page):
    return page.get_attribute("#shot", "src").split("/")[3:-1]


@on_both_devices
def test_a_chosen_state_is_in_view_and_says_what_was_clicked(capture, new_page, device):
    page, number = visit(new_page(**device), capture.url), capture.opened["number"]
    page.get_by_role("button", name="Tap “Opening hours” opens accordion").click()
    idle(page)
    assert page.url == f"{capture.url}?state={number}"
    assert shown_state(page) == ["states", str(number)]
    expect(page.locator("#boxes rect").last).to_be_in_viewport(ratio=1)
    mark = page.locator("#before circle")
    point = [float(mark.get_attribute(name)) for name in ("cx", "cy")]
    assert point == capture.opened["actions"][0]["point"]
    page.get_by_role("link", name="HTML source").click()
    expect(page.locator("body")).to_contain_text('open=""')


def test_arrows_and_digits_step_through_states_and_label_nothing(capture, page):
    last = max(capture.states, key=lambda state: state["scroll"])
    scale = requests.get(f"{capture.url}/record").json()["viewport"]["scale"]
    visit(page, f"{capture.url}?state={last['number']}")
    expect(page.locator("#caption")).to_contain_text(f"Scrolled to {last['scroll'] / scale:.0f} px")
    for key, number in [("1", 1), ("ArrowRight", 2), ("3", 3), ("ArrowLeft", 2)]:
        press(page, key)
        assert shown_state(page) == ["states", str(number)]
        assert page.url.endswith(f"?state={number}")
    press(page, "f")
    expect(page.locator("#warning")).to_contain_text("label keys are off")
    for key in "09":
        press(page, key)
    assert page.url == capture.url
    assert shown_state(page) == []
    assert requests.get(capture.labels).json()["history"] == []


def test_back_leaves_the_states(capture, page):
    visit(page, capture.url)
    for key in "123":
        press(page, key)
    page.go_back()
    idle(page)
    assert page.url == capture.url
    assert shown_state(page) == []


def test_a_missing_state_costs_only_itself_and_its_error_goes_with_a_retry(capture, page):
    file = capture.files[0]
    moved = file.rename(file.with_suffix(".moved"))
    try:
        visit(page, f"{capture.url}?state=1")
    finally:
        moved.rename(file)
    expect(page.locator("#strip button")).to_have_count(len(capture.states) + 1)
    expect(page.locator("#strip [aria-current]")).to_have_text("1. Missing or damaged")
    expect(page.get_by_text("could not be shown")).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#shot")).to_be_visible()
    expect(page.get_by_text("could not be shown")).to_be_hidden()
    expect(page.locator("#strip [aria-current]")).to_have_text("1. First screen")


@on_both_devices
def test_the_details_never_cover_the_picture(capture, new_page, device):
    page = visit(new_page(**device), capture.url)
    for _ in range(page.locator("#boxes g").count()):
        press(page, "n")
        panel, stage = (page.locator(part).bounding_box() for part in ("#details", "#stage"))
        is_beside = panel["x"] >= stage["x"] + stage["width"]
        assert is_beside or panel["y"] >= stage["y"] + stage["height"] - 1
        expect(page.locator(".chosen")).to_be_in_viewport()
    expect(page.locator("#details")).to_contain_text("Closed on Mondays")


def test_compare_names_profiles_and_fits_a_phone(capture, new_page):
    page = visit(new_page(**PHONE), capture.url)
    page.get_by_role("link", name="Compare with").click()
    captures = page.get_by_label("Viewports and profiles").locator("li")
    expect(captures).to_contain_text(["Default profile", "de-DE", "mobile"])
    expect(page.get_by_label("Over time").locator("img")).to_have_count(2)
    boxes = [each.bounding_box() for each in page.locator(".compared li").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 390
