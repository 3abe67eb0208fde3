"""Trajectories as next-action rows, and whole."""

import io
import json
import re

import pytest
from msgspec.structs import replace
from PIL import Image

import pagetruth
from pagetruth.browser.capture.redaction import MARK
from pagetruth.export.chat.keys import keys_of
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.errors import InputError
from pagetruth.records.labels import MASK, Flag
from pagetruth.records.record import State, Viewport
from pagetruth.records.trajectories import Condition, StepAction, TaskKind
from pagetruth.store.shot import Shot
from pagetruth.tasks.attempt import Taken
from pagetruth.tasks.recipes.base import Goal
from pagetruth.tasks.storing import Finished, with_trajectories
from pagetruth.tasks.view import View
from tests.export.exporting import contents, lines
from tests.store.trajectories import ACTIONS, URL, made_up_screen, made_up_shot

ADDRESS, BAR = "ada.quill@harbour-mail.net", (0x55, 0x55, 0x55)
CALLS = [
    {"action": "left_click", "coordinate": [219, 250]},
    {"action": "type", "text": "red shoes"},
    {"action": "key", "keys": ["enter"]},
    {"action": "select", "coordinate": [531, 250], "text": "Large"},
    {"action": "scroll", "coordinate": [500, 500], "pixels": -288},
    {"action": "mouse_move", "coordinate": [781, 800]},
    {"action": "terminate", "status": "success"},
]
ANSWERS = {
    "smolvlm": [
        "click(x=0.2188, y=0.25)",
        "type(text='red shoes')",
        "press(keys='enter')",
        "select(x=0.5312, y=0.25, text='Large')",
        "move_mouse(x=0.5, y=0.5)\nscroll(direction='down', amount=75)",
        "move_mouse(x=0.7812, y=0.8)",
        "final_answer('success')",
    ],
    "pixels": [
        "click (140, 100)",
        'type "red shoes"',
        "press enter",
        'select "Large" at (340, 100)',
        "scroll down 300 at (320, 200)",
        "hover (500, 320)",
        "done",
    ],
}


@pytest.fixture
def exported(tmp_path):
    def exported(*shots, model="pixels", shares=(1, 0, 0), **options):
        folder = tmp_path / f"export-{len(list(tmp_path.iterdir()))}"
        with pagetruth.open_dataset(tmp_path / "store", create=True) as dataset:
            for shot in shots:
                dataset.add(shot)
            chosen = Options(
                format="tasks", chat=ChatOptions(model=model), shares=shares, **options
            )
            export(dataset.store, dataset.index, folder, chosen)
        return folder

    return exported


def said(row, role):
    return next(message["content"] for message in row["messages"] if message["role"] == role)


def calls(row):
    found = re.findall(r"<tool_call>\n(.*)\n</tool_call>", said(row, "assistant"))
    return [json.loads(call)["arguments"] for call in found]


def typing(kind, *texts, first="Orders", field="text"):
    """A trajectory whose text is in its goal and check, and in a heading and a field at the end."""
    text = "".join(texts)
    before, end = made_up_screen(first), made_up_screen(f"Sent to {text}")
    end.record.elements[1].attributes["type"], end.record.elements[1].state = (
        field,
        State(value=text),
    )
    actions = [ACTIONS[0][0], *(StepAction("type", text=part) for part in texts)]
    check = [
        Condition("value", text, "input"),
        Condition("url", f"{URL}?to={text.replace('@', '%40')}"),
    ]
    goal = Goal(words=f'Write to "{text}"', kind=kind, check=check)
    steps = [Taken(view=View(before), action=action, element=1) for action in actions]
    return Shot(with_trajectories(made_up_screen(first), [Finished(goal, steps, View(end))]))


def barred(folder, image):
    """Whether the heading is, and the field."""
    with Image.open(folder / image) as opened:
        return [opened.getpixel(point) == BAR for point in ((590, 55), (235, 115))]


