"""Making stored HTML stand alone, and rendering the result, in sessions with no network."""

import contextlib
import secrets
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from pagetruth.archives.reading.offline import NoConnector
from pagetruth.browser.config import capture_config
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.loop_thread import LoopThread
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.process.provider import Provider, ProviderConfig
from pagetruth.browser.process.supervisor import Supervisor
from pagetruth.browser.session.offline import GivenAnswers
from pagetruth.browser.session.session import Session, open_session
from pagetruth.browser.tab.tab import TabKey
from pagetruth.export.formats.design2code.responses import Responses
from pagetruth.net.addresses import Policy
from pagetruth.net.failures import PageError
from pagetruth.records.record import Element, Profile, Record
from pagetruth.store.captures import decode_image

_SCRIPT = "standalone/main.js"
_DEADLINE_SECONDS = 60
_PAGE_BYTES = 4 << 30


class RenderError(Exception):
    """One pair could not be made."""


class Standalone(NamedTuple):
    html: str
    marker: str
    """In `html` it stands before the number of each asset."""
    assets: list[dict[str, Any]]
    zoom: float
    """Screenshot pixels to a CSS pixel."""


class Renderer:
    def __init__(self, options: dict[str, Any] | None) -> None:
        launch = ProviderConfig(options or launch_options(find_chromium(), {}, sandbox=True))
        self._supervisor = Supervisor(lambda: Instance(Provider, launch, _PAGE_BYTES))
        self._config = capture_config(page_deadline=_DEADLINE_SECONDS, block_trackers=False)
        self._thread = LoopThread(self._supervisor.close)
        self.close = self._thread.close

    def standalone(
        self,
        record: Record,
        html: str,
        responses: Responses,
        section: Element | None,
        placeholders: bool,
    ) -> Standalone:
        answers = GivenAnswers(html.replace('mode="closed"', 'mode="open"'), responses.get)
        marker = f"asset-{secrets.token_hex(8)}-"

        async def make() -> Standalone:
            async with self._session(record, record.final_url, answers) as session:
                zoom = await session.run(_SCRIPT, "settle", record.forced_styles)
                zoom *= record.viewport.scale
                box = section and [value / zoom for value in section.box or ()]
                order = {
                    "area": [record.screenshot.width / zoom, record.screenshot.height / zoom],
                    "section": section and {"tag": section.tag, "box": box},
                    "marker": marker,
                    "answered": sorted(answers.answered),
                    "placeholders": placeholders,
                }
                if not (made := await session.run(_SCRIPT, "standalone", order)):
                    raise RenderError("The section is laid out differently without scripts.")
            return Standalone(made["html"], marker, made["assets"], zoom)

        return self._thread.run(make())

    def picture(self, record: Record, file: Path, max_height: int) -> Image.Image:
        """The file as anyone would open it. It may ask only for what lies beside it."""
        answers = GivenAnswers(file.read_bytes().decode(), folder=file.parent)

        async def shoot() -> bytes:
            async with self._session(record, file.as_uri(), answers) as session:
                return await session.screenshot(max_height)

        image = decode_image(self._thread.run(shoot()))
        if answers.refused:
            raise RenderError(f"It still asks for {answers.refused[0][:200]}")
        factor = record.screenshot.width / image.width
        return image.resize((record.screenshot.width, round(image.height * factor)))

    @contextlib.asynccontextmanager
    async def _session(
        self, record: Record, url: str, answers: GivenAnswers
    ) -> AsyncIterator[Session]:
        profile = Profile(color_scheme=record.profile.color_scheme) if record.profile else None
        key = TabKey(record.viewport, Policy(), profile)
        try:
            async with (
                self._supervisor.browser() as browser,
                open_session(
                    browser.devtools, NoConnector(), key, self._config, answers
                ) as session,
            ):
                await session.go_to(url.partition("#")[0])
                yield session
        except (DevToolsError, PageError) as error:
            raise RenderError(getattr(error, "detail", str(error))) from None
