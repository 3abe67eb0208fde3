import dataclasses

from msgspec.structs import replace
from PIL import Image

from pagetruth.export.boxes import Target
from pagetruth.export.contact_sheet import Preview, draw_contact_sheet
from pagetruth.export.formats.base import Writer
from pagetruth.export.samples import Needs, Sample
from pagetruth.screens.visual.clicks import click_on_ink
from pagetruth.store.files import FileStore


class GroundingWriter(Writer):
    needs = Needs(rendered=True)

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
            self.write(f"{source.split}.jsonl", about | own | place | sample.provenance())
        return image

    def boxes_of(self, sample: Sample) -> list[Target]:
        return [Target("control", e.visible_box) for e in sample.named_controls() if e.visible_box]

    def contact_sheet(self, previews: list[Preview], files: FileStore) -> Image.Image:
        return draw_contact_sheet(previews, ["control"])
