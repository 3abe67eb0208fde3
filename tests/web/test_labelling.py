"""Only the labels that someone meant are saved, under the right name, and disputes end."""

import csv
import io

import pytest
import requests
from playwright.sync_api import expect

import pagetruth
from tests.store.trajectories import made_up_shot
from tests.web.browsing import (
    DESKTOP,
    PHONE,
    centre_of,
    give_name,
    idle,
    press,
    upload_labels,
    visit,
)


class App:
    def __init__(self, origin, page_id):
        self.origin = origin
        self.queue, self.capture = f"{origin}/label", f"{origin}/pages/{page_id}"
        self.api = f"{origin}/api/pages/{page_id}"

    def export(self):
        return requests.get(f"{self.origin}/labels.csv").content

    def labels(self):
        """Of all captures. Each is a name with `fit` or a reason."""
        rows = csv.DictReader(io.StringIO(self.export().decode("utf-8-sig")))
        return [(row["by"], row["reason"] or "fit") for row in rows]

    def verdicts(self):
        return sorted(verdict for _, verdict in self.labels())

    def dispute(self):
        for label in [{"by": "Zoe", "fit": True}, {"by": "Bob", "fit": False, "reason": "blank"}]:
            requests.put(f"{self.api}/label", json=label).raise_for_status()


@pytest.fixture
def app(project):
    with pagetruth.open_dataset(project.store, create=True) as dataset:
        urls = [f"https://shop.example.com/{'long/' * 20 * n}" for n in range(3)]
        ids = [dataset.add(made_up_shot(url=url)).row.id for url in urls]
    with project.serving(SERVE_WORKER=False) as origin:
        yield App(origin, ids[0])


def lose_answer(route):
    route.fetch()
    route.abort()


def hold_next_save(page):
    """Gives a function that waits for that request, and returns its route."""
    held = []
    page.route("**/label", lambda route: held.append(route), times=1)

    def wait():
        while not held:
            page.wait_for_timeout(20)
        return held[0]

    return wait


def test_space_and_enter_after_a_click_label_nothing(app, page):
    visit(page, app.queue).get_by_role("button", name="Login wall").click()
    press(page, "Space")
    press(page, "Enter")
    assert app.verdicts() == ["login_wall"]


def test_enter_that_is_held_on_a_verdict_labels_once(app, page):
    visit(page, app.queue).get_by_role("button", name="Login wall").focus()
    for _ in range(2):
        page.keyboard.down("Enter")
        idle(page)
    assert app.verdicts() == ["login_wall"]


def test_a_second_press_within_a_glance_labels_nothing(app, page):
    page.clock.install(time=0)
    visit(page, app.queue).clock.pause_at(3600)
    page.keyboard.press("f")
    expect(page.locator("#status")).to_contain_text("Saved the last one")
    page.clock.run_for(250)
    page.keyboard.press("f")
    expect(page.locator("#warning")).to_contain_text("Too soon")
    page.clock.resume()
    press(page, "1")
    assert app.verdicts() == ["error", "fit"]


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_verdicts_stay_in_place_and_in_view(app, new_page, device):
    page = visit(new_page(**device), app.queue)
    buttons = page.locator(".verdicts button").all()
    boxes = [button.bounding_box() for button in buttons]
    spot = centre_of(page.get_by_role("button", name="Boxes overlap"))
    for _ in range(3):
        page.mouse.click(*spot)
        idle(page)
        assert [button.bounding_box() for button in buttons] == boxes
    assert app.verdicts() == ["overlap"] * 3
    for button in buttons:
        expect(button).to_be_in_viewport(ratio=1)
    if device is PHONE:
        assert min(box["height"] for box in boxes) >= 44


def test_a_double_tap_on_close_labels_nothing(app, new_page):
    app.dispute()
    page = visit(new_page(**PHONE), app.capture)
    page.locator("#boxes rect").last.tap(force=True)
    panel, verdicts = (page.locator(part).bounding_box() for part in ("#details", "#labelling"))
    assert panel["y"] + panel["height"] <= verdicts["y"]
    spot = centre_of(page.locator("#unpin"))
    for _ in range(2):
        page.touchscreen.tap(*spot)
    idle(page)
    expect(page.locator("#details")).to_be_hidden()
    assert app.labels() == [("Zoe", "fit"), ("Bob", "blank")]


