"""What `predict` makes of its image. It needs no torch."""

import pytest
from PIL import ExifTags, Image, ImageOps

from pagetruth.detector.errors import DetectorError
from pagetruth.detector.photos import read_input

SCREENS, DRAWINGS = ["text"], ["text", "paragraph"]


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_photograph_is_upright_and_its_boxes_are_in_its_own_pixels(tmp_path, orientation):
    upright, tags = Image.new("L", (3000, 4000)), Image.Exif()
    upright.paste(255, (400, 800, 1600, 1200))
    tags.update({ExifTags.Base.Make: "A phone", ExifTags.Base.Orientation: orientation})
    stored = upright.rotate({1: 0, 3: 180, 6: 90, 8: -90}[orientation], expand=True)
    stored.save(tmp_path / "photo.jpg", exif=tags)
    given = read_input(tmp_path / "photo.jpg", None, SCREENS)
    left, top, right, bottom = ImageOps.posterize(given.image, 1).getbbox()
    assert given.size == (3000, 4000)
    assert given.image.size == (750, 1000)
    assert given.in_original((left, top, right - left, bottom - top)) == (400, 800, 1200, 400)


@pytest.mark.parametrize(
    ("size", "scale", "classes", "expected"),
    [
        ((1280, 5000), None, SCREENS, (1280, 5000)),
        ((5000, 50), None, SCREENS, (1000, 10)),
        ((5000, 50), 2, SCREENS, (5000, 50)),
        ((400, 300), None, DRAWINGS, (1000, 750)),
        ((4000, 1), None, DRAWINGS, (1000, 1)),
    ],
)
def test_only_screenshots_keep_their_size(tmp_path, size, scale, classes, expected):
    Image.new("1", size).save(tmp_path / "image.png")
    assert read_input(tmp_path / "image.png", scale, classes).image.size == expected


def test_a_photograph_beyond_pillows_limit_is_read(tmp_path, monkeypatch):
    Image.new("L", (400, 300)).save(tmp_path / "photo.jpg")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_input(tmp_path / "photo.jpg", None, DRAWINGS).size == (400, 300)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_heic_is_refused_with_advice(tmp_path):
    (tmp_path / "photo.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(DetectorError, match="Save it as JPEG"):
        read_input(tmp_path / "photo.HEIC", None, DRAWINGS)
