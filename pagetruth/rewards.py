"""The reward for rows of `export rl`: 1 if a reply's first point is in the target's box, else 0.

It runs in a trainer's environment, so of our dependencies it imports only msgspec and idna.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pagetruth.export.chat.reward import is_hit

__all__ = ["click_reward", "compute_score"]

Completion = str | Sequence[Mapping[str, Any]]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: object = None, **_: object
) -> float:
    """For verl's `reward.custom_reward_function`."""
    return float(is_hit(solution_str, ground_truth))


def click_reward(
    completions: Sequence[Completion], reward_model: Sequence[Mapping[str, str]], **_: object
) -> list[float]:
    """For the `reward_funcs` of TRL's GRPOTrainer, which passes each column by its name."""
    rows = zip(completions, reward_model, strict=True)
    return [float(is_hit(_text_of(reply), row["ground_truth"])) for reply, row in rows]


def _text_of(completion: Completion) -> str:
    if isinstance(completion, str):
        return completion
    said = []
    for part in completion:
        said.append(_text_of(part.get("content") or part.get("text") or ""))
        # TRL moves a tool call out of the text if the tokenizer can parse it.
        said += (json.dumps(call.get("function", call)) for call in part.get("tool_calls") or [])
    return "\n".join(said)
