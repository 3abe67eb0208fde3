"""A stand-in for an OpenAI-compatible server, which knows an export's answers."""

import base64
from typing import NamedTuple

from tests.export.exporting import lines
from tests.support.model_server import ChatServer


class Asked(NamedTuple):
    facts: dict
    reference: str
    request: dict


class StandIn(ChatServer):
    def __init__(self):
        super().__init__(lambda asked: asked.reference)
        self.known = {}

    @property
    def keys(self):
        return {key for _, _, key in self.sent}

    def question_in(self, request):
        *system, user = request["messages"]
        *images, text = user["content"]
        shown = (base64.b64decode(image["image_url"]["url"].partition(",")[2]) for image in images)
        known = self.known.get((*(m["content"] for m in system), *shown, text["text"]))
        return Asked(*known or ({}, "unknown"), request)

    def learn(self, folder, split):
        """It knows a question only when asked on its own, with its images and system prompt."""
        for row in lines(folder / f"{split}.jsonl"):
            system = [m["content"] for m in row["messages"] if m["role"] == "system"]
            said = [m["content"].replace("<image>", "") for m in row["messages"][len(system) :]]
            images = [(folder / name).read_bytes() for name in row["images"]]
            for number, facts in enumerate(row.get("turns") or [row]):
                self.known[*system, *images, said[2 * number]] = facts, said[2 * number + 1]
