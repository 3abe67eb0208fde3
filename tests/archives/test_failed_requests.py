"""A request that failed in the original visit differs from one that was never made."""

import io
import json
from collections import Counter

import pytest
from warcio.warcwriter import BufferWARCWriter

from pagetruth.archives.reading.archive import Archive, ArchiveRequest, PageVisit
from pagetruth.archives.reading.index import Problem
from tests.archives.making import exchange, har, har_entry

PAGE, FAILED, UNKNOWN = "https://a.test/", "https://a.test/failed.png", "https://a.test/new.png"


def browsertrix():
    urls = {FAILED: {"status": 0, "error": "net::ERR_BLOCKED_BY_CLIENT"}, UNKNOWN: {"status": 200}}
    writer, info = BufferWARCWriter(), json.dumps({"urls": urls}).encode()
    address = f"urn:pageinfo:{PAGE}"
    writer.write_record(writer.create_warc_record(address, "resource", io.BytesIO(info), len(info)))
    return exchange(PAGE, "Page") + writer.get_contents()


ARCHIVES = {
    "chrome.har": har(har_entry(PAGE, "Page"), har_entry(FAILED, "", status=0)).encode(),
    "playwright.har": har(har_entry(PAGE, "Page"), har_entry(FAILED, "", status=-1)).encode(),
    "browsertrix.warc.gz": browsertrix(),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_other_tools_failures_are_known(tmp_path, name):
    (tmp_path / name).write_bytes(ARCHIVES[name])
    archive = Archive(str(tmp_path / name))

    def problem_of(url):
        return archive.find(ArchiveRequest(url, kind="Image"), PageVisit(), Counter()).problem

    assert problem_of(FAILED) is Problem.NO_RESPONSE
    assert problem_of(UNKNOWN) is Problem.NONE
    assert archive.faults() == []
