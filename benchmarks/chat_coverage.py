"""How much of a store's controls its chat export asks for.

    python -m benchmarks.chat_coverage DATASET EXPORT [--audit N [--seed S] [--sheets FOLDER]]

What could be asked for is counted in the records, with no code of the export: every enabled control
that is whole on its screen and takes a click. Instances are counted on the export's images, and
distinct controls (by site, role and name) on all of the store's screens.
"""

import argparse
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from benchmarks.chat_audit import draw_sheets

Json = dict[str, Any]

CROWDED, NEEDED, LARGEST_ICON = 30, 15, 72
ICONS, OPTIONS, DROPDOWNS = "Named icon-only controls", "Menu options", "Dropdowns with words"
FIELDS = {"input", "select", "textarea", "option"}


def questions_in(export: Path) -> Iterator[Json]:
    """Those about one image, each with its `answer`, its `image` and that image's `source`."""
    for split in ("train", "val", "test"):
        for row in lines_of(export / f"{split}.jsonl"):
            answers = [said["content"] for said in row["messages"] if said["role"] == "assistant"]
            for question, answer in zip(row.get("turns") or [row], answers, strict=True):
                if len(row["images"]) == 1:
                    image = export / row["images"][0]
                    yield question | {"answer": answer, "image": image, "source": image.stem}


def lines_of(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []


def holds(box: list[float], x: float, y: float) -> bool:
    return box[0] <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3]


def controls_of(record: Json, top: float, height: float) -> list[Json]:
    """Each with the `words` inside its box, and its `group` in the table if it has one."""
    elements, found = record["elements"], {}
    for element in elements:
        box, state = element["visible_box"], element.get("state", {})
        is_whole = box and top <= box[1] <= top + height - box[3]
        is_usable = element.get("click") and not state.get("disabled")
        if is_whole and is_usable and element["visible_fraction"] > 0.9:
            found[element["id"]] = element | {"words": "", "has_picture": False}
    for element in elements:
        holder, box = element, element["visible_box"]
        while holder and box:
            control = found.get(holder["id"])
            if control and holds(control["visible_box"], box[0] + box[2] / 2, box[1] + box[3] / 2):
                is_icon = element["category"] == "icon"
                control["words"] += "" if is_icon else "".join(element["line_texts"])
                control["has_picture"] |= is_icon
            holder = None if holder["parent"] is None else elements[holder["parent"]]
    return [c | {"group": group_of(c, record["viewport"]["scale"])} for c in found.values()]


def group_of(control: Json, scale: float) -> str | None:
    role, opens = control["role"], control["attributes"].get("aria-haspopup")
    has_words = bool(re.search(r"\w", control["words"]))
    if role == "option" or role.startswith("menuitem"):
        return OPTIONS
    if control["tag"] == "select":
        return DROPDOWNS if role == "combobox" and control["state"].get("value") else None
    is_menu = opens in {"true", "menu", "listbox"} or control["attributes"].get("role") == "menu"
    if has_words:
        return DROPDOWNS if role == "combobox" or is_menu else None
    is_small = min(control["visible_box"][2:]) <= LARGEST_ICON * scale
    is_drawn = control["has_picture"] or max(control["visible_box"][2:]) <= LARGEST_ICON * scale
    is_icon = role in {"button", "link", "tab"} and control["tag"] not in FIELDS
    return ICONS if is_icon and is_small and is_drawn and control.get("name") else None


def is_asked(control: Json, questions: list[Json]) -> bool:
    """A dropdown counts only if it is called one, with quoted words."""
    said = [q["instruction"] for q in questions if holds(control["visible_box"], *q["place"])]
    if control["group"] == DROPDOWNS:
        return any(re.search(r'" dropdown|dropdown( \w+){1,3} "', words) for words in said)
    return bool(said)


def key_of(record: Json, control: Json) -> tuple[str, ...]:
    name = control["words"] if control["group"] == DROPDOWNS else control.get("name", "")
    return urlsplit(record["url"]).netloc, control["role"], name


def report(store: Path, export: Path) -> None:
    asked = defaultdict(list)
    for question in questions_in(export):
        if question.get("point"):
            asked[question["source"]].append(question)
    instances: dict[str | None, list[bool]] = defaultdict(list)
    distinct: dict[str | None, dict[tuple[str, ...], bool]] = defaultdict(dict)
    targets = []
    for source in lines_of(export / "sources.jsonl"):
        record, questions = json.loads((store / source["record"]).read_bytes()), asked[source["id"]]
        for question in questions:
            with Image.open(question["image"]) as image:
                across, down = source["width"] / image.width, source["height"] / image.height
            x, y = question["point"]
            question["place"] = x * across, y * down + source["top"]
        controls = controls_of(record, source["top"], source["height"])
        if len(controls) >= CROWDED:
            targets.append(len({tuple(question["box"]) for question in questions}))
        for control in controls:
            instances[control["group"]].append(is_found := is_asked(control, questions))
            known, key = distinct[control["group"]], key_of(record, control)
            known[key] = known.get(key, False) or is_found
    for file in (store / "data").rglob("*.json"):
        record = json.loads(file.read_bytes())
        for control in controls_of(record, 0, record["screenshot"]["height"]):
            distinct[control["group"]].setdefault(key_of(record, control), False)

    print("| | Instances | Distinct |\n| --- | --- | --- |")
    if targets:
        print(
            f"| Targets on a screen with {CROWDED} or more controls"
            f" | mean {statistics.mean(targets):.1f}, median {statistics.median(targets):g};"
            f" {NEEDED} or more on {share([n >= NEEDED for n in targets])} | |"
        )
    for group in (ICONS, OPTIONS, DROPDOWNS):
        print(f"| {group} | {share(instances[group])} | {share([*distinct[group].values()])} |")
    for group in (ICONS, OPTIONS, DROPDOWNS):
        if missed := [key[2][:40] for key, is_found in distinct[group].items() if not is_found]:
            print(f"\n{group} never asked for: {'; '.join(sorted(missed)[:40])}")


def share(found: list[bool]) -> str:
    return f"{sum(found)} of {len(found)} ({sum(found) / len(found):.0%})" if found else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("store", type=Path, help="A dataset in a folder")
    parser.add_argument("export", type=Path, help="Its chat export")
    parser.add_argument("--audit", type=int, metavar="N", help="Draw N random rows on sheets")
    parser.add_argument("--seed", type=int, default=0, help="Random seed for choosing those rows")
    parser.add_argument("--sheets", type=Path, default=Path("audit"), help="Folder for the sheets")
    given = parser.parse_args()
    if not (given.export / "sources.jsonl").exists():
        parser.error(f"{given.export} is no export: it has no sources.jsonl")
    report(given.store, given.export)
    if given.audit:
        draw_sheets(list(questions_in(given.export)), given.audit, given.seed, given.sheets)


if __name__ == "__main__":
    main()
