"""The examples of the ARIA Authoring Practices Guide, from a clone of w3c/aria-practices."""

import re
import shutil
from urllib.parse import urlsplit

from benchmarks.apps.base import App, AppError, npm_install, run

# The version that the examples load from its maker's host.
_ICONS = "@fortawesome/fontawesome-free@5.1.0"
_ICON_LINK = re.compile(r'<link [^>]*href="https://use\.fontawesome\.com/[^>]*>')
_OUTSIDE = re.compile(r'<link [^>]*href="https?:[^>]*>|<iframe[^>]*src="https?:.*?</iframe>', re.S)


class AriaPractices(App):
    name = "aria"
    start = "/index/index.html"

    def install(self) -> None:
        if not self.source:
            raise AppError("give a clone of w3c/aria-practices with --source")
        self.programs.mkdir()
        archive = self.programs / "content.tar"
        run(["git", "-C", self.source, "archive", "--output", archive, "HEAD:content"])
        npm_install(self.programs, [_ICONS])

    def fill(self) -> None:
        self.data.mkdir()
        run(["tar", "-xf", self.programs / "content.tar", "-C", self.data])
        icons = self.programs / "node_modules/@fortawesome/fontawesome-free"
        for part in ("css", "webfonts"):
            shutil.copytree(icons / part, self.data / "icons" / part)
        for page in self.data.rglob("*.html"):
            html = page.read_text("utf-8")
            html = _ICON_LINK.sub('<link rel="stylesheet" href="/icons/css/all.css">', html)
            page.write_text(_OUTSIDE.sub("", html), "utf-8")

    @classmethod
    def kind_of(cls, url: str) -> str | None:
        """Each example is a widget of its own. The prose pages have one kind for each section."""
        path = urlsplit(url).path
        if example := re.fullmatch(r"/patterns/([^/]+)/examples/(.+)\.html", path):
            return f"{example[1]}: {example[2]}"
        section = re.fullmatch(r"/(about|index|patterns|practices)/.+\.html", path)
        return section[1] if section else None

    def screens(self) -> list[str]:
        pages = sorted(self.data.glob("patterns/*/examples/*.html"))
        return [f"/{page.relative_to(self.data)}" for page in pages]
