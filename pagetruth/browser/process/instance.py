"""A running Chromium and its Playwright driver, watched for hangs and memory use."""

import asyncio
import contextlib
import copy
import logging
import shutil
from typing import Any, Self

from playwright.async_api import Error as PlaywrightError

from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.process.chromium import sandbox_advice, version_of
from pagetruth.browser.process.launch import checks_certificates
from pagetruth.browser.process.memory import MemoryWatch
from pagetruth.browser.process.provider import LaunchConfig
from pagetruth.browser.process.scratch import make_scratch_folder
from pagetruth.browser.tab.device import user_agent
from pagetruth.net.politeness.opt_out import AGENT
from pagetruth.records.errors import PagetruthError
from pagetruth.records.viewports import viewport_named

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.3
_ANSWER_SECONDS = 30
_CLOSE_SECONDS = 5


class Instance:
    """The provider starts Playwright and launches the browser: ours, or scrapy-playwright's."""

    def __init__(
        self, provider_class: Any, config: LaunchConfig, memory_limit: int, agent: str = AGENT
    ) -> None:
        self._agent = agent
        self._config = copy.copy(config)
        self._provider = provider_class(self._config)
        self._scratch = make_scratch_folder()
        self._watching: asyncio.Future[None] | None = None
        self.devtools: DevTools
        self.memory = MemoryWatch(memory_limit)
        self.pages = 0
        self.checks_certificates = checks_certificates(config.launch_options)

    async def start(self) -> Self:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS * 2):
                executable = self._config.launch_options["executable_path"]
                _, version = await asyncio.gather(
                    self._provider.start(), asyncio.to_thread(version_of, executable)
                )
                self.devtools = await DevTools.launch(
                    self._launch, self._options(version), self._scratch / "profile"
                )
        except asyncio.CancelledError:
            await self.close()
            raise
        except Exception as error:
            await self.close()
            raise PagetruthError(_why_not_started(error)) from error
        self._watching = asyncio.ensure_future(self._watch())
        return self

    async def is_alive(self) -> bool:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self.devtools.send("Browser.getVersion")
        except (DevToolsError, TimeoutError):
            self.devtools.give_up()
        return not self.devtools.is_lost

    async def close(self) -> None:
        if self._watching:
            self._watching.cancel()
            await _briefly(self.devtools.browser.close())
            self.devtools.give_up()
        await _briefly(self._provider.close())
        self.memory.kill_all()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _options(self, version: str) -> dict[str, Any]:
        given = self._config.launch_options
        environment = given.get("env", {}) | {"TMPDIR": str(self._scratch)}
        # For service workers, which no tab's setting reaches. It also keeps Playwright from
        # changing the default fonts, as it does in a browser that says it is headless.
        flag = f"--user-agent={user_agent(viewport_named('desktop'), version, self._agent)}"
        own = {"env": environment, "args": [flag, *given.get("args", [])]}
        return {"artifacts_dir": self._scratch / "artifacts", **given, **own}

    async def _launch(self, **options: object) -> Any:
        self._config.launch_options = options
        return await self._provider.launch_browser()

    async def _watch(self) -> None:
        """A hung browser would otherwise leave every page waiting."""
        try:
            while True:
                async with asyncio.timeout(_ANSWER_SECONDS):
                    await self._check_memory()
                await asyncio.sleep(_WATCH_SECONDS)
        except (DevToolsError, TimeoutError):
            self.devtools.give_up()

    async def _check_memory(self) -> None:
        answer = await self.devtools.send("SystemInfo.getProcessInfo")
        self.memory.follow({process["id"]: process["type"] for process in answer["processInfo"]})
        self.memory.kill_hogs()
        if self.memory.have_images_piled_up():
            with contextlib.suppress(DevToolsError):
                await self.devtools.send("Memory.simulatePressureNotification", level="critical")


async def _briefly(closing: Any) -> None:
    try:
        await asyncio.wait_for(closing, _CLOSE_SECONDS)
    except Exception as error:  # it is gone already, or is about to be killed
        logger.debug("Could not close the browser: %r", error)


def _why_not_started(error: Exception) -> str:
    message = error.message if isinstance(error, PlaywrightError) else repr(error)
    logger.debug("Chromium did not start: %s", message)
    if "sandboxing failed" in message or "No usable sandbox" in message:
        return f"Chromium's sandbox cannot start here. {sandbox_advice()}"
    causes = [said for line in message.splitlines() if (said := line.partition("[err]")[2].strip())]
    cause = (causes or message.splitlines())[0].strip().rstrip(".")
    return f"Chromium did not start: {cause}. Repair it, or name another with CHROMIUM_PATH."