def test_the_import_form_renames_no_one_and_tabs_show_one_name(app, page):
    give_name(visit(page, app.capture), "Ada")
    other = page.context.new_page()
    other.goto(f"{app.origin}/overview")
    expect(other.get_by_label("Imported by")).to_have_value("Ada")
    other.get_by_label("Imported by").fill("Bob")
    other.keyboard.press("Tab")
    press(page, "f")
    assert app.labels() == [("Ada", "fit")]
    give_name(visit(other, app.queue), "Cy")
    expect(page.get_by_label("Your name")).to_have_value("Cy")
    assert app.labels() == [("Ada", "fit")], "a second name is another person's"


def test_a_first_name_takes_over_the_labels_made_without_one(app, page):
    press(visit(page, app.capture), "f")
    page.get_by_label("Your name").fill("Ada")
    page.get_by_role("button", name="Login wall").click()
    idle(page)
    assert app.labels() == [("Ada", "login_wall")]
    press(page, "u")
    assert app.labels() == [("Ada", "fit")]
    press(page, "u")
    assert app.labels() == []
    assert {entry["by"] for entry in requests.get(f"{app.api}/labels").json()["history"]} == {"Ada"}


@pytest.mark.parametrize("place", ["queue", "capture"])
def test_a_label_whose_answer_was_lost_is_undone(app, page, place):
    press(visit(page, getattr(app, place)), "f")
    page.route("**/label", lose_answer, times=1)
    press(page, "1")
    expect(page.locator("#status")).to_contain_text("It may have been saved")
    assert "error" in app.verdicts()
    press(page, "u")
    assert app.verdicts() == ["fit"]


@pytest.mark.parametrize("keys", ["s", "1u", "2u"])
def test_a_label_whose_answer_was_lost_does_not_outlive_what_follows(app, page, keys):
    visit(page, app.queue).route("**/label", lose_answer, times=1)
    for key in f"1{keys}":
        press(page, key)
    assert app.labels() == []


@pytest.mark.parametrize("place", ["queue", "capture"])
def test_a_hanging_save_says_so_and_is_void_if_it_arrives_after_its_undo(app, page, place):
    page.clock.install()
    press(visit(page, getattr(app, place)), "f")
    held = hold_next_save(page)
    page.keyboard.press("1")
    route = held()
    expect(page.locator("#status")).to_have_text("Saving…")
    page.clock.fast_forward(20_000)
    expect(page.locator("#status")).to_contain_text("The app did not answer")
    press(page, "u")
    requests.put(route.request.url, json=route.request.post_data_json).raise_for_status()
    assert app.verdicts() == ["fit"]


def test_a_dispute_is_settled_until_someone_disagrees_again(app, page):
    def disputed():
        other.goto(f"{app.origin}/overview")
        figure = other.locator("dt:text-is('Disputed') + dd a")
        count = int(figure.inner_text())
        figure.click()
        expect(other.locator(".cards li")).to_have_count(count)
        return count

    app.dispute()
    other = page.context.new_page()
    give_name(visit(page, app.capture), "Carol")
    assert disputed() == 1
    page.get_by_role("button", name="Settle as unfit").click()
    expect(page.locator("#dispute")).to_be_hidden()
    expect(page.locator("#labels ol")).to_contain_text("Carol settled it as unfit (blank")
    assert disputed() == 0
    press(page, "u")
    assert disputed() == 1
    page.get_by_role("button", name="Settle as fit").click()
    idle(page)
    assert app.labels()[-1] == ("Carol", "fit")
    assert disputed() == 0
    app.dispute()
    assert disputed() == 1


def test_removing_all_labels_is_confirmed_and_an_export_brings_them_back(app, page):
    app.dispute()
    exported = app.export()
    visit(page, app.capture).get_by_text("History").click()
    page.get_by_role("button", name="Remove everyone's labels").click()
    expect(page.get_by_role("dialog")).to_contain_text("Remove the labels of Zoe and Bob")
    press(page, "f")
    press(page, "Enter")
    assert app.export() == exported
    page.get_by_role("button", name="Remove everyone's labels").click()
    page.get_by_role("button", name="Remove them").click()
    idle(page)
    assert app.labels() == []

    page.goto(f"{app.origin}/overview")
    page.get_by_label("Imported by").fill("Cy")
    upload_labels(page, exported)
    expect(page.get_by_role("status")).to_contain_text("2 added")
    assert app.export() == exported
    history = visit(page, app.capture).locator("#labels ol")
    expect(history).to_contain_text("Zoe labelled it fit, imported by Cy")
