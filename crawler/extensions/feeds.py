"""One item per element, for `-o` and `-O`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import ItemFilter
from scrapy.settings import BaseSettings

from crawler.items import ElementItem, PageItem
from pagetruth.records.record import Element, Record
from pagetruth.records.rows import PageRow
from pagetruth.seeds.formulas import as_text, json_as_text


class NoPages(ItemFilter):
    """Keeps PageItems, with their screenshots, out of a feed."""

    def accepts(self, item: Any) -> bool:
        return not isinstance(item, PageItem) and super().accepts(item)


def restrict_feeds_to_elements(settings: BaseSettings) -> None:
    """And to the items that the user's own code yields."""
    only = {"item_filter": f"{__name__}.{NoPages.__name__}"}
    feeds = {uri: only | dict(options) for uri, options in settings.getdict("FEEDS").items()}
    settings.set("FEEDS", feeds, settings.getpriority("FEEDS") or "spider")


def element_items(row: PageRow, record: Record) -> Iterator[ElementItem]:
    page = {
        "url": row.url,
        "viewport": row.viewport,
        "record": row.record,
        "screenshot": row.screenshot,
        "profile": msgspec.to_builtins(row.profile),
        "columns": row.columns or {},
    }
    # Every item has every field, because a CSV feed takes its columns from the first.
    for element in record.elements:
        fields = {name: getattr(element, name) for name in Element.__struct_fields__}
        yield ElementItem(page | msgspec.to_builtins(fields))


class SpreadsheetSafeExporter(CsvItemExporter):
    """Nested values become JSON, and a page's text cannot become a formula."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if isinstance(value, dict | list | tuple):
            return json_as_text(json.dumps(value, ensure_ascii=False))
        if isinstance(value, bytes):
            value = value.decode(self.encoding or "utf-8")
        return as_text(value) if isinstance(value, str) else value
