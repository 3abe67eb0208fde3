"""One writer for each format."""

import functools
from collections.abc import Callable
from pathlib import Path

from pagetruth.export.formats.base import LaunchOptions, Writer
from pagetruth.export.formats.chat import ChatWriter
from pagetruth.export.formats.coco import CocoWriter
from pagetruth.export.formats.design2code.drawn import DrawnPairWriter
from pagetruth.export.formats.grounding import GroundingWriter
from pagetruth.export.formats.screenspot import ScreenSpotWriter
from pagetruth.export.formats.tasks import TaskWriter
from pagetruth.export.formats.webdataset import WebDatasetWriter
from pagetruth.export.formats.yolo import YoloWriter
from pagetruth.export.options import Options
from pagetruth.records.errors import InputError
from pagetruth.store.files import FileStore

__all__ = ["LaunchOptions", "Writer", "writer_for"]


def writer_for(
    options: Options, store: FileStore, launch_options: LaunchOptions | None
) -> Callable[[Path, Options], Writer]:
    writers: dict[str, type[Writer]] = {
        "coco": CocoWriter,
        "yolo": YoloWriter,
        "webdataset": WebDatasetWriter,
        "grounding": GroundingWriter,
        "chat": ChatWriter,
        "tasks": TaskWriter,
        "screenspot": ScreenSpotWriter,
    }
    if options.format in {"parquet", "rl"}:
        try:
            from pagetruth.export.formats.parquet import ParquetWriter
            from pagetruth.export.formats.rl import RlWriter
        except ImportError:
            raise InputError(
                f"The {options.format} format needs pyarrow: pip install pyarrow"
            ) from None
        return RlWriter if options.format == "rl" else ParquetWriter
    if options.format == "design2code" and options.style:
        return DrawnPairWriter
    if options.format == "design2code":
        from pagetruth.export.formats.design2code.writer import PairWriter  # it imports Playwright

        launch = launch_options() if launch_options else None
        return functools.partial(PairWriter, store=store, launch=launch)
    if options.format not in writers:
        raise InputError(
            f"The format must be {', '.join(writers)}, rl, parquet, design2code or wacz, "
            f"not {options.format!r}"
        )
    return writers[options.format]
