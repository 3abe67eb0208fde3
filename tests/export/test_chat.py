"""Conversations: what they ask, and that each instruction means one element."""

import ast
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import pagetruth
from benchmarks.chat_audit import draw_sheets
from benchmarks.chat_coverage import questions_in
from pagetruth.export.chat.presets import PRESETS, Notation
from pagetruth.export.chat.reading import listing
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.geometry import holds
from pagetruth.screens import resolver
from pagetruth.screens.phrases import Phrases
from pagetruth.screens.resolver import Resolver
from pagetruth.screens.screen import Screen
from pagetruth.screens.visual import RenderedPage, components_of
from tests.export.exporting import lines


@pytest.fixture
def rows(shop, tmp_path):
    def rows(model="pixels", **chosen):
        options = Options(
            format="chat",
            shares=(1, 0, 0),
            include_unfit=True,
            chat=ChatOptions(model=model, **chosen),
        )
        export(shop.dataset.store, shop.dataset.index, tmp_path / model, options)
        return lines(tmp_path / model / "train.jsonl")

    return rows


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ('the "Add to cart" button', ["rye", "spelt"]),
        ('the "Add to cart" button under "Rye loaf"', ["rye"]),
        ('the "Add to cart" button above "Rye loaf"', []),
        ('the button that says "Add to cart" in the "Spelt roll" card', ["spelt"]),
        ('the second "Add to cart" button from the left', ["spelt"]),
        ('the second "Add to cart" button from the top', []),
        ('the second checkbox from the top in the "Filters" section', ["seeded"]),
        ("the checked checkbox", ["seeded"]),
        ('the text field labelled "Street"', ["street"]),
        ("the search icon", ["search"]),
        ("the slider", ["slider"]),
        ('the "Secret recipes" link', []),
    ],
)
def test_the_resolver(shop, phrase, meant):
    found = Resolver(shop.capture.record.elements).resolve(phrase)
    assert [element.attributes["id"] for element in found] == meant


def test_the_resolver_shares_no_code_with_the_generator():
    files = Path(resolver.__file__).parent.glob("*.py")
    tree = ast.parse("\n".join(file.read_text() for file in files))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    others = {name for name in imported if not name.startswith(resolver.__name__)}
    assert {name for name in others if name.startswith("pagetruth")} == {"pagetruth.records.record"}


def test_every_kind_of_phrase_is_made_and_can_be_read(shop):
    scene = RenderedPage(shop.capture.record, shop.image)
    screen, check = Screen(scene, components_of(scene), (0, 0, 1280, 800)), Resolver(scene.shown)
    proven = {
        phrase
        for seed in range(4)
        for control in screen.controls
        for phrase in Phrases(screen, random.Random(seed)).for_control(control)
        if check.resolve(phrase.text) == [control.element]
    }
    kinds = {"text", "icon", "intent", "role", "state", "container", "order", "neighbour"}
    assert {phrase.kind for phrase in proven} == kinds
    assert any(re.search(r'Add to cart.* (under|below) "Rye loaf"', p.text) for p in proven)


def test_the_mix_has_repeated_controls_few_links_and_nothing_unfit(shop, rows):
    found = rows(rows_per_image=100)
    said = " ".join(row["instruction"] for row in found if row["task"] != "absent")
    assert "Add to cart" in said
    assert re.search("search icon|Search|button to search", said)
    assert not re.search("Pay later|Nothing|close|Secret|█", said)
    assert 0 < Counter(row["target"] for row in found)["link"] < len(found) / 3
    assert all(holds(row["box"], row["point"]) for row in found if "point" in row)
    assert all(row["url"].endswith("/") for row in found), "the adult page is left out"


def test_an_id_means_one_question_whatever_the_options(rows):
    def asked(found):
        questions = [question for row in found for question in row.get("turns", [row])]
        assert len({question["id"] for question in questions}) == len(questions)
        return {
            (q["id"], (q["id"].rpartition("-")[0], q["task"], q["instruction"]))
            for q in questions
            if q["task"] in {"point", "box"}
        }

    usual, capped = asked(rows()), asked(rows("qwen2.5-vl", rows_per_site=30, rows_per_image=12))
    packed, points = asked(rows("smolvlm", turns=8)), asked(rows("qwen3-vl-agent"))
    assert usual & capped
    assert usual & packed
    assert usual & points
    pairs = usual | capped | packed | points
    assert len({name for name, _ in pairs}) == len(pairs)
    assert len({question for _, question in pairs}) == len(pairs)


def test_caps(rows):
    found = rows(rows_per_image=2, rows_per_site=5)
    assert len(found) == 5
    assert max(Counter(row["images"][-1] for row in found).values()) == 2


def test_reading_acting_and_what_is_not_there(shop, rows):
    found = rows(tasks=("read", "action", "absent"), rows_per_image=100)
    answers = [row["messages"][1]["content"] for row in found]
    assert (
        "Our ovens are lit at four, and the first loaves leave them, crackling, at six." in answers
    )
    (action,) = (row for row in found if row["task"] == "action")
    assert len(set(action["images"])) == 2
    assert action["messages"][0]["content"].count("<image>") == 2
    assert holds(shop.by_id["opener"].box, ast.literal_eval(action["messages"][1]["content"][6:]))
    kinds = {
        row["instruction"].split('"')[1]: row["kind"] for row in found if row["task"] == "absent"
    }
    assert kinds["Pay later"] == "disabled"
    assert kinds["Secret recipes"] == "hidden"
    assert kinds["Imprint"] == "absent"


