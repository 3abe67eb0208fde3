import pytest

import pagetruth
from pagetruth.net.blocklist import BlockList
from pagetruth.records.errors import InputError

RULES = "! A list\n/track/*\n@@/track/needed.js\n"


@pytest.mark.parametrize(
    ("url", "kind", "is_blocked"),
    [
        ("https://www.google-analytics.com/analytics.js", "script", True),
        ("https://www.googletagmanager.com/gtm.js?id=GTM-1", "script", True),
        ("https://pagead2.googlesyndication.com/pagead/js/adsbygoogle.js", "script", True),
        ("https://www.facebook.com/tr?id=1&ev=PageView", "image", True),
        ("https://cdn.jsdelivr.net/npm/bootstrap@5/dist/js/bootstrap.js", "script", False),
        ("https://www.youtube.com/embed/abc", "subdocument", False),
        ("https://js.stripe.com/v3/", "script", False),
    ],
)
def test_the_shipped_lists_tell_trackers_from_content(url, kind, is_blocked):
    assert BlockList().matches(url, "https://shop.example/", kind) is is_blocked


@pytest.mark.parametrize("saved", [RULES.replace("\n", "\r\n"), "\ufeff/track/*"])
def test_a_list_from_windows_reads_the_same(tmp_path, saved):
    (path := tmp_path / "rules.txt").write_bytes(saved.encode())
    assert BlockList((str(path),)).matches("https://a.test/track/b", "https://c.test/", "script")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (RULES.encode("utf-16"), "UTF-8"),
        (RULES.encode("utf-16-le"), "UTF-8"),
        (b"0.0.0.0 ads.example\n", "no rule"),
        (b"", "no rule"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "rules.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"block_lists.*{cause}"):
        pagetruth.Capturer(block_lists=[tmp_path / "rules.txt"])


def test_lists_are_refused_while_blocking_is_off(tmp_path):
    (rules := tmp_path / "rules.txt").write_text(RULES)
    with pytest.raises(InputError, match="block_lists has no effect"):
        pagetruth.Capturer(block_lists=[rules], block_trackers=False)
