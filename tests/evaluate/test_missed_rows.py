"""From a report back to an export."""

import json

from pagetruth.export.missed import read_missed
from pagetruth.store.dataset import Dataset
from tests.export.exporting import asked, lines


def test_the_misses_of_one_export_are_found_for_another_model(chat, server, score, tmp_path):
    server.answer = lambda question: "Pardon?"
    score(scored := chat("smolvlm", turns=8))
    missed = json.loads((tmp_path / "out" / "report.json").read_text())["missed"]
    with Dataset.at(scored.parent / "store") as dataset:
        report = read_missed("--missed-in", str(tmp_path / "out"))
        asked(dataset, tmp_path / "set", model="qwen2.5-vl", missed_in=report)
    kept = lines(tmp_path / "set" / "test.jsonl")
    assert sorted(row["id"] for row in kept) == sorted(missed)
    assert {row["task"] for row in kept} >= {"point", "box", "read", "list", "action"}
