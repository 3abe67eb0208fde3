"""Reading a model's reply: the reverse of `forms` and `computer_use`.

Models stray into each other's forms, so all forms are read whatever the preset. Only the unit of
the numbers comes from the preset: guessing it would hide a model that answers in another.
"""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from pagetruth.export.chat.forms import Move, Numbers
from pagetruth.export.chat.keys import keys_of
from pagetruth.export.chat.presets import Point, Preset, Size

Call = dict[str, Any]
_N = r"-?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:e-\d+)?"
_PAIR = rf"{_N}\s*,\s*{_N}"
_PLACE = re.compile(
    rf"[(\[]\s*{_PAIR}\s*(?:[)\]]\s*,\s*[(\[]\s*{_PAIR}\s*|,\s*{_PAIR}\s*)?[)\]]"
    rf"|\bx1?[\"']?\s*[=:]\s*[\"']?{_N}[\"']?[\s,]+[\"']?y1?[\"']?\s*[=:]\s*[\"']?{_N}"
    rf"|<(?:point|bbox|box)>\s*{_N}(?:[\s,]+{_N}){{1,3}}"
    rf"|^\s*{_N}(?:[ ,]+{_N}){{1,3}}\s*$",
    re.IGNORECASE,
)
_NUMBER = re.compile(rf"(?<![xyXY]){_N}")
_THOUGHT = re.compile(
    r"\A\s*<think>.*?(?:</think>|\Z)|\A.*?</think>\n|\A\s*Thought:.*?\nAction:", re.DOTALL
)
_TAGS = re.compile(r"<\|\w+\|>|</?(?:code|answer)>|<end_of_utterance>|^```\w*$", re.MULTILINE)
_FUNCTION = re.compile(r"(?:\w+\.)?(\w+\(.*\))")
_COMMAND = re.compile(r'([A-Za-z_]+)\b *(".*")?(.*)')
_CAPTION = re.compile(r"^(?:Step \d+|Action): *", re.MULTILINE)
_WAY = re.compile(r"\b(up|down|left|right)\b", re.IGNORECASE)
_WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_PLACE_KEYS = ["point_2d", "bbox_2d", "coordinate", "point", "bbox", "box", "start_box", "position"]
_VERBS = {
    name: verb
    for verb, names in {
        "click": "click left_click tap",
        "hover": "hover mouse_move move_mouse moveto",
        "type": "type write typewrite",
        "press": "press key hotkey",
        "select": "select",
        "scroll": "scroll hscroll",
        "done": "done terminate final_answer finished",
        "other": "right_click middle_click double_click triple_click left_click_drag drag wait "
        "swipe long_press",
    }.items()
    for name in names.split()
}


def point_in(reply: str, preset: Preset, image: Size) -> Point | None:
    """The reply's first place, in the image's pixels. A box counts as its centre."""
    places = places_in(reply)
    return middle(preset.in_pixels(places[0][1], image)) if places else None


def middle(numbers: Numbers) -> Point:
    return (numbers[0] + numbers[-2]) / 2, (numbers[1] + numbers[-1]) / 2


def places_in(reply: str) -> list[tuple[str, Numbers]]:
    """Each point or box with its label, in the model's own coordinates."""
    reply = _THOUGHT.sub("", reply, count=1)
    calls = list(_objects(reply))
    places = [(str(c.get("label", "")), numbers) for c in calls if (numbers := _place_of(c))]
    if places or any(call["action"] for call in calls):
        return places
    reply = reply.replace("<|box_end|>", "\n")
    # A list that is spread over lines is joined. A label comes first, and may hold numbers too.
    reply = re.sub(r"\[[-\d.,\s]+\]", lambda found: " ".join(found[0].split()), reply)
    lasts = ([*_PLACE.finditer(line)][-1:] for line in _TAGS.sub("", reply).split("\n"))
    places = [(m.string[: m.start()].strip(), _numbers(m[0])) for last in lasts for m in last]
    return [(label, numbers) for label, numbers in places if numbers]


def words_in(reply: str) -> str:
    """What it says, without its thinking or a tool call around it."""
    reply = _THOUGHT.sub("", reply, count=1)
    for call in _objects(reply):
        if call.get("action") == "answer":
            return str(call.get("text", ""))
    return _TAGS.sub("", reply).strip()


