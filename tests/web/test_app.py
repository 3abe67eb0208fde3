"""The review app in a real browser, on a folder and on moto's S3 and DynamoDB."""

import os
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
import requests
from parsel import Selector
from playwright.sync_api import expect

from tests.support.project import Project
from tests.support.web import Site, rich_page
from tests.web.browsing import give_name, idle, press, upload_labels, visit

ATTACK = "<img src=x onerror=alert(1)>"
# For what the browser and the server do, whatever the store is.
on_one_store = pytest.mark.parametrize("app", ["folder"], indirect=True)


@pytest.fixture(scope="module", params=["folder", "aws"])
def app(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("app"))
    with pytest.MonkeyPatch.context() as patch, Site() as site:
        if request.param == "aws":
            name = f"app-{os.getpid()}"
            patch.setenv("AWS_ENDPOINT_URL", request.getfixturevalue("moto_endpoint"))
            project.settings |= {"STORE_URI": f"s3://{name}", "INDEX_URI": f"dynamodb://{name}"}
            project.run("provision")
        site["/rich"] = rich_page().replace("</footer>", "<h3 style=opacity:0>Unseen</h3></footer>")
        site["/attack"] = f"<h1>{ATTACK.replace('<', '&lt;')}</h1><script>alert(2)</script>"
        site["/blank"] = ""
        rows = [f"{site.url(path)},{path[1:]}" for path in ["/rich", "/attack", "/blank", "/gone"]]
        (project.folder / "first.csv").write_text("\n".join(["url,topic", *rows]))
        project.crawl(csv=project.folder / "first.csv", depth=0)
        with project.serving(SERVE_WORKER=False) as origin:
            yield project, origin, {url.rpartition("/")[2]: p for url, p in project.pages().items()}


@pytest.fixture
def labeller(app, new_page):
    """Opens a page of the app under a name. No label or claim outlasts the test."""
    pages = []

    def labeller(name, path="/label"):
        pages.append(page := visit(new_page(), app[1] + path))
        give_name(page, name)
        return page

    yield labeller
    for row in (row for row in app[2].values() if row["record"]):
        assert status_of(f"{app[1]}/api/pages/{row['id']}/label", "DELETE") == 200
        for page in pages:
            if token := page.evaluate("sessionStorage.labeller"):
                release = {"labeller": token, "leaving": row["id"]}
                skipped = {"skipped": [each["id"] for each in app[2].values()]}
                assert page.request.post(f"{app[1]}/api/queue", data=release | skipped).ok


def shown(page):
    return page.locator("#address").inner_text().rpartition("/")[2]


def labels_of(app, page, name):
    found = page.request.get(f"{app[1]}/api/pages/{app[2][name]['id']}/labels").json()
    return {label["by"]: label["reason"] or "fit" for label in found["labels"]}


