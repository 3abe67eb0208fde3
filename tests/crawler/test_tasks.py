"""`-a tasks`, `-a disposable` and `-a reset` in a crawl."""

import pytest
from scrapy import Spider
from scrapy.settings import Settings

from crawler.config.arguments import parse_arguments
from crawler.config.disposable import FromCommandLine
from crawler.config.spider_arguments import arguments_of
from crawler.run.workers import helper_count
from pagetruth.records.errors import InputError
from pagetruth.records.states import StateKind, StatePlan
from tests.support.web import redirect

SPIDER = """
import functools
from crawler.spiders import dom
from pagetruth.records.trajectories import Condition, StepAction, TaskKind
from pagetruth.tasks import maker
from pagetruth.tasks.recipes.base import Goal, Proposal

async def note(attempt):
    await attempt.act(StepAction("click", (30, 18)))
    await attempt.type("x")
    await attempt.press("Enter")
    return Goal("Save the note x", TaskKind.FORM, [Condition("text", "Saved")])

def recipe(view, environment, rng):
    yield Proposal(TaskKind.FORM, view.record.url, note)

maker.TaskMaker = functools.partial(maker.TaskMaker, [recipe])

class Notes(dom.DomSpider):
    name = "notes"
"""
FORM = "<form method=post action=/notes><label><input name=text> Note</label></form>"
DISPOSABLE = {"tasks": "1", "disposable": "true"}
RESET = FromCommandLine("true")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"disposable": "true"}, "disposable has no effect without -a tasks"),
        ({"tasks": "1", "reset": RESET}, "reset has no effect without -a disposable"),
        (DISPOSABLE | {"reset": "true"}, "only from the command line"),
        (DISPOSABLE | {"reset": RESET, "_job": "1"}, "reset is refused under scrapyd"),
        (DISPOSABLE | {"_job": "1"}, "disposable is refused under scrapyd"),
        (DISPOSABLE | {"archive": "a.warc"}, "-a archive has none"),
        ({"tasks": "1", "states_per_page": "2"}, "states_per_page has no effect"),
        ({"tasks": "1", "headers": "Authorization: Bearer 1"}, "open_signed_in=true"),
        ({"tasks": "many"}, "-a tasks"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        parse_arguments(given)


def test_a_reset_needs_one_process():
    with pytest.raises(InputError, match="PROCESSES=1"):
        helper_count(Settings({"PROCESSES": 2}), {"reset": RESET})


def test_a_spider_keeps_its_own_attributes():
    spider = Spider("own", tasks=[], reset=False)
    assert arguments_of(spider, {}, Settings(), is_subclass=True).plan.states is None


def test_a_page_with_fewer_tasks_is_due_again():
    plan = parse_arguments({"tasks": "2"}).plan.states
    assert StatePlan.from_text(plan.text) == StatePlan((), tasks=2)
    assert not plan.is_met_by(None)
    assert not plan.is_met_by(StatePlan((), tasks=1))
    assert plan.is_met_by(StatePlan((StateKind.SCROLL,), tasks=3))


def test_a_plan_without_tasks_reads_as_in_the_last_release():
    stored = '{"kinds":["scroll"],"limit":16,"opens_signed_in":false}'
    assert parse_arguments({"states": "scroll"}).plan.states.text == stored


@pytest.mark.crawl
def test_a_failed_reset_stops_the_run_and_loses_no_page(project, site, tmp_path):
    site["/"], site["/notes"], site["/saved"] = FORM, redirect("/saved", 303), "<p>Saved"
    (spider := tmp_path / "notes.py").write_text(SPIDER)
    options = {"url": site.url(), "depth": 0, **DISPOSABLE}

    failed = project.run("runspider", spider, reset="echo no such table; exit 3", **options)
    assert failed.returncode == 1
    assert "-a reset ended with status 3: no such table" in failed.stderr
    assert project.rows() == []

    done = project.run("runspider", spider, reset=f"echo >> {tmp_path}/resets", **options)
    (trajectory,) = project.record(project.pages()[site.url()])["trajectories"]
    assert trajectory["goal"] == "Save the note x"
    assert (tmp_path / "resets").read_text() == "\n\n"
    assert "1 kept, 0 dropped" in done.stderr
    assert {"kept": 1, "dropped": {}} in [m["counts"]["tasks"] for m in project.manifests()]
    stored = [path.read_bytes() for path in project.store.rglob("*") if path.is_file()]
    assert not any(b"/resets" in content for content in stored)
