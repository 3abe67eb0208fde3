"""Whole evaluations, against a stand-in server."""

import json
import os
import shutil
import signal
import threading
from subprocess import PIPE

import pytest
from PIL import Image

from pagetruth.evaluate import asking
from pagetruth.evaluate.page import MOST_MISSES
from pagetruth.records.errors import InputError, PagetruthError
from tests.export.exporting import contents, lines
from tests.support import forking
from tests.support.model_server import completion
from tests.support.waiting import free_port, wait_until

KEY = "a-key-of-the-users"


@pytest.fixture
def copy(chat, tmp_path):
    return shutil.copytree(chat(), tmp_path / "copy")


def ids(report):
    return [row.id for row in report.rows]


def rewrite(path, change):
    path.write_text("".join(f"{json.dumps(change(line))}\n" for line in lines(path)))


def words(server, folder, output, *more):
    server.learn(folder, "test")
    flags = ["--endpoint", server.url, "--served-model", "small", "--output", output]
    return ["evaluate", folder, *flags, *more]


def test_the_command_reports_misses_and_keeps_no_key(chat, server, project):
    replies = {"box": "[0, 0, 1, 1]", "point": f"<script>{KEY}</script>"}
    server.answer = lambda asked: replies.get(asked.facts["task"], asked.reference)
    project.environment = {"OPENAI_API_KEY": KEY}
    done = project.run(*words(server, chat(), output := project.folder / "out"))
    rows = lines(chat() / "test.jsonl")
    report = json.loads((output / "report.json").read_text())
    page = (output / "report.html").read_text()
    assert done.returncode == 0, done.stderr
    assert report["format"] == 1
    assert report["missed"] == [row["id"] for row in rows if row["task"] in replies]
    assert report["accuracy"] == pytest.approx(1 - len(report["missed"]) / len(rows))
    assert report["counts"]["unparsed"] == report["by"]["task"]["point"]["rows"]
    assert {"task", "kind", "target", "size", "viewport", "site"} < set(report["by"])
    assert "could not be parsed" in done.stderr
    assert page.count("<figure>") == MOST_MISSES
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert server.keys == {f"Bearer {KEY}"}
    assert not any(KEY.encode() in content for content in contents(output))


@pytest.mark.parametrize(("sent", "dropped"), [(signal.SIGINT, 0), (signal.SIGKILL, 2)])
def test_an_interrupted_run_asks_again_only_what_it_never_got(chat, server, project, sent, dropped):
    go_on = threading.Event()
    server.answer = lambda asked: (len(server.asked) <= 4 or go_on.wait(60)) and asked.reference
    given = words(server, chat(), project.folder / "out", "--limit=12", "--concurrency=2")
    with forking.start(project.command(*given), os.environ, stderr=PIPE) as running:
        wait_until(lambda: len(server.asked) >= 6)
        running.send_signal(sent)
        running.stderr.readline()
        go_on.set()
        assert "Traceback" not in running.stderr.read()
    assert not (project.folder / "out" / "report.json").exists()
    assert "100.0%" in project.run(*given).stdout
    assert len(server.asked) <= 12 + dropped


def test_a_reply_is_reused_only_for_the_same_model_prompt_and_image(copy, server, score):
    row = score(copy, limit=1).rows[0]
    (image,) = next(r["images"] for r in lines(copy / "test.jsonl") if r["id"] == row.id)

    def requests(**options):
        score(copy, limit=1, **options)
        return len(server.asked)

    assert requests() == 0
    assert requests(served_model="large") == 1
    assert requests(endpoint=f"{server.url}/other") == 1
    assert requests(hint="In pixels.") == 1
    Image.open(copy / image).rotate(180).save(copy / image)
    assert requests() == 1


def test_a_limit_is_a_sample_that_grows(chat, score):
    few, more = (ids(score(chat(), limit=limit)) for limit in (5, 20))
    assert len(few) == 5
    assert set(few) < set(more)
    assert few != [row["id"] for row in lines(chat() / "test.jsonl")][:5]
    assert [row.task for row in score(chat(), limit=3, tasks=("box",)).rows] == ["box"] * 3


def test_a_servers_error_is_retried(chat, server, score):
    def answer(asked):
        return asked.reference if server.asked.count(asked) > 2 else (503, {})

    server.answer = answer
    assert score(chat(), limit=5).counts["right"] == 5


def test_rows_that_always_fail_are_not_scored_and_hold_up_no_other(chat, server, project):
    rows = lines(chat() / "test.jsonl")
    failing = {row["id"] for row in rows[:12]}
    server.answer = lambda a: (400, "Too long") if a.facts["id"] in failing else a.reference
    done = project.run(*words(server, chat(), project.folder / "out", "--concurrency=1"))
    report = json.loads((project.folder / "out" / "report.json").read_text())
    assert done.returncode == 1
    assert "Too long" in done.stderr
    assert report["accuracy"] == 1
    assert report["counts"]["unanswered"] == 12


