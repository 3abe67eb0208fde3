"""What describes an export: a card for people and Hugging Face, and Croissant metadata."""

import html
from typing import Any

from pagetruth.export.notes import empty_splits, privacy_warning, split_notes
from pagetruth.export.report import Summary

COLUMNS = {
    "id": ("Text", "The capture, and the number of the tile if it is one"),
    "split": ("Text", "train, val or test"),
    "url": ("Text", "The URL asked for"),
    "final_url": ("Text", "Where it ended"),
    "site": ("Text", "The site"),
    "captured_at": ("Text", "When, in ISO 8601"),
    "record": ("Text", "The key of its record in the store"),
    "title": ("Text", "The page's title"),
    "language": ("Text", "The language that the page declares"),
    "viewport": ("Text", "The name of the viewport"),
    "scale": ("Float", "Image pixels to a CSS pixel"),
    "top": ("Integer", "Where the image starts in the page's screenshot"),
    "width": ("Integer", "Of the image"),
    "height": ("Integer", "Of the image"),
    "score": ("Float", "The quality classifier's score"),
    "profile": ("Text", "The locale, colour scheme and so on, as JSON; null for the default"),
    "columns": ("Text", "The seed list's other columns, as JSON"),
    "state": ("Text", "How a state was reached, as JSON; null for a page"),
    "html": ("Text", "The whole page as rendered"),
}
_NESTED = {
    "image": "The screenshot",
    "objects": "Detection targets: `class`, `box`, and whether to `ignore` it",
    "elements": "The DOM's elements; `attributes`, `state` and `style` are JSON",
}
_CHAT_COLUMNS = {
    "messages": "The question and its answer, in the model's own coordinates",
    "images": "Paths in this folder: one, or a screen before and after",
    "task": "point, box, name, read, list, action or absent",
    "kind": "What the question goes by",
    "difficulty": "easy, medium or hard",
    "instruction": "The phrase that names the target",
    "target": "What the target looks like",
    "box": "The target's [x, y, width, height], in the first image's pixels",
    "point": "Where a click lands on it, in the same pixels",
    "seen_in_train": "Whether a held-out row's instruction and place are also in `train`",
    "id": "The image's id in `sources.jsonl`, and a hash of the question",
    "url": "The page",
}
_STEP_COLUMNS = {
    "messages": "The goal, the earlier actions and the screen; then the next action",
    "images": "The screen, as a path in this folder",
    "task": "Always next_action",
    "kind": "The kind of trajectory",
    "instruction": "The goal",
    "action": "click, hover, type, press, scroll, select or done",
    "box": "The target's [x, y, width, height], in the image's pixels",
    "point": "Where the pointer is put, in the same pixels",
    "seen_in_train": "Whether a held-out row's goal and place are also in `train`",
    "trajectory": "Its id in `tasks.jsonl`",
    "step": "How many actions came before",
    "id": "The trajectory's id, and the step",
    "url": "The page that the screen shows",
}
_SCREENSPOT_COLUMNS = {
    "img_filename": "A path in `images/`",
    "img_size": "Its [width, height]",
    "bbox": "The target's [left, top, right, bottom], in the image's pixels",
    "ui_type": "icon for icons, pictures, checkboxes and the like, and otherwise text",
    "application": "The site",
    "platform": "Always web",
    "group": "The name of the viewport",
} | {
    name: _CHAT_COLUMNS[name]
    for name in ("instruction", "kind", "difficulty", "seen_in_train", "id", "url")
}
_RL_COLUMNS = {
    "prompt": "The question, for TRL",
    "verl_prompt": "The same with `<image>`, for verl's `data.prompt_key`",
    "images": "The screen",
    "data_source": "Always pagetruth",
    "ability": "Always grounding",
    "reward_model": "Its `ground_truth` is JSON, with the target's `box` as [x, y, width, height]",
    "extra_info": "The `id`, `instruction`, `url` and so on, and a right `answer`",
}
_PAIR_COLUMNS = {
    "id": "The capture, and the number of the section if it is one",
    "html": "The file of the HTML, whose assets are in `assets/`",
    "image": "The file of the picture",
    "picture": "`capture`, or `rendering` where masks or placeholders changed the look",
    "likeness": "The share of pixels that are alike in the capture and the HTML rendered again",
    "tokens": "The length of the HTML",
    "tokenizer": "What counted them",
    "viewport": "What to render it at",
    "url": "The page",
}
_DRAWN_PAIR_COLUMNS = {
    "id": "The capture, and the numbers of the section and the variant",
    "html": "The file of the HTML",
    "image": "The file of the drawing",
    "picture": "`wireframe` or `sketch`",
    "objects": _NESTED["objects"],
} | {name: _PAIR_COLUMNS[name] for name in ("tokens", "tokenizer", "url")}
_DRAWN_COLUMNS = {
    "image": "The drawing",
    "html": "Plain HTML of what was drawn",
    "elements": "Empty, since a drawing has only `objects`",
}
_FILTERS = {
    "redact": (
        "E-mail addresses, phone numbers, card numbers, keys and tokens were masked in text, HTML, "
        "URLs and pixels, going by their form or name. That misses names, postal addresses, faces, "
        "numbers in unusual forms or in words, and anything inside a picture or a canvas.",
        "Nothing was masked.",
    ),
    "adult_filter": (
        "Pages that mark themselves as adult, or use several explicit words, were left out. "
        "Pictures were not looked at, and most of the words are English.",
        "Adult pages were not filtered.",
    ),
}
_ABOUT = (
    "Screenshots of web pages, with labels read from each page's DOM and checked against its "
    "pixels by a program. Boxes are [x, y, width, height] in image pixels."
)
_ABOUT_DRAWINGS = (
    "Web pages drawn by a program from their DOM, in the style `{}`. No person drew or labelled "
    "them. Boxes are [x, y, width, height] in image pixels."
)
_QUESTIONS = (
    "Questions about screenshots of web pages, made by a program from each page's DOM. A second "
    "one found exactly one element for each instruction."
)
_RIGHTS = (
    "The pages belong to their owners and may show personal data. This export grants no licence."
)
_TERMS = ["column", "conformsTo", "extract", "field", "fileSet", "includes", "jsonPath"]
_TERMS += ["recordSet", "references", "source", "subField", "transform", "regex", "citeAs"]


