"""Prompts for reinforcement learning, in one Parquet file that both verl and TRL take."""

import functools
import itertools
import json
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from pagetruth.export.chat.reward import ground_truth_of
from pagetruth.export.chat.rows import Row
from pagetruth.export.formats.cards import rl_card
from pagetruth.export.formats.points import PointWriter
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.store.files import FileStore

_GROUP_ROWS, _DICTIONARY_BYTES = 64, 2**30
_TEXT = pa.string()
_MESSAGES = pa.list_(pa.struct({"role": _TEXT, "content": _TEXT}))
_DESCRIBED = ("id", "instruction", "kind", "target", "difficulty", "url", "seen_in_train")
_EXTRA = dict.fromkeys(_DESCRIBED, _TEXT) | {"seen_in_train": pa.bool_()}
_SCHEMA = pa.schema(
    {
        "prompt": _MESSAGES,
        "verl_prompt": _MESSAGES,
        "images": pa.list_(pa.struct({"bytes": pa.binary(), "path": _TEXT})),
        "data_source": _TEXT,
        "ability": _TEXT,
        "reward_model": pa.struct({"style": _TEXT, "ground_truth": _TEXT}),
        "extra_info": pa.struct(_EXTRA | {"split": _TEXT, "index": pa.int64(), "answer": _TEXT}),
    },
    # A bare list is the one spelling that `datasets` reads both before and since version 4.
    {"huggingface": json.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}})},
)


class RlWriter(PointWriter):
    _card = staticmethod(rl_card)

    def _write_for_trainers(self, summary: Summary, output: Output) -> None:
        super()._write_for_trainers(summary, output)
        summary.training = {"max_prompt_length": self._length_limit()}
        if self._preset.patch > 1:  # a token covers two patches each way
            summary.training["image_patch_size"] = self._preset.patch // 2

    def _rewrite(self, split: str, rows: Iterator[Row], files: FileStore) -> None:
        read = functools.lru_cache(1)(files.get)
        prompts = (self._prompt(row, split, index, read) for index, row in enumerate(rows))
        # The dictionary stores an image once for all the rows of a group that show it.
        with pq.ParquetWriter(
            self.path(f"{split}.parquet"),
            _SCHEMA,
            compression="zstd",
            dictionary_pagesize_limit=_DICTIONARY_BYTES,
        ) as writer:
            while group := list(itertools.islice(prompts, _GROUP_ROWS)):
                writer.write_table(pa.Table.from_pylist(group, _SCHEMA))

    def _prompt(self, row: Row, split: str, index: int, read: Callable[[str], bytes]) -> Row:
        (*system, asked, answer), (image,) = row["messages"], row["images"]
        truth = ground_truth_of(self._chat.model, row["size"], row["box"])
        return {
            # verl fails without the placeholder, and TRL would show it to the model as text.
            "prompt": [*system, asked | {"content": asked["content"].removeprefix("<image>")}],
            "verl_prompt": [*system, asked],
            "images": [{"bytes": read(image), "path": image}],
            "data_source": "pagetruth",
            "ability": "grounding",
            "reward_model": {"style": "rule", "ground_truth": truth},
            "extra_info": {name: row[name] for name in _DESCRIBED}
            | {"split": split, "index": index, "answer": answer["content"]},
        }
