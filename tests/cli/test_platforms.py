"""Other systems, each stood in for by the one thing in which it differs."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.async_api import Error as PlaywrightError

from classifier.examples import shipped_examples
from classifier.model import Model
from pagetruth.browser.process import chromium
from pagetruth.browser.process.instance import _why_not_started
from pagetruth.records.errors import InputError, PagetruthError
from tests.browser.fonts import only_fonts
from tests.support.programs import Programs
from tests.support.web import ROOT

FC_LIST = shutil.which("fc-list")
REFUSAL = "Pagetruth does not run on Windows. Use Linux, for instance in WSL 2.\n"
STUB = '[ -x /snap/bin/chromium ] || { echo "Install the snap" >&2; exit 1; }'


def on_windows(code, prelude="runpy"):
    program = f"import sys, {prelude}\nsys.platform = 'win32'\n{code}"
    return subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("code", "prelude"),
    [
        ("import pagetruth", "runpy"),
        ("runpy.run_module('pagetruth', run_name='__main__')", "runpy"),
        ("from pagetruth.cli.main import main", "runpy"),
        ("scrapy.cmdline.execute(['scrapy', 'crawl', 'dom'])", "scrapy.cmdline"),
    ],
)
def test_windows_gets_one_line(code, prelude):
    done = on_windows(code, prelude)
    assert done.returncode == 1
    assert done.stderr == f"Error: {REFUSAL}"


def test_a_program_on_windows_can_go_on_and_keeps_its_own_tracebacks():
    done = on_windows("try: import pagetruth\nexcept ImportError as error: print(error)\n1 / 0")
    assert done.stdout == REFUSAL
    assert done.stderr[:9] == "Traceback"


@pytest.mark.parametrize(
    ("system", "remedy"), [("darwin", "brew install libomp"), ("linux", "gomp")]
)
def test_a_missing_openmp_is_named(tmp_path, monkeypatch, system, remedy):
    features = shipped_examples()[0].features
    (tmp_path / "xgboost.py").write_text("raise ValueError('OpenMP runtime is not installed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(PagetruthError, match=remedy):
        Model.shipped().score_features(features, 0.5)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    made = Programs(tmp_path / "bin", real=["env"])
    monkeypatch.setenv("PATH", str(made.folder))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    return made


def test_snaps_and_their_stubs_are_passed_over(programs, tmp_path, monkeypatch):
    programs.add("chromium-browser", STUB)
    (programs.folder / "chromium").symlink_to(programs.add("snap"))
    with pytest.raises(InputError, match=r"only starts a snap.*`pagetruth chromium`"):
        chromium.find_chromium()

    (tmp_path / "chromium_headless_shell-1").mkdir()
    copy = Programs(tmp_path / "chromium_headless_shell-1" / "linux").add("chrome-headless-shell")
    assert chromium.find_chromium() == str(copy)

    later = Programs(tmp_path / "later").add("chromium")
    monkeypatch.setenv("PATH", f"{programs.folder}:{later.parent}")
    assert chromium.find_chromium() == str(later)


@pytest.mark.parametrize(("switch", "advice"), [("1\n", "AppArmor"), ("0\n", "chromium-sandbox")])
def test_the_advice_on_the_sandbox_suits_the_system(tmp_path, monkeypatch, switch, advice):
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(chromium, "_APPARMOR_SWITCH", tmp_path / "switch")
    assert advice in _why_not_started(PlaywrightError("Chromium sandboxing failed!"))


def installed_by(programs):
    installs = [call for call in programs.calls() if re.match("apt-get .* install ", call)]
    assert all("--no-install-recommends" in call and "Lock::Timeout" in call for call in installs)
    return {name for call in installs for name in call.partition("recommends")[2].split()}


def test_installing_takes_what_a_box_has_and_nothing_recommended(programs, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    programs.add("apt-get")
    with pytest.raises(InputError, match="could not be installed"):
        chromium.ensure_chromium()
    setup = (ROOT / "deploy" / "setup.sh").read_text()
    on_a_box = set(re.findall(r"\b(?:chromium-|font|libatomic)[\w-]+", setup))
    assert installed_by(programs) == on_a_box > {"chromium-sandbox", "fonts-noto-cjk"}


@pytest.fixture
def latin_machine(programs, tmp_path, monkeypatch):
    """It has Chromium, and fontconfig with one font."""
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("FONTCONFIG_FILE", only_fonts(tmp_path, "LiberationSans-Regular.ttf"))
    programs.add("chromium")
    (programs.folder / "fc-list").symlink_to(FC_LIST)
    return programs


def test_fonts_are_installed_once_where_chromium_is_there_already(latin_machine, capsys):
    all_fonts = "<fontconfig><include>/etc/fonts/fonts.conf</include></fontconfig>"
    latin_machine.add("apt-get", f'echo "{all_fonts}" >"$FONTCONFIG_FILE"')
    chromium.ensure_chromium()
    calls = latin_machine.calls()
    chromium.ensure_chromium()
    assert "fonts-noto-cjk" in installed_by(latin_machine)
    assert "chromium-headless-shell" not in installed_by(latin_machine)
    assert latin_machine.calls() == calls
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize("has_apt", [False, True])
def test_fonts_that_cannot_be_installed_are_named(latin_machine, capsys, has_apt):
    if has_apt:
        latin_machine.add("apt-get", "exit 100")
    assert chromium.ensure_chromium() == str(latin_machine.folder / "chromium")
    warning = capsys.readouterr().err
    assert "No font draws Chinese, Japanese, Korean" in warning
    assert "apt-get install fonts-noto-cjk" in warning


def test_packages_are_installed_though_the_lists_are_locked(programs):
    programs.add("apt-get", 'case "$*" in *update*) exit 100; esac')
    programs.add("id", "echo 0")
    subprocess.run([ROOT / "scripts" / "apt-install", "make"], check=True)
    assert installed_by(programs) == {"make"}
