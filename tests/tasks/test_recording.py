"""Recording Playwright scripts, judged by a replay that uses only coordinates and keys."""

import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.async_api import async_playwright
from playwright.sync_api import Locator, TimeoutError, sync_playwright

import pagetruth
from pagetruth.records.trajectories import Condition
from tests.support.web import Answer, redirect

SHOP = Path(__file__).with_name("scripts.html").read_text()
END = """[person.value, day.value, hour.value, note.value, size.value, gift.checked,
  log.textContent, done.hidden]"""
SIGN_IN = """<form action=/in><input name=user><input name=p id=p type=password>
<button type=button onclick="p.type = 'text'">Reveal</button></form>"""
SMALL = {"width": 500, "height": 300}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=pagetruth.find_chromium())


@pytest.fixture
def page(browser, site):
    site["/"], site["/order"] = SHOP, Answer("", delay=0.3)
    with browser.new_context(viewport=SMALL, base_url=site.url()) as context:
        yield context.new_page()


def replay(page, trajectory):
    page.goto(trajectory.url)
    for action in (step.action for step in trajectory.steps):
        match action.type:
            case "click":
                page.mouse.click(*action.point)
            case "hover":
                page.mouse.move(*action.point)
            case "scroll":
                page.mouse.move(*action.point)
                page.mouse.wheel(*action.delta)
                page.wait_for_timeout(400)
            case "type":
                page.keyboard.type(action.text)
            case "press":
                page.keyboard.press(action.key)
            case "select":
                select = page.evaluate_handle("p => document.elementFromPoint(...p)", action.point)
                select.select_option(label=action.text)


def test_a_replay_reaches_the_end_of_the_script(page, site, tmp_path):
    site["/old"], name, click = redirect("/"), page.get_by_label("Name"), Locator.click
    with pagetruth.record(page, tmp_path, goal="Order a gift") as recording:
        page.goto("/old")
        name.fill("Ada")
        page.fill("#day", "2024-03-09")
        page.fill("#hour", "21:05")
        page.type("#person", "Ms ")
        page.query_selector("#note").fill("")
        assert page.select_option("#size", "l") == ["l"]
        page.check("#gift")
        page.check("#gift")
        page.hover("#menu")
        page.get_by_text("Wrap").press("Enter")
        page.get_by_text("Deep").click()
        page.frame_locator("iframe").get_by_text("Framed").click()
        page.evaluate("scrollTo(0, 9999)")
        page.click("#order")
    (trajectory,) = recording.shot.trajectories
    last = trajectory.steps[-1]
    x, y, *_ = last.element.visible_box
    again = page.context.new_page()
    replay(again, trajectory)
    again.wait_for_selector("#done")
    assert again.evaluate(END) == page.evaluate(END)
    assert again.inner_text("#log") == "wrapped deep framed"
    assert [step.action.type for step in trajectory.steps[:3]] == ["click", "press", "type"]
    assert trajectory.url == site.url("/old")
    assert not trajectory.is_replayed
    assert Condition("sent", "POST /order") in trajectory.check
    assert Condition("value", "Ms Ada", "#person") in trajectory.check
    assert Condition("text", "Thank you") in trajectory.check
    assert last.element.text == "Order"
    assert last.shot.image.getpixel((x + 4, y + 4)) != (255, 0, 0)
    assert last.shot.state.scroll > 1800
    assert Locator.click is click


def test_a_typed_password_is_stored_nowhere(page, site, tmp_path):
    site["/"] = SIGN_IN
    site["/in?user=&p=sword+fish"] = "<title>sword fish</title><p>Hello, sword fish"
    with pagetruth.record(page, tmp_path, goal="Sign in with sword fish") as recording:
        page.goto("/")
        page.fill("#p", "sword fish")
        page.click("text=Reveal")
        page.locator("[name=user]").evaluate("user => user.type = 'hidden'")
        page.press("#p", "Enter")
        page.wait_for_url("**/in?*")
    (trajectory,) = recording.shot.trajectories
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    texts = [gzip.decompress(f) if path.suffix == ".gz" else f for path, f in files.items()]
    shown = trajectory.steps[-1]
    x, y, width, height = shown.element.visible_box
    assert [text for text in texts if b"sword fish" in text or b"sword+fish" in text] == []
    assert trajectory.goal == "Sign in with [redacted]"
    assert trajectory.steps[1].action.text == "[redacted]"
    assert len(shown.shot.image.crop((x, y, x + width, y + height)).getcolors()) == 1
    assert trajectory.end.image.getpixel((20, 17)) == (0x55, 0x55, 0x55)


