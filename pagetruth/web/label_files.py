"""Labels as CSV, out and in."""

import contextlib
import csv
import hashlib
import io
import itertools
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, cast

import msgspec

from pagetruth.net.urls import BadUrlError, parse_url
from pagetruth.records.errors import InputError
from pagetruth.records.ids import CaptureId
from pagetruth.records.label_history import Import, LabelHistory
from pagetruth.records.outcomes import Reason
from pagetruth.records.printable import printable
from pagetruth.records.rows import IndexedPage
from pagetruth.seeds import SeedOptions
from pagetruth.seeds.containers import DAMAGE, Sheet, Text, unpack
from pagetruth.seeds.formulas import as_text, without_marks
from pagetruth.seeds.limits import too_much
from pagetruth.seeds.rows import Row, number_rows, split_lines, within_width
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.web.label_merging import Effect, Merge
from pagetruth.web.label_rows import MAX_NAME_LENGTH, ImportedRow, as_name, read_row

COLUMNS = ["id", "url", "viewport", "label", "reason", "by", "time", "held_out", "settles"]
MAX_LINES, MAX_PROBLEMS = 2_000_000, 100_000
_HEADER_WITHIN = 20
_LAST = datetime.max.replace(tzinfo=UTC)


def export_labels(search_index: SearchIndex) -> tuple[bytes, int]:
    """The file, and its number of rows: one for each person's label."""
    file, count = io.StringIO(), 0
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for row in (page.row for page in search_index.labelled()):
        history = search_index.label_history(row.id)
        for label, entry in zip(history.labels.values(), history.current.values(), strict=True):
            verdict = "fit" if label.fit else "unfit"
            about = [row.id, row.url, row.viewport, verdict, label.reason or "", label.by]
            switches = int(label.held_out), int(entry.settles)
            writer.writerow([*map(as_text, about), label.time.isoformat(), *switches])
            count += 1
    text = file.getvalue()
    # Excel reads UTF-8 only after a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig"), count


@dataclass
class ImportResult:
    problems: list[str] = field(default_factory=list)
    effects: Counter[Effect] = field(default_factory=Counter)

    @property
    def labels(self) -> int:
        """The number of rows accepted, whatever their effect."""
        return self.effects.total()

    @property
    def summary(self) -> str:
        counts = [f"{self.effects[effect]:,} {effect}" for effect in Effect]
        return ", ".join([*counts, f"{len(self.problems):,} refused"])


def import_labels(file: IO[bytes], search_index: SearchIndex, importer: str) -> ImportResult:
    """A bad row is reported, and the rest go on. No later label in the store is lost."""
    result, problems = ImportResult(), dict[int, str]()
    digest = hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
    source = Import(by=importer[:MAX_NAME_LENGTH], file=digest[:12])
    file.seek(0)
    # The rows wait on disk, since the last may contradict the first.
    with contextlib.closing(sqlite3.connect("")) as rows:
        rows.execute("CREATE TABLE rows (line, id, site, given)")
        try:
            _read(file, search_index, rows, problems)
            failure = None
        except (InputError, *DAMAGE) as error:
            failure = error
        ordered = rows.execute("SELECT * FROM rows ORDER BY id, line")
        for (page_id, site), group in itertools.groupby(ordered, lambda row: row[1:3]):
            given = {row[0]: msgspec.json.decode(row[3], type=ImportedRow) for row in group}
            problems |= _contradictions(given, source.by)
            sound = {line: row for line, row in given.items() if line not in problems}
            effects, refusals = _apply(search_index, page_id, site, sound, source)
            result.effects.update(effects)
            problems |= refusals
    if failure:
        done = f" Before that, {result.labels:,} were imported." if result.labels else ""
        raise InputError(printable(f"Cannot import the labels: {failure}.{done}")) from failure
    result.problems = [printable(f"Line {n}: {text}") for n, text in sorted(problems.items())]
    return result


def _read(
    file: IO[bytes], search_index: SearchIndex, rows: sqlite3.Connection, problems: dict[int, str]
) -> None:
    content = unpack(file, SeedOptions())
    for line, cells in _records(content):
        if len(problems) == MAX_PROBLEMS:
            first = "Line {}: {}".format(*min(problems.items()))
            raise InputError(f"it has {MAX_PROBLEMS:,} bad rows or more. The first is {first}")
        try:
            row, given = _find(cells, search_index).row, read_row(cells)
        except ValueError as error:
            problems[line] = f"{error}{_doubt(content, cells)}"
        else:
            values = line, row.id, row.site, msgspec.json.encode(given)
            rows.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)


def _contradictions(rows: dict[int, ImportedRow], importer: str) -> dict[int, str]:
    """Among each person's rows for one capture. With times that differ, they are a history."""
    by_author, found = defaultdict[str, dict[int, ImportedRow]](dict), dict[int, str]()
    for line, row in rows.items():
        by_author[row.by or importer][line] = row
    for own in by_author.values():
        times = [row.time for row in own.values()]
        firsts = {(r.fit, r.reason, bool(r.held_out)): line for line, r in reversed(own.items())}
        if len(firsts) > 1 and not (all(times) and len(set(times)) == len(times)):
            first, second = sorted(firsts.values())[:2]
            found |= dict.fromkeys(own, f"lines {first} and {second} contradict each other")
    return found


def _apply(
    search_index: SearchIndex, page_id: str, site: str, rows: dict[int, ImportedRow], source: Import
) -> tuple[list[Effect], dict[int, str]]:
    """The effects of one capture's rows, and the reasons for those refused."""
    effects, refusals = list[Effect](), dict[int, str]()
    is_held_out = search_index.queue.is_held_out(site)

    def change(history: LabelHistory) -> LabelHistory:
        nonlocal effects, refusals
        effects, refusals, merge = [], {}, Merge(history, rows.values(), source, is_held_out)
        for line in sorted(rows, key=lambda n: rows[n].time or _LAST):
            try:
                effects.append(merge.apply(rows[line]))
            except (ValueError, InputError) as error:
                refusals[line] = str(error)
        return merge.history

    search_index.change_labels(page_id, change)
    return effects, refusals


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
    for row in itertools.islice(rows, _HEADER_WITHIN):
        names = list(map(as_name, row.cells))
        if "label" in names and {"id", "url"} & set(names):
            return names
    return None


def _doubt(content: Text | Sheet, cells: dict[str, str]) -> str:
    if isinstance(content, Text) and content.is_legacy and not cells.get("url", "").isascii():
        return f" (the encoding was guessed to be {content.encoding}; save the file as UTF-8)"
    return ""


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
