"""Filling the frontier from what a run was given."""

import asyncio
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from crawler.frontier import Plan
from crawler.frontier.base import page_hash
from crawler.reporting.tally import Tally
from crawler.run import Run
from crawler.seeds import Rejection
from crawler.seeds.drop_folder import FOLDER
from crawler.urls import Address
from pagestore.errors import InputError
from pagestore.uris import scheme_of

Batches = Iterator[Sequence[Address | Rejection]]
_REFRESH_BATCH = 5000


async def seed(run: Run) -> None:
    """The scheduler draws on the frontier from the first batch on."""
    url, seeds, plan = run.arguments.url, run.seeds, run.arguments.plan
    trusting = dataclasses.replace(plan, trusts_loopback=True)
    listed = set[str]() if run.stale_before and (url or seeds) else None
    await run.call(run.frontier.resume_postponed)
    if url:
        await queue_batches(run, iter([[url]]), trusting, run.tally, listed)
    if seeds:
        plan = trusting if _is_users_own(seeds.uri) else plan
        if (
            await queue_batches(run, seeds.batches(), plan, run.tally, listed)
            and not run.tally.listed
        ):
            raise InputError(f"The seed list {seeds.uri} has no address to crawl.")
    if run.stale_before:
        await run.call(_queue_due, run, listed)


async def queue_batches(
    run: Run, batches: Batches, plan: Plan, tally: Tally, listed: set[str] | None = None
) -> bool:
    """False if the run was stopped first. The pages' hashes are added to `listed`."""
    while batch := await asyncio.to_thread(next, batches, None):
        if run.error or not run.is_going():
            return False
        addresses = [seed for seed in batch if isinstance(seed, Address)]
        await run.call(run.frontier.add, addresses, plan)
        tally.count_seeds(len(addresses), [seed for seed in batch if isinstance(seed, Rejection)])
        if listed is not None:
            await asyncio.to_thread(listed.update, (page_hash(a.key) for a in addresses))
    return True


def _queue_due(run: Run, listed: set[str] | None) -> None:
    """With a list, only its own pages and those reached from them are refreshed."""
    plan, batch = run.arguments.plan, []
    for page_id, seed_hash, depth in run.frontier.due(run.stale_before):
        own_hash, _, viewport = page_id.partition("-")
        if listed is None or (
            viewport in plan.viewports
            and (own_hash in listed or (seed_hash in listed and depth <= plan.max_depth))
        ):
            batch.append(page_id)
        if len(batch) == _REFRESH_BATCH:
            run.frontier.requeue(batch, run.stale_before)
            batch = []
    run.frontier.requeue(batch, run.stale_before)


def _is_users_own(seed_list: str) -> bool:
    """A local file, and not one that others may have put in the drop folder."""
    return not scheme_of(seed_list) and FOLDER.rstrip("/") not in Path(seed_list).resolve().parts