def test_a_card_number_in_another_sites_frame_is_covered(page, site, tmp_path):
    site["/card"] = "<input aria-label='Card number'>"
    site["/"] = f"<iframe src=http://localhost:{site.port}/card></iframe>"
    with pagetruth.record(page, tmp_path, goal="Pay") as recording:
        page.goto("/")
        page.frame_locator("iframe").locator("input").fill("4242 4242 4242 4242")
    (trajectory,) = recording.shot.trajectories
    assert [step.action.text for step in trajectory.steps] == [None, "[redacted]"]
    assert trajectory.end.image.crop((20, 20, 150, 36)).getcolors()[0][1] == (0x55, 0x55, 0x55)


def open_help(page):
    with page.expect_popup():
        page.click("text=Help")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda page: (page.mouse.move(1, 1), page.goto("/")), "Page.goto loads a page after"),
        (lambda page: page.dblclick("#gift"), "Page.dblclick is a double click"),
        (lambda page: page.set_input_files("#upload", __file__), "uploads a file"),
        (lambda page: page.evaluate("gift.click()"), "changes the page with a script"),
        (lambda page: (page.on("dialog", lambda d: d.accept()), page.click("#ask")), "dialog"),
        (open_help, "opens a second page"),
        (lambda page: None, "no action"),
    ],
)
def test_what_no_step_expresses_is_named_and_not_stored(page, tmp_path, script, cause):
    page.goto("/")
    warned = pytest.warns(pagetruth.NotRecordedWarning, match=cause)
    with warned, pagetruth.record(page, tmp_path, goal="Order"):
        script(page)
    assert list(pagetruth.open_dataset(tmp_path)) == []


def test_errors_are_the_scripts_own_and_store_nothing(page, tmp_path):
    page.goto("/")
    failure = pytest.raises(TimeoutError, match=r"Page\.click: Timeout 50ms exceeded")
    with failure, pagetruth.record(page, tmp_path, goal="Order"):
        page.keyboard.press("Tab")
        page.click("#missing", timeout=50)
    assert list(pagetruth.open_dataset(tmp_path)) == []


def test_goals_are_kept_apart_and_other_pages_are_left_alone(page, tmp_path):
    other = page.context.new_page()
    for goal, key in (("One", "a"), ("Two", "b"), ("One", "c")):
        with pagetruth.record(page, tmp_path, goal=goal):
            page.goto("/")
            page.keyboard.press(key)
            other.goto("/")
            other.query_selector("#gift").click()
    latest = [
        shot.trajectories[0] for shot in pagetruth.open_dataset(tmp_path).captures(latest=True)
    ]
    keys = {each.goal: [step.action.key for step in each.steps] for each in latest}
    assert keys == {"One": ["c"], "Two": ["b"]}
    assert len(latest) == 2


def test_an_async_script(site, tmp_path):
    site["/"] = SHOP

    async def drive():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=pagetruth.find_chromium())
            page = await browser.new_page(viewport=SMALL)
            with pytest.raises(pagetruth.InputError, match="async with"):
                pagetruth.record(page, tmp_path, goal="Order").__enter__()
            async with pagetruth.record(page, tmp_path, goal="Order") as recording:
                await page.goto(site.url())
                await page.get_by_text("Deep").click()
                await browser.close()
            return recording.shot.trajectories[0]

    # The thread of the sync browser has an event loop already.
    with ThreadPoolExecutor() as threads:
        trajectory = threads.submit(asyncio.run, drive()).result()
    assert [step.action.type for step in trajectory.steps] == ["scroll", "scroll", "click"]
