"""Following one page through a script. Whatever goes wrong here, the script goes on."""

import contextlib
import logging
import re
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from pagetruth.browser.capture.calls import Call
from pagetruth.browser.config import capture_config
from pagetruth.tasks.checks import sent_condition
from pagetruth.tasks.environment import Sent
from pagetruth.tasks.recording.actions import TRANSLATED, Afterwards, translation_of
from pagetruth.tasks.recording.camera import Camera
from pagetruth.tasks.recording.driver import Driver
from pagetruth.tasks.recording.hooks import Invocation, watching
from pagetruth.tasks.recording.take import Take, UnrecordableError
from pagetruth.tasks.recording.targets import NeverReadyError, Target

logger = logging.getLogger("pagetruth.tasks")

_REFUSED = {
    "blur": "takes the focus away without a click or a key",
    "dispatch_event": "makes an event that no mouse or keyboard made",
    "set_content": "gives the page content that no URL has",
    **dict.fromkeys(("drag_to", "drag_and_drop", "drop"), "is a drag"),
    **dict.fromkeys(("set_input_files", "set_files"), "uploads a file"),
}
_ONLY_AT_START = {
    "set_viewport_size": "resizes the page after its first step",
    **dict.fromkeys(
        ("goto", "reload", "go_back", "go_forward"), "loads a page after the first step"
    ),
}
_SCRIPTS = {"evaluate", "evaluate_all", "evaluate_handle", "eval_on_selector"}
_SCRIPTS |= {"eval_on_selector_all"}
_SCROLLS = re.compile(r"\bscroll(To|By|IntoView\w*)?\s*\(|\.scroll(Top|Left)\s*[+-]?=(?!=)")
_ACTS = re.compile(
    r"""(?x)\.(click|submit|requestSubmit|dispatchEvent|focus|showModal|remove)\s*\(
      | (\.(value|checked|selectedIndex|innerHTML)|\blocation(\.\w+)?)\s*=(?![=>])
      | \b(location\.(assign|replace|reload)|history\.(back|forward|go))\s*\("""
)
_WATCHED = {*TRANSLATED, *_REFUSED, *_ONLY_AT_START, *_SCRIPTS, "accept", "close"}
_AWAITED = {"document", "fetch", "xhr"}
_LAST_REQUESTS_SECONDS = 3


