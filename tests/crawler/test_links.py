import pytest

from crawler.run.links import may_be_page
from pagetruth.net.urls import parse_url


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/wiki/Node.js", True),
        ("/ann/site/src/branch/main/app.js", True),
        ("/docs/js/intro.html", True),
        ("/report.PDF?v=2", False),
        ("/examples/js/feed.js", False),
        ("/static/app/data.json", False),
        ("/jquery.min.js", False),
    ],
)
def test_links_to_files_do_not_use_up_the_cap(path, expected):
    assert may_be_page(parse_url(f"https://site.test{path}")) is expected
