"""What counts as right."""

import json

import numpy as np
import pytest

import pagetruth
from pagetruth.evaluate.conventions import better_convention
from pagetruth.evaluate.intervals import interval
from pagetruth.evaluate.questions import Facts, Question, Source
from pagetruth.evaluate.scoring import judge
from pagetruth.export.chat.presets import PRESETS, tasks_for
from pagetruth.export.chat.server import Reply
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.trajectories import StepAction
from tests.export.exporting import lines
from tests.store.trajectories import ACTIONS, made_up_shot

BOX = (100, 100, 40, 20)
LIST = 'link "Home" [0, 0, 50, 20]\nimage [0, 30, 50, 90]\nbutton "Go" [60, 0, 90, 20]'
TEXT = "Rye loaves are baked\nevery morning at six."


def question(task, reference="", box=BOX, model="pixels"):
    source = Source("a.png", "https://a.test/", "a.test", "desktop", 1, 1280, 800)
    facts = Facts("a", task, box=box)
    return Question(facts, "", "", reference, (), (1280, 800), source, PRESETS[model])


def trajectories(folder, model, actions=ACTIONS):
    with pagetruth.open_dataset(folder / "store", create=True) as dataset:
        dataset.add(made_up_shot("Find shoes", actions=actions))
        options = Options(format="tasks", chat=ChatOptions(model=model), shares=(0, 0, 1))
        export(dataset.store, dataset.index, folder / "set", options)
    return folder / "set"


@pytest.mark.parametrize(("model", "turns"), [*((name, 1) for name in PRESETS), ("smolvlm", 8)])
def test_a_chat_exports_own_answers_score_one(chat, score, model, turns):
    report = score(folder := chat(model, turns))
    asked = [turn["id"] for row in lines(folder / "test.jsonl") for turn in row.get("turns", [row])]
    assert report.accuracy == 1
    assert [row.id for row in report.rows] == asked
    assert set(report.by["task"]) == set(tasks_for(model, ()))
    assert report.notices == []


@pytest.mark.parametrize("model", PRESETS)
def test_a_tasks_exports_own_answers_score_one(score, tmp_path, model):
    report = score(trajectories(tmp_path, model))
    assert report.accuracy == 1
    assert len(report.by["action"]) == len(ACTIONS) + 1


def test_a_click_on_an_edge_is_not_rounded_off_its_target(tmp_path):
    folder = trajectories(tmp_path, "normalized", [(StepAction("click", point=(40.01, 100)), 1)])
    edge = trajectories(tmp_path / "edge", "qwen3-vl", [(StepAction("click", point=(40, 99)), 1)])
    assert lines(folder / "test.jsonl")[0]["point"] == [40, 100]
    assert lines(edge / "test.jsonl")[0]["point"] == [140, 96]


@pytest.mark.parametrize(
    ("task", "reference", "reply", "outcome"),
    [
        ("point", "", "(140, 120)", "right"),
        ("point", "", "(141, 120)", "wrong"),
        ("point", "", "(0, 0)\n(120, 110)", "wrong"),
        ("point", "", "[0, 0, 1280, 800]", "wrong"),
        ("point", "", "It is not on this screen.", "wrong"),
        ("point", "", "Sure!", "unparsed"),
        ("box", "", "[100, 100, 120, 120]", "right"),
        ("box", "", "[100, 100, 119, 120]", "wrong"),
        ("box", "", "(120, 110)", "wrong"),
        ("list", LIST, LIST.replace("link", "tab").replace("90", "88"), "right"),
        ("list", LIST, LIST.replace("Home", "Away"), "wrong"),
        ("list", LIST, "\n".join([LIST] * 2), "wrong"),
        ("name", 'The "Edit" button.', "That is the edit link.", "right"),
        ("name", 'The "Edit" button.', 'It says "Edit," beside "Save".', "right"),
        ("name", 'The "Edit" button.', 'The "Edit profile" button.', "wrong"),
        ("name", 'The "Edit" button.', "Credit", "wrong"),
        ("name", 'The "Edit" button.', "Edit " + "and more " * 20, "wrong"),
        ("name", 'The "×" button.', "A button.", "wrong"),
        ("name", "The search icon.", "A search button", "right"),
        ("name", "The search icon.", "The menu icon.", "wrong"),
        ("read", TEXT, 'It says: "Rye loves are baked every morning at six"', "right"),
        ("read", TEXT, "Rye loaves are baked", "wrong"),
        ("read", TEXT, "", "unparsed"),
        ("absent", "", "I can't find it.", "right"),
        ("absent", "", "```json\n[]\n```", "right"),
        ("absent", "", "Not sure, but (5, 5)", "wrong"),
        ("absent", "", "", "unparsed"),
        ("absent", "", "A shop.", "unparsed"),
        ("action", "tap (120, 110)", "click(x=101, y=101)", "right"),
        ("action", "tap (120, 110)", "hover (120, 110)", "wrong"),
        ("action", "scroll down", "scroll up", "wrong"),
        ("next_action", "click (120, 110)", "click (90, 110)", "wrong"),
        ("next_action", "click (500, 500)", "click (510, 490)", "right"),
        ("next_action", "click (500, 500)", "click (520, 500)", "wrong"),
        ("next_action", 'type "rye"', 'type "Rye"', "wrong"),
        ("next_action", "press enter", "press Enter", "right"),
        ("next_action", 'select "S" at (120, 110)', 'select "L" at (120, 110)', "wrong"),
        ("next_action", "scroll down 600 at (640, 400)", "scroll down 90 at (9, 9)", "right"),
        ("next_action", "scroll down 60 at (120, 110)", "scroll down 60 at (9, 9)", "wrong"),
        ("next_action", "done", '{"action": "terminate", "status": "failure"}', "wrong"),
    ],
)
def test_each_task_has_its_rule(task, reference, reply, outcome):
    assert judge(question(task, reference), Reply(reply)).outcome == outcome


def test_reading_is_scored_by_edit_distance():
    assert judge(question("read", "sitting"), Reply("kitten")).score == 1 - 3 / 7


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda x, y: [x, y], "the image's pixels"),
        (lambda x, y: [y / 0.8, x / 1.28], "thousandths of the image, with y before x"),
        (lambda x, y: [x * 0.8, y / 2], "numbers to be multiplied by 1.25 across and 2 down"),
        (lambda x, y: [x / 1.28, y / 0.8], None),
        (lambda x, y: [500, 500], None),
    ],
)
def test_another_convention_is_noticed(write, name):
    boxes = [(100 + n * 97 % 1000, 100 + n * 53 % 600, 40, 20) for n in range(30)]
    answered = [
        (question("point", box=b, model="qwen3-vl"), json.dumps(write(b[0] + 20, b[1] + 10)))
        for b in boxes
    ]
    assert getattr(better_convention(answered), "name", None) == name


def test_an_interval_counts_pages_and_not_rows():
    pages, rights = [str(n) for n in range(100)], [n % 2 for n in range(100)]
    assert interval(pages, rights) == pytest.approx((0.4, 0.6), abs=0.015)
    assert interval(pages * 30, rights * 30) == pytest.approx((0.4, 0.6), abs=0.015)
    assert interval(pages[:4], rights[:4]) is None
    assert interval(pages[:10], [1] * 10) == pytest.approx((0.67, 1), abs=0.005)


def test_an_interval_holds_the_truth_even_with_few_pages():
    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        pages = np.repeat(range(6), rng.integers(5, 40, 6))
        low, high = interval(pages, rng.random(len(pages)) < rng.beta(6, 4, 6)[pages])
        held += low <= 0.6 <= high
    assert held >= 184