@pytest.mark.parametrize("model", ANSWERS)
def test_each_action_is_answered_in_the_models_form_and_then_done(exported, model):
    rows = lines(exported(made_up_shot("Find shoes"), model=model) / "train.jsonl")
    assert [said(row, "assistant") for row in rows] == ANSWERS[model]
    assert said(rows[0], "user") == "<image>Instruction: Find shoes\n\nPrevious actions:\nNone"
    assert said(rows[2], "user").endswith("Step 1: {}\nStep 2: {}".format(*ANSWERS[model]))


def test_qwen_calls_a_tool_that_declares_every_action_used(exported):
    rows = lines(exported(made_up_shot("Find shoes"), model="qwen3-vl") / "train.jsonl")
    tool = json.loads(re.search(r"<tools>\n(.*)\n", said(rows[0], "system"))[1])["function"]
    declared = tool["parameters"]["properties"]
    assert [call for row in rows for call in calls(row)] == CALLS
    assert {call["action"] for call in CALLS} <= set(declared["action"]["enum"])
    assert {name for call in CALLS for name in call} <= set(declared)
    assert "1000x1000" in tool["description"]
    assert said(rows[1], "user").endswith(f"Step 1: {json.dumps(CALLS[0])}; .\n")


def test_rows_are_in_the_resized_images_pixels_and_whole_trajectories_in_css_pixels(exported):
    viewport = Viewport("640x400", 640, 400, 2)
    actions = [ACTIONS[0], (StepAction("scroll", point=(320, 200), delta=(50, -100)), None)]
    shot = made_up_shot("Find shoes", viewport=viewport, actions=actions)
    folder = exported(shot, model="qwen2.5-vl")
    (click, scroll, done), (task,) = lines(folder / "train.jsonl"), lines(folder / "tasks.jsonl")
    assert Image.open(io.BytesIO((folder / click["images"][0]).read_bytes())).size == (1260, 784)
    assert "1260x784" in said(click, "system")
    assert calls(click) == [{"action": "left_click", "coordinate": [276, 196]}]
    assert click["box"] == [78.8, 156.8, 393.8, 78.4]
    assert [(c["action"], c["pixels"]) for c in calls(scroll)] == [("hscroll", 99), ("scroll", 196)]
    assert done["id"] == f"{task['id']}-2"
    assert [step["action"] for step in task["steps"]] == [
        {"type": "click", "point": [140, 100]},
        {"type": "scroll", "point": [320, 200], "delta": [50, -100]},
    ]
    assert task["steps"][0]["box"] == [40, 80, 200, 40]
    assert task["viewport"] == {"name": "640x400", "width": 640, "height": 400, "scale": 2}
    assert task["check"] == [{"type": "text", "value": "Find shoes, after 2", "selector": "h1"}]
    assert (folder / task["end_image"]).read_bytes() == shot.trajectories[0].end.screenshot


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("ControlOrMeta+A", ["ctrl", "a"]),
        ("Shift+ArrowLeft", ["shift", "left"]),
        ("ControlLeft++", ["ctrl", "+"]),
        ("Escape", ["esc"]),
        ("PageDown", ["pagedown"]),
        ("Digit4", ["4"]),
        (" ", ["space"]),
        ("A", ["A"]),
    ],
)
def test_keys_have_pyautoguis_names(name, keys):
    assert keys_of(name) == keys


def test_like_trajectories_are_all_kept_and_each_is_in_one_split(exported):
    urls = [f"https://shop{n}.test/" for n in range(4)]
    shots = [made_up_shot("Find shoes", "Find boots", url=url, actions=ACTIONS[:2]) for url in urls]
    folder = exported(*shots, shares=(1, 1, 1), split_by="site")
    tasks = lines(folder / "tasks.jsonl")
    rows = {split: lines(folder / f"{split}.jsonl") for split in ("train", "val", "test")}
    placed = [(row["trajectory"], split) for split, own in rows.items() for row in own]
    assert len(tasks) == 8
    assert sorted(placed) == sorted([(task["id"], task["split"]) for task in tasks] * 3)
    assert {task["split"] for task in tasks} == set(rows)
    assert all(row["seen_in_train"] for row in rows["test"])
    assert len(lines(folder / "sources.jsonl")) == len(list(folder.glob("images/*/*"))) == 4 * 5


