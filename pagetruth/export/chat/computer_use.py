"""Answers as calls of Qwen3-VL's `computer_use` tool.

The tool's names and types follow cookbooks/utils/agent_function_call.py in QwenLM/Qwen3-VL, and
the frame around it is that of QwenLM/Qwen-Agent (both Apache-2.0, by Alibaba Cloud's Qwen team).
The descriptions are our own.
"""

import json

from pagetruth.export.chat.forms import Numbers, Plain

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
_ARGUMENTS = {
    "action": {
        "description": "\n".join(f"* `{name}`: {does}" for name, does in _ACTIONS.items()),
        "enum": list(_ACTIONS),
        "type": "string",
    },
    "keys": {"description": "The names of the keys.", "type": "array"},
    "text": {"description": "What to type or to answer.", "type": "string"},
    "coordinate": {"description": "[x, y], from the top left corner.", "type": "array"},
    "pixels": {"description": "How far: up if positive, down if negative.", "type": "number"},
    "time": {"description": "In seconds.", "type": "number"},
    "status": {"description": "How it went.", "type": "string", "enum": ["success", "failure"]},
}
_TOOL = {
    "name": _NAME,
    # The model answers in thousandths, so every screen is declared to have this size.
    "description": "Operate the screen in the screenshot with a mouse and a keyboard. Aim at the "
    "middle of an element. The screen's resolution is 1000x1000.",
    "parameters": {"properties": _ARGUMENTS, "required": ["action"], "type": "object"},
}


class ComputerUse(Plain):
    only_acts = True
    # Word for word what the model is given around any tool.
    system = f"""You are a helpful assistant.

# Tools

You may call one or more functions to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
{json.dumps({"type": "function", "function": _TOOL})}
</tools>

For each function call, return a json object with function name and arguments within \
<tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""

    def located(self, name: str, numbers: Numbers) -> str:
        return self.action("click", numbers)

    def action(self, verb: str, point: Numbers) -> str:
        return _call(action="mouse_move" if verb == "hover" else "left_click", coordinate=point)

    def scroll(self, distance: int) -> str:
        return _call(action="scroll", pixels=-distance)

    def said(self, words: str) -> str:
        return _call(action="answer", text=words)


def _call(**arguments: object) -> str:
    call = json.dumps({"name": _NAME, "arguments": arguments}, ensure_ascii=False)
    return f"<tool_call>\n{call}\n</tool_call>"
