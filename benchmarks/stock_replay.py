"""Replays a sample of an export's `tasks.jsonl` in stock Playwright, with none of our code.

    python -m benchmarks.stock_replay EXPORT --app gitea --work /tmp/apps

A goal is reached if its check holds at the end and did not at the start. Where a form was sent,
the application's own data must also have gained the typed values. Without --app, whatever serves
the pages must be running.
"""

import argparse
import contextlib
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Page, Request, Response, sync_playwright

from benchmarks.apps import APPS, Running, running, snapshot

Json = dict[str, Any]

REACHED = "reached"
_QUIET, _QUIET_AFTER_TYPING, _MOST_WAIT = 0.3, 0.7, 5.0
"""In seconds. A field often waits for a pause before it asks its server."""
_STILL_FOR = """() => {
  if (!window.replayWatch) {
    const watch = (window.replayWatch = {changed: performance.now()});
    const note = () => { watch.changed = performance.now(); };
    const all = {subtree: true, childList: true, attributes: true};
    new MutationObserver(note).observe(document, all);
    addEventListener("scroll", note, true);
  }
  const ends = (a) => a.playState === "running" && isFinite(a.effect.getComputedTiming().endTime);
  const isBusy = document.readyState !== "complete" || document.getAnimations().some(ends);
  return isBusy ? 0 : (performance.now() - window.replayWatch.changed) / 1000;
}"""
_SELECT_AT = """([x, y]) => {
  let found = document.elementFromPoint(x, y);
  for (let outer; found !== outer; found = found.shadowRoot?.elementFromPoint(x, y) ?? found)
    outer = found;
  return found.closest("select");
}"""
# A password is hashed, a date is rewritten, and what is typed to find an option is not kept.
_KEEPS_TEXT = """() => {
  const field = document.activeElement;
  const isPlain = !(field instanceof HTMLInputElement) || /^(text|email|url|tel)$/.test(field.type);
  return isPlain && !field.matches("[role=combobox], [aria-autocomplete=list]");
}"""
_SHORTEST_VALUE = 4


