"""Other tools' archives, whole and damaged, without a browser."""

import gzip
import random
import zipfile
from collections import Counter

import boto3
import pytest

from pagetruth.archives.reading.archive import Archive, ArchiveRequest, PageVisit
from pagetruth.archives.reading.index import Problem
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import InputError
from pagetruth.records.recording import MAX_BODY_BYTES
from tests.archives.making import BROWSER, exchange, har, har_entry, revisit, wacz, zipped

A, B, PICTURE = "https://a.test/", "https://a.test/b", "https://a.test/p.png"
NOISE = random.Random(1).randbytes(90_000)


def records(gzip=True):
    return [
        exchange(A, "Päge A", gzip=gzip),
        exchange(PICTURE, NOISE, {"Content-Type": "image/png"}, gzip=gzip),
        exchange(B, "Page B", gzip=gzip),
    ]


WARC, PLAIN = b"".join(records()), b"".join(records(gzip=False))
HAR = har(har_entry(A, "Päge A"), har_entry(PICTURE, NOISE, "image/png"), har_entry(B, "Page B"))
FORMS = {
    "warc.gz": WARC,
    "warc": PLAIN,
    "warc packed as a whole": gzip.compress(PLAIN),
    "wacz": wacz(WARC, A, B),
    "wacz zipped again": wacz(WARC, A, B, method=zipfile.ZIP_DEFLATED),
    "wacz of wacz": zipped({"part.wacz": wacz(WARC, A, B)}),
    "har": HAR.encode(),
    "har with a byte order mark": HAR.encode("utf-8-sig"),
    "har in utf-16": HAR.encode("utf-16"),
    "har.gz": gzip.compress(HAR.encode()),
    "har in a zip": zipped({"har.har": HAR}, zipfile.ZIP_DEFLATED),
}


@pytest.fixture
def opened(tmp_path):
    def open_archive(content):
        (tmp_path / "any name").write_bytes(content)
        return Archive(str(tmp_path / "any name"))

    return open_archive


def pages(archive):
    return [page.url for batch in archive.pages() for page in batch]


def body(archive, url, **more):
    answer = archive.newest(ArchiveRequest(url, **more))
    return answer and answer.body


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same(opened, form):
    archive = opened(FORMS[form])
    assert pages(archive) == [A, B]
    assert archive.faults() == []
    assert body(archive, A) == "Päge A".encode()
    assert body(archive, PICTURE) == NOISE
    assert archive.visit_of(parse_url(B)).time == 1518208234


@pytest.mark.parametrize("form", ["warc.gz", "warc", "warc packed as a whole", "wacz", "har"])
def test_one_that_is_cut_off_gives_what_came_before_and_says_so(opened, form):
    archive = opened(FORMS[form][:50_000])
    assert pages(archive) == [A]
    assert body(archive, A) == "Päge A".encode()
    assert body(archive, PICTURE) is None
    assert "cut off" in " ".join(archive.faults())


@pytest.mark.parametrize("content", [WARC, PLAIN], ids=["packed", "plain"])
def test_reading_goes_on_after_a_damaged_record(opened, content):
    archive = opened(content[:30_000] + content[31_000:])
    assert pages(archive) == [A, B]
    assert body(archive, B) == b"Page B"
    assert archive.find(ArchiveRequest(PICTURE), PageVisit(), Counter()).problem == Problem.DAMAGED
    assert archive.faults() == [f"any name: the response record of {PICTURE} is damaged or cut off"]


@pytest.mark.parametrize("form", FORMS)
def test_no_damage_ends_in_another_error(opened, form):
    chance, whole = random.Random(form), FORMS[form]
    for round_ in range(25):
        place = chance.choice([chance.randrange(900), len(whole) - chance.randrange(1, 900)])
        content = whole[:place] + chance.randbytes(3) + whole[place + 3 :] + b"\n" * round_
        archive = opened(content)
        assert len(pages(archive)) <= 4
        assert all(isinstance(body(archive, url), bytes | None) for url in (A, B, PICTURE))
        archive.close()


