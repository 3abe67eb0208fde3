"""Each format of one real crawl, read back by the library that people read it with."""

import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from playwright.sync_api import sync_playwright

from pagetruth.browser.process.chromium import find_chromium
from pagetruth.export import exporter
from pagetruth.export.options import Options
from pagetruth.store.dataset import Dataset
from pagetruth.store.files import FolderStore
from tests.export.exporting import lines
from tests.support.project import Project
from tests.support.targets import png
from tests.support.web import Site

PAGE = """<title>=Tall</title><body style="margin:0;height:1900px;font:20px sans-serif">
<h1>Prices <a href=#a id=year>this year</a></h1><p style="opacity:0">Unseen</p>
<a href=#1>More</a><br><a href=#2>more…</a><br><button disabled>Off</button>
<button id=buy style="position:absolute;top:300px;width:200px;height:60px">Buy</button>
<div style="position:absolute;top:290px;left:60px;width:200px;height:80px;background:grey"></div>
<img src=/red.png style="position:absolute;left:500px;top:770px">
<p style="position:absolute;top:500px;filter:blur(4px)">Blurred words</p>
<input id=mail aria-label="E-mail" style="position:absolute;top:1000px">
<button id=last style="position:absolute;top:1800px">Last</button>"""


@pytest.fixture(scope="module", autouse=True)
def _offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        yield


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, moto_endpoint):
    """In S3 and DynamoDB, since the other tests export from a folder."""
    project, name = Project(tmp_path_factory.mktemp("export")), f"export-{os.getpid()}"
    project.settings |= {"STORE_URI": f"s3://{name}", "INDEX_URI": f"dynamodb://{name}"}
    with pytest.MonkeyPatch.context() as patch, Site() as site:
        patch.setenv("AWS_ENDPOINT_URL", moto_endpoint)
        site["/"], site["/red.png"] = PAGE, png("ff0000")
        project.run("provision")
        project.crawl(site.url(), FOLLOW_THRESHOLD=0)
        yield project


@pytest.fixture
def export(crawled, tmp_path):
    def export(kind, *flags, name="out"):
        done = crawled.run("export", kind, tmp_path / name, "--split=1,0,0", *flags)
        assert done.returncode == 0, done.stderr
        return tmp_path / name

    return export


