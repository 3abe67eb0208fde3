"""Conversations of several turns, and the answers of agents."""

import json
import re

import pytest
import yaml

from pagetruth.export.chat import mix
from pagetruth.export.chat.presets import PRESETS, Notation
from pagetruth.export.chat.questions import Question
from pagetruth.export.chat.rows import Turn
from pagetruth.export.chat.turns import conversations
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.errors import InputError
from pagetruth.records.geometry import holds
from tests.export.exporting import lines


def chat(shop, folder, **chosen):
    chosen = ChatOptions(model="qwen3-vl-agent", rows_per_image=100, **chosen)
    options = Options(format="chat", shares=(1, 0, 0), include_unfit=True, chat=chosen)
    return export(shop.dataset.store, shop.dataset.index, folder, options)


@pytest.fixture(scope="module")
def single(shop, tmp_path_factory):
    chat(shop, folder := tmp_path_factory.mktemp("single"))
    return lines(folder / "train.jsonl")


@pytest.fixture(scope="module")
def packed(shop, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(mix._CHANCES, "name", 0.9)
        summary = chat(shop, folder := tmp_path_factory.mktemp("packed"), turns=6)
    return folder, summary, lines(folder / "train.jsonl")


def call_in(answer):
    call = json.loads(re.fullmatch("<tool_call>\n(.*)\n</tool_call>", answer)[1])
    assert call["name"] == "computer_use"
    return call["arguments"]


def test_packing_keeps_every_question_and_its_facts(single, packed):
    _, summary, rows = packed
    unpacked = {}
    for row in rows:
        system, *said = (message["content"] for message in row["messages"])
        assert "".join(said).count("<image>") == said[0].count("<image>") == len(row["images"])
        for turn, asked, answer in zip(row["turns"], said[::2], said[1::2], strict=True):
            facts = {name: value for name, value in turn.items() if value is not None}
            texts = [system, "<image>" * len(row["images"]) + asked.replace("<image>", ""), answer]
            unpacked[turn["id"]] = facts | {"images": row["images"], "url": row["url"]}, texts
    for row in (row for row in single if row["task"] not in {"name", "action"}):
        facts = {name: value for name, value in row.items() if name != "messages"}
        assert unpacked[row["id"]] == (facts, [message["content"] for message in row["messages"]])
    assert max(len(row["turns"]) for row in rows) == 6
    assert len(rows) < len(unpacked) / 2
    assert summary.rows["train"] == len(rows)
    assert summary.rows["turns train"] == len(unpacked)


def test_a_name_costs_no_second_conversation(packed):
    asked = [(row["images"], turn) for row in packed[2] for turn in row["turns"]]
    targets = [(images, turn["box"]) for images, turn in asked if turn["task"] == "point"]
    named = [(images, turn["box"]) for images, turn in asked if turn["task"] == "name"]
    assert named
    assert [place for place in named if place in targets] == []


def test_trainers_can_load_conversations_with_a_system_prompt(packed, tmp_path):
    import datasets

    folder, _, rows = packed
    loaded = datasets.Dataset.from_json(str(folder / "train.jsonl"), cache_dir=str(tmp_path))
    assert loaded.to_list() == rows
    tags = json.loads((folder / "dataset_info.json").read_text())["pagetruth_train"]["tags"]
    assert rows[0]["messages"][0]["role"] == tags["system_tag"]
    longest = max(
        sum(len(message["content"].encode()) for message in row["messages"])
        + len(row["images"]) * 1000
        for row in rows
    )
    cutoff = yaml.safe_load((folder / "llamafactory.yaml").read_text())["cutoff_len"]
    assert longest < cutoff < longest + 512


def question(task, box=None, answer=""):
    return Question(task=task, kind="text", prompt="", answer=answer, box=box)


HERE, INSIDE, THERE = (0, 0, 200, 40), (10, 10, 30, 20), (0, 90, 200, 40)


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        ([("point", HERE), ("box", THERE), ("absent",)], [[0, 1, 2]]),
        ([("point", HERE), ("box", HERE), ("point", THERE)], [[0, 2], [1]]),
        ([("point", INSIDE), ("read", HERE, "Words")], [[1], [0]]),
        ([("point", HERE), ("name", THERE, 'The "Edit" link.')], [[1, 0]]),
        ([("name", HERE, 'The "Edit" link.'), ("name", THERE, 'The "Edit" tab.')], [[0], [1]]),
        ([("name", HERE, 'The "Edit" link.'), ("name", THERE, 'The "Ed" link.')], [[0, 1]]),
        ([("list",), ("point", HERE), ("action", THERE), ("absent",)], [[0], [1, 3], [2]]),
    ],
)
def test_no_turn_gives_away_a_later_answer(questions, expected):
    turns = [Turn(n, question(*each), ()) for n, each in enumerate(questions)]
    assert [[turn.id for turn in each] for each in conversations(turns, 9)] == expected


def test_an_agent_answers_with_the_tool_that_its_prompt_declares(single):
    system = single[0]["messages"][0]["content"]
    tool = json.loads(re.search("<tools>\n(.*)\n</tools>", system)[1])["function"]
    declared = tool["parameters"]["properties"]
    assert "1000x1000" in tool["description"]
    assert {"point", "action"} <= {row["task"] for row in single}
    assert not {"box", "list"} & {row["task"] for row in single}
    for row in single:
        call = call_in(row["messages"][2]["content"])
        assert set(call) <= set(declared)
        assert call["action"] in declared["action"]["enum"]
        if row["task"] == "point":
            x, y = call["coordinate"]
            assert call["action"] == "left_click"
            assert holds(row["box"], (x * 1.28, y * 0.8))
        if row["task"] in {"point", "absent"}:
            asked = row["messages"][1]["content"].replace(row["instruction"], "X")
            assert asked in {"<image>X", "<image>Click X.", "<image>Click on X."}


def test_qwens_wheel_is_negative_downwards():
    notation = Notation(PRESETS["qwen3-vl-agent"], (2560, 1600), (1280, 800))
    assert call_in(notation.scroll(600)) == {"action": "scroll", "pixels": -300}
    assert call_in(notation.scroll(-600)) == {"action": "scroll", "pixels": 300}
    assert call_in(notation.action("hover", (640, 800)))["action"] == "mouse_move"


def test_a_task_that_the_tool_cannot_answer_is_refused(shop, tmp_path):
    with pytest.raises(InputError, match="qwen3-vl-agent cannot answer box"):
        chat(shop, tmp_path, tasks=("point", "box"))


def test_smolvlm_answers_as_smol2operator_does():
    preset = PRESETS["smolvlm"]
    notation = Notation(preset, (1280, 800), preset.size_for((1280, 800), None))
    assert notation.located("it", (1136, 182.5)) == "click(x=0.8875, y=0.2281)"
    assert notation.action("hover", (640, 200)) == "move_mouse(x=0.5, y=0.25)"
    assert notation.scroll(300) == "scroll(direction='down')"
    assert 13 * 83 < preset.tokens_for((320, 200)) == preset.tokens_for((1280, 800)) < 14 * 93
