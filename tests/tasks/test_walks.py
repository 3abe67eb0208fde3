"""Tasks without typing: their steps, their goals and their checks."""

import pytest

from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.tasks.attempt import Dropped
from pagetruth.tasks.recipes.walks.starts import walks

pytestmark = pytest.mark.browser

MENU_STYLE = """<style>li ul { display: none; position: absolute; background: #eee; margin: 0 }
li:hover ul { display: block } li { width: 200px }</style>"""


def page(body):
    return f"<!doctype html><title>Shop</title><h1>The harbour shop</h1>{body}"


def made(workshop, site, count=1):
    capture, maker = workshop.make(site.url(), [walks], count)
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


def test_a_column_is_sorted_in_the_order_that_the_goal_names(workshop, site):
    site["/"] = page("""<table><thead><tr><th><button onclick="title = className = 'sorted';
        parentNode.ariaSort = parentNode.ariaSort ? 'descending' : 'ascending'"><b>Weight</b>
        </button><th><button disabled><b>Name</b></button></thead>
        <tr><td>4<td>Anchor<tr><td>2<td>Rope</table>""")
    [task], _ = made(workshop, site)
    assert task.kind is TaskKind.SORT
    assert types_of(task) == ["click", "click"]
    assert '"Weight", descending' in task.goal
    assert [(c.attribute, c.value) for c in task.check] == [("aria-sort", "descending")]


def test_a_walk_that_ends_on_an_error_or_lacks_content_is_dropped(workshop, site):
    site["/"] = page("""<a href="/gone">Boats</a> <button aria-expanded=false onclick="
        fetch('/menu', {method: 'POST'}).catch(() => after('Failed to fetch'))">Stock</button>""")
    site["/gone"] = page("<h2>Page not found</h2><a href=/help>Help desk</a>")
    tasks, dropped = made(workshop, site)
    assert not tasks
    assert dropped == {Dropped.PAGE_ERROR: 1, Dropped.REFUSED: 1}
