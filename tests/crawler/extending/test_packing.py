"""The items that a store keeps for feeds."""

import json
import os
import pickle
import uuid
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from scrapy.extensions.feedexport import ItemFilter
from scrapy_playwright.handler import Download

from crawler.items import ElementItem
from crawler.run.control import RunControl
from pagetruth.records.errors import StorageError
from pagetruth.store.feeds.packing import packed, unpacked
from tests.crawler.extending.feeding import Colour, Doubled, Listing, Offer


@pytest.mark.parametrize(
    "value",
    [
        datetime(2026, 1, 2, 3, tzinfo=ZoneInfo("Asia/Tokyo")),
        *(date(2026, 1, 2), time(3, 4), timedelta(-1, 2, 3), Decimal("1.50"), 1j, 2**70),
        *(b"\xff", "\ud83d\n", Path("a"), uuid.UUID(int=1), {1: {2}}, (1, ["item"])),
        *(Colour.RED, Offer("a", Decimal(1)), Listing(title="a"), Doubled(1), ElementItem(a=1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_keeps_its_class(value):
    (item,) = unpacked(packed({"value": value}).splitlines())
    assert item == {"value": value}
    assert type(item["value"]) is type(value)


def test_other_values_become_plain():
    item = {"groups": defaultdict(list, a=[1]), "other": range(2)}
    assert list(unpacked([packed(item)] * 2)) == [item | {"other": "range(0, 2)"}] * 2


@pytest.mark.parametrize("item", [Download(), RunControl()], ids=["a library's", "ours"])
def test_an_item_of_a_class_that_is_not_the_users_becomes_a_dict(item):
    assert [type(found) for found in unpacked([packed(item)])] == [dict]


def test_the_users_package_may_be_installed():
    assert list(unpacked([packed(Download())], {"scrapy_playwright"})) == [Download()]


@pytest.mark.parametrize("named", [os.getcwd, ItemFilter, Offer])
def test_nothing_is_made_of_a_name_that_is_no_such_item(named):
    line = json.dumps(["item", named.__module__, named.__name__, [["a", 1]]]).encode()
    assert list(unpacked([line], {"posix", "scrapy"})) == [{"a": 1}]


@pytest.mark.parametrize("line", [pickle.dumps(os.getcwd), b'["call", "x"]', b'["Decimal", "x"]'])
def test_anything_else_is_an_error(line):
    with pytest.raises(StorageError, match="cannot be read"):
        list(unpacked([line]))
