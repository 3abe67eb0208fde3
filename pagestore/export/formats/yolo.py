import json

from pagestore.export.formats.base import Writer
from pagestore.export.ledger import Summary
from pagestore.export.options import SPLITS
from pagestore.export.samples import Sample


class YoloWriter(Writer):
    """The format cannot mark a region to be ignored, so those boxes are left out."""

    def add(self, sample: Sample) -> str:
        names, source, lines = list(self.options.classes), sample.source, []
        for name, (x, y, width, height), is_ignored in sample.targets:
            if not is_ignored:
                centre = ((x + width / 2) / source.width, (y + height / 2) / source.height)
                shares = (*centre, width / source.width, height / source.height)
                lines.append(f"{names.index(name)} {' '.join(f'{v:.6f}' for v in shares)}\n")
        self.path(f"labels/{source.split}/{source.id}.txt").write_text("".join(lines))
        return self.save_image(sample)

    def finish(self, summary: Summary) -> None:
        # Without `path`, the folders are taken to lie beside this file, wherever it is moved.
        lines = [f"{split}: images/{split}" for split in SPLITS]
        names = json.dumps(list(self.options.classes), ensure_ascii=False)
        lines += [f"nc: {len(self.options.classes)}", f"names: {names}", ""]
        self.path("data.yaml").write_text("\n".join(lines), "utf-8")
        for split in SPLITS:
            for kind in ("images", "labels"):
                self.path(f"{kind}/{split}").mkdir(exist_ok=True)
