"""The benchmark applications' tables of screens. Nothing here installs one."""

import pytest

from benchmarks.apps import kind_of
from benchmarks.apps.kinds import examples


@pytest.mark.parametrize("app", ["gitea", "wagtail", "react-admin"])
def test_each_example_is_of_another_kind(app):
    kinds = [kind_of(app, f"http://127.0.0.1:3000{path}") for path in examples(app)]
    assert None not in kinds
    assert len(set(kinds)) == len(kinds)
    assert len(kinds) > 35


@pytest.mark.parametrize(
    ("app", "path", "kind"),
    [
        ("gitea", "/mara/logbook/issues?state=closed", "issue list"),
        ("gitea", "/mara/logbook/issues/12#issuecomment-3", "issue"),
        ("gitea", "/mara/logbook/issues/new", "new-issue form"),
        ("gitea", "/mara/logbook/src/tag/v1.0.0/docs/guide.md", "file view"),
        ("gitea", "/mara/logbook/raw/branch/main/Makefile", None),
        ("gitea", "/kenji?sort=newest&tab=stars", "profile: stars"),
        ("gitea", "/kenji.rss", None),
        ("wagtail", "/admin/pages/12/edit/?next=/admin/", "page editor"),
        ("react-admin", "/#/orders?page=2", "order list"),
        ("react-admin", "/#/orders/31/show", "order"),
        ("aria", "/patterns/tabs/examples/tabs-manual.html", "tabs: tabs-manual"),
    ],
)
def test_a_url_is_named_by_its_route(app, path, kind):
    assert kind_of(app, f"http://127.0.0.1:3000{path}") == kind
