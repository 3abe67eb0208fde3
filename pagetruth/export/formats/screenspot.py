"""The files that eval_screenspot_pro.py reads, in likaixin2000/ScreenSpot-Pro-GUI-Grounding."""

import json
import math
from collections.abc import Iterator

from pagetruth.export.chat.rows import Row
from pagetruth.export.formats.cards import screenspot_card
from pagetruth.export.formats.points import PointWriter
from pagetruth.screens.visual import Look
from pagetruth.store.files import FileStore

_WORDLESS = {Look.ICON, Look.IMAGE, Look.CHECKBOX, Look.RADIO, Look.SWITCH, Look.SLIDER}


class ScreenSpotWriter(PointWriter):
    _card = staticmethod(screenspot_card)

    def _rewrite(self, split: str, rows: Iterator[Row], files: FileStore) -> None:
        # In ASCII, because the benchmark opens it in the locale's encoding.
        with self.path(f"annotations/{split}.json").open("w", encoding="ascii") as file:
            for number, row in enumerate(rows):
                file.write((",\n" if number else "[\n") + json.dumps(_annotation(row)))
            file.write("\n]\n")


def _annotation(row: Row) -> Row:
    (x, y, width, height), size = row["box"], row["size"]
    ends = map(min, (math.ceil(x + width), math.ceil(y + height)), size)
    is_icon = row["target"] in _WORDLESS or row["kind"] in {"icon", "intent"}
    return {
        "id": row["id"],
        "img_filename": row["images"][0].removeprefix("images/"),
        "img_size": size,
        "bbox": [math.floor(x), math.floor(y), *ends],
        "instruction": row["instruction"],
        "ui_type": "icon" if is_icon else "text",
        "application": row["site"],
        "platform": "web",
        "group": row["viewport"],
        **{name: row[name] for name in ("kind", "difficulty", "seen_in_train", "url")},
    }
