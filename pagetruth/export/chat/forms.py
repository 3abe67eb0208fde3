"""The forms in which models answer. Numbers are already in the model's own coordinates."""

import json

Numbers = list[float]
"""A point, or a box as two corners."""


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


def _direction(distance: int) -> str:
    return "down" if distance > 0 else "up"


def _field(numbers: Numbers) -> dict[str, object]:
    return {"bbox_2d" if len(numbers) == 4 else "point_2d": numbers}


def _fenced(objects: list[dict[str, object]]) -> str:
    lines = ",\n".join(f"\t{json.dumps(each, ensure_ascii=False)}" for each in objects)
    return f"```json\n[\n{lines}\n]\n```"
