"""Whether the page of `pagetruth-detector predict --html` keeps the controls and their order.

    python -m benchmarks.detected_pages EXPORT --split val --output FOLDER

A page is made from the true boxes of each image of a COCO export, and captured at 1280 and 390 px.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

import pagetruth
from pagetruth.detector.coco import read_split
from pagetruth.detector.page import Found, page_of
from pagetruth.records.geometry import centre, gaps, right, share_within
from pagetruth.records.record import Box, Record

ROLES = {name: name for name in ["button", "link", "tab", "checkbox", "radio", "switch", "slider"]}
ROLES |= {"text_input": "textbox", "select": "combobox"}
VIEWPORTS = ["desktop", "390x844"]


def precedes(a: Box, b: Box, axis: int) -> bool:
    """Whether `a` is plainly left of `b` in one row (axis 0), or above it in one column (1)."""
    along, across = gaps(a, b)[axis], gaps(a, b)[1 - axis]
    is_in_line = -across > min(a[3 - axis], b[3 - axis]) / 2
    is_apart = -along < min(a[2 + axis], b[2 + axis]) / 2
    return is_in_line and is_apart and centre(a)[axis] < centre(b)[axis]


def faults(detections: Sequence[Found], record: Record) -> Iterator[tuple[str, str]]:
    """Each fault's kind and place. The order is read from the boxes, with no code of the layout."""
    width = record.viewport.width
    for element in record.elements:
        if any(right(box) > width + 1 for box in [element.box, *element.lines] if box):
            yield "overflow", element.tag
        if element.style.position in {"absolute", "fixed"}:
            yield "position", element.tag

    wanted = {n: found for n, found in enumerate(detections) if found.name in ROLES}
    shown = {int(e.attributes.get("data-detection", -1)): e for e in record.elements if e.click}
    for n in wanted.keys() | shown.keys():
        if n not in wanted or n not in shown or shown[n].role != ROLES[wanted[n].name]:
            yield "controls", str(n)

    # A dialog has no order with the page behind it.
    dialogs = [found.box for found in detections if found.name == "dialog"]
    layer = {n: [share_within(f.box, box) > 0.8 for box in dialogs] for n, f in wanted.items()}
    for m, n in permutations(wanted.keys() & shown.keys(), 2):
        first, second = shown[m], shown[n]
        assert first.box and second.box
        for axis in (0, 1):
            if layer[m] == layer[n] and precedes(wanted[m].box, wanted[n].box, axis):
                # A narrow screen wraps rows, so only the document's order can hold there.
                is_moved = width > 640 and first.box[axis] >= second.box[axis]
                if first.id > second.id or is_moved:
                    yield "order", f"{m} before {n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("export", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--every", type=int, default=1, help="Take every nth image")
    parser.add_argument("--output", type=Path, help="A folder for the pages and their screenshots")
    given = parser.parse_args()
    split = read_split(given.export, given.split)
    pictures, failed = split.pictures[:: given.every], Counter[str]()
    with pagetruth.Capturer(popups="keep") as capturer:
        for picture in pictures:
            found = [Found(split.names[b.kind], b.box) for b in picture.boxes if not b.is_ignored]
            html, wrong = page_of(found, picture.path.name), dict[str, str]()
            for viewport in VIEWPORTS:
                shot = capturer.capture_html(html, viewport=viewport)
                wrong |= dict(faults(found, shot.record))
                if given.output:
                    given.output.mkdir(parents=True, exist_ok=True)
                    (given.output / f"{picture.id}.html").write_text(html)
                    (given.output / f"{picture.id}.{viewport}.png").write_bytes(shot.screenshot)
            if wrong:
                print(f"Image {picture.id}: {wrong}")
                failed.update(["any", *wrong])
    for kind in ["controls", "order", "overflow", "position", "any"]:
        print(f"{kind:<9} {len(pictures) - failed[kind]} of {len(pictures)} pass")


if __name__ == "__main__":
    main()
