"""Has LibreOffice Calc open an edited export and save it in each of its ways.

The files here were made by LibreOffice 7.4 with `python -m tests.web.spreadsheets.save`.
"""

import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from pagetruth.records.rows import Label, Unfit
from pagetruth.web.label_files import export_labels
from tests.store.labelling import put_label
from tests.web.catalogues import catalogue_at

HERE = Path(__file__).parent
_TIME = datetime(2026, 1, 2, 3, 4, 5, 678, tzinfo=UTC)
LABELS = {
    "a.com": Label(fit=True, by="José", time=_TIME),
    "b.com": Label(fit=False, reason=Unfit.BLANK, by="=Zoë", time=_TIME, held_out=True),
    "c.com": Label(fit=True, by="José", time=_TIME),
}
_CSV = "csv:Text - txt - csv (StarCalc)"
FORMATS = {
    "workbook.xlsx": "xlsx",
    "commas.csv": f"{_CSV}:44,34,76",
    "semicolons-1252.csv": f"{_CSV}:59,34,1,1,,1031,true",
    "tabs-utf16.csv": f"{_CSV}:9,34,65535",
}


def labelled_catalogue(folder):
    catalogue = catalogue_at(folder, *LABELS)
    for site, label in LABELS.items():
        put_label(catalogue, catalogue.mentioning(site)[0].row.id, label)
    return catalogue


def main(folder):
    exported, _ = export_labels(labelled_catalogue(folder))
    edited = exported.replace(b"c.com/,desktop,fit,", b"c.com/,desktop,unfit,Bot wall or block")
    (folder / "labels.csv").write_bytes(edited)
    office = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    office += ["--infilter=CSV:44,34,76,1,,0,false,true", "--convert-to"]
    for name, kind in FORMATS.items():
        subprocess.run([*office, kind, "--outdir", "saved", "labels.csv"], cwd=folder, check=True)
        saved = folder / "saved" / f"labels{Path(name).suffix}"
        (HERE / name).write_bytes(saved.read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