class Visit:
    """One trajectory in a fresh context."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.values: list[str] = []
        """What was typed into fields that a server would store as they are."""
        self._sent: set[str] = set()
        self._pending: set[Request] = set()
        self._answered = 0.0
        page.on("request", self._note_request)
        page.on("requestfinished", self._note_end)
        page.on("requestfailed", self._note_end)
        page.on("response", self._note_answer)

    def act(self, action: Json) -> None:
        mouse, keyboard = self.page.mouse, self.page.keyboard
        match action["type"]:
            case "click":
                mouse.click(*action["point"])
            case "hover":
                mouse.move(*action["point"])
            case "scroll":
                mouse.move(*action["point"])
                mouse.wheel(*action["delta"])
            case "type":
                self.values += [action["text"]] * self.page.evaluate(_KEEPS_TEXT)
                keyboard.type(action["text"])
            case "press":
                keyboard.press(action["key"])
            case "select":
                select = self.page.evaluate_handle(_SELECT_AT, action["point"]).as_element()
                if not select:
                    raise Error(f"no select at {action['point']}")
                select.select_option(label=action["text"])
        self.wait(_QUIET_AFTER_TYPING if action["type"] in {"type", "hover"} else _QUIET)

    def wait(self, quiet: float) -> None:
        """Until neither the network nor the page has stirred for that long."""
        started = time.monotonic()
        while (now := time.monotonic()) < started + _MOST_WAIT:
            with contextlib.suppress(Error):  # the page is being left
                idle = 0 if self._pending else now - max(started, self._answered)
                if min(self.page.evaluate(_STILL_FOR), idle) >= quiet:
                    return
            self.page.wait_for_timeout(50)

    def failing(self, check: list[Json]) -> list[Json]:
        return [condition for condition in check if not self._holds(condition)]

    def _holds(self, condition: Json) -> bool:
        kind, value = condition["type"], condition["value"]
        if kind in {"url", "sent"}:
            return value in ({self.page.url} if kind == "url" else self._sent)
        element = self.page.locator(f"css={condition.get('selector', 'body')}").first
        if not element.count():
            return False
        if kind == "text":
            is_shown = element.evaluate("e => e.checkVisibility()")
            return bool(is_shown) and value in re.sub(r"\s+", " ", element.inner_text())
        if kind == "attribute":
            return bool(element.get_attribute(condition["attribute"]) == value)
        return bool(element.evaluate("(e, name) => e[name]", kind) == value)

    def _note_request(self, request: Request) -> None:
        if request.is_navigation_request() and request.frame is self.page.main_frame:
            self._pending.clear()
        is_endless = request.resource_type in {"eventsource", "media"} or "worker" in request.url
        self._pending |= set() if is_endless else {request}

    def _note_end(self, request: Request) -> None:
        self._pending.discard(request)
        self._answered = time.monotonic()

    def _note_answer(self, response: Response) -> None:
        if response.status < 400:
            self._sent.add(f"{response.request.method} {urlsplit(response.url).path}")


def replay(browser: Browser, task: Json, app: Running | None, failures: Path) -> tuple[str, str]:
    """The verdict, and what it rests on."""
    size, profile = task["viewport"], task["profile"] or {}
    is_touch = size["name"] in {"mobile", "tablet"}
    with browser.new_context(
        viewport={"width": size["width"], "height": size["height"]},
        device_scale_factor=size["scale"],
        is_mobile=is_touch,
        has_touch=is_touch,
        locale=profile.get("locale"),
        timezone_id=profile.get("timezone"),
        color_scheme=profile.get("color_scheme"),
        storage_state=app.login if app else None,
        ignore_https_errors=True,  # recorded sites are served under a certificate of our own
    ) as context:
        context.set_default_timeout(_MOST_WAIT * 1000)
        visit = Visit(context.new_page())
        try:
            verdict = _judged(visit, task, app.data if app else None)
        except Error as error:
            verdict = "error", error.message.partition("\n")[0]
        if verdict[0] != REACHED:
            with contextlib.suppress(Error):
                visit.page.screenshot(path=failures / f"{task['id']}.png")
        return verdict


def _judged(visit: Visit, task: Json, data: Path | None) -> tuple[str, str]:
    visit.page.goto(task["url"], timeout=40_000)
    visit.wait(_QUIET_AFTER_TYPING)
    if not visit.failing(task["check"]):
        return "held at the start", ""
    is_sent = any(condition["type"] == "sent" for condition in task["check"])
    before = stored_text(data) if data and is_sent else ""
    for step in task["steps"]:
        visit.act(step["action"])
    if visit.failing(task["check"]):
        visit.wait(_QUIET_AFTER_TYPING * 2)
    if failing := visit.failing(task["check"]):
        return "check failed", json.dumps(failing, ensure_ascii=False)
    if not (data and is_sent):
        return REACHED, "by the page"
    after = stored_text(data)
    values = [value for value in visit.values if len(_letters(value)) >= _SHORTEST_VALUE]
    if lost := [v for v in values if after.count(_letters(v)) <= before.count(_letters(v))]:
        return "not in the data", ", ".join(map(repr, lost))
    if after == before:
        return "not in the data", "nothing changed"
    return REACHED, "by its values in the data" if values else "by a change in the data"


def stored_text(data: Path) -> str:
    """The letters and digits of every SQLite database and Git repository in the folder."""
    texts: list[str] = []
    for file in sorted(data.rglob("*.db")):
        with contextlib.closing(snapshot.connect(file)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for (table,) in tables.fetchall():
                texts += (
                    str(c) for row in database.execute(f'SELECT * FROM "{table}"') for c in row
                )
    for repository in sorted(data.rglob("*.git")):
        for command in (["cat-file", "--batch", "--batch-all-objects"], ["for-each-ref"]):
            git = ["git", f"--git-dir={repository}", *command]
            texts.append(subprocess.check_output(git).decode(errors="replace"))
    return _letters(" ".join(texts))


def _letters(text: str) -> str:
    """An application may change the case, or store text as JSON or HTML."""
    return re.sub(r"\\[nr]|&#?\w+;|[\W_]+?", "", text.casefold())


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("export", type=Path, help="The folder that has tasks.jsonl")
    parser.add_argument("--count", type=int, default=100, help="How many to replay (100)")
    parser.add_argument("--seed", type=int, default=0, help="Random seed for the sample")
    parser.add_argument("--app", choices=APPS, help="Serve this, and restore it before each one")
    parser.add_argument("--work", type=Path, help="Where the application is installed")
    given = parser.parse_args()
    if bool(given.app) != bool(given.work):
        parser.error("--app and --work each need the other.")
    if not (file := given.export / "tasks.jsonl").exists():
        parser.error(f"{file} does not exist.")
    tasks = list(map(json.loads, file.read_bytes().splitlines()))
    tasks = [task for task in tasks if task["check"] and not task["is_masked"]]
    tasks = random.Random(given.seed).sample(tasks, min(given.count, len(tasks)))
    if not tasks:
        parser.error(f"{file} has no trajectory with a check.")
    failures, verdicts = given.export.resolve().parent / "replay-failures", Counter[str]()
    with contextlib.ExitStack() as stack:
        port = urlsplit(tasks[0]["url"]).port or 0
        app = stack.enter_context(running(given.app, given.work, port)) if given.app else None
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        for task in tasks:
            if app:
                subprocess.run(app.reset, check=True)
            verdict, detail = replay(browser, task, app, failures)
            verdicts[f"{verdict} {detail}" if verdict == REACHED else verdict] += 1
            if verdict != REACHED:
                print(
                    f"{task['id']} {task['url']}\n  {task['goal']}\n  {verdict}: {detail}",
                    flush=True,
                )
    reached = sum(count for verdict, count in verdicts.items() if verdict.startswith(REACHED))
    print(f"{reached} of {len(tasks)}:", ", ".join(f"{v} {n}" for v, n in verdicts.most_common()))
    if reached < len(tasks):
        sys.exit(f"The last screens of the others are in {failures}.")


if __name__ == "__main__":
    main()
