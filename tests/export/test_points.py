"""`screenspot` and `rl`, which hold a chat export's `point` rows, and the reward for them."""

import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from PIL import Image

from pagetruth.export.chat.presets import PRESETS, Notation
from pagetruth.export.chat.reward import ground_truth_of
from pagetruth.records.errors import InputError
from pagetruth.rewards import click_reward, compute_score
from tests.export.exporting import asked, lines

TRUTH = ground_truth_of("qwen3-vl-agent", (1280, 800), (600, 180, 80, 40))
CALL = {"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [500, 250]}}


@pytest.fixture(scope="module")
def points(shop, tmp_path_factory):
    asked(shop.dataset, folder := tmp_path_factory.mktemp("points"), tasks=("point",))
    return lines(folder / "train.jsonl")


def test_screenspot_has_the_benchmarks_fields_and_corners(shop, points):
    folder = shop.export("screenspot")
    assert [path.name for path in (folder / "annotations").iterdir()] == ["train.json"]
    assert not (folder / "train.jsonl").exists()
    found = json.loads((folder / "annotations" / "train.json").read_text("ascii"))
    assert [each["id"] for each in found] == [row["id"] for row in points]
    for each, row in zip(found, points, strict=True):
        x, y, width, height = row["box"]
        assert each["bbox"] == pytest.approx([x, y, x + width, y + height], abs=0.99)
        assert each["img_size"] == list(Image.open(folder / "images" / each["img_filename"]).size)
        assert each["instruction"] == row["instruction"]
        assert each.keys() >= {"application", "platform", "group"}
    types = {(row["target"], each["ui_type"]) for each, row in zip(found, points, strict=True)}
    assert types >= {("icon", "icon"), ("checkbox", "icon"), ("button", "text")}
    assert "misses names" in (folder / "README.md").read_text()


def test_rl_loads_as_its_trainers_load_it(shop, points, tmp_path):
    import datasets

    folder = shop.export("rl", "--model=qwen2.5-vl")
    loaded = datasets.load_dataset(str(folder), split="train", cache_dir=str(tmp_path))
    assert [row["extra_info"]["id"] for row in loaded] == [row["id"] for row in points]
    for row, chat in zip(loaded, points, strict=True):
        assert [image.size for image in row["images"]] == [(1260, 784)]
        assert row["verl_prompt"] == chat["messages"][:1]
        assert f"<image>{row['prompt'][0]['content']}" == chat["messages"][0]["content"]
        truth, answer = row["reward_model"]["ground_truth"], row["extra_info"]["answer"]
        assert compute_score(row["data_source"], answer, truth, row["extra_info"]) == 1
        assert compute_score(row["data_source"], "(1259, 783)", truth, row["extra_info"]) == 0
    pictures = sum(path.stat().st_size for path in folder.glob("images/train/*"))
    assert (folder / "train.parquet").stat().st_size < 2 * pictures + 20_000


def test_an_agents_prompts_declare_its_tool(shop, tmp_path):
    summary = asked(shop.dataset, tmp_path, "rl", "qwen3-vl-agent", rows_per_image=1)
    row = pq.read_table(tmp_path / "train.parquet").to_pylist()[0]
    assert [message["role"] for message in row["prompt"]] == ["system", "user"]
    assert summary.training["image_patch_size"] == 16


@pytest.mark.parametrize("model", PRESETS)
def test_the_reward_reads_each_models_answer_as_trainers_decode_it(model):
    notation = Notation(PRESETS[model], (1280, 800), PRESETS[model].size_for((1280, 800), None))
    truth = ground_truth_of(model, notation.image, notation.in_image((600, 180, 80, 40)))
    replies = [notation.located('the "(1, 2)" link', point) for point in [(640, 200), (640, 230)]]
    for token in ["object_ref_start", "object_ref_end", "box_start", "box_end"]:
        replies = [reply.replace(f"<|{token}|>", "") for reply in replies]
    assert click_reward(replies, [{"ground_truth": truth}] * 2, prompts=[]) == [1, 0]


@pytest.mark.parametrize(
    ("message", "reward"),
    [
        ({"content": "(500, 250)"}, 1),
        ({"content": [{"type": "text", "text": "(500, 250)"}]}, 1),
        ({"content": "", "tool_calls": [{"type": "function", "function": CALL}]}, 1),
        ({"content": "(640, 200)"}, 0),
        ({"content": "(10, 10)\n(500, 250)"}, 0),
        ({"content": "I cannot see it."}, 0),
        ({"content": None}, 0),
    ],
)
def test_the_reward_reads_trls_messages(message, reward):
    assert click_reward([[{"role": "assistant"} | message]], [{"ground_truth": TRUTH}]) == [reward]


@pytest.mark.parametrize(
    ("truth", "complaint"), [("42", "not from `pagetruth export rl`"), ('{"format":2}', "format 2")]
)
def test_another_ground_truth_is_refused(truth, complaint):
    with pytest.raises(InputError, match=complaint):
        compute_score("gsm8k", "(1, 2)", truth)


def test_the_reward_imports_little():
    script = "import sys, idna, msgspec; had = {*sys.modules}; import pagetruth.rewards; "
    script += "print(*{name.partition('.')[0] for name in {*sys.modules} - had})"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    others = {name for name in imported if not name.startswith("_")} - sys.stdlib_module_names
    assert others == {"pagetruth"}