def dataset_card(summary: Summary) -> str:
    splits = [split for split in summary.splits.values() if split.images]
    counts: dict[str, list[object]] = {
        f"Boxes of {name}": [split.classes[name] for split in splits]
        for name in summary.splits["train"].classes
    }
    title, files = "Web pages with element labels", "data/{}-*.parquet"
    return _card(
        summary, title, _about(summary), "object-detection", files, counts, _meanings(summary)
    )


def _about(summary: Summary) -> str:
    return _ABOUT_DRAWINGS.format(style) if (style := summary.options.get("style")) else _ABOUT


def _meanings(summary: Summary) -> dict[str, str]:
    meanings = {name: meaning for name, (_, meaning) in COLUMNS.items()} | _NESTED
    return meanings | (_DRAWN_COLUMNS if summary.options.get("style") else {})


def chat_card(summary: Summary) -> str:
    counts, about = {"Rows": _by_split(summary, "{}")}, f"{_QUESTIONS} {_how_to_train(summary)}"
    title, columns = "Conversations about web pages", dict(_CHAT_COLUMNS)
    if any(name.startswith("turns ") for name in summary.rows):
        columns["turns"] = "For each question in order, its `id` and the columns that describe it"
    if any(name.startswith("paraphrase ") for name in summary.rows):
        columns["original_instruction"] = "The checked phrase, which a language model reworded"
    return _card(summary, title, about, "image-text-to-text", "{}.jsonl", counts, columns)


def screenspot_card(summary: Summary) -> str:
    about = f"{_QUESTIONS} The files have ScreenSpot-Pro's format, and its `--task` is a split."
    counts, files = {"Rows": _by_split(summary, "{}")}, "annotations/{}.json"
    title = "Controls to find on web pages"
    return _card(summary, title, about, "image-text-to-text", files, counts, _SCREENSPOT_COLUMNS)


def rl_card(summary: Summary) -> str:
    about = f"{_QUESTIONS} The reward, for verl and TRL, is in `pagetruth.rewards`."
    title, counts = "Controls to click on web pages", {"Rows": _by_split(summary, "{}")}
    return _card(summary, title, about, "image-text-to-text", "{}.parquet", counts, _RL_COLUMNS)


def tasks_card(summary: Summary) -> str:
    counts = {
        "Trajectories": _by_split(summary, "trajectories {}"),
        "Rows": _by_split(summary, "{}"),
    }
    about = (
        "Goals on web pages, with a row for each action that leads there and one that says it is "
        "done. `tasks.jsonl` has each trajectory whole, in CSS pixels. Those with `is_replayed` "
        "were made by a program and proved by a replay, and the values typed in them are made up "
        "and not masked. The others were recorded from scripts. `select`, which chooses an option "
        f"of a native dropdown, is an addition to the model's own actions. {_how_to_train(summary)}"
    )
    title = "Tasks on web pages"
    return _card(summary, title, about, "image-text-to-text", "{}.jsonl", counts, _STEP_COLUMNS)


