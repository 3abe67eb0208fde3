"""Each export option, declared once: its default, formats, help and check.

The command line is built from these fields, so this module imports nothing heavy.
"""

import dataclasses
import math
import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pagetruth.export.missed import Missed, read_missed
from pagetruth.records.errors import InputError
from pagetruth.records.record import Profile
from pagetruth.records.values import choice, number
from pagetruth.store.selection import Selection

if TYPE_CHECKING:
    from pagetruth.export.classes import Classes

SPLITS = ("train", "val", "test")
TASKS = ("point", "box", "name", "read", "list", "action", "absent")
_SHARDED = {"parquet", "webdataset"}
_CLASSED = _SHARDED | {"coco", "yolo"}
_BOXED = _CLASSED | {"grounding"}
_CHAT, _PAIRS = {"chat"}, {"design2code"}
_DRAWN = _PAIRS | {"coco", "yolo", "parquet"}
ASKING = _CHAT | {"screenspot", "rl"}
"""The formats that are made of questions about single screens."""
_FOR_MODELS = _CHAT | {"tasks", "rl"}
_DATASETS = _BOXED | ASKING | _FOR_MODELS | _PAIRS
FORMATS = _DATASETS | {"wacz"}
CLASSES_OF_STYLE = {"wireframe": "visual", "sketch": "sketch"}
"""The default class set of each style of drawing."""
FEW_SITES, _MANY_SITES = 10, 100
_CAPTURES_PER_SITE, _ROWS_PER_SITE = 50, 2000
"""The default caps among many sites."""
_BY_SITES = f"among {_MANY_SITES} sites or more, higher among fewer, and none below {FEW_SITES}"

Parse = Callable[[str, Any], object]
"""Takes the option's flag, for errors, and what was typed."""


class Option(NamedTuple):
    formats: set[str]
    help: str
    parse: Parse | None = None
    """A switch has none."""
    flag: str | None = None
    """If it differs from the field's name."""
    repeats: bool = False


def _option(default: object, *declaration: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*declaration, **more)})


def _number(kind: Any, least: float, most: float = math.inf) -> Parse:
    return lambda flag, text: number(flag, text, kind, least, most)


def _seed(flag: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"{flag} must be a whole number, not {text!r}") from None


def _tasks(flag: str, text: str) -> tuple[str, ...]:
    return tuple(choice(flag, task.strip(), TASKS) for task in text.split(","))


def _shares(flag: str, text: str) -> tuple[float, ...]:
    shares = tuple(number(flag, part, float, 0) for part in re.split(r"[,/:]", text))
    if len(shares) != len(SPLITS) or not any(shares):
        raise InputError(f"{flag} takes three shares, as in 80,10,10, not {text!r}")
    return shares


def _classes(_: str = "", name: str = "basic") -> "Classes":
    from pagetruth.export.classes import read_classes  # loads numpy

    return read_classes(name)


def is_signed_in(profile: Profile | None) -> bool:
    return bool(profile and profile.has_credentials)


@dataclass(frozen=True, kw_only=True)
class ChatOptions:
    model: str = _option(
        MISSING,
        _FOR_MODELS,
        "model to write for: qwen2-vl, qwen2.5-vl, qwen3-vl, qwen3-vl-agent, smolvlm, pixels or "
        "normalized",
        lambda _, text: text.lower(),
    )
    tasks: tuple[str, ...] = _option(
        (), _CHAT, "kinds of question to write (default: all that the model can answer)", _tasks
    )
    turns: int = _option(1, _CHAT, "maximum questions per conversation", _number(int, 1))
    rewrite_with: str | None = _option(
        None,
        ASKING,
        "URL of an OpenAI-compatible API that paraphrases the instructions",
        lambda _, text: text,
    )
    served_model: str | None = _option(
        None, ASKING, "name of the model at --rewrite-with", lambda _, text: text
    )
    max_pixels: int | None = _option(
        None, _FOR_MODELS, "largest image area, instead of the model's limit", _number(int, 256**2)
    )
    rows_per_image: int = _option(64, ASKING, "maximum rows per image", _number(int, 1))
    rows_per_site: int | None = _option(
        None,
        ASKING,
        f"maximum rows per site (default {_ROWS_PER_SITE} {_BY_SITES})",
        _number(int, 1),
    )
    missed_in: Missed | None = field(
        default=None,
        metadata={
            "option": Option(
                ASKING, "keep only the rows missed in this report of `evaluate`", read_missed
            )
        },
    )


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    placeholders: bool = _option(False, _PAIRS, "replace pictures with grey boxes")
    max_tokens: int | None = _option(
        None, _PAIRS, "leave out HTML with more tokens than this", _number(int, 1)
    )
    min_likeness: float = _option(
        0.95, _PAIRS, "minimum share of pixels that match the capture", _number(float, 0, 1)
    )
    tokenizer: str | None = _option(
        None,
        _PAIRS,
        "Hugging Face model or tokenizer.json that counts tokens",
        lambda _, text: text,
    )


