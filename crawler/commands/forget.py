import argparse
import sys
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.errors import InputError

if TYPE_CHECKING:
    from pagetruth.records.rows import IndexedPage
    from pagetruth.store.files import FileStore

_SHOWN = 10


class Command(ProjectCommand):
    operands = ["domain"]

    def short_desc(self) -> str:
        return "Remove a domain's captures, rows and labels, and keep it out of later crawls"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--yes", action="store_true", help="do not ask")
        parser.add_argument("--undo", action="store_true", help="let it be crawled again")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import frontier_of, open_dataset, open_search_index
        from pagetruth.archives.writing.storage import bodies_folder, delete_unshared_bodies
        from pagetruth.net.politeness.forgotten import FOLDER
        from pagetruth.store.captures import (
            SET_ASIDE,
            archive_key,
            claims_folder,
            delete_capture,
            site_folder,
        )
        from pagetruth.store.dataset import state_folder
        from pagetruth.store.feeds.journal import Journal

        domain, (store, index) = _domain(opts.domain), open_dataset(settings)
        search_index = open_search_index(store, index)
        own = {p.row.capture_id.page for p in search_index.mentioning(domain) if _is_of(p, domain)}
        pages = [page for page_id in sorted(own) for page in search_index.versions(page_id)]
        if opts.undo:
            if FOLDER + domain not in store.keys(FOLDER):
                print(f"{domain} is not among the forgotten domains, so nothing was changed.")
                return
            pages = [page for page in pages if page.row.reason == "forgotten"]
        else:
            _show(pages, domain)
            if not (opts.yes or _is_confirmed()):
                raise InputError("Nothing was removed. Give --yes to go ahead.")
            store.put(FOLDER + domain, b"")

        # Rows go last, so that the same command finishes an interrupted one.
        frontier, ids = frontier_of(settings, store), {page.row.capture_id.page for page in pages}
        frontier.forget("" if opts.undo else domain, ids)  # what is waiting may now be crawled
        delete_unshared_bodies(store, [archive_key(p.row.record) for p in pages if p.row.record])
        Journal(state_folder(store)).forget([page.row.id for page in pages])
        for page in pages:
            if page.row.record:
                delete_capture(store, page.row.record)
            if page.row.states:
                store.delete(claims_folder(page.row.site) + page.row.capture_id.page)
            if page.row.reason == "damaged":
                _delete_set_aside(store, page)
            index.delete(page.row.id)
        if opts.undo:
            store.delete(FOLDER + domain)
            print(f"{domain} can be crawled again.")
            return
        folders = site_folder(domain), claims_folder(domain), bodies_folder(site_folder(domain))
        prefixes = [*folders, *(SET_ASIDE + folder for folder in folders)]
        for key in [key for prefix in prefixes for key in store.keys(prefix)]:
            store.delete(key)
        print(f"Forgot {domain}. Exports and models made earlier still hold its pages.")


def _delete_set_aside(store: "FileStore", page: "IndexedPage") -> None:
    """With its site's bodies there, since nothing says any longer whose they were."""
    from pagetruth.archives.writing.storage import bodies_folder
    from pagetruth.store.captures import SET_ASIDE, site_folder

    folder = site_folder(page.row.site)
    for prefix in (f"{folder}{page.row.id}.", f"{folder}{page.row.id}~", bodies_folder(folder)):
        for key in list(store.keys(SET_ASIDE + prefix)):
            store.delete(key)


def _domain(text: str) -> str:
    from pagetruth.net.urls import BadUrlError, is_public_suffix, parse_url

    try:
        hostname = parse_url(text).hostname.removeprefix("www.")
    except BadUrlError as error:
        raise InputError(f"The domain {error}") from None
    if is_public_suffix(hostname):
        raise InputError(f"{hostname} is the ending of many sites. Name one of them.")
    return hostname


def _is_of(page: "IndexedPage", domain: str) -> bool:
    from pagetruth.net.urls import is_within, web_origin

    addresses = map(web_origin, filter(None, [page.row.url, page.row.final_url]))
    return any(is_within(address.hostname, domain) for address in addresses if address)


def _show(pages: list["IndexedPage"], domain: str) -> None:
    captures, labels = sum(bool(p.row.record) for p in pages), sum(bool(p.label) for p in pages)
    print(f"{domain} and its subdomains have {len(pages):,} rows,", end=" ")
    print(f"{captures:,} captures and {labels:,} labels.")
    for page in pages[:_SHOWN]:
        print(f"  {page.row.url} ({page.row.viewport})")
    if len(pages) > _SHOWN:
        print(f"  and {len(pages) - _SHOWN:,} more")


def _is_confirmed() -> bool:
    try:
        return sys.stdin.isatty() and input("Remove them? [y/N] ").lower() in {"y", "yes"}
    except EOFError:
        return False
