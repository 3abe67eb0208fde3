"""Tasks without typing: their steps, their goals and their checks."""

import random
import re
from collections import Counter

import pytest

from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.tasks.attempt import Dropped
from pagetruth.tasks.recipes.walks.starts import Walks
from pagetruth.tasks.view import View

pytestmark = pytest.mark.browser

MENU_STYLE = """<style>li ul { display: none; position: absolute; background: #eee; margin: 0 }
li:hover ul { display: block } li { width: 200px }</style>"""


def page(body):
    return f"<!doctype html><title>Shop</title><h1>The harbour shop</h1>{body}"


def made(workshop, site, count=1, walks=None):
    capture, maker = workshop.make(site.url(), [walks or Walks()], count)
    return capture.record.trajectories, maker.dropped


def types_of(trajectory):
    return [step.action.type for step in trajectory.steps]


def test_a_hover_menu_leads_only_to_what_is_harmless_and_not_at_hand(workshop, site):
    site["/"] = page(f"""{MENU_STYLE}<ul><li><a href="/tools">Tools</a><ul>
        <li><a href="/saws">Saws</a><li><a href="/logout">Sign out</a>
        <li><a href="/sale">Bargains</a><li><a href="/?lang=de">Deutsch</a></ul></ul>
        <p style="margin-top:200px"><a href="/sale" target=_blank>Sale</a>""")
    site["/saws"] = page("Saws for wood")
    [task], _ = made(workshop, site)
    assert types_of(task) == ["hover", "click"]
    assert '"Saws"' in task.goal
    assert 'the "Tools" menu' in task.goal
    assert task.check == [Condition("url", site.url("/saws"))]
    assert site.hits("/logout") == 0


def test_a_link_that_a_panel_hides_is_scrolled_to(workshop, site):
    site["/"] = page("""<style>body { overflow: hidden; height: 700px }</style>
        <main style="height:600px;overflow:auto"><p style="height:700px">Boats</p>
        <a href="/kayaks">Kayaks</a></main>""")
    site["/kayaks"] = page("Kayaks for two")
    [task], _ = made(workshop, site)
    assert task.kind is TaskKind.SCROLL
    assert types_of(task) == ["scroll", "click"]


@pytest.mark.parametrize(("name", "count"), [("Branches", 1), ("Load branches of this commit", 0)])
def test_an_icon_is_not_called_by_a_name_that_no_picture_shows(workshop, site, name, count):
    site["/"] = page(f"""<button aria-label="{name}" aria-expanded=false onclick="list.hidden=false"
        ><svg width=20 height=20><circle cx=10 cy=10 r=8 /></svg></button>
        <div id=list hidden><a href="/main">Mainline</a></div>""")
    site["/main"] = page("The mainline")
    assert len(made(workshop, site)[0]) == count


def sortable(rows):
    return page(f"""<table><thead><tr><th><button onclick="title = className = 'sorted';
        const way = parentNode.ariaSort ? -1 : 1;
        parentNode.ariaSort = way < 0 ? 'descending' : 'ascending';
        goods.append(...[...goods.rows].sort((a, b) => way * (a.innerText[0] - b.innerText[0])))
        "><b>Weight</b></button><th><button disabled><b>Name</b></button>
        <tbody id=goods>{rows}</table>""")


def test_a_list_is_not_sorted_into_the_order_that_it_had(workshop, site):
    site["/"] = sortable("<tr><td>4<td>Anchor<tr><td>2<td>Rope")
    tasks, dropped = made(workshop, site)
    assert not tasks
    assert dropped[Dropped.NO_EFFECT]


def test_a_column_is_sorted_in_the_order_that_the_goal_names(workshop, site):
    site["/"] = sortable("<tr><td>2<td>Rope<tr><td>4<td>Anchor")
    [task], _ = made(workshop, site)
    assert task.kind is TaskKind.SORT
    assert types_of(task) == ["click", "click"]
    assert '"Weight", descending' in task.goal
    assert [(c.attribute, c.value) for c in task.check] == [("aria-sort", "descending")]


@pytest.mark.parametrize("error", ["Page not found", "An error has occurred: no JSON. Retry?"])
def test_a_walk_that_ends_on_an_error_or_lacks_content_is_dropped(workshop, site, error):
    site["/"] = page("""<a href="/gone">Boats</a> <button aria-expanded=false onclick="
        fetch('/menu', {method: 'POST'}).catch(() => after('Failed to fetch'))">Stock</button>""")
    site["/gone"] = page(f"<h2>{error}</h2><a href=/help>Help desk</a>")
    tasks, dropped = made(workshop, site)
    assert not tasks
    assert dropped == {Dropped.PAGE_ERROR: 1, Dropped.REFUSED: 1}


