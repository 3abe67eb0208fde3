"""Builds a StatePlan from the options of a crawl, the library or the HTTP API."""

from collections.abc import Mapping

from pagetruth.records.errors import InputError
from pagetruth.records.options.base import parse
from pagetruth.records.options.capture import StateOptions
from pagetruth.records.states import EXPLORED_KINDS, StateKind, StatePlan

_DETAILS = ("states_per_page", "open_signed_in")


def state_plan(
    given: Mapping[str, object], prefix: str = "", has_login: bool = False
) -> StatePlan | None:
    """None if the options say nothing of states."""
    names = _names(given.get("states"))
    if not set(names) - {"none"}:
        if unused := [name for name in _DETAILS if name in given]:
            raise InputError(f"{prefix}{unused[0]} has no effect without {prefix}states.")
        return None if given.get("states") is None else StatePlan(())
    if unknown := [name for name in names if name not in {"all", *EXPLORED_KINDS}]:
        raise InputError(
            f"{prefix}states takes all, none, or some of {', '.join(EXPLORED_KINDS)} with commas "
            f"between, not {unknown[0]!r}"
        )
    own = parse(StateOptions, given, prefix)
    plan = StatePlan(
        tuple(kind for kind in EXPLORED_KINDS if kind in names or "all" in names),
        own["states_per_page"],
        own["open_signed_in"],
    )
    if plan.opens_signed_in and StateKind.OPEN not in plan.kinds:
        raise InputError(f"{prefix}open_signed_in has no effect without the states `open`.")
    if has_login and StateKind.OPEN in names and not plan.opens_signed_in:
        raise InputError(
            "With a login, a click can change the account. To open menus and dialogs all the "
            f"same, add {prefix}open_signed_in=true."
        )
    return plan


def _names(value: object) -> list[str]:
    parts = value if isinstance(value, list | tuple | set) else str(value or "").split(",")
    return [name for part in parts if (name := str(part).strip().lower())]
