"""Reading replies, in the presets' own forms and as real models stray from them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagetruth.export.chat.answers import move_in, places_in, point_in, words_in
from pagetruth.export.chat.forms import Move
from pagetruth.export.chat.presets import PRESETS, Notation

SIZE = (1280, 800)
LABELS = ['the "(3, 4)" link', 'text "{"bbox_2d": [1, 2, 3, 4]}"', 'link "5" disk [1, 2]"', "図"]
FORMS = {type(form).__name__: form for p in PRESETS.values() for form in [p.agent_form or p.form]}
MOVES = [
    Move("click", [5, 7]),
    Move("hover", [5, 7]),
    Move("type", [], 'say "click (1, 2)"\nand \\ {"a": 1} down'),
    Move("type", [], " </think> "),
    Move("select", [5, 7], 'Size (3, 4) "up"'),
    Move("press", [], "ctrl+a"),
    Move("press", [], "ctrl++"),
    Move("press", [], "down"),
    Move("press", [], '"'),
    Move("scroll", [5, 7], pixels=(0, 1)),
    Move("scroll", [5, 7], pixels=(-1, -1)),
    Move("done", []),
]


@pytest.mark.parametrize("model", PRESETS)
@pytest.mark.parametrize("label", LABELS)
def test_a_preset_reads_its_own_point(model, label):
    reply = Notation(PRESETS[model], SIZE, SIZE).located(label, (640, 200))
    assert point_in(reply, PRESETS[model], SIZE) == (640, 200)


@pytest.mark.parametrize("model", [name for name, p in PRESETS.items() if not p.form.only_acts])
def test_a_preset_reads_its_own_list(model):
    entries = [(label, [10, 20, 30, 40 + n]) for n, label in enumerate(LABELS)]
    assert places_in(PRESETS[model].form.listed(entries)) == entries


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("move", MOVES)
def test_a_form_reads_its_own_move(form, move):
    assert move_in(FORMS[form].move(move)) == move


@pytest.mark.parametrize(
    "reply",
    [
        'the "Top 10" link(500,250)',  # a server drops special tokens
        "the link(400,200),(600,300)",
        '<think>Perhaps (1, 2).</think>\n{"point_2d": [500, 250]}',
        'Perhaps (1, 2).\n</think>\n\n```json\n[{"bbox_2d": [400, 200, 600, 300]}]\n```',
        '```json\n[\n {"point_2d": [\n 500,\n 250\n ], "label": "unclosed',
        '<tool_call>\n{"name": "computer_use", "arguments": {"coordinate": [500, 250]}\n',
        '{"name": "computer_use", "arguments": "{\\"coordinate\\": [500, 250]}"}',
        "{'point_2d': [500, 250]}",
        '{"x": "500", "y": 250}',
        '{"result": {"point_2d": [500, 250]}}',
        '<points x1="500" y1="250" alt="link">link</points>',
        "Thought: not (1, 2).\nAction: click(start_box='<|box_start|>(500,250)<|box_end|>')",
        "click(point='<point>500 250</point>')",
        "<code>pyautogui.click(x=500, y=250)</code>",
        "The link is at **(500, 250)**.",
        "500, 250",
        "(500, 250)\n(10, 10)",
    ],
)
def test_a_point_is_found_in_what_models_write(reply):
    assert point_in(reply, PRESETS["qwen3-vl"], SIZE) == (640, 200)


@pytest.mark.parametrize(
    "reply", ["", "Step 1 of 2.", "<think>At (1, 2)", "[1, 2, 3]", '{"point_2d": [NaN, 1e999]}']
)
def test_no_point_is_made_up(reply):
    assert point_in(reply, PRESETS["pixels"], SIZE) is None


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("I will submit.\npyautogui.hotkey('Control', 'Enter')", Move("press", [], "ctrl+enter")),
        ("hotkey(key='ctrl c')", Move("press", [], "ctrl+c")),
        ("Type the word.\nAction: type(content='rye')", Move("type", [], "rye")),
        ("pyautogui.scroll(-5)", Move("scroll", [], pixels=(0, 1))),
        ("Click at (5, 7).", Move("click", [5, 7])),
        ('{"action": "terminate", "status": "failure"}', Move("failure", [])),
        ("Click the button.", None),
    ],
)
def test_a_move_is_found_in_what_models_write(reply, move):
    assert move_in(reply) == move


@given(st.lists(st.sampled_from([*"{}[](),:\"'\n 1.-", '{"', "click", "x=", '"arguments":'])))
def test_no_reply_raises(pieces):
    for read in (places_in, move_in, words_in):
        read("".join(pieces))
