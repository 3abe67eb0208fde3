"""Answers as calls of Qwen3-VL's `computer_use` tool.

The tool's names and types follow cookbooks/utils/agent_function_call.py in QwenLM/Qwen3-VL, and
the frame around it is that of QwenLM/Qwen-Agent (both Apache-2.0, by Alibaba Cloud's Qwen team).
The descriptions are our own. A trajectory's prompt is that of cookbooks/mobile_agent.ipynb.
"""

import json

from pagetruth.export.chat.forms import Move, Numbers, Plain
from pagetruth.export.chat.keys import keys_of

_NAME = "computer_use"
_ACTIONS = {
    "key": "Hold down `keys` one after another, then let them go.",
    "type": "Enter `text` where the focus is.",
    "mouse_move": "Put the pointer at `coordinate`.",
    "left_click": "Click at `coordinate`.",
    "left_click_drag": "Drag from the pointer's position to `coordinate`.",
    "right_click": "Click at `coordinate` with the right button.",
    "middle_click": "Click at `coordinate` with the middle button.",
    "double_click": "Click twice at `coordinate`.",
    "triple_click": "Click three times at `coordinate`.",
    "scroll": "Turn the wheel by `pixels`.",
    "hscroll": "Scroll sideways by `pixels`.",
    "wait": "Do nothing for `time`.",
    "terminate": "End the task with `status`.",
    "answer": "Reply to the user with `text`.",
}
_STEP_ACTIONS = _ACTIONS | {
    "scroll": "Turn the wheel by `pixels`, with the pointer at `coordinate`.",
    "hscroll": "The same sideways: to the right if `pixels` is positive.",
    # Our addition: a screenshot does not show the open list, so no click could be aimed at it.
    "select": "Choose the option `text` in the native dropdown at `coordinate`.",
}
_ARGUMENTS = {
    "keys": {"description": "The names of the keys.", "type": "array"},
    "text": {"description": "What to type or to answer.", "type": "string"},
    "coordinate": {"description": "[x, y], from the top left corner.", "type": "array"},
    "pixels": {"description": "How far: up if positive, down if negative.", "type": "number"},
    "time": {"description": "In seconds.", "type": "number"},
    "status": {"description": "How it went.", "type": "string", "enum": ["success", "failure"]},
}
THOUSANDTHS = (1000, 1000)
"""The resolution that is declared to a model that answers in thousandths."""
Call = dict[str, object]


def _system(actions: dict[str, str], resolution: tuple[int, int]) -> str:
    listed = "\n".join(f"* `{name}`: {does}" for name, does in actions.items())
    action = {"description": listed, "enum": list(actions), "type": "string"}
    tool = {
        "name": _NAME,
        "description": "Operate the screen in the screenshot with a mouse and a keyboard. Aim at "
        f"the middle of an element. The screen's resolution is {resolution[0]}x{resolution[1]}.",
        "parameters": {
            "properties": {"action": action} | _ARGUMENTS,
            "required": ["action"],
            "type": "object",
        },
    }
    # Word for word what the model is given around any tool.
    return f"""You are a helpful assistant.

# Tools

You may call one or more functions to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
{json.dumps({"type": "function", "function": tool})}
</tools>

For each function call, return a json object with function name and arguments within \
<tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""


class ComputerUse(Plain):
    only_acts = True
    system = _system(_ACTIONS, THOUSANDTHS)

    def located(self, name: str, numbers: Numbers) -> str:
        return self.action("click", numbers)

    def action(self, verb: str, point: Numbers) -> str:
        return self.move(Move(verb, point))

    def scroll(self, distance: int) -> str:
        return _written({"action": "scroll", "pixels": -distance})

    def said(self, words: str) -> str:
        return _written({"action": "answer", "text": words})

    def system_for_moves(self, resolution: tuple[int, int]) -> str:
        return _system(_STEP_ACTIONS, resolution)

    def move_prompt(self, goal: str, earlier: list[Move]) -> str:
        steps = (" ".join(json.dumps(c, ensure_ascii=False) for c in _calls(m)) for m in earlier)
        listed = "".join(f"Step {number}: {step}; " for number, step in enumerate(steps, 1))
        return (
            f"The user query: {goal}\nTask progress (You have done the following operation on the "
            f"current device): {listed}.\n"
        )

    def move(self, move: Move) -> str:
        return "\n".join(map(_written, _calls(move)))


def _calls(move: Move) -> list[Call]:
    match move.verb:
        case "type":
            return [{"action": "type", "text": move.text}]
        case "press":
            return [{"action": "key", "keys": keys_of(move.text)}]
        case "select":
            return [{"action": "select", "coordinate": move.point, "text": move.text}]
        case "scroll":
            turns = {"hscroll": move.pixels[0], "scroll": -move.pixels[1]}
            return [
                {"action": name, "coordinate": move.point, "pixels": pixels}
                for name, pixels in turns.items()
                if pixels
            ]
        case "done":
            return [{"action": "terminate", "status": "success"}]
    name = "mouse_move" if move.verb == "hover" else "left_click"
    return [{"action": name, "coordinate": move.point}]


def _written(arguments: Call) -> str:
    call = json.dumps({"name": _NAME, "arguments": arguments}, ensure_ascii=False)
    return f"<tool_call>\n{call}\n</tool_call>"
