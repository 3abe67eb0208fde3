"""What would train a model wrongly is left out, and trainers are told what the data needs."""

import json
import shlex
from types import SimpleNamespace

import pytest
import yaml
from msgspec.structs import replace
from PIL import Image

from benchmarks.export_memory import made_up_capture
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.labels import Doubt, Flag
from pagetruth.records.record import Profile, Viewport, decode_record, encode_record
from pagetruth.store.captures import load_capture
from pagetruth.store.files import open_store
from tests.export.exporting import contents, exported, lines

UNREADABLE = ("Cakes", "Rye loaf", "Vegan")


def add(dataset, number, row=None, **changes):
    """With changes to its row, and to its record."""
    page = made_up_capture(dataset.folder, number, f"{number}.test")
    path = dataset.folder / page.row.record
    path.write_bytes(encode_record(replace(decode_record(path.read_bytes()), **changes)))
    dataset.index.copy_in([replace(page, row=replace(page.row, **row or {}))])
    return page.row


@pytest.mark.parametrize(("login", "kept"), [(None, {0, 1}), ("include", {0, 1}), ("only", {1})])
def test_captures_are_selected_by_login(dataset, login, kept):
    add(dataset, 0, {"profile": Profile(headers=("accept-language",))})
    add(dataset, 1, {"profile": Profile(login=True)})
    assert set(dataset.export(login=login)[0]) == kept


def test_an_excluded_private_page_leaves_no_address(dataset, project):
    add(dataset, 0)
    private = add(dataset, 1, {"profile": Profile(login=True)})
    assert project.run("export", "coco", project.folder / "out", "--login=exclude").returncode == 0
    assert lines(project.folder / "out" / "filtered.jsonl") == [
        {"id": private.id, "url": "", "filter": "login", "detail": None}
    ]


def test_an_incomplete_capture_gives_way_to_an_earlier_whole_one(dataset):
    first = add(dataset, 0)
    add(dataset, 1, {"id": f"{first.id}-2", "flags": ("incomplete",)}, flags=[Flag.INCOMPLETE])
    add(dataset, 2, {"flags": ("incomplete",)}, flags=[Flag.INCOMPLETE])
    assert dataset.export(include_unfit=True)[1] == {1: "incomplete", 2: "incomplete"}
    assert dataset.export(include_incomplete=True)[1] == {0: "earlier"}


def test_a_page_that_moved_under_its_labels_is_left_out(dataset):
    add(dataset, 0)
    add(dataset, 1, flags=[Flag.DRIFT])
    assert dataset.export()[1] == {1: "drifted"}
    assert dataset.export(include_drifted=True)[1] == {}


@pytest.fixture(scope="module")
def fontless(shop, tmp_path_factory):
    """The shop, as if the words of a link, a heading and a caption were empty boxes."""
    store = open_store(str(folder := tmp_path_factory.mktemp("fontless")))
    for key in shop.dataset.store.keys("data/"):
        content = shop.dataset.store.get(key)
        if key.endswith(".json"):
            record = decode_record(content)
            for element in record.elements:
                if element.text in UNREADABLE and element.visible_box:
                    element.uncertain = Doubt.MISSING_GLYPHS
            content = encode_record(record)
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        (folder / key).write_bytes(content)
    return SimpleNamespace(store=store, index=shop.dataset.index)


@pytest.mark.parametrize("kind", ["grounding", "chat", "parquet", "webdataset", "design2code"])
def test_words_drawn_as_missing_glyphs_are_in_no_export(fontless, tmp_path, kind):
    content = b"".join(contents(exported(fontless, tmp_path, kind, adult_filter=False)))
    assert [word for word in UNREADABLE if word.encode() in content] == []
    assert (b"Order now" in content) == (kind in {"grounding", "chat"})


def test_a_box_around_missing_glyphs_is_ignored(shop, fontless, tmp_path):
    folder = exported(fontless, tmp_path, "coco", classes={"link": ["link"]})
    boxes = json.loads((folder / "annotations" / "train.json").read_text())["annotations"]
    ignored = {tuple(found["bbox"]) for found in boxes if found["iscrowd"]}
    assert shop.by_id["spanned"].visible_box in ignored


def test_yolo_loses_the_screens_that_show_missing_glyphs(fontless, tmp_path):
    folder = exported(fontless, tmp_path, "yolo")
    kept = [s["top"] for s in lines(folder / "sources.jsonl") if s["title"] == "Bakery"]
    assert 0 not in kept
    assert "missing_glyphs" in [line["filter"] for line in lines(folder / "filtered.jsonl")]


def test_yolo_gets_screens_and_a_command_that_suits_them(dataset, project):
    made = load_capture(open_store(str(dataset.folder)), add(dataset, 0).record).record
    boxes = [(n % 20 * 16, n // 20 * 4, 4, 3) for n in range(400)]
    many = [replace(made.elements[0], id=n, lines=[box]) for n, box in enumerate(boxes)]
    add(dataset, 0, elements=many, viewport=Viewport("desktop", 320, 120, 1))
    folder = project.folder / "a set"
    done = project.run("export", "yolo", folder, "--split=1,0,0")
    (command,) = (line for line in done.stdout.splitlines() if "yolo detect" in line)
    assert {Image.open(path).size for path in folder.glob("images/train/*")} == {(320, 120)}
    assert shlex.split(command)[3:] == [
        f"data={folder}/data.yaml",
        "imgsz=320",
        "fliplr=0",
        "max_det=600",
    ]


@pytest.mark.parametrize(("model", "patch"), [("qwen3-vl", 32), ("pixels", 28)])
def test_the_cutoff_holds_the_longest_row(shop, tmp_path, model, patch):
    chat = ChatOptions(model=model, tasks=("action", "list", "read"))
    options = Options(format="chat", shares=(1, 0, 0), include_unfit=True, chat=chat)
    export(shop.dataset.store, shop.dataset.index, tmp_path, options)
    lengths = [
        len(json.dumps(row["messages"])) // 4 + len(row["images"]) * 1280 * 800 // patch**2
        for row in lines(tmp_path / "train.jsonl")
    ]
    cutoff = yaml.safe_load((tmp_path / "llamafactory.yaml").read_text())["cutoff_len"]
    assert max(lengths) > 2048
    assert max(lengths) < cutoff < 2 * max(lengths)
    assert f"--max_length {cutoff}" in (tmp_path / "README.md").read_text()