def test_what_is_too_large_or_leaves_the_package_is_refused(opened, tmp_path):
    zeros = bytes(MAX_BODY_BYTES + 300_000)
    bomb = exchange(PICTURE, gzip.compress(zeros, 1), {"Content-Encoding": "gzip"})
    archive = opened(wacz(exchange(A, zeros) + bomb + records()[2], B, **{"../out.warc": PLAIN}))
    found = [
        archive.find(ArchiveRequest(url), PageVisit(), Counter()).problem for url in (A, PICTURE, B)
    ]
    assert found == [Problem.TOO_LARGE, Problem.TOO_LARGE, Problem.NONE]
    assert [fault[-35:] for fault in archive.faults()] == [
        "s larger than 50 MB, and is refused",
        " leaves the package, and is refused",
    ]

    (tmp_path / "secret").write_text("Not the archive's")
    (folder := tmp_path / "in").mkdir()
    (folder / "own.html").write_text("Its own")
    (folder / "link").symlink_to(tmp_path / "secret")
    names = ["own.html", "../secret", str(tmp_path / "secret"), "link"]
    entries = [har_entry(f"{A}{n}", None, _file=name) for n, name in enumerate(names)]
    (folder / "a.har").write_text(har(*entries))
    archive = Archive(str(folder))
    assert [body(archive, f"{A}{n}") for n in range(4)] == [b"Its own", None, None, None]
    assert sum("leaves the archive's folder" in fault for fault in archive.faults()) == 3


def test_the_log_counts_the_faults_that_it_does_not_warn_of(opened, caplog):
    entries = [har_entry(f"{A}{n}", None, _file="absent") for n in range(23)]
    opened(har(har_entry(A, "Page"), *entries).encode()).log_faults()
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert len(warnings) == 21
    assert warnings[-1].startswith("The archive has 3 more faults.")


