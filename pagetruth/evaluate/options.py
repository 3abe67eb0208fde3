"""What an evaluation is asked to do."""

from dataclasses import dataclass
from pathlib import Path

from pagetruth.export.options import TASKS as CHAT_TASKS

TASKS = (*CHAT_TASKS, "next_action")
MOST_TOKENS, MOST_LIST_TOKENS = 1024, 4096


@dataclass(frozen=True, kw_only=True)
class Options:
    export: Path
    endpoint: str
    served_model: str
    output: Path
    split: str = "test"
    tasks: tuple[str, ...] = ()
    limit: int | None = None
    concurrency: int = 8
    max_tokens: int | None = None
    hint: str = ""
    against: Path | None = None
