"""Which pages the shipped model learns from, and each one's label."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from classifier.recipe.alterations import REASONS, paragraphs
from classifier.recipe.designs import DESIGNS, JUNK_KINDS
from classifier.recipe.sources import sources

_BREAKAGES_PER_SITE = 4
_JUNK_PAGES = 330
_SERVER_DEFAULTS = 40
_ARTICLES = 130
_LEAST_ARTICLE_LENGTH = 1200
_FAMILIES = {
    "startbootstrap": "sb-",
    "adminlte": "adminlte",
    "gentelella": "gentelella",
    "material-design-lite": "mdl-",
    "creative-tim": "material-kit soft-ui",
    "tabler": "tabler",
    "sphinx": "attrs django flask python",
    "mkdocs": "mkdocs py-markdown freetype",
    "doxygen": "eigen imagemagick",
    "asciidoc": "git ntpsec",
    "docbook": "postgresql debian-",
    "tomcat-manual": "tomcat",  # in `sources.csv`, `tomcat` is that server's error page
}


class PlannedPage(NamedTuple):
    site: str
    path: str
    viewport: str
    reason: str
    """Why it is unfit. Empty if it is fit."""
    group: str
    """Pages of one site or template share a group, and so a fold."""
    is_constructed: bool


def plan(folders: dict[str, Path]) -> list[PlannedPage]:
    """The pages to capture. In `labels.csv`, `unsure` (an ambiguous real page) and `failed` (an
    alteration that did not break its page) are left out."""
    with Path(__file__).with_name("labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    labelled = [
        PlannedPage(
            r["site"], r["page"], r["viewport"], r["reason"], _group(r["site"]), "?" in r["page"]
        )
        for r in rows
        if r["label"] in {"fit", "unfit"}
    ]
    failed = {(row["site"], row["page"]) for row in rows if row["label"] == "failed"}
    # Of the sites in `sources.csv`, only the alterations that have a label of their own are used.
    real = [page for page in labelled if not page.is_constructed and page.site not in sources()]
    return labelled + [p for p in _constructed(real, folders) if (p.site, p.path) not in failed]


def _constructed(real: list[PlannedPage], folders: dict[str, Path]) -> Iterator[PlannedPage]:
    def length(page: PlannedPage) -> int:
        return sum(map(len, paragraphs((folders[page.site] / page.path).read_bytes())))

    def made(page: PlannedPage, query: str, reason: str, rng: random.Random) -> PlannedPage:
        viewport = rng.choices(["desktop", "mobile", "tablet"], [65, 25, 10])[0]
        path = f"{page.path}?{query}"
        return page._replace(path=path, viewport=viewport, reason=reason, is_constructed=True)

    fit = [page for page in real if not page.reason and page.viewport == "desktop"]
    for page in {page.site: page for page in reversed(fit)}.values():
        rng = random.Random(page.site)
        harmful = [name for name, reason in REASONS.items() if reason and name != "soft_error"]
        harmless = [name for name, reason in REASONS.items() if not reason]
        if length(page) < _LEAST_ARTICLE_LENGTH:
            harmless.remove("soft_article")
        if page.group in _PLAIN_BY_DESIGN:
            harmful.remove("unstyled")
        chosen = ["soft_error", *rng.sample(harmful, _BREAKAGES_PER_SITE - 1), rng.choice(harmless)]
        for name in chosen:
            copy = made(page, f"alter={name}", REASONS[name], rng)
            # A page that is fit on a desktop need not be on a phone.
            is_known = copy.reason or page._replace(viewport=copy.viewport) in real
            yield copy if is_known else copy._replace(viewport=page.viewport)

    rng = random.Random(0)
    for n in range(_JUNK_PAGES):
        kind, design = rng.choice([*JUNK_KINDS, "error", "placeholder"]), n % DESIGNS
        host = real[0]._replace(group=f"design-{design}")
        yield made(host, f"junk={kind}&design={design}&n={n}", kind, rng)
    for n in range(_SERVER_DEFAULTS):
        host = real[0]._replace(group=f"design-{n}")
        yield made(host, f"default={n}&design={n}", "placeholder", random.Random(n))
    texts = [page for page in fit if length(page) >= _LEAST_ARTICLE_LENGTH]
    for n, page in enumerate(rng.sample(texts, _ARTICLES)):
        yield made(page, f"article={n}&design={n % DESIGNS}", "", rng)


# Without its style sheets such a page is still a plain, readable document.
_PLAIN_BY_DESIGN = {
    "asciidoc",
    "docbook",
    "povray",
    "cups",
    "sqlite",
    "tomcat-manual",
    "apache-manual",
}


def _group(site: str) -> str:
    if site in sources():
        return sources()[site].group
    families = (
        name for name, starts in _FAMILIES.items() if site.startswith(tuple(starts.split()))
    )
    return next(families, site)
