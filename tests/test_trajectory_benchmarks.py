"""The tools that judge trajectories can tell a bad one from a good one."""

import contextlib
import sqlite3
import subprocess
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import sync_playwright

from benchmarks.apps import snapshot
from benchmarks.apps.base import unused_port
from benchmarks.request_log import faults_in, logging_relay
from benchmarks.stock_replay import replay
from pagetruth.browser.process.chromium import find_chromium
from tests.support.web import Site

FORM = """<form method=post action=/save><input name=a style="position:fixed;top:0;left:0">
<select style="position:fixed;top:50px;left:0"><option>Small<option>Large</select></form>"""
ACTIONS = [
    {"type": "select", "point": [9, 59], "text": "Large"},
    {"type": "click", "point": [9, 9]},
    {"type": "type", "text": "Rye loaf"},
    {"type": "press", "key": "Enter"},
]


def note(data, text):
    with contextlib.closing(sqlite3.connect(data / "app.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS notes (text)")
        database.execute("INSERT INTO notes VALUES (?)", (text,))


def test_data_is_restored_beneath_an_open_database(tmp_path):
    (data := tmp_path / "data").mkdir()
    note(data, "first")
    (data / "kept").write_text("first")
    snapshot.mirror(data, tmp_path / "saved")
    note(data, "second")
    (data / "kept").write_text("second")
    (data / "new").mkdir()
    with contextlib.closing(sqlite3.connect(data / "app.db")) as server:
        assert len(server.execute("SELECT * FROM notes").fetchall()) == 2
        subprocess.run(snapshot.reset_command(tmp_path / "saved", data), check=True)
        assert server.execute("SELECT * FROM notes").fetchall() == [("first",)]
    assert (data / "kept").read_text() == "first"
    assert not (data / "new").exists()


def test_the_log_shows_what_is_not_get_or_holds_typed_text(tmp_path):
    port, log, opener = unused_port(0), tmp_path / "log", build_opener(ProxyHandler({}))
    asked = {"/bread": None, "/find?q=Rye+loaf": None, "/save": b"a=bread"}
    with Site() as site, logging_relay(port, site.port, log):
        for path, body in asked.items():
            site[path] = "Here"
            with opener.open(f"http://127.0.0.1:{port}{path}", body) as answer:
                assert b"Here" in answer.read()
    assert set(faults_in(log, ["Rye loaf", "bread"], links=["/bread"])) == {
        "POST /save",
        "'bread' in POST /save",
        "'rye loaf' in GET /find?q=Rye+loaf",
    }


def test_a_sent_form_is_judged_by_the_applications_data(tmp_path):
    app, stored = SimpleNamespace(login=None, data=tmp_path), iter(['{"a": "rye-loaf"}', "other"])
    note(tmp_path, "Rye loaf")
    with Site() as site, sync_playwright() as playwright:
        site["/"], site["/save"] = FORM, lambda *_: note(tmp_path, next(stored)) or "Saved"
        browser = playwright.chromium.launch(executable_path=find_chromium(None))
        task = {"id": "a", "url": site.url(), "profile": None}
        task["viewport"] = {"name": "300x200", "width": 300, "height": 200, "scale": 1}
        task["check"] = [
            {"type": "sent", "value": "POST /save"},
            {"type": "text", "value": "Saved"},
        ]

        def verdict(actions):
            steps = [{"action": action} for action in actions]
            return replay(browser, task | {"steps": steps}, app, tmp_path)[0]

        assert verdict(ACTIONS) == "reached"
        assert verdict(ACTIONS[1:]) == "not in the data"
        assert verdict(ACTIONS[:1]) == "check failed"
