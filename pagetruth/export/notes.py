"""What a user should know about an export, for the terminal and the dataset card."""

from typing import cast

from pagetruth.export.missed import NOT_ASKED, NOT_IN_STORE
from pagetruth.export.report import LIFTED_BY, Filter, Summary

_UNFOUND = {
    NOT_IN_STORE: "their captures are not in this store",
    NOT_ASKED: "not asked with this format, --tasks, --model, masking or cap",
} | {why.value: f"left out as {why}, see {remedy}" for why, remedy in LIFTED_BY.items()}


def split_notes(summary: Summary) -> list[str]:
    """How it was split, and what the caps took."""
    unit = summary.options["split_by"]
    together = "" if unit == "site" else f", with {unit}s that look alike in one group"
    notes = [f"Split by {unit}{together}. Groups: {summary.groups:,}."]
    if summary.missed:
        kept, total = summary.missed["kept"], sum(summary.missed.values())
        notes = [f"Kept {kept:,} of the {total:,} rows that a model missed, in their own splits."]
        notes += [unfound_rows(summary)] * (kept < total)
    if any(summary.seen_in_train.values()):
        counts = ", ".join(f"{split} {n:,}" for split, n in summary.seen_in_train.items())
        notes.append(f"Marked seen_in_train, as train has their instruction and place: {counts}.")
    for option, count in summary.capped.items():
        loss = "captures left out" if option == "--per-site" else "images that lost rows"
        notes.append(f"Capped by {option}: {count:,} {loss}.")
    return notes


def unfound_rows(summary: Summary) -> str:
    reasons = (
        f"{count:,} ({_UNFOUND.get(why, f'left out as {why}')})"
        for why, count in summary.missed.items()
        if why != "kept"
    )
    return f"Missed rows not found: {'; '.join(reasons)}."


def empty_splits(summary: Summary) -> list[str]:
    """Why each split that has a share has no image."""
    if summary.missed:
        return [
            "train is empty: these misses are held out, and training on them would spoil the "
            "score. For rows to train on, evaluate with --split train."
        ] * (not summary.splits["train"].images)
    shares, unit = cast(list[float], summary.options["shares"]), summary.options["split_by"]
    wanted = [name for name, share in zip(summary.splits, shares, strict=True) if share]
    groups = "sites" if unit == "site" else f"{unit}s that look different"
    remedy = "Crawl more pages." if unit == "page" else "Crawl more, or give --split-by page."
    return [
        f"{name} is empty: {len(wanted)} splits need {len(wanted)} {groups}, and only "
        f"{summary.groups:,} gave images. {remedy}"
        for name in wanted
        if not summary.splits[name].images
    ]


def why_empty(summary: Summary) -> str:
    """The end of a sentence that starts "Nothing to export"."""
    if summary.missed:
        return f". {unfound_rows(summary)}"
    if not summary.captures and summary.options["format"] == "tasks":
        return (
            ": the store has no trajectories. Crawl with -a tasks=5, or record your own scripts "
            "with pagetruth.record."
        )
    if not summary.captures:
        return ": the store has no captures."
    applied = [name for name in Filter if name in summary.filtered]
    counts = ", ".join(f"{name} {summary.filtered[name]:,}" for name in applied)
    remedy = f" See {LIFTED_BY[applied[-1]]}." if applied[-1] in LIFTED_BY else ""
    return (
        f": the filter {applied[-1]} took the last of {summary.captures:,} captures "
        f"({counts}).{remedy}"
    )


def privacy_warning(summary: Summary) -> str:
    images = sum(split.images for split in summary.splits.values())
    other_way = ", or export again with --login exclude" if summary.signed_in < images else ""
    return (
        f"Private pages: {summary.signed_in:,} of {images:,} images were captured while signed in. "
        f"Check them before sharing this set{other_way}."
    )
