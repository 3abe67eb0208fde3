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
        fields = (msgspec.structs.asdict(walked) for walked in self.elements)
        return [
            Element(id=n, style=self.styles[field.pop("style")], **field)
            for n, field in enumerate(fields)
        ]


def decode_walk(payload: str) -> Walk:
    return msgspec.json.decode(payload, type=Walk)
