"""Builds a StatePlan from the options of a crawl, the library or the HTTP API."""

from collections.abc import Mapping

from pagetruth.records.errors import InputError
from pagetruth.records.options.base import parse
from pagetruth.records.options.capture import StateOptions
from pagetruth.records.states import EXPLORED_KINDS, StateKind, StatePlan


def state_plan(
    given: Mapping[str, object],
    prefix: str = "",
    has_login: bool = False,
    is_disposable: bool = False,
) -> StatePlan | None:
    """None if the options say nothing of states, and ask for no trajectory."""
    names, own = _names(given.get("states")), parse(StateOptions, given, prefix)
    if not set(names) - {"none"}:
        details = ["states_per_page"] if own["tasks"] else ["states_per_page", "open_signed_in"]
        if unused := [name for name in details if name in given]:
            raise InputError(f"{prefix}{unused[0]} has no effect without {prefix}states.")
        if not own["tasks"]:
            return None if given.get("states") is None else StatePlan(())
    elif unknown := [name for name in names if name not in {"all", *EXPLORED_KINDS}]:
        raise InputError(
            f"{prefix}states takes all, none, or some of {', '.join(EXPLORED_KINDS)} with commas "
            f"between, not {unknown[0]!r}"
        )
    plan = StatePlan(
        tuple(kind for kind in EXPLORED_KINDS if kind in names or "all" in names),
        own["states_per_page"],
        own["open_signed_in"],
        own["tasks"],
    )
    if plan.opens_signed_in and not (StateKind.OPEN in plan.kinds or plan.tasks):
        raise InputError(
            f"{prefix}open_signed_in has no effect without the states `open` or {prefix}tasks."
        )
    opens = StateKind.OPEN in names
    if has_login and not plan.opens_signed_in and (opens or (plan.tasks and not is_disposable)):
        wish = "open menus and dialogs" if opens else "make trajectories"
        raise InputError(
            f"With a login, a click can change the account. To {wish} all the same, "
            f"add {prefix}open_signed_in=true."
        )
    return plan


def _names(value: object) -> list[str]:
    parts = value if isinstance(value, list | tuple | set) else str(value or "").split(",")
    return [name for part in parts if (name := str(part).strip().lower())]