@dataclass(frozen=True, kw_only=True)
class Options:
    """Where one is None, its default depends on the format or the number of sites."""

    format: str
    classes: "Classes" = field(
        default_factory=_classes,
        metadata={
            "option": Option(
                _CLASSED,
                "class set: basic (default), full, visual (default for wireframes), sketch "
                "(default for sketches), or a JSON file",
                _classes,
            )
        },
    )
    style: str | None = _option(
        None,
        _DRAWN,
        "draw each capture instead of using its screenshot: wireframe or sketch",
        lambda flag, text: choice(flag, text, tuple(CLASSES_OF_STYLE)),
    )
    sections: bool | None = _option(
        None,
        _DRAWN,
        "export single sections instead of whole pages, in design2code or with --style "
        "(default for sketches)",
    )
    variants: int = _option(
        1, _DRAWN, "different sketches of each page or section", _number(int, 1, 1000)
    )
    tiles: bool | None = _option(
        None, _BOXED | ASKING, "cut pages into viewport-sized tiles (default for yolo and chat)"
    )
    viewports: tuple[str, ...] = _option(
        (),
        FORMATS,
        "export only this viewport; may be repeated",
        lambda _, names: tuple(names),
        flag="--viewport",
        repeats=True,
    )
    login: str | None = _option(
        None,
        FORMATS,
        "signed-in captures: include (default), exclude (default for wacz) or only",
        lambda flag, text: choice(flag, text, ("include", "exclude", "only")),
    )
    include_unfit: bool = _option(False, _DATASETS, "include unfit and unscored pages")
    include_earlier: bool = _option(False, FORMATS, "include a page's earlier captures")
    include_incomplete: bool = _option(
        False, FORMATS, "include pages whose resources failed to load"
    )
    include_drifted: bool = _option(False, _DATASETS, "include pages that moved during capture")
    include_hidden: bool = _option(False, _SHARDED, "include hidden elements (parquet, webdataset)")
    keep_duplicates: bool = _option(
        False, _DATASETS - {"tasks"}, "keep near-duplicates within a split"
    )
    per_site: int | None = _option(
        None,
        _DATASETS,
        f"maximum captures per site (default {_CAPTURES_PER_SITE} {_BY_SITES})",
        _number(int, 1),
    )
    split_by: str | None = _option(
        None,
        _DATASETS,
        f"what stays in one split: site (default from {FEW_SITES} sites), template or page",
        lambda flag, text: choice(flag, text, ("site", "template", "page")),
    )
    shares: tuple[float, ...] = _option(
        (80, 10, 10), _DATASETS, "shares of train, val and test", _shares, flag="--split"
    )
    seed: int = _option(0, _DATASETS, "random seed for assigning splits, and for drawing", _seed)
    shard_megabytes: float = _option(
        256, _SHARDED, "megabytes of images per shard", _number(float, 0.001), flag="--shard-size"
    )
    states: bool = _option(False, _BOXED | ASKING, "include each page's states (default for chat)")
    redact: bool | None = _option(
        None,
        _DATASETS,
        "mask e-mail addresses, phone and card numbers, and keys "
        "(default, except in coco's and yolo's screenshots of public pages)",
    )
    adult_filter: bool | None = _option(
        None,
        _DATASETS,
        "leave out adult pages (default for chat, screenspot, rl, tasks and design2code)",
    )
    chat: ChatOptions | None = None
    pairs: PairOptions | None = None

    def resolved(self) -> Self:
        """A copy with its format's defaults filled in."""
        is_chat, is_pairs = self.format in ASKING, self.format == "design2code"
        # YOLO trainers shrink a long page until its text is gone.
        tiles = self.format == "yolo" if self.tiles is None else self.tiles
        is_wordless = self.format in {"coco", "yolo"} and not self.style
        is_sheet = self.style == "sketch" and self.tiles is None
        sections = is_sheet if self.sections is None else self.sections
        is_filtered = is_pairs or is_chat or self.format == "tasks"
        # Whatever has changed since, a missed row stays in the split in which it was scored.
        scored = self._scored_split
        return dataclasses.replace(
            self,
            tiles=is_chat or (tiles and not (is_pairs or sections)),
            sections=sections,
            states=is_chat or (self.states and not is_pairs),
            redact=True if self.redact is None and not is_wordless else self.redact,
            keep_duplicates=self.keep_duplicates or self.format == "tasks" or bool(scored),
            shares=tuple(float(split == scored) for split in SPLITS) if scored else self.shares,
            adult_filter=is_filtered if self.adult_filter is None else self.adult_filter,
            pairs=self.pairs or (PairOptions() if is_pairs else None),
        )

    def for_sites(self, sites: int) -> Self:
        """A copy with the defaults for a dataset of that many sites. A cap of None is no cap."""

        def cap(usual: int) -> int | None:
            return None if sites < FEW_SITES else max(usual, usual * _MANY_SITES // sites)

        chat = self.chat
        if chat and self.format in ASKING and not (chat.rows_per_site or chat.missed_in):
            chat = dataclasses.replace(chat, rows_per_site=cap(_ROWS_PER_SITE))
        return dataclasses.replace(
            self,
            per_site=self.per_site or (None if self._scored_split else cap(_CAPTURES_PER_SITE)),
            split_by=self.split_by or ("page" if sites < FEW_SITES else "site"),
            chat=chat,
        )

    @property
    def missed(self) -> Missed | None:
        return self.chat.missed_in if self.chat else None

    @property
    def _scored_split(self) -> str | None:
        return self.missed.split if self.missed else None

    @property
    def masks_text(self) -> bool:
        return self.redact is not False

    def masks_pictures(self, profile: Profile | None) -> bool:
        """By default, `coco` and `yolo` keep the pixels of public pages."""
        return is_signed_in(profile) if self.redact is None else self.redact

    def selection(self) -> Selection:
        return Selection(
            viewport=self.viewports or None,
            fit=None if self.include_unfit else True,
            complete=None if self.include_incomplete else True,
            login={"only": True, "exclude": False}.get(self.login or ""),
            latest=not self.include_earlier,
        )
