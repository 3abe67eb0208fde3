"""Fetching a small file with the browser, for hosts that answer nothing else."""

import base64
import contextlib

from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.devtools.interception import Paused
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.client import HttpResponse
from pagetruth.net.urls import PageUrl


async def fetch_in_tab(tab: Tab, page: PageUrl, max_bytes: int) -> HttpResponse:
    """It follows no redirect, and nothing of the file is shown or run. Raises PageError."""
    answers: list[HttpResponse] = []

    async def take(paused: Paused) -> None:
        if "responseStatusCode" in paused.event:
            answers.append(await _read(tab, paused, max_bytes))
            paused.fail()

    tab.documents.close()  # the gate would refuse what is not a page
    tab.interceptors.add(take)
    ended = await tab.cdp.send("Page.navigate", url=page.url)
    if not answers:
        raise tab.proxy.failures.get(page.endpoint) or from_browser_error(
            ended.get("errorText", "")
        )
    return answers[0]


async def _read(tab: Tab, paused: Paused, max_bytes: int) -> HttpResponse:
    status, request = paused.event["responseStatusCode"], paused.event["requestId"]
    body, is_whole = b"", False
    with contextlib.suppress(DevToolsError):
        if status < 300:
            stream = await tab.cdp.send("Fetch.takeResponseBodyAsStream", requestId=request)
        while status < 300 and len(body) < max_bytes and not is_whole:
            part = await tab.cdp.send(
                "IO.read", handle=stream["stream"], size=max_bytes - len(body)
            )
            data, is_whole = part["data"], part["eof"]
            body += base64.b64decode(data) if part.get("base64Encoded") else data.encode()
    return HttpResponse(status, paused.response_headers, body, is_whole)
