"""Labels as CSV, out and in."""

import contextlib
import csv
import io
import itertools
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO

import msgspec

from pagetruth.net.urls import BadUrlError, parse_url
from pagetruth.records.errors import InputError
from pagetruth.records.ids import CaptureId
from pagetruth.records.label_history import LabelHistory
from pagetruth.records.outcomes import Reason
from pagetruth.records.printable import printable
from pagetruth.records.rows import IndexedPage, Unfit
from pagetruth.seeds import SeedOptions
from pagetruth.seeds.containers import DAMAGE, Sheet, Text, unpack
from pagetruth.seeds.formulas import as_text, without_marks
from pagetruth.seeds.limits import too_much
from pagetruth.seeds.rows import Row, number_rows, split_lines, within_width
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.web.label_merging import MAX_NAME_LENGTH, Effect, ImportedRow, checked_time, merged

COLUMNS = ["id", "url", "viewport", "label", "reason", "by", "time", "held_out"]
MAX_LINES, MAX_PROBLEMS = 2_000_000, 100_000
_TRUE = {"fit", "true", "yes", "y"}
_FALSE = {"unfit", "false", "no", "n"}
_HEADER_WITHIN = 20
_LAST = datetime.max.replace(tzinfo=UTC)


def export_labels(
    pages: Iterable[IndexedPage], history_of: Callable[[str], LabelHistory] | None = None
) -> Iterator[str]:
    """With `history_of`, a line for each person's label, and otherwise for the one that counts."""
    yield ",".join(COLUMNS) + "\r\n"
    for page in pages:
        row = page.row
        for label in (
            history_of(row.id).labels.values() if history_of else filter(None, [page.label])
        ):
            verdict, line = "fit" if label.fit else "unfit", io.StringIO()
            about = [row.id, row.url, row.viewport, verdict, label.reason or "", label.by]
            when = label.time.isoformat()
            csv.writer(line).writerow([*map(as_text, about), when, int(label.held_out)])
            yield line.getvalue()


@dataclass
class ImportResult:
    labels: int = 0
    """The number of rows accepted, whatever their effect."""
    problems: list[str] = field(default_factory=list)
    effects: Counter[Effect] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        counts = [f"{self.effects[effect]:,} {effect}" for effect in Effect]
        return ", ".join([*counts, f"{len(self.problems):,} refused"])


def import_labels(file: IO[bytes], search_index: SearchIndex, importer: str) -> ImportResult:
    """A bad row is reported, and the rest go on. No later label in the store is lost."""
    result, problems, importer = ImportResult(), dict[int, str](), importer[:MAX_NAME_LENGTH]
    # The rows wait on disk, since the last may contradict the first.
    with contextlib.closing(sqlite3.connect("")) as rows:
        rows.execute("CREATE TABLE rows (line, id, site, author, given)")
        try:
            _read(file, search_index, importer, rows, problems)
            failure = None
        except (InputError, *DAMAGE) as error:
            failure = error
        ordered = rows.execute("SELECT * FROM rows ORDER BY id, author, line")
        for (page_id, site, _), group in itertools.groupby(ordered, lambda row: row[1:4]):
            own = {row[0]: msgspec.json.decode(row[4], type=ImportedRow) for row in group}
            contradictions = _contradictions(own)
            problems |= contradictions
            for line in sorted(own.keys() - contradictions, key=lambda n: own[n].time or _LAST):
                try:
                    result.effects[_apply(search_index, page_id, site, own[line], importer)] += 1
                    result.labels += 1
                except (ValueError, InputError) as error:
                    problems[line] = str(error)
    if failure:
        done = f" Before that, {result.labels:,} were imported." if result.labels else ""
        raise InputError(printable(f"Cannot import the labels: {failure}.{done}")) from failure
    result.problems = [printable(f"Line {n}: {text}") for n, text in sorted(problems.items())]
    return result


def _read(
    file: IO[bytes],
    search_index: SearchIndex,
    importer: str,
    rows: sqlite3.Connection,
    problems: dict[int, str],
) -> None:
    content = unpack(file, SeedOptions())
    for line, cells in _records(content):
        if len(problems) == MAX_PROBLEMS:
            first = "Line {}: {}".format(*min(problems.items()))
            raise InputError(f"it has {MAX_PROBLEMS:,} bad rows or more. The first is {first}")
        try:
            row, given = _find(cells, search_index).row, _given(cells)
        except ValueError as error:
            problems[line] = f"{error}{_doubt(content, cells)}"
        else:
            values = line, row.id, row.site, given.by or importer, msgspec.json.encode(given)
            rows.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", values)


