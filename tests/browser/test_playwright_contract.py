"""What devtools/handover.py assumes of Playwright. Run this before raising Playwright's bound."""

import asyncio
import json
import re
import sys

import psutil
import pytest
from playwright.async_api import Error, async_playwright

from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.handover import FIRST_NUMBER
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.launch import launch_options
from tests.support.web import ROOT

STAND_IN = """
import json, os, stat, sys
profile = next(w for w in sys.argv if w.startswith("--user-data-dir=")).partition("=")[2]
seen = {
    "arguments": sys.argv[1:],
    "profile": os.listdir(profile),
    "are_sockets": [stat.S_ISSOCK(os.fstat(number).st_mode) for number in (3, 4)],
    "sent": os.read(3, 65536).decode(),
}
json.dump(seen, open(__file__ + ".json", "w"))
"""


@pytest.mark.browser
def test_playwright_starts_a_browser_as_the_launcher_expects(tmp_path):
    (tmp_path / "browser.py").write_text(STAND_IN)
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{program}.py" "$@"\n')
    program.chmod(0o700)

    async def launch():
        async with async_playwright() as playwright:
            await playwright.chromium.launch(**launch_options(str(program), {}))

    with pytest.raises(Error):
        asyncio.run(launch())
    seen = json.loads((tmp_path / "browser.py.json").read_text())
    first, separator, _ = seen["sent"].partition("\0")
    assert "--remote-debugging-pipe" in seen["arguments"]
    assert seen["are_sockets"] == [True, True]
    assert seen["profile"] == []
    assert separator == "\0"
    assert 0 < json.loads(first)["id"] < FIRST_NUMBER / 1000
    assert sum(word.startswith("--blink-settings") for word in seen["arguments"]) == 1


@pytest.mark.browser
def test_playwright_and_our_own_commands_share_the_pipe(tmp_path):
    async def use_both():
        async with async_playwright() as playwright:
            options = launch_options(find_chromium(), {})
            devtools = await DevTools.launch(playwright.chromium.launch, options, tmp_path)
            page = await devtools.browser.new_page()
            await page.evaluate("document.title = 'by Playwright'")
            targets = (await devtools.send("Target.getTargets"))["targetInfos"]
            (target,) = [each for each in targets if each["title"] == "by Playwright"]
            cdp = await devtools.attach(target["targetId"])
            await cdp.send("Runtime.evaluate", expression="document.title += ' and by us'")
            processes = (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
            (browser,) = [each["id"] for each in processes if each["type"] == "browser"]
            found = await page.title(), " ".join(psutil.Process(browser).cmdline())
            await devtools.browser.close()
            devtools.give_up()
            return found

    title, command = asyncio.run(use_both())
    *lists, heeded = re.findall(r"--disable-features=(\S+)", command)
    assert title == "by Playwright and by us"
    assert f"--user-data-dir={tmp_path}" in command
    assert heeded == ",".join(lists)


def test_no_private_name_of_playwright_is_used():
    private = re.compile(r"\bplaywright(\.\w+)*\._|\._impl|\._(channel|connection|transport)\._")
    sources = [path for name in ("pagetruth", "crawler") for path in (ROOT / name).rglob("*.py")]
    assert [path for path in sources if private.search(path.read_text())] == []