@pytest.mark.parametrize(
    ("answer", "message", "most"),
    [
        ((401, f"Bad {KEY}"), '401: "Bad OPENAI_API_KEY" Set OPENAI_API_KEY', 1),
        ((404, "No such model"), "No such model.* Check --served-model", 1),
        ((400, "No images"), "No images", 20),
        ((200, "<html>"), "no chat completion", 20),
    ],
)
def test_a_server_that_cannot_answer_ends_the_run(
    chat, server, score, monkeypatch, answer, message, most
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = lambda _: answer
    with pytest.raises(PagetruthError, match=message):
        score(chat(), concurrency=1)
    assert len(server.asked) <= most


def test_a_dead_server_is_named(chat, score, monkeypatch):
    monkeypatch.setattr(asking, "_RETRIES", 0)
    with pytest.raises(PagetruthError, match="/v1 gave no answer"):
        score(chat(), endpoint=f"http://127.0.0.1:{free_port()}/v1")


def test_a_cut_reply_is_told_apart_and_asked_again_with_more_room(chat, server, score):
    def answer(asked):
        return asked.reference if asked.request["max_tokens"] > 9 else completion("(1", "length")

    server.answer = answer
    cut = score(chat(), limit=3, max_tokens=9)
    assert cut.counts["cut"] == 3
    assert cut.missed == []
    assert "--max-tokens" in cut.notices[0]
    score(chat(), limit=3, max_tokens=9)
    assert server.asked == []
    assert score(chat(), limit=3).accuracy == 1


def test_a_tool_call_that_the_server_parsed_is_read(chat, server, score):
    def answer(asked):
        call = json.loads(asked.reference.split("\n")[1])
        function = call | {"arguments": json.dumps(call["arguments"])}
        return completion(None, tool_calls=[{"type": "function", "function": function}])

    server.answer = answer
    assert score(chat("qwen3-vl-agent"), limit=30).accuracy == 1


def test_a_parameter_that_the_server_refuses_is_left_out(chat, server, score):
    def answer(asked):
        for name in asked.request.keys() & {"max_tokens", "temperature"}:
            return 400, {"error": {"param": name, "code": "unsupported_parameter"}}
        return asked.reference

    server.answer = answer
    assert score(chat(), limit=3).accuracy == 1
    assert server.asked[-1].request["max_completion_tokens"] > 0


def test_two_models_are_compared_on_the_rows_that_they_share(chat, server, score, tmp_path):
    server.answer = lambda asked: "" if asked.facts["task"] == "point" else asked.reference
    before = score(chat(), "before", limit=40)
    server.answer = lambda asked: "" if asked.facts["task"] == "name" else asked.reference
    against = score(chat(), served_model="tuned", against=tmp_path / "before").against
    gained, lost = (before.by["task"][task].rows for task in ("point", "name"))
    assert against.rows == 40
    assert against.gained_ids == before.missed
    assert against.lost == lost
    assert against.difference == (gained - lost) / 40
    assert against.interval[0] < against.difference < against.interval[1]
    assert against.by["task"]["name"].difference == -1
    assert "Against small" in (tmp_path / "out" / "report.html").read_text()


def test_a_comparison_that_cannot_be_made_costs_nothing(chat, server, score, tmp_path):
    score(chat(), "before", tasks=("read",))
    (newer := tmp_path / "newer.json").write_text('{"format": 2}')
    for message, options in {
        "none of these rows": {"against": tmp_path / "before", "tasks": ("box",)},
        "would replace": {"against": tmp_path / "before", "output": "before"},
        "not a report": {"against": chat() / "export.json"},
        "report format 2": {"against": newer},
    }.items():
        with pytest.raises(InputError, match=message):
            score(chat(), **options)
        assert server.asked == []


def test_rows_seen_in_train_are_shown_apart(copy, server, score):
    rewrite(copy / "test.jsonl", lambda row: row | {"seen_in_train": row["task"] == "box"})
    server.answer = lambda asked: asked.reference if asked.facts["seen_in_train"] else ""
    seen = score(copy, limit=20).by["seen_in_train"]
    assert {name: group.accuracy for name, group in seen.items()} == {"seen": 1, "new": 0}


def test_train_can_be_scored(copy, score):
    (copy / "test.jsonl").replace(copy / "train.jsonl")
    report = score(copy, split="train", limit=5)
    assert report.split == "train"
    assert "seen_in_train" not in report.by


def test_what_an_old_export_lacks_is_said(copy, score):
    def as_of_old(row):
        del row["seen_in_train"]
        return row | ({"box": [0, 0, 1, 1]} if row["task"] == "box" else {})

    rewrite(copy / "test.jsonl", as_of_old)
    own = {row["images"][-1] for row in lines(copy / "test.jsonl")}
    rewrite(copy / "sources.jsonl", lambda s: s if s["file"] in own else s | {"file": "unlisted"})
    report = score(copy, tasks=("box", "action"))
    assert report.accuracy == 1
    assert "own answer misses" in report.notices[0]
    assert "does not mark" in report.notices[1]


@pytest.mark.parametrize(
    ("flags", "damage", "message"),
    [
        (["--split=val"], None, "val split of"),
        (["--tasks=next_action"], None, "Choose --tasks from absent,"),
        (["--limit=0"], None, "--limit must be"),
        ([f"--endpoint=http://me:{KEY}@127.0.0.1/v1"], None, "with no password"),
        ([], ("export.json", '"format": 1', '"format": 2'), "export format 2"),
        ([], ("export.json", '"format": "chat"', '"format": "coco"'), "is a coco export"),
        ([], ("test.jsonl", '"images"', '"pictures"'), "Line 1 of"),
        ([], ("test.jsonl", "images/test", "images/gone"), "No such file"),
        ([], ("test.jsonl", "images/test", "../copy/images/test"), "lies outside"),
    ],
)
def test_bad_input_is_named_before_any_request(copy, server, project, flags, damage, message):
    given = words(server, copy, project.folder / "out", *flags)
    if damage:
        (copy / damage[0]).write_text((copy / damage[0]).read_text().replace(*damage[1:]))
    done = project.run(*given)
    assert done.returncode == 2
    assert message in done.stderr
    assert KEY not in done.stderr
    assert server.asked == []
    assert not (project.folder / "out").exists()
