import shutil

import msgspec
import pytest

import pagetruth
from tests.store.samples import released_store


@pytest.fixture
def store(tmp_path):
    return released_store(tmp_path)


def test_filters_read_no_file_and_a_capture_reads_its_own_when_asked(store):
    with pagetruth.open_dataset(store) as dataset:
        first = next(dataset.captures())
        assert first.image.size == (first.record.screenshot.width, first.record.screenshot.height)
        assert first.html.startswith("<!DOCTYPE html>")
        own = {
            "id": "new-desktop",
            "columns": {"rank": "7"},
            "profile": pagetruth.Profile(locale="de"),
        }
        dataset.index.put(msgspec.structs.replace(first.row, **own))
        shutil.rmtree(store / "data")

        def count(**filters):
            return len(list(dataset.captures(**filters)))

        assert count() == 25
        assert len(list(dataset)) == 25
        assert count(latest=True) == 24
        assert count(fit=True) == 19
        assert count(fit=False) == 5
        assert count(labelled=True) == 23
        assert count(site="127.0.84.2:8484") == 5
        assert count(site="127.0.84.2:8484", viewport="mobile") == 1
        assert count(columns={"rank": 7}) == 1
        assert count(locale="de") == 1
        assert count(login=True) == 0
        assert (
            0 < count(min_score=0.5) == count(where=lambda s: s.score and s.score.value >= 0.5) < 24
        )
        assert sum(page.row.outcome == "failed" for page in dataset.pages()) == 2
        with pytest.raises(pagetruth.StorageError, match="has no file"):
            next(dataset.captures()).record  # noqa: B018


def test_a_folder_that_is_no_dataset_is_refused_at_once(tmp_path):
    with pytest.raises(pagetruth.InputError, match="no index"):
        pagetruth.open_dataset(tmp_path / "nothing")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"locale": "en-US"}, 24),
        ({"locale": "en_us.UTF-8"}, 24),
        ({"locale": "DE_ch"}, 1),
        ({"color_scheme": "Light"}, 25),
        ({"viewport": "Desktop", "site": "https://www.Bücher.example/"}, 1),
        ({"site": "shop.bücher.example"}, 1),
        ({"login": True}, 1),
        ({"columns": {"sector": ""}}, 25),
    ],
)
def test_filters_know_defaults_and_spellings(store, filters, count):
    with pagetruth.open_dataset(store) as dataset:
        own = {
            "id": "new-desktop",
            "viewport": "desktop",
            "site": "xn--bcher-kva.example",
            "final_url": "https://shop.xn--bcher-kva.example/",
            "profile": pagetruth.Profile(locale="de-CH", headers=("authorization",)),
        }
        dataset.index.put(msgspec.structs.replace(next(dataset.captures()).row, **own))
        assert len(list(dataset.captures(**filters))) == count


@pytest.mark.parametrize("filters", [{"color_scheme": "drak"}, {"fit": "yes"}])
def test_a_filter_that_nothing_could_pass_is_refused(store, filters):
    with pytest.raises(pagetruth.InputError, match="must be"):
        pagetruth.open_dataset(store).captures(**filters)
