from dataclasses import dataclass


@dataclass(frozen=True)
class SeedOptions:
    """The spider arguments that settle what a seed list leaves in doubt."""

    column: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    member: str | None = None
