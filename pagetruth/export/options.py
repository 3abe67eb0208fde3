import dataclasses
import hashlib
import itertools
from dataclasses import dataclass, field
from typing import Self

from pagetruth.export.classes import BASIC, Classes
from pagetruth.records.record import Profile

LOGINS = ("include", "exclude", "only")
SPLITS = ("train", "val", "test")
TASKS = ("point", "box", "name", "read", "list", "action", "absent")


def is_signed_in(profile: Profile | None) -> bool:
    return bool(profile and profile.has_credentials)


@dataclass(frozen=True, kw_only=True)
class ChatOptions:
    model: str
    tasks: tuple[str, ...] = TASKS
    max_pixels: int | None = None
    rows_per_image: int = 8
    rows_per_site: int = 400


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    sections: bool = False
    placeholders: bool = False
    max_tokens: int | None = None
    min_likeness: float = 0.95
    tokenizer: str | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    format: str
    classes: Classes = field(default_factory=lambda: BASIC)
    tiles: bool | None = None
    """By default for `yolo`, whose trainers shrink a long page until its text is gone."""
    viewports: tuple[str, ...] = ()
    login: str | None = None
    """One of LOGINS, for signed-in captures. None leaves it to the format."""
    include_unfit: bool = False
    include_earlier: bool = False
    include_incomplete: bool = False
    include_drifted: bool = False
    include_hidden: bool = False
    keep_duplicates: bool = False
    per_site: int = 50
    shares: tuple[float, ...] = (80, 10, 10)
    seed: int = 0
    shard_megabytes: float = 256
    states: bool = False
    redact: bool | None = None
    """It stays None for `coco` and `yolo`: see `masks_pictures`."""
    adult_filter: bool | None = None
    """By default on for `chat` and `design2code`."""
    chat: ChatOptions | None = None
    pairs: PairOptions | None = None

    def resolved(self) -> Self:
        """With the defaults of its format."""
        is_chat, is_pairs = self.format == "chat", self.format == "design2code"
        tiles = self.format == "yolo" if self.tiles is None else self.tiles
        is_wordless = self.format in {"coco", "yolo"}
        return dataclasses.replace(
            self,
            tiles=is_chat or (tiles and not is_pairs),
            states=is_chat or (self.states and not is_pairs),
            redact=True if self.redact is None and not is_wordless else self.redact,
            adult_filter=is_chat or is_pairs if self.adult_filter is None else self.adult_filter,
            pairs=self.pairs or (PairOptions() if is_pairs else None),
        )

    @property
    def masks_text(self) -> bool:
        return self.redact is not False

    def masks_pictures(self, profile: Profile | None) -> bool:
        """By default a format of boxes alone keeps the pixels of public pages."""
        return is_signed_in(profile) if self.redact is None else self.redact

    def admits(self, profile: Profile | None) -> bool:
        """Whether `login` lets a capture with that profile in."""
        return self.login != ("exclude" if is_signed_in(profile) else "only")

    def split_of(self, site: str) -> str:
        """It depends on nothing but the site, so no later crawl can move one."""
        digest = hashlib.sha256(f"{self.seed} {site}".encode()).digest()
        place = int.from_bytes(digest[:6]) / 2**48 * sum(self.shares)
        ends = itertools.accumulate(self.shares)
        return next(split for split, end in zip(SPLITS, ends, strict=True) if place < end)