def red_box(image):
    rows, columns = np.nonzero((np.asarray(image.convert("RGB")) == (255, 0, 0)).all(axis=2))
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def test_coco_tiles_match_their_pixels_and_doubts_are_ignored(export):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    folder = export("coco", "--tiles")
    coco = COCO(str(folder / "annotations" / "train.json"))
    assert [(i["top"], i["height"]) for i in coco.imgs.values()] == [
        (0, 800),
        (800, 800),
        (1100, 800),
    ]
    pictures = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["image"])))
    assert [a["bbox"] for a in pictures] == [[500, 770, 120, 30], [500, 0, 120, 30]]
    for found in pictures:
        file = folder / "images" / "train" / coco.imgs[found["image_id"]]["file_name"]
        assert red_box(Image.open(file)) == found["bbox"]
    ignored = coco.loadAnns(coco.getAnnIds(iscrowd=True))
    assert [(a["image_id"], a["bbox"][1] // 100) for a in ignored] == [(1, 5), (2, 2)]
    assert not any(a.get("ignore") for a in coco.anns.values()), "detectron2 refuses that"
    sure = [a | {"score": 1} for a in coco.anns.values() if not a["iscrowd"]]
    evaluation = COCOeval(coco, coco.loadRes(sure), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval["recall"][0, :, 0, -1].tolist() == [1, 1], "no doubt counts as missed"
    summary = json.loads((folder / "export.json").read_text())["splits"]["train"]
    assert summary["images"] == 3
    assert summary["classes"]["image"] == 2
    assert summary["ignored"] == 2
    assert all((folder / source["file"]).exists() for source in lines(folder / "sources.jsonl"))
    assert Image.open(folder / "contact-sheet.png").width > 1000


def test_yolo_with_a_mapping_of_the_users(export, tmp_path):
    import supervision

    (tmp_path / "map.json").write_text('{"click: é": ["link", "button"], "pic": "image"}', "utf-16")
    folder = export("yolo", "--no-tiles", "--classes", tmp_path / "map.json", name='set: #1 "é"')
    described = yaml.safe_load((folder / "data.yaml").read_text())
    assert described["path"] == str(folder)
    paths = [folder / described["train"], folder / "labels" / "train", folder / "data.yaml"]
    dataset = supervision.DetectionDataset.from_yolo(*map(str, paths))
    ((_, _, found),) = dataset
    assert dataset.classes == ["click: é", "pic"]
    assert list(found.class_id) == [0] * 6 + [1]
    assert np.allclose(found.xyxy[-1], [500, 770, 620, 830], atol=0.01)


@pytest.mark.parametrize("name", ["set", os.fsdecode(b"caf\xe9")])
def test_yolos_path_is_absolute_though_the_target_is_not(dataset, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    dataset.add(1)
    exporter.export(FolderStore(dataset.folder), dataset.index, Path(name), Options(format="yolo"))
    described = yaml.safe_load((tmp_path / name / "data.yaml").read_bytes())
    assert Path(described["path"], described["val"]) == tmp_path / name / "images" / "val"


def test_parquet_with_its_card_and_croissant(export):
    import datasets
    import mlcroissant

    folder = export("parquet", "--tiles", "--shard-size=0.001", "--classes=full")
    assert len(list(folder.glob("data/*"))) == 3
    first, second, _ = datasets.load_dataset(str(folder))["train"]
    assert first["title"] == "=Tall"
    assert "Unseen" in first["html"]
    assert "Unseen" not in [element["text"] for element in first["elements"]]
    (picture,) = (element for element in second["elements"] if element["tag"] == "img")
    assert red_box(second["image"]) == picture["visible_box"]
    assert {e["parent"] for e in second["elements"]} <= {
        None,
        *(e["id"] for e in second["elements"]),
    }
    assert {found["class"] for found in second["objects"]} >= {"image", "text_input"}
    described = list(mlcroissant.Dataset(folder / "croissant.json").records("pages"))
    assert [(r["pages/top"], r["pages/image"].size) for r in described] == [
        (top, (1280, 800)) for top in (0, 800, 1100)
    ]


def test_webdataset_with_hidden_elements(export):
    import webdataset

    shards = [str(path) for path in export("webdataset", "--include-hidden").glob("data/*.tar")]
    (sample,) = webdataset.WebDataset(shards, shardshuffle=False)
    labels = json.loads(sample["json"])
    boxes = [found["box"] for found in labels["objects"] if found["class"] == "image"]
    assert boxes == [red_box(Image.open(io.BytesIO(sample["png"])))]
    assert [e["hidden"] for e in labels["elements"] if e["text"] == "Unseen"] == ["transparent"]
    assert b"Prices" in sample["html"]


def test_a_click_at_each_grounding_point_hits_the_named_element(export):
    folder, hits = export("grounding", "--tiles"), {}
    tops = {source["file"]: source["top"] for source in lines(folder / "sources.jsonl")}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.set_viewport_size({"width": 1280, "height": 800})
        for row in lines(folder / "train.jsonl"):
            page.goto(row["url"])
            page.evaluate("top => scrollTo(0, top)", tops[row["image"]])
            page.evaluate("() => { onclick = (e) => { window.hit = e.target.id; return false } }")
            page.mouse.click(*row["click"])
            hits[row["name"]] = page.evaluate("hit")
    assert hits == {"this year": "year", "Buy": "buy", "E-mail": "mail", "Last": "last"}


@pytest.mark.parametrize("kind", ["coco", "parquet", "webdataset"])
def test_the_same_store_and_options_give_the_same_bytes(crawled, export, tmp_path, kind):
    """The command's process has another hash seed than this one."""
    options = Options(format=kind, shares=(1.0, 0.0, 0.0), tiles=True)
    with Dataset.at(crawled.settings["STORE_URI"], crawled.settings["INDEX_URI"]) as dataset:
        exporter.export(dataset.store, dataset.index, tmp_path / "again", options)
    first, second = (
        {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
        for folder in (export(kind, "--tiles"), tmp_path / "again")
    )
    assert len(first) > 4
    assert first == second
