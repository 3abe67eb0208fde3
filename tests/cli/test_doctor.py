"""`doctor`, on a sound machine and with each part really broken."""

import os

import pytest

from pagetruth.cli.doctor.browser import check_browser
from tests.browser.fonts import only_fonts
from tests.cli.examining import said, settings_with, without_browser
from tests.support.programs import Programs
from tests.support.redis import Redis
from tests.support.waiting import free_port

SUBJECTS = ["browser", "sandbox", "fonts", "store", "index", "frontier", "scorer"]


def test_a_sound_machine_passes_and_gets_no_dataset(project):
    done = project.run("doctor")
    found = said(done.stdout.splitlines())
    assert done.returncode == 0
    assert done.stderr == ""
    assert list(found) == SUBJECTS
    assert found.pop("sandbox").startswith("ok" if os.geteuid() else "warning Off, as always")
    assert {line.split()[0] for line in found.values()} == {"ok"}
    assert list(project.folder.iterdir()) == []


def test_every_failure_is_shown_with_what_to_do(project, aws):
    done = project.run(
        "doctor",
        CHROMIUM_PATH="/no/chromium",
        STORE_URI=f"s3://{aws}",
        INDEX_URI=f"dynamodb://{aws}",
        FRONTIER_URI=f"redis://:secret@127.0.0.1:{free_port()}/0",
        SCORER_URI=project.folder / "no-model.json",
    )
    found = said(done.stdout.splitlines())
    assert done.returncode == 1
    assert done.stderr == ""
    assert "secret" not in done.stdout
    assert found.pop("sandbox") == found.pop("fonts") == "skipped It needs the browser."
    advice = ["CHROMIUM_PATH", "scrapy provision", "scrapy provision", "FRONTIER_URI", "no-model"]
    for line, words in zip(found.values(), advice, strict=True):
        assert line.split()[0] == "FAILED", line
        assert words in line, line


@pytest.mark.parametrize(
    ("families", "missing"),
    [
        ([], "Latin, Chinese, Japanese, Korean, Arabic, Devanagari, Thai, emoji"),
        (
            ["LiberationSans-Regular.ttf", "NotoSansArabic-Regular.ttf"],
            "Chinese, Japanese, Korean, Devanagari, Thai, emoji",
        ),
    ],
)
def test_scripts_without_a_font_are_named(tmp_path, monkeypatch, families, missing):
    monkeypatch.setenv("FONTCONFIG_FILE", only_fonts(tmp_path, *families))
    found = said(check_browser(settings_with()))
    assert found["browser"].startswith("ok")
    assert found["fonts"].startswith(f"FAILED No font draws {missing}. ")
    assert "fonts-noto-cjk" in found["fonts"]


def test_a_sandbox_that_cannot_start_is_told_from_a_broken_browser(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr("pagetruth.browser.process.supervisor._START_ATTEMPTS", 1)
    denied = {"args": ["--disable-namespace-sandbox", "--disable-setuid-sandbox"]}
    found = said(check_browser(settings_with(PLAYWRIGHT_LAUNCH_OPTIONS=denied)))
    assert [line.split()[0] for line in found.values()] == ["ok", "FAILED", "ok"]
    assert "CHROMIUM_SANDBOX=False" in found["sandbox"]


def test_a_browser_that_does_not_start_is_quoted(tmp_path, monkeypatch):
    monkeypatch.setattr("pagetruth.browser.process.supervisor._START_ATTEMPTS", 1)
    broken = Programs(tmp_path / "bin").add("chromium", "printf '\\nNo libnss3.\\n' >&2; exit 127")
    found = said(check_browser(settings_with(CHROMIUM_PATH=str(broken), CHROMIUM_SANDBOX=False)))
    assert found["browser"].startswith("FAILED Chromium did not start: No libnss3. Repair it")


def test_a_damaged_index_fails_and_leaves_the_rest_alone(tmp_path):
    (store := tmp_path / "store").mkdir()
    (store / "index.sqlite").write_text("Not a database. " * 100)
    with Redis(tmp_path) as redis:
        found = without_browser(STORE_URI=store, FRONTIER_URI=redis.uri, SCORER_URI="none")
    assert found["store"] == f"ok {store}"
    assert found["frontier"] == f"ok {redis.uri}"
    assert found["index"].startswith("FAILED")
    assert "change INDEX_URI" in found["index"]
    assert [path.name for path in store.iterdir()] == ["index.sqlite"]


def test_a_store_that_cannot_be_made_and_an_endpoint_that_is_down(tmp_path):
    (tmp_path / "file").touch()
    found = without_browser(STORE_URI=tmp_path / "file" / "store")
    assert found["store"].startswith(f"FAILED Cannot write to {tmp_path}/file/store: Not a dir")
    assert without_browser(STORE_URI="ftp://host")["index"] == "skipped It needs the store."
    found = without_browser(STORE_URI=tmp_path, SCORER_URI="sagemaker://scores")
    assert found["scorer"].startswith("FAILED Cannot reach the SageMaker endpoint scores")
