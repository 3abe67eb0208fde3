import gzip

import pytest

from pagetruth.records.errors import InputError
from pagetruth.seeds import Rejection, SeedList
from pagetruth.store.files import open_store
from tests.seeds.files import workbook, zipped

EXPECTED = ["https://example.com/", "https://xn--bcher-kva.de/"]
PLAIN = "url\nexample.com\nbücher.de\n"


FORMS = {
    "no header": "example.com\nbücher.de",
    "upper case": "URL\nEXAMPLE.COM\nBÜCHER.DE\n",
    "later column": "Name,Web Site\nExample,example.com\nBooks,bücher.de\n",
    "unknown header": "Firma;Adresse\nExample;example.com\nBooks;bücher.de\n",
    "spreadsheet errors": "rank,url\n#N/A,example.com\n#DIV/0!,bücher.de\n",
    "tranco": "1,example.com\n2,bücher.de\n",
    "majestic": "GlobalRank,TldRank,Domain,TLD,RefIPs,IDN_Domain,IDN_TLD\n"
    "1,1,example.com,com,9,example.com,com\n2,1,xn--bcher-kva.de,de,8,bücher.de,de\n",
    "crux": "origin,rank\nhttps://example.com,1000\nhttps://bücher.de,1000\n",
    "gov": "Domain name,Agency,Security contact email\n"
    'example.com,"Examples, Bureau of",a@example.org\nbücher.de,Books,(blank)\n',
    "e-mail first": "a@example.org,example.com\nb@example.org,bücher.de\n",
    "file names beside": "logo.png,example.com\nshot.jpg,bücher.de\n",
    "domain beside url": "domain,url\nexample.com,https://example.com\nbücher.de,https://bücher.de\n",
    "tabs": "rank\twebsite\n1,000\texample.com\n2,000\tbücher.de\n",
    "spaces": "1 example.com\n2   bücher.de\n",
    "padded and quoted": 'rank, url\n1, "example.com"\n2,  bücher.de \n',
    "comments and blanks": "# mine\n\nurl\n\nexample.com # first\n  # off.com\n,,\nbücher.de\n",
    "title": "Top sites, 2026\n\nrank,domain\n1,example.com\n2,bücher.de\n",
    "title with a domain": "tranco-list.eu\nrank,domain\n1,example.com\n2,bücher.de\n",
    "title and no header": "My sites\n1,example.com\n2,bücher.de\n",
    "excel's hint": "sep=;\nurl;note\nexample.com;a,b\nbücher.de;c\n",
    "cell of two lines": 'note,url\n"one\n\n# two",example.com\nx,bücher.de\n',
    "stray quote": 'note,url\n"5 inch,example.com\nx,bücher.de\n',
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 without a mark": PLAIN.encode("utf-16-be"),
    "windows-1252": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode("utf-16")),
    "gzip twice": gzip.compress(gzip.compress(PLAIN.encode())),
    "zip": zipped(**{"top.csv": PLAIN, "__MACOSX/._top.csv": "x", "README.txt": "Hello"}),
    "xlsx": workbook(Sites=[["Sites"], [], ["n", "Website"], [1, "example.com"], [2, "bücher.de"]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_list(read, form):
    assert read(FORMS[form]) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "url\nhttps://a.com/@1.5,2.5,9z\nhttps://b.com/\n",
        "https://a.com/@1.5,2.5,9z\nhttps://b.com/\n",
        'rank,url\n1,"https://a.com/@1.5,2.5,9z"\n2,https://b.com/\n',
        "rank,url\n1,https://a.com/@1.5,2.5,9z\n2,https://b.com/\n",
        "url,rank\nhttps://a.com/@1.5,2.5,9z,1\nhttps://b.com/,2\n",
        "url;rank\nhttps://a.com/@1.5,2.5,9z;1\nhttps://b.com/;2\n",
        "1,https://a.com/@1.5,2.5,9z\n2,https://b.com/\n",
    ],
)
def test_commas_stay_in_urls(read, content):
    assert read(content) == ["https://a.com/@1.5,2.5,9z", "https://b.com/"]


def test_a_late_windows_1252_row_is_read(read):
    assert read(("a.com\n" * 9000 + "bücher.de").encode("cp1252"))[-1] == EXPECTED[1]


def test_bad_rows_are_reported_by_line_and_the_rest_go_on(read):
    lines = ["n,url", "1,ftp://a.com", "", "2,example.com", "3,", "4,no way", "5,bücher.de"]
    assert read("\n".join([*lines, "6,http://me:hunter2@a.com/"])) == [
        Rejection(2, "ftp://a.com", "is not http or https"),
        EXPECTED[0],
        Rejection(5, "", "is missing"),
        Rejection(6, "no way", "has no valid host name"),
        EXPECTED[1],
        Rejection(8, "http://me:***@a.com/", "holds a user name or password"),
    ]


def test_a_bad_first_row_is_not_taken_for_a_header(read):
    assert read("htp://a.com\nexample.com")[0] == Rejection(
        1, "htp://a.com", "is not http or https"
    )


@pytest.mark.parametrize(
    ("content", "argument", "option"),
    [
        ("url,website\na.com,example.com\nb.com,bücher.de\n", "-a column", {"column": "Website"}),
        ("a.com,example.com\nb.com,bücher.de\n", "-a column", {"column": "2"}),
        (
            "a.com~x\n".replace("a.com", "example.com") + "bücher.de~y",
            "-a delim",
            {"delimiter": "~"},
        ),
        (zipped(a="a.com", b=PLAIN), "-a member", {"member": "b"}),
        (workbook(A=[["a.com"]], B=[["example.com"], ["bücher.de"]]), "-a sheet", {"sheet": "B"}),
    ],
    ids=["named columns", "unnamed columns", "odd delimiter", "zip", "xlsx"],
)
def test_doubt_names_the_argument_that_settles_it(read, content, argument, option):
    with pytest.raises(InputError, match=argument):
        read(content)
    assert read(content, **option) == EXPECTED


def test_commas_that_could_be_either_are_not_guessed(read):
    content = "https://a.com/?ids=1,2\nhttps://b.com/?ids=3,4\n"
    with pytest.raises(InputError, match="-a delimiter=none"):
        read(content)
    assert read(content, delimiter="none") == content.split()
    assert read(content, column="1") == ["https://a.com/?ids=1", "https://b.com/?ids=3"]


def test_an_encoding_can_be_named(read):
    assert read("пример.рф".encode("cp1251"), encoding="cp1251") == [
        "https://xn--e1afmkfd.xn--p1ai/"
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name,age\nAda,36\n", "no column of URLs"),
        (b"%PDF-1.7", "a PDF"),
        (b"\xd0\xcf\x11\xe0", "Excel"),
        (bytes(range(256)) * 20, "not text"),
        (gzip.compress(PLAIN.encode())[:-12], "damaged"),
        (zipped(a=PLAIN)[:40], "damaged"),
    ],
    ids=["empty", "no addresses", "pdf", "xls", "binary", "cut gzip", "cut zip"],
)
def test_unusable_files_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_list_is_read_from_s3(aws):
    store = open_store(f"s3://{aws}")
    store.provision()
    store.put("lists/top.zip", FORMS["zip"])
    assert [seed.url for seed in SeedList(f"s3://{aws}/lists/top.zip")] == EXPECTED
