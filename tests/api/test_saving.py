import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from msgspec.structs import replace

import pagetruth
from pagetruth.store.captures import Capture, load_whole_capture
from pagetruth.store.files import FolderStore
from tests.support.web import Site

PAGE = "<title>{0}</title><div style='height:1500px;background:#{0:03}'>{0}</div><p>The end"


@pytest.fixture(scope="module")
def shots():
    """Of one URL, each with states."""
    with pagetruth.Capturer(states="scroll") as capturer, Site() as site:

        def shot(colour):
            site["/"] = PAGE.format(colour)
            return capturer.capture(site.url())

        taken = [shot(colour) for colour in (0, 300, 600)]
    assert len({each.record.screenshot.file for each in taken}) == 1
    return taken


def assert_is_saved(shot, path):
    found = load_whole_capture(FolderStore(path.parent), f"./{path.name}")
    assert found.screenshot == shot.screenshot
    assert found.html == shot.html
    assert [state.screenshot for state in found.states] == [s.screenshot for s in shot.states]
    assert {state.record.state.page for state in found.states} == {path.stem}
    assert found.states[-1].record.state.before == found.record.states[-2]


@pytest.mark.parametrize("has_links", [True, False])
def test_captures_of_one_page_lie_side_by_side(shots, tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    paths = [shot.save(tmp_path) for shot in shots]
    files = sorted(tmp_path.iterdir())
    assert [shot.save(tmp_path) for shot in shots] == paths
    assert sorted(tmp_path.iterdir()) == files
    assert paths[0].with_suffix(".png").name == shots[0].record.screenshot.file
    for shot, path in zip(shots, paths, strict=True):
        assert_is_saved(shot, path)


def test_savers_at_once_neither_mix_nor_repeat_captures(shots, tmp_path):
    with ThreadPoolExecutor(9) as threads:
        paths = list(threads.map(lambda shot: shot.save(tmp_path), shots * 3))
    assert len(list(tmp_path.iterdir())) == sum(3 + 3 * len(shot.states) for shot in shots)
    for shot, path in zip(shots * 3, paths, strict=True):
        assert_is_saved(shot, path)


def test_a_later_capture_that_looks_the_same_is_another(shots, tmp_path):
    record = replace(shots[0].record, states=[])
    later = replace(record, captured_at=record.captured_at + timedelta(seconds=1))
    for own in (record, later):
        pagetruth.Shot(Capture(own, shots[0].screenshot, gzip.compress(b"<p>"))).save(tmp_path)
    assert len(list(tmp_path.glob("*.json"))) == 2


def test_a_state_saved_alone_names_no_other_page(shots, tmp_path):
    first, state = shots[0].save(tmp_path), shots[1].states[0].save(tmp_path)
    assert_is_saved(shots[0], first)
    assert state.name.startswith(f"{shots[1].save(tmp_path).stem}.s")
