"""A request of the user's that needs no browser, such as a file or an API's answer."""

import asyncio

from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler.downloader.messages import headers_of
from pagetruth.archives.reading.archive import Archive, ArchiveRequest
from pagetruth.archives.reading.offline import not_archived
from pagetruth.net.client import HttpClient, HttpResponse
from pagetruth.net.failures import PageError
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Reason
from pagetruth.store.threads import in_own_thread


async def download(request: Request, client: HttpClient, usual_headers: dict[str, str]) -> Response:
    for key in filter(request.meta.get, ("proxy", "bindaddress")):
        detail = f"The meta key {key} is not supported: set UPSTREAM_PROXY."
        raise PageError(Reason.COMPONENT_ERROR, detail)
    own = headers_of(request)
    seconds = request.meta.get("download_timeout")
    try:
        async with asyncio.timeout(seconds):
            answer = await client.request(
                parse_url(request.url), (usual_headers | own).items(), request.method, request.body
            )
    except TimeoutError:
        raise DownloadTimeoutError(f"Getting {request.url} took longer than {seconds} s.") from None
    if len(answer.body) >= client.max_bytes:
        raise PageError(Reason.TOO_LARGE, f"more than {client.max_bytes:,} bytes")
    if not answer.is_whole:
        raise PageError(Reason.CONNECTION_ERROR, "the answer broke off")
    return _response(request, answer)


async def from_archive(request: Request, archive: Archive) -> Response:
    wanted = ArchiveRequest(request.url, request.method, request.body)
    if not (answer := await in_own_thread(archive.newest, wanted)):
        raise not_archived(request.url)
    return _response(request, answer)


def _response(request: Request, answer: HttpResponse) -> Response:
    headers = scrapy_headers(answer.headers)
    kind = responsetypes.from_args(headers=headers, url=request.url, body=answer.body)
    return kind(request.url, answer.status, headers, answer.body, request=request)


def scrapy_headers(pairs: list[tuple[str, str]]) -> Headers:
    """Without those that describe the body as it was sent."""
    headers = Headers()
    for name, value in pairs:
        if name not in {"content-encoding", "content-length"}:
            headers.appendlist(name, value)
    return headers
