"""Paraphrased instructions, against a stand-in for an OpenAI-compatible server."""

import threading
from collections import Counter

import pytest

from pagetruth.export.chat import paraphraser
from pagetruth.export.chat.paraphraser import Paraphraser
from pagetruth.export.chat.paraphrases import EXAMPLES, reworded
from pagetruth.export.chat.questions import Question
from pagetruth.export.chat.rows import Turn
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.errors import InputError, PagetruthError
from tests.export.exporting import contents, lines
from tests.support.model_server import ChatServer, completion

KEY = "a-key-of-the-users"


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer(lambda text: f"{text} here") as server:
        yield server


def replies(server, *instructions):
    client = Paraphraser(server.url, "small")
    try:
        return client.replies_to(instructions)
    finally:
        client.close()


def chat(shop, folder, redact=None, **chosen):
    chosen = ChatOptions(model="pixels", **chosen)
    options = Options(
        format="chat", shares=(1, 0, 0), include_unfit=True, redact=redact, chat=chosen
    )
    return export(shop.dataset.store, shop.dataset.index, folder, options)


def test_an_export_keeps_each_original_and_no_key(shop, server, tmp_path):
    server.answer = lambda text: completion("the thing" if "cart" in text else f"{text} here")
    chosen = {"tasks": ("point",), "rows_per_image": 100, "served_model": "small"}
    summary = chat(shop, tmp_path / "out", rewrite_with=server.url, **chosen)
    rows = lines(tmp_path / "out" / "train.jsonl")
    dropped = [row for row in rows if row["instruction"] == row["original_instruction"]]
    used = [row for row in rows if row["instruction"] == row["original_instruction"] + " here"]
    assert len(used) + len(dropped) == len(rows)
    assert all("cart" in row["instruction"] for row in dropped)
    assert all(row["instruction"][1:] in row["messages"][0]["content"] for row in used)
    assert summary.rows["paraphrase used"] == len(used)
    assert summary.rows["paraphrase quotes"] > 0
    assert set(server.asked) == {row["original_instruction"] for row in rows}
    assert server.sent == {("/v1/chat/completions", "small", f"Bearer {KEY}")}
    assert not any(KEY.encode() in content for content in contents(tmp_path))


def test_requests_are_concurrent_and_retried(server):
    both = threading.Barrier(2, timeout=30)

    def answer(text):
        both.wait()
        return completion(text.upper()) if server.asked.count(text) > 1 else (429, {})

    server.answer = answer
    assert replies(server, "a", "b", "a") == {"a": "A", "b": "B"}


def test_what_was_paid_for_outlives_a_failure(server):
    server.answer = lambda text: (500, {}) if text == "b" else completion("paid")
    with pytest.raises(PagetruthError, match="answered 500"):
        replies(server, "a", "b")
    server.answer = lambda _: completion("new")
    assert replies(server, "a", "b") == {"a": "paid", "b": "new"}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"error": f"Bad {KEY}"}), r'401: {"error": "Bad OPENAI_API_KEY"} Set OPENAI'),
        ((200, {"choices": []}), "no chat completion"),
        ((200, "<html>"), "no chat completion"),
    ],
)
def test_a_wrong_answer_is_explained(server, answer, message):
    server.answer = lambda _: answer
    with pytest.raises(PagetruthError, match=message):
        replies(server, "a")


def test_a_dead_endpoint_is_named(server, monkeypatch):
    monkeypatch.setattr(paraphraser, "_RETRIES", 0)
    server.shutdown()
    server.server_close()
    with pytest.raises(PagetruthError, match=f"{server.url} gave no answer"):
        replies(server, "a")


@pytest.mark.parametrize(
    ("url", "more", "message"),
    [
        ("http://{}", {"served_model": None}, "each need the other"),
        ("http://{}", {"redact": False}, "--no-redact"),
        ("http://me:secret@{}", {}, "no password"),
        ("http://{}?key=secret", {}, "no password or query"),
        ("{}", {}, "takes a URL"),
    ],
)
def test_refusals(shop, server, tmp_path, url, more, message):
    url = url.format(server.url.removeprefix("http://"))
    with pytest.raises(InputError, match=message):
        chat(shop, tmp_path / "out", **{"rewrite_with": url, "served_model": "small"} | more)
    assert server.asked == []


def verdicts(offers, names=()):
    asked = [Question("point", "text", f"{old}?", "", instruction=old) for old in offers]
    turns = reworded([Turn("", each, ()) for each in asked], offers, names, counts := Counter())
    return [turn.question.prompt for turn in turns], counts


SECOND, UNDER = 'the second "Edit" button from the top', 'the "Buy" link under "Rye"'


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        *((old, new, "used") for old, new in EXAMPLES.items()),
        (SECOND, "<think>Hm</think> The 2nd “Edit” button from the top.", "used"),
        (SECOND, f"{SECOND}.", "unchanged"),
        (SECOND, 'the second "edit" button down from the top', "quotes"),
        (UNDER, 'the "Rye" link under "Buy"', "quotes"),
        (SECOND, 'the third "Edit" button from the top', "place"),
        (SECOND, 'the "Edit" button from the top', "place"),
        (SECOND, 'the second "Edit" button from the bottom', "place"),
        (UNDER, 'the "Buy" link above "Rye"', "place"),
        (UNDER, 'the link under "Buy" "Rye"', "place"),
        ("Go to page 2", "Open page 3", "place"),
        (UNDER, 'the "Buy" button below "Rye"', "control"),
        ("the checked checkbox", "the unticked check box", "control"),
        ("the search icon", "the <image> icon", "form"),
        ("the search icon", "Click the lens icon", "form"),
        ("Add bold text", "Sure!\nMake it bold", "form"),
        ("Add bold text", "", "form"),
        ("Remove the item", "Delete the item", "collides"),
    ],
)
def test_a_paraphrase_is_checked(old, new, verdict):
    (prompt,), counts = verdicts({old: new}, {"Delete", "Edit"})
    assert counts == {verdict: 1}
    assert (prompt == f"{old}?") == (verdict != "used")


def test_two_instructions_never_become_one():
    offers = {"Save": "Keep it", "Store": "keep it.", "Send": "Post", "Post": "Publish"}
    assert verdicts(offers)[0] == ["Save?", "Store?", "Send?", "Publish?"]
