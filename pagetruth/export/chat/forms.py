"""The forms in which models answer. Numbers are already in the model's own coordinates."""

import json
from typing import NamedTuple

from pagetruth.export.chat.keys import keys_of

Numbers = list[float]
"""A point, or a box as two corners."""


class Move(NamedTuple):
    """One step of a trajectory, or `done`."""

    verb: str
    point: Numbers
    text: str = ""
    """What is typed or selected, or the key by Playwright's name."""
    pixels: tuple[int, int] = (0, 0)
    """A scroll to the right and downwards, in the image's pixels."""
    screens: tuple[float, float] = (0, 0)
    """The same, in shares of the screen."""

    def scrolls(self) -> list[tuple[str, int, float]]:
        """The direction and distance along each axis on which it moves."""
        axes = zip((("left", "right"), ("up", "down")), self.pixels, self.screens, strict=True)
        return [
            (ways[pixels > 0], abs(pixels), abs(share)) for ways, pixels, share in axes if pixels
        ]


class Plain:
    system = ""
    """The system prompt, if the model needs one."""
    only_acts = False
    """Whether each answer is a step of an agent, which cannot hold a box."""

    def place(self, numbers: Numbers) -> str:
        return str(numbers if len(numbers) == 4 else tuple(numbers))

    def located(self, name: str, numbers: Numbers) -> str:
        return self.place(numbers)

    def listed(self, entries: list[tuple[str, Numbers]]) -> str:
        return "\n".join(f"{name} {self.place(numbers)}" for name, numbers in entries)

    def action(self, verb: str, point: Numbers) -> str:
        return f"{verb} {self.place(point)}"

    def scroll(self, distance: int) -> str:
        """`distance` is positive downwards, as a browser's wheel is."""
        return f"scroll {_direction(distance)}"

    def said(self, words: str) -> str:
        return words

    def system_for_moves(self, resolution: tuple[int, int]) -> str:
        return ""

    def move_prompt(self, goal: str, earlier: list[Move]) -> str:
        steps = (" ".join(self.move(move).splitlines()) for move in earlier)
        listed = "\n".join(f"Step {number}: {step}" for number, step in enumerate(steps, 1))
        return f"Instruction: {goal}\n\nPrevious actions:\n{listed or 'None'}"

    def move(self, move: Move) -> str:
        quoted = json.dumps(move.text, ensure_ascii=False)
        match move.verb:
            case "type":
                return f"type {quoted}"
            case "press":
                return f"press {'+'.join(keys_of(move.text))}"
            case "select":
                return f"select {quoted} at {self.place(move.point)}"
            case "scroll":
                ways = " and ".join(f"{way} {pixels}" for way, pixels, _ in move.scrolls())
                return f"scroll {ways} at {self.place(move.point)}"
            case "done":
                return "done"
        return self.action(move.verb, move.point)


class BoxTokens(Plain):
    """Qwen2-VL's special tokens."""

    def place(self, numbers: Numbers) -> str:
        pairs = (f"({numbers[n]},{numbers[n + 1]})" for n in range(0, len(numbers), 2))
        return f"<|box_start|>{','.join(pairs)}<|box_end|>"

    def located(self, name: str, numbers: Numbers) -> str:
        return f"<|object_ref_start|>{name}<|object_ref_end|>{self.place(numbers)}"

    def listed(self, entries: list[tuple[str, Numbers]]) -> str:
        return "\n".join(self.located(*entry) for entry in entries)


class FencedJson(Plain):
    """The grounding answers of Qwen2.5-VL and Qwen3-VL."""

    def located(self, name: str, numbers: Numbers) -> str:
        return self.listed([(name, numbers)])

    def listed(self, entries: list[tuple[str, Numbers]]) -> str:
        return _fenced([_field(numbers) | {"label": name} for name, numbers in entries])

    def action(self, verb: str, point: Numbers) -> str:
        return _fenced([{"action": verb} | _field(point)])

    def scroll(self, distance: int) -> str:
        return _fenced([{"action": "scroll", "direction": _direction(distance)}])


class PythonCalls(Plain):
    """The actions of Hugging Face's Smol2Operator. It has none for boxes, so those are plain."""

    def located(self, name: str, numbers: Numbers) -> str:
        return self.place(numbers) if len(numbers) == 4 else self.action("click", numbers)

    def action(self, verb: str, point: Numbers) -> str:
        return f"{'move_mouse' if verb == 'hover' else 'click'}(x={point[0]}, y={point[1]})"

    def scroll(self, distance: int) -> str:
        return f"scroll(direction={_direction(distance)!r})"

    def move(self, move: Move) -> str:
        match move.verb:
            case "type":
                return f"type(text={move.text!r})"
            case "press":
                keys = keys_of(move.text)
                return f"press(keys={keys if len(keys) > 1 else keys[0]!r})"
            case "select":  # our addition
                return f"select(x={move.point[0]}, y={move.point[1]}, text={move.text!r})"
            case "scroll":  # it has no point, and its amount is in hundredths of the screen
                turns = (
                    f"scroll(direction={way!r}, amount={max(1, round(share * 100))})"
                    for way, _, share in move.scrolls()
                )
                return "\n".join([self.action("hover", move.point), *turns])
            case "done":
                return "final_answer('success')"
        return self.action(move.verb, move.point)


def _direction(distance: int) -> str:
    return "down" if distance > 0 else "up"


def _field(numbers: Numbers) -> dict[str, object]:
    return {"bbox_2d" if len(numbers) == 4 else "point_2d": numbers}


def _fenced(objects: list[dict[str, object]]) -> str:
    lines = ",\n".join(f"\t{json.dumps(each, ensure_ascii=False)}" for each in objects)
    return f"```json\n[\n{lines}\n]\n```"