class Recorder:
    def __init__(self, page: Any) -> None:
        self.page = page
        self.take = Take()
        self.problem = ""
        """Why no trajectory can be stored."""
        self.may_start_over = False
        """Whether a `goto` now discards the steps so far, which only prepared the page."""
        self._config = capture_config()
        self._loading: set[Any] = set()
        self._acting: Invocation | None = None
        self._steps_before = 0
        self._afterwards: Afterwards | None = None
        self._doubt = ""
        """What the problem is if the action succeeds."""
        self._is_preparation = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        listeners = {
            "request": self._note_request,
            "response": self._note_response,
            "requestfinished": lambda request: self._loading.discard(request),
            "requestfailed": lambda request: self._loading.discard(request),
            "popup": lambda _: self._give_up("the page opens a second page"),
        }
        with contextlib.ExitStack() as stack:
            stack.enter_context(watching(self, _WATCHED))
            for event, listener in listeners.items():
                self.page.on(event, listener)
                stack.callback(self.page.remove_listener, event, listener)
            yield

    def prepare(self) -> None:
        """Until `begin`, and once after it, a `goto` starts the recording afresh."""
        self.may_start_over = self._is_preparation = True

    def begin(self) -> None:
        self._is_preparation = False

    def ignores(self, invocation: Invocation) -> bool:
        method = invocation.method
        if method in _SCRIPTS:
            source = invocation.arguments.get("expression", "")
            if not (_SCROLLS.search(source) or _ACTS.search(source)):
                return True
        if method == "accept":  # a replay dismisses it
            if invocation.owner.type != "alert":
                self._give_up(f"{invocation} answers a browser dialog, which is not on the screen")
            return True
        if method == "screenshot" and invocation.kind == "Page":
            return True
        if method == "goto" and self.may_start_over:
            return False
        self.may_start_over &= self._is_preparation
        return bool(self.problem or self.take.end)

    async def before(self, invocation: Invocation, call: Call) -> None:
        if invocation.method == "close":
            return await self.finish(call)
        if self._acting:
            return self._give_up(f"{invocation} runs during {self._acting}")
        doubt, afterwards = "", None
        try:
            afterwards = await self._translate(self._camera(call), invocation)
        except NeverReadyError as error:  # the call would only wait as long again
            message = re.sub(r"^\w+\.\w+", str(invocation), error.args[0].message)
            raise PlaywrightTimeoutError(message) from None
        except Exception as error:
            doubt = _described(invocation, error)
        if self._acting:
            return self._give_up(f"{invocation} runs during {self._acting}")
        self._acting, self._afterwards, self._doubt = invocation, afterwards, doubt
        return None

    async def after(self, invocation: Invocation, call: Call) -> None:
        if self._acting is not invocation:
            return
        self._acting = None
        if invocation.has_failed:
            if any(s.action.type != "scroll" for s in self.take.steps[self._steps_before :]):
                self._give_up(f"{invocation} failed after it had begun")
        elif self._doubt:
            self._give_up(self._doubt)
        elif self._afterwards:
            async with self._guarded(invocation):
                await self._afterwards(self._camera(call))

    async def finish(self, call: Call) -> None:
        """Take the last screen, once the answer to the last action has come."""
        if self.problem or self.take.end or not self.take.steps:
            return
        camera, end = self._camera(call), time.monotonic() + _LAST_REQUESTS_SECONDS
        async with self._guarded("the last screen"):
            await camera.driver.pause()
            while self._loading and time.monotonic() < end:
                await camera.driver.pause()
            self.take.end = await camera.screen(), await camera.facts()

    async def _translate(self, camera: Camera, invocation: Invocation) -> Afterwards | None:
        method, take = invocation.method, self.take
        self._steps_before = len(take.steps)
        is_of_page = getattr(invocation.owner, "parent_frame", None) is None
        if method == "goto" and is_of_page and (self.may_start_over or not take.steps):
            self.take, self.problem = Take(secrets=take.secrets, pointer=take.pointer), ""
            self.may_start_over, self._steps_before = self._is_preparation, 0
            return lambda camera: _note_start(camera, invocation)
        if method in _REFUSED:
            raise UnrecordableError(_REFUSED[method])
        if method in _ONLY_AT_START:
            if take.steps or not is_of_page:
                raise UnrecordableError(_ONLY_AT_START[method])
            take.url = take.url if method == "set_viewport_size" else ""
            return None
        if method in _SCRIPTS and _ACTS.search(invocation.arguments["expression"]):
            raise UnrecordableError("changes the page with a script")
        if not take.url:
            take.url = self.page.url
            await camera.note_scrolling(await camera.offsets(self.page.main_frame, "offsetsAtLoad"))
        if not take.url.startswith(("http:", "https:", "file:")):
            raise UnrecordableError("acts on a page that has no URL to start from")
        translate = translation_of(invocation) or _scroll_by_script
        return await translate(camera, invocation)

    def _camera(self, call: Call) -> Camera:
        return Camera(Driver(self.page, call), self.take, self._config)

    @contextlib.asynccontextmanager
    async def _guarded(self, what: object) -> AsyncIterator[None]:
        try:
            yield
        except Exception as error:
            self._give_up(_described(what, error))

    def _give_up(self, problem: str) -> None:
        self.problem = self.problem or problem

    def _note_request(self, request: Any) -> None:
        if request.resource_type in _AWAITED:
            self._loading.add(request)

    def _note_response(self, response: Any) -> None:
        request, take = response.request, self.take
        is_own = urlsplit(request.url).netloc == urlsplit(take.url).netloc
        is_sent = request.method != "GET" and request.resource_type in _AWAITED
        is_first = len(take.steps) > take.sent_at and not take.end
        if is_first and is_own and is_sent and response.status < 400:
            take.sent_at = len(take.steps)
            take.sent = sent_condition(Sent(request.method, request.url, response.status))


async def _note_start(camera: Camera, goto: Invocation) -> None:
    """The URL that was asked for, with the context's base URL, and before any redirect."""
    request = goto.result and goto.result.request
    while request and request.redirected_from:
        request = request.redirected_from
    given = goto.arguments["url"]
    url = request.url if request else camera.driver.page.url
    camera.take.url = urljoin(url, "#" + given.partition("#")[2]) if "#" in given else url


async def _scroll_by_script(camera: Camera, invocation: Invocation) -> Afterwards:
    frame = getattr(invocation.owner, "main_frame", invocation.owner)
    if invocation.kind in {"Locator", "ElementHandle"}:
        target = Target(camera, invocation)
        await target.find()
        frame = target.frame
    await camera.driver.come_to_rest(frame)
    before = await camera.offsets(frame)

    async def note_scrolling(camera: Camera) -> None:
        await camera.driver.come_to_rest(*(frame for frame, _ in before))
        await camera.note_scrolling(before)

    return note_scrolling


def _described(what: object, error: Exception) -> str:
    if isinstance(error, UnrecordableError):
        return f"{what} {error}"
    logger.debug("Could not record %s", what, exc_info=error)
    return f"{what} could not be recorded ({type(error).__name__}: {str(error).splitlines()[0]})"