def move_in(reply: str) -> Move | None:
    """Its first action. `pixels` has only the signs of a scroll, and keys are PyAutoGUI's."""
    reply = _THOUGHT.sub("", reply, count=1)
    lines = [line.strip(" \t\r`*") for line in _CAPTION.sub("", _TAGS.sub("", reply)).split("\n")]
    # The strictest form first, since a sentence before a call may also start with a verb.
    forms = _objects(reply), map(_function, lines), map(_command, lines)
    found = ([move for call in calls if call and (move := _move(call))] for calls in forms)
    if not (moves := next(filter(None, found), None)):
        return None
    # One scroll may be written as a move of the pointer, and a turn of the wheel for each axis.
    turns = moves[moves[0].verb == "hover" :][:2]
    if not turns or turns[0].verb != "scroll":
        return moves[0]
    across, down = (next((t.pixels[n] for t in turns if t.pixels[n]), 0) for n in (0, 1))
    return Move("scroll", moves[0].point, pixels=(across, down))


def _objects(reply: str) -> Iterator[Call]:
    """JSON objects, or a tool call's arguments. Those within quotes are a page's words."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for brace in re.finditer(r'\{\s*"', reply):
        start = brace.start()
        if start < end or reply.count('"', max(end, reply.rfind("\n", 0, start)), start) % 2:
            continue
        with contextlib.suppress(ValueError, RecursionError):
            found, end = decoder.raw_decode(reply, start)
            inner = found.get("arguments", found)
            inner = json.loads(inner) if isinstance(inner, str) else inner
            if isinstance(inner, dict):
                yield {"action": found.get("name")} | inner


def _function(line: str) -> Call | None:
    if not (found := _FUNCTION.fullmatch(line)):
        return None
    errors = SyntaxError, ValueError, TypeError, RecursionError, MemoryError
    with contextlib.suppress(*errors), warnings.catch_warnings(action="ignore"):
        node = ast.parse(found[1], mode="eval").body
        if isinstance(node, ast.Call):
            bare = [ast.literal_eval(each) for each in node.args]
            words = [each for each in bare if isinstance(each, str)]
            call: Call = {"action": line.partition("(")[0].rpartition(".")[2], "position": bare}
            call |= {"text": "".join(words), "keys": words or (bare and bare[0])}
            if len(bare) == 1:
                call["pixels"] = bare[0]
            return call | {str(k.arg): ast.literal_eval(k.value) for k in node.keywords}
    return None


def _command(line: str) -> Call | None:
    if not (found := _COMMAND.fullmatch(line)):
        return None
    verb, quoted, rest = found.groups()
    text = quoted[1:-1] if quoted else rest.strip()
    with contextlib.suppress(ValueError):
        text = json.loads(quoted or "")
    return {"action": verb, "text": text, "keys": text, "direction": rest, "position": rest}


def _move(call: Call) -> Move | None:
    name = str(call.get("action")).lower()
    if name not in _VERBS:
        return None
    verb, text = _VERBS[name], str(call.get("content", call.get("text", "")))
    point = list(middle(place)) if (place := _place_of(call)) else []
    match verb:
        case "click" | "hover" | "select":
            return Move(verb, point, text if verb == "select" else "") if point else None
        case "type":
            return Move(verb, [], text)
        case "press":
            keys = call.get("key") or call.get("keys") or text
            keys = "+".join(map(str, keys)) if isinstance(keys, list) else str(keys)
            return Move(verb, [], "+".join(keys_of(re.sub(r"(?<=\w) +(?=\w)", "+", keys))))
        case "scroll":
            return Move(verb, point, pixels=_signs(call, name))
        case "done" if call.get("status", text) == "failure":
            return Move("failure", [])
    return Move(verb, [])


def _signs(call: Call, name: str) -> tuple[int, int]:
    said = _WAY.findall(f"{call.get('direction', '')} {call.get('text', '')}")
    if ways := {_WAYS[way.lower()] for way in said}:
        return sum(way[0] for way in ways), sum(way[1] for way in ways)
    turn = call.get("pixels")
    sign = (turn > 0) - (turn < 0) if isinstance(turn, int | float) else 0
    return (sign, 0) if name == "hscroll" else (0, -sign)


def _place_of(call: Call) -> Numbers:
    pairs = [[call.get(key) for key in keys] for keys in (["x", "y"], ["x1", "y1", "x2", "y2"])]
    for value in [*pairs, *(call.get(key) for key in _PLACE_KEYS)]:
        if found := _PLACE.search(re.sub("['\"]", "", str(value))):
            return _numbers(found[0])
    return []


def _numbers(place: str) -> Numbers:
    numbers = [float(number) for number in _NUMBER.findall(place)]
    return numbers if len(numbers) in {2, 4} else []
