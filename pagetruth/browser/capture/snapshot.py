"""What the DevTools protocol knows of a page and a script cannot, cut down for the walker."""

from dataclasses import dataclass

import msgspec

from pagetruth.browser.devtools.cdp import Commands

_MAX_CLOSED_PARENTS = 1000


class _Sparse(msgspec.Struct):
    index: list[int] = []
    value: list[int] = []

    def items(self) -> "zip[tuple[int, int]]":
        return zip(self.index, self.value, strict=True)


class _Nodes(msgspec.Struct, rename="camel"):
    parent_index: list[int]
    node_type: msgspec.Raw
    backend_node_id: list[int]
    shadow_root_type: _Sparse
    pseudo_type: _Sparse
    content_document_index: _Sparse
    is_clickable: _Sparse


class _Layout(msgspec.Struct, rename="camel"):
    node_index: msgspec.Raw
    bounds: msgspec.Raw
    text: list[int]
    paint_orders: msgspec.Raw
    stacking_contexts: _Sparse


class _Document(msgspec.Struct, rename="camel"):
    frame_id: int
    nodes: _Nodes
    layout: _Layout
    text_boxes: msgspec.Raw


class _Snapshot(msgspec.Struct):
    documents: list[_Document]
    strings: list[str]


@dataclass(frozen=True)
class DocumentSnapshot:
    payload: str
    """The `Snapshot` of walker/tree/build.js, as JSON."""
    closed_nodes: list[int]
    """Backend ids of nodes, with at least one from each closed shadow root."""
    node_ids: list[int]
    """The backend id of each node, by its number in the snapshot."""


async def take_snapshot(cdp: Commands) -> dict[str, DocumentSnapshot]:
    """Each frame's document, by the frame's id."""
    snapshot = await cdp.ask(
        _Snapshot, "DOMSnapshot.captureSnapshot", computedStyles=[], includePaintOrder=True
    )
    return {snapshot.strings[d.frame_id]: _cut_down(d, snapshot) for d in snapshot.documents}


def _cut_down(document: _Document, snapshot: _Snapshot) -> DocumentSnapshot:
    nodes, layout, strings = document.nodes, document.layout, snapshot.strings
    payload = {
        "parents": nodes.parent_index,
        "types": nodes.node_type,
        "pseudos": {n: strings[name] for n, name in nodes.pseudo_type.items()},
        "frames": {
            n: strings[snapshot.documents[inner].frame_id]
            for n, inner in nodes.content_document_index.items()
        },
        "clickable": nodes.is_clickable.index,
        "layoutNodes": layout.node_index,
        "layoutBounds": layout.bounds,
        "layoutTexts": [strings[text] if text >= 0 else None for text in layout.text],
        "layers": layout.paint_orders,
        "stackingContexts": layout.stacking_contexts.index,
        "textBoxes": document.text_boxes,
    }
    pseudos = set(nodes.pseudo_type.index)
    one_child_each = {
        nodes.parent_index[n]: nodes.backend_node_id[n]
        for n, kind in nodes.shadow_root_type.items()
        if strings[kind] == "closed" and n not in pseudos
    }
    closed_nodes = list(one_child_each.values())[:_MAX_CLOSED_PARENTS]
    return DocumentSnapshot(
        msgspec.json.encode(payload).decode(), closed_nodes, nodes.backend_node_id
    )