def test_a_link_that_changes_only_the_query_is_opened_and_not_chosen(workshop, site):
    site["/"] = page('<a href="/mara">Mara</a>')
    site["/mara"] = page('<a href="?tab=fans">3 Followers</a> <a href="?tab=x">0 Following</a>')
    site["/mara?tab=fans"] = page("Ida, Carl and Peter")
    [task], _ = made(workshop, site)
    assert task.kind is TaskKind.NAVIGATE
    assert re.search(r'o to "Mara" and open (the )?"3 Followers"', task.goal)


def test_an_item_of_a_navigation_menu_is_no_filter(workshop, site):
    site["/"] = page(f"""{MENU_STYLE}<ul><li><a href="/work">Work</a><ul>
        <li><a href="/?type=mine">My orders</a><li><a href="/a.pdf">Prices</a>
        <li><a href="/b.pdf">Terms</a></ul></ul>""")
    site["/?type=mine"] = page("Two orders")
    [task], _ = made(workshop, site)
    assert task.kind is TaskKind.OPEN
    assert 'the "Work" menu' in task.goal


@pytest.mark.parametrize(
    ("item", "script", "kind", "check"),
    [
        ('<a href="#saws"', "shelf.textContent", TaskKind.OPEN, ("text", "#shelf")),
        ("<div", "last.value", TaskKind.CHOOSE, ("value", "#last")),
    ],
)
def test_an_item_is_checked_by_what_takes_on_its_words(workshop, site, item, script, kind, check):
    site["/"] = page(f"""<h2 id=shelf>Welcome</h2><input id=last>
        <button aria-haspopup=true onclick="list.hidden = false">Tools</button>
        <div id=list role=menu hidden style="border:1px solid;width:200px">{item} role=menuitem
        onclick="{script} = 'Saws'; list.hidden = true; return false">Saws</div>""")
    [task], _ = made(workshop, site)
    assert task.kind is kind
    assert task.check == [Condition(check[0], "Saws", check[1])]


def test_no_walk_starts_from_what_is_pointless_or_leads_nowhere(workshop, site):
    site["/"] = page("""<a href="/help">Forgot password?</a> <a href="/why">read this to see why</a>
        <a href="/shop.js">Source</a> <details><summary>Hours</summary>Nine to five</details>
        <button role=tab aria-controls=ida>Ida</button>
        <p id=ida hidden><a href="https://example.com/">Her life</a></p>
        <details><summary>Boats</summary><a href="/kayaks">Kayaks</a></details>
        <article><footer><a href="/mara">Mara</a></footer></article>
        <footer><a href="/api">API</a></footer><div class=site-footer><a href=/x>Jobs</a></div>""")
    environment = workshop.environment(site.url())
    proposals = Walks()(View(workshop.capture(environment)), environment, random.Random(0))
    assert {proposal.subject for proposal in proposals} == {'"Boats"', '"Mara"'}


def test_walks_end_on_a_new_link_if_they_can_and_on_none_more_than_twice(workshop, site):
    site["/"] = page('<a href="/boats">Boats</a>')
    site["/boats"] = page('<a href="/oars">Oars</a> <a href="/sails">Sails</a>')
    site["/oars"] = site["/sails"] = page("In stock")
    walks = Walks()
    tasks = [task for _ in range(5) for task in made(workshop, site, walks=walks)[0]]
    ends = [task.check[0].value for task in tasks]
    assert ends[0] != ends[1]
    assert Counter(ends) == {site.url("/oars"): 2, site.url("/sails"): 2}


def test_a_page_with_nothing_new_on_its_first_screen_is_scrolled(workshop, site):
    site["/"] = page('<a href="/boats">Boats</a>')
    site["/boats"] = page('<p style="height:900px">We have <p><a href="/oars">wooden oars.</a>')
    site["/oars"] = page("In stock")
    [task], _ = made(workshop, site)
    assert types_of(task) == ["click", "scroll", "click"]
    assert re.search(r'"wooden oars"( page)? (further down|lower)', task.goal)


def test_a_branch_that_is_a_link_and_stays_folded_is_opened_as_a_page(workshop, site):
    site["/"] = page("""<p style="height:900px">Boats<h2 id=shelf>Welcome</h2><div role=tree>
        <a role=treeitem aria-expanded=false href="#saws"
        onclick="shelf.textContent = 'Saws'; return false">Saws</a></div>""")
    [task], _ = made(workshop, site)
    assert task.check == [Condition("text", "Saws", "#shelf")]


def test_a_tab_needs_no_neighbour_to_tell_it_from_a_link(workshop, site):
    site["/"] = page("""<p style="height:900px">Boats<p><a href="/orders" target=_blank>Orders</a>
        <div role=tablist><button role=tab aria-selected=true>Address</button>
        <button role=tab onclick="ariaSelected = true; panel.innerText = 'None yet'"
            >Orders</button></div><p id=panel>Quay Street""")
    [task], _ = made(workshop, site)
    assert re.search(r'the "Orders" tab (further down|lower)', task.goal)