def status_of(url, method="GET", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        return urllib.request.urlopen(
            urllib.request.Request(url, None, headers, method=method)
        ).status
    except urllib.error.HTTPError as error:
        return error.code


@on_one_store
def test_the_gallery_is_filtered_and_opened_from_the_keyboard(app, page):
    page.goto(app[1])
    expect(page.locator(".cards li")).to_have_count(3)
    page.get_by_label("Score from").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading")).to_have_text("1 capture")
    page.locator(".cards a").press("Enter")
    expect(page.locator("#score")).to_contain_text("fit")


def test_the_gallery_answers_plain_questions(app, page):
    _, origin, rows = app

    def found(**query):
        answer = requests.get(origin, params=query)
        assert answer.status_code == 200
        addresses = Selector(answer.text).css(".cards .address:not(.quiet)::text").getall()
        return [address.rpartition("/")[2] for address in addresses]

    by_score = sorted(
        (name for name in rows if rows[name]["score"] is not None), key=lambda n: rows[n]["score"]
    )
    assert found(order="lowest") == by_score == found(order="highest")[::-1]
    assert found(verdict="fit") == ["rich"]
    assert found(flag="blank") == ["blank"]
    assert found(column="topic", value="attack") == ["attack"]
    assert "blank" in found(reason=rows["blank"]["reasons"][-1])
    assert found(site=rows["rich"]["url"] + "?utm_source=x#top") == ["rich"]
    assert len(found(site=rows["rich"]["site"])) == 3
    for query in [{"site": "127.0.0.2"}, {"viewport": "mobile"}, {"label": "fit"}]:
        assert found(**query) == []
    assert found(site=rows["gone"]["url"]) == []
    page.goto(f"{origin}/?{urlencode({'site': rows['gone']['url']})}")
    expect(page.locator("main")).to_contain_text("The server answered with an error (404)")
    assert status_of(f"{origin}/?order=random") == 400


def test_a_failure_is_listed_in_words_and_queued_again(app, page):
    page.goto(f"{app[1]}/status")
    page.get_by_role("link", name="The server answered with an error").click()
    expect(page.locator(".failures li")).to_contain_text(["404 Not Found"])
    page.get_by_role("button", name="Requeue", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Queued 1 URL again")
    expect(page.locator(".failures li")).to_contain_text(["queued"])
    assert page.request.get(f"{app[1]}/api/status").json()["waiting"] == 1
    page.get_by_role("button", name="Requeue all").click()
    expect(page.get_by_role("status")).to_contain_text("0 URLs again. 1 is already in the queue.")


@on_one_store
def test_boxes_are_chosen_in_one_click_for_good_and_pinned(app, page):
    page.goto(f"{app[1]}/pages/{app[2]['rich']['id']}")
    press(page, "h")
    expect(page.locator("#boxes .hidden")).to_have_count(1)
    page.get_by_role("button", name="Links and buttons").click()
    page.reload()
    idle(page)
    colours = page.locator("#boxes g").evaluate_all("all => all.map(g => g.getAttribute('stroke'))")
    assert set(colours) == {"#e5322d", "#00a0a8"}
    button = page.locator("#boxes g[stroke='#e5322d'] rect")
    button.click(force=True)
    page.mouse.move(1200, 20)
    expect(page.locator("#details")).to_contain_text("button “Subscribe”")
    expect(page.locator("#tree [aria-current]")).to_contain_text("Subscribe")
    page.get_by_role("checkbox", name="button").press("Space")
    expect(button).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()


@on_one_store
def test_every_hidden_element_can_be_reached_by_its_reason(app, page):
    path = f"{app[1]}/pages/{app[2]['rich']['id']}"
    hidden = [e for e in page.request.get(f"{path}/record").json()["elements"] if e["hidden"]]
    page.goto(path)
    idle(page)
    listed = 0
    for reason in page.locator("#reasons button").all():
        reason.click()
        assert page.locator("#tree li").count() == int(reason.locator("b").inner_text())
        listed += page.locator("#tree li").count()
    assert listed == len(hidden) > 0
    reason.click()
    page.get_by_label("Search the elements").press_sequentially("unseen f")
    page.keyboard.press("Backspace")
    page.locator("#tree button").click()
    expect(page.locator("#details")).to_contain_text("No. Fully transparent")
    assert labels_of(app, page, "rich") == {}, "typing an f is no label"


def test_crawled_text_and_html_never_run(app, page):
    page.goto(f"{app[1]}/pages/{app[2]['attack']['id']}")
    press(page, "n")
    expect(page.locator("#details")).to_contain_text(ATTACK)
    page.get_by_role("link", name="HTML source").click()
    expect(page.locator("body")).to_contain_text("<script>alert(2)</script>")


def test_labelling_by_keyboard_and_going_back_to_what_was_skipped(app, labeller):
    page, seen = labeller("Ada"), []
    for key in ["7", "s", "f"]:
        seen.append(shown(page))
        press(page, key)
    assert [labels_of(app, page, name) for name in seen] == [{"Ada": "overlap"}, {}, {"Ada": "fit"}]
    expect(page.locator("#empty")).to_contain_text("1 that you skipped")
    page.get_by_role("button", name="Go through them again").click()
    expect(page.locator("#address")).to_contain_text(seen[1])
    press(page, "1")
    expect(page.locator("#empty")).to_contain_text("Nothing is left")
    press(page, "u")
    assert shown(page) == seen[1]
    assert labels_of(app, page, seen[1]) == {}

    page.goto(f"{app[1]}/overview")
    expect(page.locator("figure svg")).to_have_count(2)
    edited = page.request.get(f"{app[1]}/labels.csv").text().replace("overlap", "blank")
    upload_labels(page, edited.encode())
    expect(page.get_by_role("status")).to_have_text("0 added, 1 changed, 1 unchanged, 0 refused.")
    assert labels_of(app, page, seen[0]) == {"Ada": "blank"}


def test_two_labellers_get_different_captures_and_undo_only_their_own(app, labeller):
    ada, bob = labeller("Ada"), labeller("Bob")
    hers, his = shown(ada), shown(bob)
    assert hers != his
    ada.keyboard.press("1")
    bob.keyboard.press("f")
    for page in (ada, bob):
        idle(page)
    assert sorted(page.locator("#sheet").is_visible() for page in (ada, bob)) == [False, True]
    assert "Other people have the last 1." in [
        p.locator("#empty p").text_content() for p in (ada, bob)
    ]

    cy = labeller("Cy", f"/pages/{app[2][hers]['id']}")
    press(cy, "f")
    expect(cy.locator("#dispute")).to_be_visible()
    ada.goto(f"{app[1]}/?label=disputed")
    expect(ada.locator(".cards li")).to_contain_text(["disputed"])
    press(cy, "u")
    assert [labels_of(app, cy, name) for name in (hers, his)] == [{"Ada": "error"}, {"Bob": "fit"}]
    expect(cy.locator("#labels ol")).to_contain_text("Cy undid a change")


@on_one_store
def test_an_undo_during_a_slow_save_is_carried_out(app, labeller):
    page, held = labeller("Ada"), []
    first = shown(page)
    page.route("**/label", lambda route: held.append(route), times=1)
    page.keyboard.type("fu2")
    expect(page.locator("#warning")).to_contain_text("that was not used")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#status")).to_have_text("Your label is undone.")
    assert [labels_of(app, page, name) for name in ("rich", "attack", "blank")] == [{}] * 3
    assert shown(page) == first


@on_one_store
def test_a_saved_label_is_told_from_a_failed_one(app, labeller):
    page = labeller("Ada")
    first = shown(page)
    page.route("**/label", lambda route: route.abort(), times=1)
    press(page, "2")
    expect(page.locator("#status")).to_contain_text("That failed")
    page.route("**/queue", lambda route: route.abort(), times=1)
    press(page, "f")
    expect(page.locator("#status")).to_contain_text("Saved the last one as fit")
    press(page, "1")
    assert labels_of(app, page, first) == {"Ada": "fit"}
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#sheet")).to_be_visible()


def test_a_label_is_removed_and_the_back_button_shows_it(app, labeller):
    page = labeller("Ada", f"/pages/{app[2]['rich']['id']}")
    press(page, "f")
    page.goto(f"{app[1]}/?label=any")
    page.locator(".cards a").click()
    press(page, "r")
    expect(page.locator("#status")).to_contain_text("Not labelled")
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("0 captures")


@on_one_store
def test_no_screen_scrolls_sideways(app, page):
    capture = f"/pages/{app[2]['rich']['id']}"
    for path in ["/", "/overview", "/status", "/failures", f"{capture}/compare", capture]:
        page.goto(app[1] + path)
        if path == capture:
            idle(page)
        for width in (360, 768, 1440):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") == width, path
            if path == capture:
                assert page.locator("aside").evaluate("e => e.scrollWidth - e.clientWidth") == 0


@on_one_store
def test_on_a_phone_a_tap_shows_a_box_and_next_stays_in_reach(app, new_page):
    page = new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    page.goto(f"{app[1]}/pages/{app[2]['rich']['id']}")
    idle(page)
    page.locator("#boxes g[stroke='#e5322d'] rect").tap(force=True)
    expect(page.locator("#details")).to_contain_text("Subscribe")
    for _ in range(3):
        page.get_by_label("The element after").tap()
        expect(page.get_by_label("The element after")).to_be_in_viewport()
        expect(page.locator(".chosen")).to_be_in_viewport()


@on_one_store
def test_another_website_can_neither_read_nor_write(app, page, site):
    _, origin, pages = app
    label = f"{origin}/api/pages/{pages['rich']['id']}/label"
    assert status_of(origin, Host="rebound.test") == 403
    assert status_of(label, "DELETE", Origin=site.url("")) == 403
    site["/"] = f"""<img id=shot src="{origin}/pages/{pages["rich"]["id"]}/screenshot">
      <form method=post action="{origin}/labels.csv"><button>Go</button></form>"""
    page.goto(site.url())
    assert page.evaluate("shot.naturalWidth") == 0
    page.get_by_role("button").click()
    expect(page.get_by_role("heading")).to_have_text("Other websites may not use this app.")
