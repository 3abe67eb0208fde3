"""Whether a trajectory's check holds on a page."""

from itertools import compress
from urllib.parse import urlsplit

import msgspec

from pagetruth.browser.session.session import Session
from pagetruth.records.trajectories import Condition
from pagetruth.tasks.environment import Sent, Traffic

SCRIPT = "tasks/main.js"


def sent_condition(sent: Sent) -> Condition:
    return Condition("sent", f"{sent.method} {urlsplit(sent.url).path}")


async def holds(check: list[Condition], session: Session, traffic: Traffic) -> bool:
    accepted = {sent_condition(sent) for sent in traffic.sent if sent.status < 400}
    of_page = [condition for condition in check if condition.type != "sent"]
    if not accepted.union(of_page).issuperset(check):
        return False
    return len(await those_holding(of_page, session)) == len(of_page)


async def those_holding(conditions: list[Condition], session: Session) -> list[Condition]:
    """Of conditions on the page, and not on what was sent."""
    answers = await session.run(SCRIPT, "whichHold", msgspec.to_builtins(conditions))
    return list(compress(conditions, answers))
