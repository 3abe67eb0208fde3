import dataclasses
from pathlib import Path

from msgspec.structs import replace

from pagetruth.export.formats.base import Writer
from pagetruth.export.options import SPLITS, Options
from pagetruth.export.report import write_line
from pagetruth.export.samples import Sample
from pagetruth.screens.visual.clicks import click_on_ink


class GroundingWriter(Writer):
    needs_rendered = True

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._files = {split: self.open(f"{split}.jsonl") for split in SPLITS}

    def prepare(self, samples: list[Sample]) -> list[Sample]:
        """Removes the click point of controls that are blank, or have a row already."""
        seen, prepared = set[object](), []
        for sample in samples:
            assert sample.rendered
            rendered, top, state = sample.rendered, sample.source.top, sample.source.state
            clicks = {}
            for control in sample.named_controls():
                whole = rendered.record.elements[control.id]
                x, y, *size = map(round, whole.visible_box or ())
                # In a state it has either moved with the page, or is fixed to the screen.
                places = {
                    (control.name, x, y + round(moved), *size)
                    for moved in {0, state.scroll if state else 0}
                }
                click = click_on_ink(rendered, whole)
                if click and 0 <= click[1] - top < sample.source.height and seen.isdisjoint(places):
                    clicks[control.id] = (click[0], round(click[1] - top, 2))
                    seen |= places
            elements = [
                replace(e, click=clicks.get(e.id)) if e.click else e for e in sample.elements
            ]
            prepared.append(dataclasses.replace(sample, elements=elements, rendered=None))
        return prepared

    def has_labels(self, sample: Sample) -> bool:
        return bool(sample.named_controls())

    def add(self, sample: Sample) -> str:
        source, image = sample.source, self.save_image(sample)
        about = {"image": image, "width": source.width, "height": source.height, "url": source.url}
        for control in sample.named_controls():
            own = {"name": control.name, "role": control.role, "category": control.category}
            place = {"box": control.visible_box, "click": control.click}
            write_line(self._files[source.split], about | own | place | sample.provenance())
        return image
