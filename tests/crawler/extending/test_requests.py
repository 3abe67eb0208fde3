"""Requests that have no lease."""

from tests.support.web import Answer, redirect


def test_they_work_as_in_scrapy_and_pass_the_guard_and_robots(project, site, other_site):
    site["/"] = site["/bare"] = site["/twice"] = "Hello"
    site["/data.json"] = Answer('{"a": 1}', kind="application/json")
    site["/post"] = Answer("Posted", kind="text/plain")
    site["/rendered"] = "<script>document.write('Made by ' + 'a script')</script>"
    site["/to-private"] = redirect(other_site.url("/redirected"))
    site["/robots.txt"] = Answer("User-agent: *\nDisallow: /forbidden", kind="text/plain")
    project.crawl(site.url(), spider="asking", private=other_site.url(""), SCORER_URI="none")

    notes = project.notes()
    answered = {path: rest for path, *rest in notes["answered"]}
    assert len(notes["answered"]) == 3, "a repeated request is filtered"
    assert answered["/data.json"] == ["JsonResponse", '{"a": 1}']
    assert answered["/post"] == ["TextResponse", "Posted"]
    assert answered["/rendered"][0] == "CaptureResponse"
    assert "Made by a script" in answered["/rendered"][1]
    assert site.headers_of("/post")["body"] == '{"a": 1}'
    assert dict(notes["failed"]) == {
        **dict.fromkeys(["/forbidden", "/forbidden/rendered"], "robots_disallowed"),
        **dict.fromkeys(
            ["/from-start", "/plain", "/rendered", "/redirected", "/idle"], "address_blocked"
        ),
    }
    assert other_site.log == []
    assert not [path for path, _ in site.log if "forbidden" in path]

    stored = sorted((row["url"], project.record(row)["title"]) for row in project.rows())
    assert stored == [
        (site.url(), ""),
        (site.url("/bare"), ""),
        (site.url("/twice"), "one"),
        (site.url("/twice"), "two"),
    ]