def _by_split(summary: Summary, count: str) -> list[object]:
    return [summary.rows[count.format(n)] for n, split in summary.splits.items() if split.images]


def _how_to_train(summary: Summary) -> str:
    return (
        "To train in LLaMA-Factory, add the lines of `llamafactory.yaml` to your own: by default "
        "it shrinks images and cuts long rows. For ms-swift, set `ROOT_IMAGE_DIR` to this folder "
        f"and give `--max_length {summary.training['cutoff_len']}`."
    )


def pairs_card(summary: Summary) -> str:
    about = "Pictures of web pages, each beside HTML that stands alone and was rendered again."
    title = "Web pages and their code"
    return _card(summary, title, about, "image-to-text", "{}.jsonl", {}, _PAIR_COLUMNS)


def drawn_pairs_card(summary: Summary) -> str:
    about = f"{_about(summary)} Each is beside plain HTML of what was drawn."
    title = "Drawings of web pages and their code"
    return _card(summary, title, about, "image-to-text", "{}.jsonl", {}, _DRAWN_PAIR_COLUMNS)


def _card(
    summary: Summary,
    title: str,
    about: str,
    task: str,
    files: str,
    counts: dict[str, list[object]],
    columns: dict[str, str],
) -> str:
    splits = {name: split for name, split in summary.splits.items() if split.images}
    lines = ["---", f"task_categories: [{task}]", "configs:", "- config_name: default"]
    lines += ["  data_files:"]
    for name in splits:
        shown = "validation" if name == "val" else name
        lines += [f"  - split: {shown}", f"    path: {files.format(name)}"]
    lines += ["---", "", f"# {title}", "", about, ""]
    period = f"{summary.first_capture[:10]} to {summary.last_capture[:10]}"
    lines += [f"Captured from {period}, and exported by Pagetruth {summary.pagetruth}. {_RIGHTS}"]
    if summary.signed_in:
        lines += ["", privacy_warning(summary)]
    for option, (if_on, if_off) in _FILTERS.items():
        lines += ["", if_on if summary.options.get(option) else if_off]
    lines += ["", "![Some of the images, with their labels](contact-sheet.png)"]
    sizes: dict[str, list[object]] = {
        "Images": [split.images for split in splits.values()],
        "Sites": [split.sites for split in splits.values()],
    }
    lines += _table(["Count", *splits], sizes | counts)
    lines += [
        line for note in [*split_notes(summary), *empty_splits(summary)] for line in ("", note)
    ]
    lines += _table(["Column", "Meaning"], {name: [text] for name, text in columns.items()})
    lines += _table(["Left out as", "Count"], {why: [n] for why, n in summary.filtered.items()})
    lines += ["", "`sources.jsonl` and `filtered.jsonl` account for each capture.", ""]
    return "\n".join(lines)


def _table(header: list[str], rows: dict[str, list[object]]) -> list[str]:
    cells: list[list[Any]] = [header, ["---"] * len(header)]
    cells += ([name, *row] for name, row in rows.items())
    escaped = ([html.escape(str(c), quote=False).replace("|", r"\|") for c in row] for row in cells)
    return ["", *(f"| {' | '.join(row)} |" for row in escaped)]


def croissant(summary: Summary) -> dict[str, Any]:
    def field(name: str, kind: str, meaning: str, path: str | None = None) -> dict[str, Any]:
        source = {"fileSet": {"@id": "shards"}, "extract": {"column": name}}
        return {
            "@type": "cr:Field",
            "@id": f"pages/{name}",
            "description": meaning,
            "dataType": f"sc:{kind}",
            "source": source | ({"transform": {"jsonPath": path}} if path else {}),
        }

    meanings = _meanings(summary)
    fields = [field(name, kind, meanings[name]) for name, (kind, _) in COLUMNS.items()]
    fields.append(field("image", "ImageObject", meanings["image"], "bytes"))
    return {
        "@context": {
            "@language": "en",
            "@vocab": "https://schema.org/",
            "sc": "https://schema.org/",
            "cr": "http://mlcommons.org/croissant/",
            **{term: f"cr:{term}" for term in _TERMS},
            "conformsTo": "http://purl.org/dc/terms/conformsTo",
            "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        },
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "web-pages-with-element-labels",
        "description": f"{_about(summary)} {_RIGHTS}"
        + f" {privacy_warning(summary)}" * bool(summary.signed_in),
        "datePublished": summary.last_capture[:10],
        "version": "1.0.0",
        "distribution": [
            {
                "@type": "cr:FileSet",
                "@id": "shards",
                "encodingFormat": "application/x-parquet",
                "includes": "data/*.parquet",
            }
        ],
        "recordSet": [{"@type": "cr:RecordSet", "@id": "pages", "field": fields}],
    }