def test_a_screen_is_listed_in_reading_order(shop, tmp_path):
    chat = ChatOptions(model="pixels", tasks=("list",))
    options = Options(
        format="chat", shares=(1, 0, 0), include_unfit=True, adult_filter=False, chat=chat
    )
    export(shop.dataset.store, shop.dataset.index, tmp_path / "out", options)
    row = next(r for r in lines(tmp_path / "out" / "train.jsonl") if r["url"].endswith("late"))
    names = [line.partition(" [")[0] for line in row["messages"][1]["content"].splitlines()]
    assert names == [
        'heading "Late"',
        'text "Left one"',
        'text "Left two"',
        'text "Right"',
        'button "Enter"',
    ]


def test_the_files_load_as_trainers_load_them(shop, tmp_path):
    import datasets

    folder = shop.export("chat", "--model=Qwen2.5-VL", "--tasks=box")
    described = json.loads((folder / "dataset_info.json").read_text())["pagetruth_train"]
    file = str(folder / described["file_name"])
    loaded = datasets.Dataset.from_json(file, cache_dir=str(tmp_path))
    assert len(loaded) > 8
    assert "image_max_pixels: 987840" in (folder / "llamafactory.yaml").read_text()
    for row in loaded:
        assert Image.open(folder / row["images"][0]).size == (1260, 784)
        (answer,) = json.loads(row["messages"][1]["content"].strip("`json"))
        x, y, width, height = row["box"]
        assert answer["bbox_2d"] == pytest.approx([x, y, x + width, y + height], abs=0.7)
    assert "misses names" in (folder / "README.md").read_text()


@pytest.mark.parametrize(
    ("model", "size", "answer"),
    [
        (
            "qwen2-vl",
            (1260, 784),
            "<|object_ref_start|>it<|object_ref_end|><|box_start|>(500,250),(600,300)<|box_end|>",
        ),
        (
            "qwen2.5-vl",
            (1260, 784),
            '```json\n[\n\t{"bbox_2d": [630, 196, 756, 235], "label": "it"}\n]\n```',
        ),
        (
            "qwen3-vl",
            (1280, 800),
            '```json\n[\n\t{"bbox_2d": [500, 250, 600, 300], "label": "it"}\n]\n```',
        ),
        ("pixels", (1280, 800), "[640, 200, 768, 240]"),
        ("normalized", (1280, 800), "[0.5, 0.25, 0.6, 0.3]"),
    ],
)
def test_each_models_size_and_answer(model, size, answer):
    preset = PRESETS[model]
    assert preset.size_for((1280, 800), None) == size
    assert Notation(preset, (1280, 800), size).located("it", (640, 200, 128, 40)) == answer


@given(st.integers(200, 8192), st.integers(200, 8192), st.sampled_from(["qwen2-vl", "qwen3-vl"]))
def test_a_processor_would_keep_the_size(width, height, model):
    preset = PRESETS[model]
    across, down = preset.size_for((width, height), None)
    assert across % preset.patch == down % preset.patch == 0
    assert preset.least_pixels <= across * down <= 1280 * preset.patch**2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["chat"], "chat needs --model"),
        (["chat", "--model=gpt"], "--model must be one of qwen2-vl"),
        (["coco", "--model=pixels"], "--model is not for coco"),
    ],
)
def test_refusals(shop, words, message):
    assert message in shop.export(*words, status=2)


def test_superscripts_are_read_in_place_and_only_a_dropdown_is_called_one():
    shot = pagetruth.capture_html(
        """<p id=words>Rye is a grass<sup style=font-size:60%>[1]</sup> and<br>a cereal
        <span style=margin-left:60px>too</span></p><select id=one><option>Rye</select>
        <select multiple><option>Rye<option>Spelt</select>
        <div role=listbox style="height:300px;border:1px solid">A slide</div>"""
    )
    scene = RenderedPage(shot.record, shot.image)
    screen = Screen(scene, components_of(scene), (0, 0, 1280, 800))
    words = next(e for e in scene.shown if e.tag == "p")
    assert screen.read(scene.parts(words)) == "Rye is a grass[1] and\na cereal too"
    assert [c.look for c in screen.controls if c.click] == ["select", "menu", "menu"]
    names = [name for name, _ in listing(screen)]
    assert names.count("dropdown") == 1
    assert names.count("list box") == 1


def test_an_action_is_asked_though_the_screen_before_has_no_row(rows):
    assert [row["kind"] for row in rows(tasks=("action",))] == ["click"]


def test_the_audit_draws_rows_with_no_point_or_no_box(rows, tmp_path):
    found = rows(tasks=("read", "absent"))
    draw_sheets(list(questions_in(tmp_path / "pixels")), len(found), 0, tmp_path / "audit")
    claims = (tmp_path / "audit" / "rows.tsv").read_text("utf-8").splitlines()
    assert {claim.split()[2].strip(":") for claim in claims} == {"read", "absent"}
    assert len(claims) == len(found)
