"""A small real training. `make test-training` installs torch and runs it."""

import json
import random
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw

from tests.support.web import ROOT

pytest.importorskip("torch")

import torch

from pagetruth.detector.coco import Labelled, Picture, Split
from pagetruth.detector.cores import cores_in, paint
from pagetruth.detector.network import Network
from pagetruth.detector.sharing import shared_classes

RELEASED_PARTS = {"backbone", "sides", "context", "merges", "head"}


def detector(*words, status=0):
    command = [sys.executable, "-m", "pagetruth.detector", *map(str, words)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def export(tmp_path):
    """Dark bars stand for text, and patches of noise for images."""
    rng, folder = random.Random(0), tmp_path / "export"
    (folder / "annotations").mkdir(parents=True)
    for split, count in [("train", 12), ("test", 4)]:
        (folder / "images" / split).mkdir(parents=True)
        images, boxes = [], []
        for n in range(count):
            image = Image.new("RGB", (512, 512), "white")
            for top in range(16, 450, 80):
                kind, x, width = rng.choice([1, 2]), rng.randrange(200), rng.randrange(80, 300)
                height = 24 if kind == 1 else 60
                ImageDraw.Draw(image).rectangle((x, top, x + width, top + height), "#222")
                if kind == 2:
                    noise = Image.frombytes("RGB", (9, 3), rng.randbytes(81))
                    image.paste(noise.resize((width + 1, height + 1)), (x, top))
                box = {"bbox": [x, top, width, height], "area": width * height, "iscrowd": 0}
                boxes.append({"id": len(boxes) + 1, "image_id": n, "category_id": kind} | box)
            image.save(folder / "images" / split / f"{n}.png")
            images.append({"id": n, "file_name": f"{n}.png"})
        names = [{"id": 1, "name": "text"}, {"id": 2, "name": "image"}]
        content = {"info": {}, "images": images, "annotations": boxes, "categories": names}
        (folder / "annotations" / f"{split}.json").write_text(json.dumps(content))
    return folder


def test_it_learns_resumes_evaluates_and_predicts(export, tmp_path):
    model = tmp_path / "model"
    detector("train", export, model, "--steps=2", "--batch=2", "--backbone=resnet18.a1_in1k")
    assert "from step 2" in detector("train", export, model, "--steps=50", "--batch=2")
    detector("evaluate", export, model)
    metrics = json.loads((model / "test" / "metrics.json").read_text())["classes"]
    assert min(metrics["text"]["ap50"], metrics["image"]["ap50"]) > 0.6, metrics
    assert Image.open(model / "test" / "0.png").width > 1024

    tall = Image.new("RGBA", (700, 4500))
    ImageDraw.Draw(tall).rectangle((100, 2036, 400, 2060), "#222")  # across two bands
    tall.save(tmp_path / "tall.png")
    detector("predict", tmp_path / "tall.png", model, "-o", tmp_path)
    best = json.loads((tmp_path / "tall.detected.json").read_text())["elements"][0]
    assert (best["class"], best["box"]) == ("text", pytest.approx([100, 2036, 300, 24], abs=10))
    assert (tmp_path / "tall.detected.png").exists()
    assert "Cannot read the image" in detector("predict", __file__, model, status=1)


def test_a_model_of_format_1_goes_on_training_and_predicts(export, tmp_path):
    """Its network has a map for each class, and its optimizer was another."""
    network, model = Network(["text", "image"], "resnet18.a1_in1k"), tmp_path / "model"
    assert network.head.weight.shape == (8, 48, 1, 1)
    assert {name.partition(".")[0] for name in network.state_dict()} == RELEASED_PARTS
    about = {"format": 1, "names": network.names, "backbone": network.backbone_name, "step": 7}
    model.mkdir()
    torch.save(about | {"weights": network.state_dict(), "optimizer": {}}, model / "detector.pt")
    assert "8 steps" in detector("train", export, model, "--steps=8", "--batch=2")
    image = export / "images" / "test" / "0.png"
    assert "Found" in detector("predict", image, model, "-o", tmp_path, "--html")
    assert "<main" in (tmp_path / "0.detected.html").read_text()


def test_classes_share_a_map_unless_they_lie_under_others(tmp_path):
    boxes = [
        (0, (10, 10, 90, 12)),
        (1, (10, 40, 60, 12)),
        (2, (0, 0, 120, 60)),
        (3, (0, 99, 400, 300)),
    ]
    picture = Picture(0, tmp_path, "", 1, [Labelled(*box) for box in boxes])
    split = Split(tmp_path, ["text", "link", "list", "image"], [1, 2, 3, 4], [picture])
    assert shared_classes(split) == [0, 1]


def test_an_unfinished_export_is_refused(tmp_path):
    assert "is not a finished" in detector("train", tmp_path, tmp_path / "model", status=1)


def test_touching_and_nested_boxes_come_back_from_their_cores():
    boxes = [(10, 10, 200, 8), (10, 18, 120, 8), (10, 40, 200, 150), (50, 80, 24, 24)]
    cores, _ = paint([Labelled(0, box) for box in boxes], 1, 256, 256, 1)
    found = [box for box, *_ in cores_in(cores[0])]
    assert found == [pytest.approx(box, abs=4) for box in boxes]
