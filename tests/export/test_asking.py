"""Which of an application's controls are asked for, and in what words."""

from collections import defaultdict
from pathlib import Path

import msgspec
import pytest

import pagetruth
from pagetruth.export.chat.presets import PRESETS, Notation
from pagetruth.export.chat.questions import Questions
from pagetruth.screens.intents import intent_of
from pagetruth.screens.resolver import Resolver
from pagetruth.screens.screen import Screen
from pagetruth.screens.visual import RenderedPage, components_of


@pytest.fixture(scope="module")
def screen():
    shot = pagetruth.capture_html(Path(__file__).with_name("application.html").read_text("utf-8"))
    rendered = RenderedPage(shot.record, shot.image)
    return Screen(rendered, components_of(rendered), (0, 0, 1280, 800))


@pytest.fixture(scope="module")
def asked(screen):
    """By the control's id, the questions of many seeds."""
    found, notation = defaultdict(list), Notation(PRESETS["pixels"], (1280, 800), (1280, 800))
    for seed in range(12):
        questions = Questions(screen, screen.rendered.shown, notation, str(seed))
        for control in screen.controls:
            if control.click and (question := questions.about(control, "point")):
                found[control.element.attributes.get("id")].append(question)
    return found


@pytest.mark.parametrize(
    ("control", "instruction", "kind"),
    [
        ("bold", "Add bold text", "intent"),
        ("feed", "the icon for RSS Feed", "intent"),
        ("buoy", 'Copy hash in the row of "Paint the buoy"', "intent"),
        ("sort", 'the "Sort" dropdown', "text"),
        ("add", 'the "Add file" dropdown', "text"),
        ("type", 'the "Type" dropdown', "text"),
        ("size", 'the dropdown showing "Large"', "text"),
        ("mine", 'the "Assigned to you" option', "text"),
        ("counted", 'the "Issues 13" link', "text"),
        ("accented", 'the "Café crème" link', "text"),
        ("broken", 'the "All permissions" link', "text"),
        ("root", 'the checkbox in the row of "Pages"', "neighbour"),
        ("lamp", 'the switch for "Lamp"', "text"),
        ("rate", 'the "Tax rate" text field', "text"),
        ("arrow", 'the arrow of the "State" dropdown', "icon"),
        ("more", 'the "Small print" expander', "text"),
        ("dotted", 'the "Save as..." link', "text"),
        ("save", 'the "Keep draft" button', "text"),
    ],
)
def test_it_is_asked_for(asked, control, instruction, kind):
    assert (instruction, kind) in {(q.instruction, q.kind) for q in asked[control]}


@pytest.mark.parametrize("control", ["sort", "add", "type", "size", "state"])
def test_a_dropdown_is_always_called_one_by_its_words(asked, control):
    assert {(q.kind, q.target) for q in asked[control]} == {("text", "select")}


@pytest.mark.parametrize(
    ("control", "words"),
    [
        ("hinted", "At most thirty"),
        ("garbled", "Caf"),
        ("after_cut", "from the top"),
        ("flagged", "row of"),
        ("long", "and a place"),
        ("long", "…"),
        ("before", "Tide forecast"),
        ("padded", "Berth planner"),
        ("clamped", "Harbour master"),
        ("filed", "star"),
        ("reaction", "priya"),
        ("shaded", "Shipping"),
        ("root", "Root"),
        ("filter", 'labelled "Milestone"'),
    ],
)
def test_what_the_picture_does_not_say_is_not_quoted(screen, asked, control, words):
    assert any(e.attributes.get("id") == control for e in screen.rendered.shown)
    assert not [q.instruction for q in asked[control] if words in q.instruction]


@pytest.mark.parametrize(
    ("paragraph", "words"),
    [
        ("trailing", "opened pull request mara/logbook"),
        ("leading", "lily jumped just once"),
        ("joined", "a harbourmaster"),
        ("code", "load(file) it"),
        ("dotless", None),
        ("clipped", None),
    ],
)
def test_words_are_read_as_drawn_or_not_at_all(screen, paragraph, words):
    owner = next(e for e in screen.rendered.shown if e.attributes.get("id") == paragraph)
    assert screen.read(screen.rendered.parts(owner)) == words


def test_a_clear_checkbox_is_as_large_as_its_mark_and_not_its_cell(asked):
    assert {question.box[2:] for question in asked["root"]} == {(18, 18)}


def test_a_number_that_is_shown_twice_needs_a_place(asked):
    assert "text" not in {q.kind for q in asked["watchers"]}


def test_icons_that_look_alike_are_not_told_apart_by_unseen_names(asked):
    assert not [q.instruction for q in asked["slide1"] if q.instruction.endswith("harbour")]


def test_a_prompt_holds_its_instruction(asked):
    assert all(q.instruction in q.prompt for questions in asked.values() for q in questions)


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("Add bold text", ["bold"]),
        ("Remove", ["remove", "delete"]),
        ("Copy hash", ["pier", "buoy"]),
        ('the button to copy hash in the row of "Mend the pier"', ["pier"]),
        ("Remove in the bottom right corner", []),
        ("Add bold text in the top left corner", ["bold"]),
        ('the "Issues" link', ["issues", "counted"]),
        ("the first text field from the top", ["first"]),
        ("the second text field from the top", []),
    ],
)
def test_the_resolver_counts_what_means_or_looks_the_same(screen, phrase, meant):
    above_form = {"sort", "add", "type"}
    near = [e for e in screen.rendered.shown if e.attributes.get("id") not in above_form]
    assert [e.attributes["id"] for e in Resolver(near).resolve(phrase)] == meant


@pytest.mark.parametrize(
    ("name", "intent"),
    [
        ("Create…", "Create"),
        ('Rename Branch "main"', "Rename Branch 'main'"),
        ("Add Checkbox (checked)", "Add Checkbox (checked)"),
        ("Back to top button", "Back to top"),
        ("Click here to print", "print"),
        ("Shows a maximum of 30 users", ""),
        ("This post is official", ""),
        ("arrow-left", ""),
        ("close.svg", ""),
        ("Group 12", ""),
        ("Call ████████", ""),
    ],
)
def test_a_name_becomes_an_intent_or_is_dropped(screen, name, intent):
    bold = next(e for e in screen.rendered.shown if e.attributes.get("id") == "bold")
    assert intent_of(msgspec.structs.replace(bold, name=name), []) == intent
