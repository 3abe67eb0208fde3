"""A few steps of the recipe on a real model. `make test-training` installs TRL and runs it."""

import json
import shutil
import sys

import pytest

# PyPI's build does not load beside a CPU build of torch, and SmolVLM needs none.
sys.modules["torchvision"] = None
pytest.importorskip("trl")

from benchmarks.apps.base import unused_port  # noqa: E402
from benchmarks.finetuning.server import serving  # noqa: E402
from benchmarks.finetuning.smolvlm import MODEL, smolvlm  # noqa: E402
from examples import finetune  # noqa: E402
from pagetruth.evaluate.evaluation import evaluate  # noqa: E402
from pagetruth.evaluate.options import Options  # noqa: E402
from tests.evaluate.conftest import chat  # noqa: E402, F401


@pytest.fixture
def export(chat, tmp_path):  # noqa: F811
    """One conversation, which is both trained on and scored."""
    folder = shutil.copytree(chat("smolvlm", 3), tmp_path / "export")
    lines = (folder / "test.jsonl").read_text().splitlines(keepends=True)
    line = next(line for line in lines if line.count('"task":"point"') > 1)
    for split in ("train", "test"):
        (folder / f"{split}.jsonl").write_text(line)
    return folder


def test_the_recipe_learns_resumes_and_gives_a_model_to_score(export, tmp_path, monkeypatch):
    run, features = tmp_path / "run", tmp_path / "features"

    def train(steps):
        options = f"--model {MODEL} --longest_edge 512 --learning_rate 1e-3 --logging_steps 1"
        folders = ["--export", export, "--output_dir", run, "--feature_cache", features]
        words = ["finetune.py", *options.split(), *folders, "--max_steps", steps]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        finetune.main()
        state = json.loads((run / f"checkpoint-{steps}" / "trainer_state.json").read_text())
        return [entry["loss"] for entry in state["log_history"]]

    first, resumed = train(3), train(8)
    assert resumed[:3] == first
    assert resumed[-1] < 0.6 * first[0]
    assert len(list(features.iterdir())) == 1

    with serving(smolvlm(str(run / "model"), 512), unused_port(0)) as endpoint:
        given = {"endpoint": endpoint, "served_model": "tuned", "tasks": ("point",)}
        report = evaluate(Options(export=export, output=tmp_path / "report", **given))
    assert [row.reply[:8] for row in report.rows[:2]] == ["click(x="] * 2


def test_a_conversation_keeps_each_answer_with_its_question(export):
    messages = json.loads((export / "train.jsonl").read_text())["messages"]
    texts = [message["content"].removeprefix("<image>") for message in messages]
    [example] = finetune.examples_in(export)
    given = [message["content"] for message in example["messages"]]
    assert dict(zip(given[::2], given[1::2], strict=True)) == dict(
        zip(texts[::2], texts[1::2], strict=True)
    )