def _contradictions(own: dict[int, ImportedRow]) -> dict[int, str]:
    """Among one person's rows for one capture. With times that differ, they are a history."""
    times = [given.time for given in own.values()]
    firsts = {(g.fit, g.reason, bool(g.held_out)): line for line, g in reversed(own.items())}
    if len(firsts) == 1 or (all(times) and len(set(times)) == len(times)):
        return {}
    first, second = sorted(firsts.values())[:2]
    return dict.fromkeys(own, f"lines {first} and {second} contradict each other")


def _apply(
    search_index: SearchIndex, page_id: str, site: str, given: ImportedRow, importer: str
) -> Effect:
    effect, is_held_out = Effect.UNCHANGED, search_index.queue.is_held_out(site)

    def change(history: LabelHistory) -> LabelHistory:
        nonlocal effect
        history, effect = merged(history, given, importer, is_held_out)
        return history

    search_index.change_labels(page_id, change)
    return effect


def _records(content: Text | Sheet) -> Iterator[tuple[int, dict[str, str]]]:
    if isinstance(content, Sheet):
        rows = number_rows(content.rows)
    elif content.line_count > MAX_LINES:
        raise too_much("it", MAX_LINES, "lines")
    else:
        fitting = (d for d in ",;\t|" if _find_header(split_lines(content.head, d)))
        rows = split_lines(content.lines, next(fitting, ","))
    rows = within_width(rows)
    header = _find_header(rows)
    if not header:
        raise InputError("it needs a header with the columns label, and id or url")
    for row in rows:
        cells = {name: cell.strip() for name, cell in zip(header, row.cells, strict=False)}
        if any(cells.values()) and cells.get("label", "").lower() != "label":  # a header again
            yield row.line, {name: without_marks(cells[name]) for name in COLUMNS if name in cells}


def _find_header(rows: Iterator[Row]) -> list[str] | None:
    for names in map(_names, itertools.islice(rows, _HEADER_WITHIN)):
        if "label" in names and {"id", "url"} & set(names):
            return names
    return None


def _doubt(content: Text | Sheet, cells: dict[str, str]) -> str:
    if isinstance(content, Text) and content.is_legacy and not cells.get("url", "").isascii():
        return f" (the encoding was guessed to be {content.encoding}; save the file as UTF-8)"
    return ""


def _names(row: Row) -> list[str]:
    return [re.sub(r"\W+", "_", cell.strip().lower()) for cell in row.cells]


def _find(cells: dict[str, str], search_index: SearchIndex) -> IndexedPage:
    page = search_index.get(cells.get("id", "").lower())
    if cells.get("url") and not (page and page.row.url == cells["url"]):
        viewport = cells.get("viewport", "").lower() or (page.row.viewport if page else "desktop")
        try:
            named = search_index.capture_of(CaptureId.of(parse_url(cells["url"]).key, viewport))
        except BadUrlError as error:
            if not page:
                raise ValueError(f"the address {error}") from None
            named = None
        if page and named and page.row.capture_id.hash != named.row.capture_id.hash:
            raise ValueError("its id and its url are of different captures")
        page = page or named
    if not (page and (page.row.record or page.row.reason is Reason.DAMAGED)):
        raise ValueError("this store has no such capture")
    return page


def _given(cells: dict[str, str]) -> ImportedRow:
    verdict = cells.get("label", "").lower()
    reason = re.sub(r"\W+", "_", cells.get("reason", "").lower())
    fit, held_out = _truth(verdict), _truth(cells.get("held_out", "").lower())
    if fit is None:
        raise ValueError(f"the label is {verdict[:40]!r}, not fit or unfit")
    if held_out is None and cells.get("held_out"):
        raise ValueError(f"held_out is {cells['held_out'][:40]!r}, not 1 or 0")
    if reason and not fit and reason not in list(Unfit):
        raise ValueError(f"the reason is {reason[:40]!r}, not one of {', '.join(Unfit)}")
    try:
        time = datetime.fromisoformat(cells["time"]) if cells.get("time") else None
    except ValueError:
        raise ValueError(
            "the time is not like 2026-01-31T12:00:00Z; write it so, or empty it"
        ) from None
    return ImportedRow(
        fit=fit,
        reason=Unfit(reason) if reason and not fit else None,
        by=cells.get("by", "")[:MAX_NAME_LENGTH] or None,
        time=time and checked_time(time if time.tzinfo else time.replace(tzinfo=UTC)),
        held_out=held_out,
    )


def _truth(cell: str) -> bool | None:
    """A word, or 1 or 0 in any of a spreadsheet's number formats."""
    if cell in _TRUE | _FALSE:
        return cell in _TRUE
    try:
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    except ValueError:
        return None