def test_bodies_are_unpacked_and_revisits_find_theirs(opened):
    packed = gzip.compress(b"Rye")
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    archive = opened(
        exchange(A, chunked, {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"})
        + exchange(B, "Unpacked already", {"Content-Encoding": "br", "Set-Cookie": "a=b"})
        + revisit(f"{A}again", A, "sha1:OTHERWISE")
    )
    assert body(archive, A) == b"Rye"
    assert body(archive, f"{A}again") == b"Rye"
    answer = archive.newest(ArchiveRequest(B))
    assert answer.body == b"Unpacked already"
    assert answer.headers == [("content-type", "text/html")]
    part = archive.newest(ArchiveRequest(A, kind="Media", first_byte=1))
    assert part.status == 206
    assert part.body == b"ye"
    assert part.headers[-1][1] == "bytes 1-2/3"


def test_frames_and_pieces_are_no_pages(opened):
    archive = opened(
        exchange(A, "Page", asked=BROWSER)
        + exchange(B, "By wget", asked={"Accept": "*/*", "Referer": A})
        + exchange(f"{A}frame", "Frame", asked=BROWSER | {"Sec-Fetch-Dest": "iframe"})
        + exchange(f"{A}piece", "Piece", asked=BROWSER | {"Accept": "*/*"})
        + exchange("https://ads.test/", "Advertisement", asked=BROWSER | {"Referer": A})
        + exchange(f"{A}gone", "Gone", status=404)
    )
    assert pages(archive) == [A, B]


@pytest.mark.parametrize("asked", [None, {"Accept": "*/*"}, BROWSER, BROWSER | {"Referer": A}])
def test_a_frame_is_known_by_the_markup_that_names_it(opened, asked):
    markup = gzip.compress(b'<iframe data-src=/c src="/frame?a=1&amp;b=2"></iframe><FRAME src=b>')
    archive = opened(
        exchange(A, markup, {"Content-Encoding": "gzip"}, asked=asked)
        + exchange(f"{A}frame?a=1&b=2", "Frame", asked=asked)
        + exchange(B, "As a frame", asked=asked)
        + exchange(f"{A}c", "Page", asked=asked)
        + exchange(B, "As a page", asked=asked)
    )
    assert pages(archive) == [A, f"{A}c", B]


def test_a_frame_that_another_sites_frame_made_is_no_page(opened):
    archive = opened(
        exchange(A, "Page", asked=BROWSER)
        + exchange("https://ads.test/outer", "Frame", asked=BROWSER | {"Referer": A})
        + exchange("https://ads.test/inner", "Frame", asked=BROWSER)
        + exchange("https://ads.test/", "Typed in", asked=BROWSER, date="2018-02-09T20:40:00Z")
    )
    assert pages(archive) == [A, "https://ads.test/"]


@pytest.mark.parametrize(
    ("archived", "asked", "kind", "matches"),
    [
        ("d?a=1&b=é", "d?b=%C3%A9&a=1", "XHR", True),
        ("d?a=1&_=7", "d?a=1&_=8", "XHR", True),
        ("d?t=1518208234000", "d?t=1798300000000", "Document", True),
        ("d?0.123456789012", "d?0.98765432109", "Script", True),
        ("d?session=ab12cd34ef", "d?session=zz99yy88xx", "XHR", True),
        ("p-300x200.jpg?w=300", "p-1200x800.jpg?w=1200", "Image", True),
        ("d?id=1", "d?id=2", "XHR", False),
        ("d?productId=1518208234", "d?productId=1518208235", "XHR", False),
        ("d?day=2018-02-09", "d?day=2018-02-10", "XHR", False),
        ("d?page=2", "d", "Document", False),
        ("photo1.jpg", "photo2.jpg", "Image", False),
        ("i?url=rye1234.jpg&w=9", "i?url=oat1234.jpg&w=9", "Image", False),
        ("i?file=rye12345.jpg", "i?file=oat12345.jpg", "Image", False),
    ],
)
def test_a_request_matches_only_what_is_the_same_thing(opened, archived, asked, kind, matches):
    assert bool(body(opened(exchange(A + archived, "It")), A + asked, kind=kind)) == matches


def test_a_call_with_dozens_of_parameters_gets_the_nearest_answer(opened):
    call = f"{A}ads?" + "&".join(f"p{n}={n}" for n in range(20)) + "&slot={}&ms={}&url={}"
    archive = opened(b"".join(exchange(call.format(s, 5, "a"), s) for s in ("top", "side")))
    side = call.format("side", 8, "a")
    assert body(archive, side, kind="XHR") == body(archive, side, is_frame=True) == b"side"
    assert body(archive, side) is None  # as a page
    assert body(archive, call.format("side", 5, "b"), kind="XHR") is None
    assert body(archive, side.replace("&p", "&other"), kind="XHR") is None


def test_the_answer_suits_the_body_the_callback_and_the_time(opened):
    later = "2020-01-01T00:00:00Z"
    archive = opened(
        exchange(B, "Prices", posted='{"op":"prices","at":1}')
        + exchange(B, "Hours", posted='{"op":"hours","at":2}')
        + exchange(f"{A}j?callback=f1", "f1({})")
        + exchange(A, "Page")
        + exchange(PICTURE, "Then")
        + exchange(PICTURE, "Later", date=later)
    )
    assert body(archive, B, method="POST", posted=b'{"op":"hours","at":9}') == b"Hours"
    assert body(archive, B) is None
    assert body(archive, f"{A}j?callback=f2") == b"f2({})"
    found = archive.find(ArchiveRequest(PICTURE), archive.visit_of(parse_url(A)), Counter())
    assert found.answer.body == b"Then"
    assert body(archive, PICTURE) == b"Later"


def test_a_folder_is_indexed_once_and_follows_its_files(tmp_path, monkeypatch):
    (tmp_path / "a.warc.gz").write_bytes(records()[0])
    assert pages(Archive(str(tmp_path))) == [A]
    with monkeypatch.context() as patch:
        patch.delattr("pagetruth.archives.reading.source.index_file")
        assert pages(Archive(str(tmp_path))) == [A]
    (tmp_path / "a.warc.gz").unlink()
    with pytest.raises(InputError, match="no WARC, WACZ or HAR file"):
        Archive(str(tmp_path))
    (tmp_path / "b.har").write_text(har(har_entry(B, "Page B")))
    assert pages(Archive(str(tmp_path))) == [B]


def test_a_folder_has_its_zipped_hars_whatever_they_are_called(tmp_path):
    (tmp_path / "visit.zip").write_bytes(FORMS["har in a zip"])
    assert pages(Archive(str(tmp_path))) == [A, B]


def test_a_file_or_a_folder_in_s3(aws):
    client = boto3.client("s3", region_name="us-east-1")
    client.create_bucket(Bucket=aws)
    client.put_object(Bucket=aws, Key="old/a.wacz", Body=FORMS["wacz"])
    for place in (f"s3://{aws}/old/a.wacz", f"s3://{aws}/old", f"s3://{aws}"):
        assert pages(archive := Archive(place)) == [A, B]
        assert body(archive, PICTURE) == NOISE
