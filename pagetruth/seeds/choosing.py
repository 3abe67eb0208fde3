"""Picking one of an archive's files or a workbook's sheets."""

from pagetruth.records.errors import InputError


def choose(names: list[str], wanted: str | None, argument: str) -> str:
    listed = ", ".join(name[:200] for name in names[:20])
    if not names:
        raise InputError("it is empty")
    if wanted and wanted not in names:
        raise InputError(f"it has no {argument} {wanted!r}, only: {listed}")
    if not wanted and len(names) > 1:
        raise InputError(
            f"it has {len(names)} {argument}s ({listed}). Choose one with -a {argument}=NAME"
        )
    return wanted or names[0]