@pytest.mark.parametrize(("text", "field"), [(ADDRESS, "email"), ("+44 20 7946 0958", "tel")])
def test_a_value_that_we_made_up_stays(exported, text, field):
    folder = exported(typing(TaskKind.FORM, text, field=field))
    (task,) = lines(folder / "tasks.jsonl")
    assert MASK not in json.dumps(task, ensure_ascii=False)
    assert barred(folder, task["end_image"]) == [False, False]
    assert said(lines(folder / "train.jsonl")[1], "assistant") == f'type "{text}"'


@pytest.mark.parametrize(
    ("parts", "field"),
    [([ADDRESS], "text"), ([ADDRESS[:7], ADDRESS[7:]], "text"), (["4417093"], "tel")],
)
def test_a_users_own_value_is_masked_everywhere_and_is_no_rows_answer(exported, parts, field):
    folder = exported(typing(TaskKind.RECORDED, *parts, field=field))
    (task,) = lines(folder / "tasks.jsonl")
    assert not any(parts[0][:7].encode() in content for content in contents(folder))
    assert barred(folder, task["end_image"]) == [True, True]
    assert task["is_masked"]
    assert [row["action"] for row in lines(folder / "train.jsonl")] == ["click", "done"]


def test_a_password_that_was_never_stored_is_no_rows_answer(exported):
    folder = exported(typing(TaskKind.RECORDED, MARK), redact=False)
    assert [row["action"] for row in lines(folder / "train.jsonl")] == ["click", "done"]
    assert lines(folder / "tasks.jsonl")[0]["is_masked"]


def test_a_trajectory_that_cannot_be_exported_true_is_left_out_whole(exported):
    drifted = made_up_shot("Find hats", actions=ACTIONS[:2])
    drifted._capture.screens[1].record.flags = [Flag.DRIFT]
    folder = exported(
        typing(TaskKind.SEARCH, ADDRESS, first=f"Ask {ADDRESS}"),
        made_up_shot("Find <image>", "Find shoes", actions=ACTIONS[:2]),
        drifted,
    )
    reasons = {line["filter"] for line in lines(folder / "filtered.jsonl")}
    assert reasons == {"masked", "trainer_tags", "drifted"}
    assert [task["goal"] for task in lines(folder / "tasks.jsonl")] == ["Find shoes"]
    assert len(list(folder.glob("images/*/*"))) == 3


def test_no_row_clicks_on_a_grey_bar(exported):
    shot = typing(TaskKind.FORM, "Hello", first=f"Ask {ADDRESS}")
    steps = shot.record.trajectories[0].steps
    steps[0] = replace(steps[0], action=StepAction("click", point=(100, 40)), element=0)
    assert [row["action"] for row in lines(exported(shot) / "train.jsonl")] == ["type", "done"]


def test_added_shots_that_look_alike_are_all_exported_as_pages(tmp_path):
    screens = made_up_shot("Find shoes", actions=ACTIONS[:2]).trajectories[0].steps
    with pagetruth.open_dataset(tmp_path / "store", create=True) as dataset:
        added = {dataset.add(step.shot).row.id for step in screens}
        export(dataset.store, dataset.index, tmp_path / "set", Options(format="coco"))
    assert {line["id"] for line in lines(tmp_path / "set" / "sources.jsonl")} == added


def test_a_store_with_no_trajectories_says_how_to_make_some(exported):
    with pytest.raises(InputError, match="Crawl with -a tasks="):
        exported(made_up_shot())


def test_the_command_says_what_it_wrote_and_gives_trainers_their_files(project):
    with pagetruth.open_dataset(project.store, create=True) as dataset:
        dataset.add(made_up_shot("Find shoes"))
    done = project.run("export", "tasks", folder := project.folder / "set", "--model=qwen3-vl")
    assert "7 rows, 1 trajectory" in done.stdout
    assert "Rows with `select`" in done.stdout
    assert "pagetruth_train" in json.loads((folder / "dataset_info.json").read_text())
    assert "| Trajectories | 1 |" in (folder / "README.md").read_text()
    assert (folder / "contact-sheet.png").exists()
