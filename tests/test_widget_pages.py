"""The generator of widget pages, with our own designs. The libraries need npm."""

import pytest

import pagetruth
from benchmarks.widgets.__main__ import fill
from benchmarks.widgets.articles import article_for
from benchmarks.widgets.check import Verdict, verdicts
from benchmarks.widgets.pages import KITS, RARE, page_for
from pagetruth.screens.visual import RenderedPage, components_of


def test_a_seed_gives_one_page():
    assert page_for(1, None) == page_for(1, None)
    assert page_for(1, None).html != page_for(2, None).html


def test_every_design_is_written_and_every_class_occurs(tmp_path, monkeypatch):
    (tmp_path / "library.css").write_text("")
    for kit in KITS.values():
        monkeypatch.setitem(kit, "sheets", ["library.css"])
    pages = [page_for(seed, tmp_path) for seed in range(30)]
    assert [name for name in KITS if not any(f"//{name}" in page.url for page in pages)] == []
    assert [n for n in RARE if not any(f'data-look="{n}"' in page.html for page in pages)] == []


@pytest.mark.browser
def test_a_dataset_is_filled_once(tmp_path, capsys):
    fill(str(tmp_path / "dataset"), range(3, 5), None)
    assert "Captured 2 pages and added 2" in capsys.readouterr().out
    fill(str(tmp_path / "dataset"), range(3, 5), None)
    assert "Captured 0 pages" in capsys.readouterr().out


def test_a_widget_of_another_class_is_noticed():
    shot = pagetruth.capture_html('<p data-look="switch" data-count="1"><input type="radio">')
    assert Verdict("switch", ["switch"], ["radio"]) in verdicts(shot)


@pytest.mark.browser
def test_an_article_has_the_classes_that_widget_pages_lack():
    page = article_for(2, None)
    assert page == article_for(2, None)
    shot = pagetruth.capture_html(page.html, viewport=page.viewport)
    looks = {c.look for c in components_of(RenderedPage(shot.record, shot.image.convert("RGB")))}
    assert {"list", "link", "icon", "navigation"} <= looks
