"""What the walker sends back: one JSON string, with each distinct style in it once."""

import msgspec

from pagestore.records import Box, Element, Style


class WalkedElement(msgspec.Struct, array_like=True, gc=False):
    parent: int | None
    tag: str
    attributes: dict[str, str]
    box: Box | None
    visible_box: Box | None
    text: str
    lines: list[Box]
    style: int


class Walk(msgspec.Struct):
    title: str
    language: str
    links: list[str]
    styles: list[Style]
    elements: list[WalkedElement]

    def record_elements(self) -> list[Element]:
        return [
            Element(id=n, **dict(msgspec.structs.asdict(walked), style=self.styles[walked.style]))
            for n, walked in enumerate(self.elements)
        ]


def decode_walk(payload: str) -> Walk:
    return msgspec.json.decode(payload, type=Walk)
