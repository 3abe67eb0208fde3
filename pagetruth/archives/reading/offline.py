"""Replacements for network access, used when capturing from an archive."""

import socket
from dataclasses import dataclass

from pagetruth.archives.reading.archive import Archive, ArchiveRequest
from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.net.fetch import follow
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason
from pagetruth.store.threads import in_own_thread


def not_archived(url: str) -> PageError:
    return PageError(Reason.NOT_ARCHIVED, f"the archive has no response for {url}")


class NoConnector(Connector):
    """Refuses every connection. All of a run's connections go through its connector."""

    async def connect(self, host: str, port: int, policy: Policy) -> socket.socket:
        raise not_archived(host)


@dataclass
class ArchivedSiteFiles:
    """Serves robots.txt and tdmrep.json from the archive, if it has them."""

    archive: Archive
    is_live = False

    async def get(self, file: PageUrl, policy: Policy) -> HttpResponse | None:
        async def read(page: PageUrl) -> HttpResponse:
            found = await in_own_thread(self.archive.newest, ArchiveRequest(page.url))
            return found or HttpResponse(404, [], b"")

        answer = await follow(file, read)
        return answer if answer and answer.status < 300 else None
