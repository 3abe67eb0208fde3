"""Which proposals are tried, and which trajectories are kept."""

import pytest

from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.tasks.attempt import Dropped
from pagetruth.tasks.recipes.base import Goal, Proposal
from pagetruth.tasks.variety import TYPING_KINDS, SiteHistory


def kept_of(pages):
    """Five of each page's proposals, if all succeed."""
    history, kept = SiteHistory(), []
    for proposals in pages:
        for _ in range(5):
            proposals.remove(chosen := history.choose(proposals, may_type=True))
            history.note_try(chosen)
            history.note_kept(chosen, chosen.kind in TYPING_KINDS)
            kept.append(chosen)
    return kept


def test_a_site_gets_every_kind_two_fifths_with_typing_and_its_header_only_thrice():
    kinds = [TaskKind.FORM, TaskKind.NAVIGATE, TaskKind.SORT]
    kept = kept_of(
        [Proposal(TaskKind.OPEN, "header", None)]
        + [Proposal(kind, f"{page} {n}", None) for kind in kinds for n in range(5 - page % 4)]
        for page in range(20)
    )
    assert sum(proposal.kind is TaskKind.FORM for proposal in kept) == 40
    assert {proposal.kind for proposal in kept} == {TaskKind.OPEN, *kinds}
    assert 1 <= sum(proposal.subject == "header" for proposal in kept) <= 3


@pytest.mark.browser
def test_only_what_a_replay_proves_is_kept_whatever_other_recipes_do(workshop, site):
    site["/"] = lambda: (
        f"""<!doctype html><h1>Tide tables</h1><p>Visit {site.hits("/")}</p>
        <button onclick="p.append('Rang. ', {site.hits("/")})">Ring</button><p id=p></p>"""
    )

    def ringing(subject, words):
        async def run(attempt):
            for _ in range(2):
                await attempt.click(attempt.view.controls[0])
            return Goal(subject, TaskKind.OPEN, [Condition("text", words())])

        return Proposal(TaskKind.OPEN, subject, run)

    def recipe(*_):
        yield Proposal(TaskKind.OPEN, "broken", lambda _: 1 / 0)
        yield ringing("this visit only", lambda: f"Rang. {site.hits('/')}")
        yield ringing("true already", lambda: "Tide tables")
        yield ringing("sound", lambda: "Rang.")

    page, maker = workshop.make(site.url(), [lambda *_: 1 / 0, recipe], count=2)
    assert [trajectory.goal for trajectory in page.record.trajectories] == ["sound"]
    assert maker.dropped == {
        Dropped.RECIPE_ERROR: 2,
        Dropped.REPLAY_FAILED: 1,
        Dropped.HELD_AT_START: 1,
    }
