from dataclasses import dataclass


@dataclass(frozen=True)
class SeedOptions:
    """Overrides for the layout of a seed list. What is None is detected."""

    column: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    member: str | None = None
