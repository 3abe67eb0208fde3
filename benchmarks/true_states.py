"""Check that the actions of each stored state lead to it from its `before`.

    python -m benchmarks.true_states DATASET

It reads the JSON files alone, and shares no code with what makes them. Elements of two screens are
matched by their words or pictures. It also counts the most states of one site and viewport that
opened the same thing. Exits with 1 if a state is wrong.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROUNDING = 3
"""In screenshot pixels, for `scroll` against the deltas."""
DRIFT = 40
"""In CSS pixels, for elements. A header that shrinks or begins to stick moves them a little."""
FEWEST_WITNESSES, MANY = 3, 9


def faults_of(record: Json, before: Json | None) -> Iterator[str]:
    state = record["state"]
    if before is None:
        if state["before"]:
            yield "its before is missing"
        elif state["widget"] != "consent" and (state["kind"] != "scroll" or state["actions"]):
            yield "has no before, and is not a screen of the untouched page"
        return
    actions = state["actions"]
    if not actions:
        yield "has no actions"
    if state["kind"] != "scroll" and len(actions) > 1:
        yield "has more than one action"
    if actions and _misses_its_element(actions[0], before):
        yield "its first action misses its element"
    scrolls = [action for action in actions if action["type"] == "scroll"]
    # A scroll that names an element is of that element, and not of the page.
    down = sum(action["delta"][1] for action in scrolls if "element" not in action)
    recorded = state["scroll"] - before["state"]["scroll"]
    if abs(recorded - down) > ROUNDING:
        yield f"its actions scroll {down:g} px, and `scroll` differs by {recorded:g}"
    elif not any("element" in action for action in scrolls):
        yield from _faults_of_places(record, before, down)


def _misses_its_element(action: Json, before: Json) -> bool:
    if "element" not in action:
        return False
    box, (x, y) = before["elements"][action["element"]]["visible_box"], action["point"]
    return not (box and -1 <= x - box[0] <= box[2] + 1 and -1 <= y - box[1] <= box[3] + 1)


def _faults_of_places(record: Json, before: Json, down: float) -> Iterator[str]:
    # Screens that do not overlap share only the page's long boxes, and words by chance.
    overlaps = abs(down) < 0.9 * record["screenshot"]["height"]
    then, now = map(_tops if overlaps else _tops_of_long_boxes, (before, record))
    rises = [then[key] - now[key] for key in then.keys() & now.keys()]
    slack = DRIFT * record["viewport"]["scale"]
    if not (down or rises or _is_covered(record)) and min(len(then), len(now)) >= MANY:
        yield "shares nothing with its before"
    if len(rises) < (FEWEST_WITNESSES if overlaps else 1):
        return
    if any(abs(rise - down) <= slack for rise in rises):
        return
    rise, count = Counter(round(rise) for rise in rises).most_common(1)[0]
    is_pinned = bool(down) and overlaps and abs(rise) <= slack
    is_pushed = not down and 0 < -rise <= _height_of_news(record) + slack
    if count * 2 > len(rises) and not (is_pinned or is_pushed):
        yield f"its actions scroll {down:g} px, and its elements rose by {rise}"


def _tops_of_long_boxes(record: Json) -> dict[object, float]:
    least = 1.2 * record["screenshot"]["height"]
    long = (e for e in record["elements"] if e["box"] and e["box"][3] > least)
    return _unique([((e["tag"], e["box"][0], e["box"][2], e["parent"]), e["box"][1]) for e in long])


def _unique(found: list[tuple[object, float]]) -> dict[object, float]:
    counts = Counter(key for key, _ in found)
    return {key: top for key, top in found if counts[key] == 1}


def _tops(record: Json) -> dict[object, float]:
    """Of the elements that scroll with the page and can be told from all others."""
    pinned = set()
    found: list[tuple[object, float]] = []
    for element in record["elements"]:
        if element["parent"] in pinned or element["style"]["position"] in {"fixed", "sticky"}:
            is_frame_of_page = _holds_page(element, record) and element["parent"] not in pinned
            if not is_frame_of_page:
                pinned.add(element["id"])
                continue
        if element["box"] and (content := element["text"] or element["attributes"].get("src")):
            found.append(((element["tag"], content), element["box"][1]))
    return _unique(found)


def _holds_page(element: Json, record: Json) -> bool:
    """A smooth scroller moves the page inside a fixed frame."""
    height = record["screenshot"]["height"]
    return bool(element["box"] and element["box"][3] >= height) and any(
        other["box"] and other["box"][3] > 2 * height
        for other in record["elements"][element["id"] : element["id"] + 4]
    )


def _news(record: Json) -> list[list[float]]:
    boxes = (record["elements"][n]["visible_box"] for n in record["state"]["appeared"])
    return [box for box in boxes if box]


def _height_of_news(record: Json) -> float:
    boxes = _news(record) or [[0, 0, 0, 0]]
    return max(y + height for _, y, _, height in boxes) - min(y for _, y, _, _ in boxes)


def _is_covered(record: Json) -> bool:
    """A tab or a drawer may take the place of all that was there."""
    return record["state"]["widget"] in {"tab", "drawer", "dialog"}


def check(records: dict[str, Json]) -> dict[str, list[str]]:
    """The faults of those that have any. Records are by their names, without `.json`."""
    found = {
        name: list(faults_of(record, records.get(record["state"]["before"])))
        for name, record in records.items()
    }
    return {name: faults for name, faults in found.items() if faults}


def kind_of(record: Json) -> tuple[str, ...] | None:
    """What opened, apart from its numbers and quoted names. All dates are one kind of tooltip."""
    state = record["state"]
    words = " ".join(filter(None, (record["elements"][n]["text"] for n in state["appeared"])))
    if state["kind"] == "scroll" or not words:
        return None
    is_date = state["widget"] == "tooltip" and re.search(r"\b(19|20)\d\d\b", words)
    said = "a date" if is_date else re.sub(r'"[^"]*"|\d+', "", words)
    return record["viewport"]["name"], state["widget"], said


def main() -> int:
    kinds, wrong = Counter[str](), 0
    alike = Counter[tuple[str, ...]]()
    for folder in sorted(Path(sys.argv[1]).glob("data/*")):
        records = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.s*.json")}
        kinds.update(record["state"]["kind"] for record in records.values())
        alike.update((folder.name, *kind) for kind in map(kind_of, records.values()) if kind)
        for name, faults in sorted(check(records).items()):
            wrong += 1
            print(f"{folder.name}/{name}: {'; '.join(faults)}")
    if not kinds:
        sys.exit(f"{sys.argv[1]} has no states.")
    for (*_, widget, said), most in alike.most_common(1):
        print(f"The most states of one kind are {most}: {widget}, {said[:60]!r}")
    print(f"{wrong} of {kinds.total()} states are wrong; by kind there are {dict(kinds)}")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
