import contextlib
import itertools
import logging
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, NamedTuple

from pagetruth.net.urls import BadUrlError, PageUrl, Seed, columns_of, parse_url
from pagetruth.records.errors import InputError
from pagetruth.records.printable import printable
from pagetruth.seeds.containers import DAMAGE, Sheet, Text, unpack
from pagetruth.seeds.layout import Layout, clean, find_delimiter, find_layout
from pagetruth.seeds.options import SeedOptions
from pagetruth.seeds.rows import Row, first_rows, number_rows, split_lines, within_width
from pagetruth.store.files.fetch import open_file

logger = logging.getLogger("pagetruth.seeds")

_FIRST_BATCH, _LARGEST_BATCH = 1000, 30_000
_BATCH_BYTES, _BYTES_PER_CELL = 20_000_000, 100
_NOT_ONE_URL = re.compile(r"\s(https?://|www\.)|[\0-\x1f]")


class Rejection(NamedTuple):
    line: int
    text: str
    reason: str


class SeedList:
    """Streams a seed list's URLs and rejected rows, once. The layout is detected on opening."""

    def __init__(
        self, uri: str, options: SeedOptions | None = None, file: IO[bytes] | None = None
    ) -> None:
        self.uri = uri
        self.warning: str | None = None
        """Set once an address has been read that depends on a guessed encoding."""
        self._file = file or open_file(uri, "seed list")
        options = options or SeedOptions()
        with self._explained():
            content = unpack(self._file, options)
            self._encoding = content.encoding if isinstance(content, Text) else "utf-8"
            is_legacy = isinstance(content, Text) and content.is_legacy
            self._is_guess = is_legacy and not options.encoding
            try:
                self._layout, self._rows = _lay_out(content, options)
            except InputError as error:
                if not self._is_guess:
                    raise
                raise InputError(
                    f"{error}. Its encoding was guessed to be {self._encoding}; "
                    "-a encoding=NAME names another"
                ) from error

    def __iter__(self) -> Iterator[PageUrl | Rejection]:
        with self._explained(), contextlib.closing(self._file):
            for row in self._rows:
                is_data = row.line > self._layout.header_line or _is_misplaced(row, self._layout)
                if is_data or self._may_be_misread(row):
                    yield self._read(row)

    def batches(self) -> Iterator[list[PageUrl | Rejection]]:
        """Batches that start small, so the crawl starts at once, and grow, for cheaper inserts."""
        seeds, size = iter(self), _FIRST_BATCH
        with ThreadPoolExecutor(1) as reader:  # reads the next while the frontier writes this one
            batch = _batch(seeds, size)
            while batch:
                size = min(size * 4, _LARGEST_BATCH)
                following = reader.submit(_batch, seeds, size)
                yield batch
                batch = following.result()

    def _may_be_misread(self, row: Row) -> bool:
        """Whether a seeming title or header may be an address in the wrong encoding."""
        text = clean(self._layout.address_in(row.cells))
        is_doubtful = "\ufffd" in text or (self._is_guess and not text.isascii())
        return is_doubtful and "." in text.strip(".") and " " not in text

    def _read(self, row: Row) -> PageUrl | Rejection:
        text = clean(self._layout.address_in(row.cells))
        if not text:
            return Rejection(row.line, "", "is missing")
        if "\ufffd" in text:
            reason = f"is not {self._encoding} text; name the encoding with -a encoding=NAME"
            return Rejection(row.line, _shown(text), reason)
        if self._is_guess and not self.warning and not text.isascii():
            self.warning = printable(
                f"The encoding of the seed list {self.uri} was guessed to be {self._encoding}, "
                f"which makes line {row.line} {_shown(text)}. If that is wrong, give "
                "-a encoding=NAME or save the list as UTF-8."
            )
            logger.warning("%s", self.warning)
        if _NOT_ONE_URL.search(text):
            return Rejection(row.line, _shown(text), "is not one URL")
        try:
            return Seed.of(parse_url(text), self._layout.columns_in(row.cells))
        except BadUrlError as error:
            return Rejection(row.line, _shown(text), str(error))

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (InputError, *DAMAGE) as error:
            self._file.close()
            cause = error if isinstance(error, InputError) else f"it is damaged ({error})"
            raise InputError(printable(f"Cannot use the seed list {self.uri}: {cause}.")) from error


def _lay_out(content: Text | Sheet, options: SeedOptions) -> tuple[Layout, Iterator[Row]]:
    if isinstance(content, Sheet):
        delimiter, rows = None, number_rows(content.rows)
    else:
        delimiter = find_delimiter(content.head, options.delimiter)
        rows = split_lines(content.lines, delimiter)
    rows = within_width(rows)
    sample = first_rows(rows)
    return find_layout(sample, delimiter, options), itertools.chain(sample, rows)


def _batch(seeds: Iterator[PageUrl | Rejection], size: int) -> list[PageUrl | Rejection]:
    """Up to `size` seeds, or fewer if their rows are long."""
    batch, weight = [], 0
    for seed in itertools.islice(seeds, size):
        batch.append(seed)
        if isinstance(seed, PageUrl):
            weight += len(seed.rest)
            if columns := columns_of(seed):
                weight += sum(map(len, columns.values())) + len(columns) * _BYTES_PER_CELL
            if weight > _BATCH_BYTES:
                break
    return batch


def _is_misplaced(row: Row, layout: Layout) -> bool:
    """Whether a row above the header is a mistyped address and not a title."""
    return row.line < layout.header_line and bool(re.fullmatch(r"\w+:/\S+", row.cells[0]))


def _shown(text: str) -> str:
    """The text for a message: shortened, with any password masked."""
    return re.sub(r"(?<=:)[^/@]*@", "***@", text[:1000])[:200]
