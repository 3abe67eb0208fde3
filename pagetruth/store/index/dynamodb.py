"""Items are keyed by the page's id, a hash, so writes spread evenly over partitions.

A secondary index orders them by when they last changed, in shards, for readers that keep a copy.
"""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import msgspec
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from pagetruth.records.errors import InputError, StorageError
from pagetruth.records.fitness import upgraded
from pagetruth.records.label_history import LabelHistory
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import IndexedPage, PageRow, Score
from pagetruth.store import aws

ITEM_FORMAT = 1
_CHANGES = "changes"
_SHARDS = "0123456789abcdef"
_NULL = {"NULL": True}
_PROBE_KEY = {"id": {"S": "permission-check"}}


class DynamoIndex:
    def __init__(self, table: str) -> None:
        if not table:
            raise InputError("INDEX_URI names no table. Write it as dynamodb://table.")
        self._table = table
        with self._explained("access"):
            self._client = aws.session().client("dynamodb", config=aws.CLIENT_CONFIG)

    @property
    def location(self) -> str:
        return f"dynamodb://{self._table}"

    def provision(self) -> bool:
        created = False
        with self._explained("dynamodb:CreateTable and dynamodb:DescribeTable"):
            with contextlib.suppress(self._client.exceptions.ResourceInUseException):
                self._client.create_table(
                    TableName=self._table,
                    KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
                    AttributeDefinitions=[
                        {"AttributeName": name, "AttributeType": "S"}
                        for name in ("id", "shard", "changed")
                    ],
                    GlobalSecondaryIndexes=[
                        {
                            "IndexName": _CHANGES,
                            "KeySchema": [
                                {"AttributeName": "shard", "KeyType": "HASH"},
                                {"AttributeName": "changed", "KeyType": "RANGE"},
                            ],
                            "Projection": {"ProjectionType": "ALL"},
                        }
                    ],
                    BillingMode="PAY_PER_REQUEST",
                )
                created = True
            self._client.get_waiter("table_exists").wait(
                TableName=self._table, WaiterConfig={"Delay": 2, "MaxAttempts": 150}
            )
        self._check_key()
        return created

    def check(self) -> None:
        self._check_key()
        self.get(_PROBE_KEY["id"]["S"])
        # Writes whose condition cannot hold prove the permission and change nothing.
        with self._conditional("dynamodb:PutItem"):
            self._client.put_item(
                TableName=self._table, Item=_PROBE_KEY, ConditionExpression="attribute_exists(id)"
            )
        self.put_score(_PROBE_KEY["id"]["S"], Score(0, False, ""))

    def put(self, row: PageRow) -> bool:
        with self._conditional("dynamodb:PutItem"):
            self._client.put_item(
                TableName=self._table,
                Item=_serialize(row)["M"] | _bookkeeping(row.id),
                ConditionExpression="attribute_not_exists(#outcome) OR #outcome <> :captured",
                ExpressionAttributeNames={"#outcome": "outcome"},
                ExpressionAttributeValues={":captured": {"S": Outcome.CAPTURED.value}},
            )
            return True
        return False

    def replace(self, row: PageRow) -> None:
        values = _serialize(row)["M"] | _bookkeeping(row.id)
        del values["id"]
        absent = {"score", *PageRow.__struct_fields__} - {"id", *values}
        self._update(row.id, values, removed=absent)

    def put_score(self, page_id: str, score: Score) -> None:
        values = {"score": _serialize(score), "changed": _now()}
        self._update(page_id, values, "attribute_exists(#outcome)")

    def label_history(self, page_id: str) -> LabelHistory:
        item = self._item(page_id)
        return _history(item, self._page(item)) if "outcome" in item else LabelHistory()

    def change_labels(
        self, page_id: str, change: Callable[[LabelHistory], LabelHistory]
    ) -> LabelHistory:
        while "outcome" in (item := self._item(page_id)):
            known = _history(item, self._page(item))
            if (history := change(known)) == known:
                return history
            values = {
                "label": _serialize(history.label) if history.label else _NULL,
                "history": {"S": history.text or ""},
                "changed": _now(),
            }
            if self._update(page_id, values, "#changed = :read", read=item["changed"]):
                return history
        return LabelHistory()

    def claim(self, page_id: str, holder: str, seconds: float) -> bool:
        now = datetime.now(UTC).timestamp()
        values = {"claim_holder": {"S": holder}, "claim_until": {"N": f"{now + seconds:.3f}"}}
        is_free = (
            "attribute_exists(#outcome) AND (attribute_not_exists(#label) OR #label = :none) "
            "AND (attribute_not_exists(#claim_until) OR #claim_until <= :now "
            "OR #claim_holder = :claim_holder)"
        )
        return self._update(page_id, values, is_free, now={"N": f"{now:.3f}"}, none=_NULL)

    def delete(self, page_id: str) -> None:
        # An item with nothing but its id stays, to tell the readers that keep a copy.
        with self._explained("dynamodb:PutItem"):
            item = {"id": {"S": page_id}} | _bookkeeping(page_id)
            self._client.put_item(TableName=self._table, Item=item)

    def get(self, page_id: str) -> IndexedPage | None:
        item = self._item(page_id)
        return self._page(item) if "outcome" in item else None

    def _item(self, page_id: str) -> Mapping[str, Any]:
        with self._explained("dynamodb:GetItem"):
            answer = self._client.get_item(
                TableName=self._table, Key={"id": {"S": page_id}}, ConsistentRead=True
            )
        return answer.get("Item", {})

    def pages(self) -> Iterator[IndexedPage]:
        with self._explained("dynamodb:Scan"):
            scan = self._client.get_paginator("scan")
            for batch in scan.paginate(TableName=self._table, ConsistentRead=True):
                yield from (self._page(item) for item in batch["Items"] if "outcome" in item)

    def changes_with_history(
        self, time: datetime | None
    ) -> Iterator[tuple[IndexedPage | str, LabelHistory]]:
        """The pages written since then, and the ids of those deleted."""
        with self._explained("dynamodb:Query"):
            for shard in _SHARDS:
                for batch in self._client.get_paginator("query").paginate(
                    TableName=self._table,
                    IndexName=_CHANGES,
                    KeyConditionExpression="#shard = :shard AND #changed >= :time",
                    ExpressionAttributeNames={"#shard": "shard", "#changed": "changed"},
                    ExpressionAttributeValues={
                        ":shard": {"S": shard},
                        ":time": {"S": time.isoformat() if time else "0"},
                    },
                ):
                    for item in batch["Items"]:
                        if "outcome" in item:
                            yield (page := self._page(item)), _history(item, page)
                        else:
                            yield item["id"]["S"], LabelHistory()

    def identity(self) -> str:
        """Differs for a table that is deleted and made again."""
        with self._explained("dynamodb:DescribeTable"):
            table = self._client.describe_table(TableName=self._table)["Table"]
        return f"{table['TableArn']} {table['CreationDateTime'].timestamp()}"

    def close(self) -> None:
        self._client.close()

    def _update(
        self,
        page_id: str,
        values: Mapping[str, Any],
        condition: str = "",
        removed: Collection[str] = (),
        **compared: Any,
    ) -> bool:
        """False if the condition is unmet. In it, #name is an attribute and :name a value."""
        change = "SET " + ", ".join(f"#{name} = :{name}" for name in values)
        if removed:
            change += " REMOVE " + ", ".join(f"#{name}" for name in removed)
        only_if: dict[str, Any] = {"ConditionExpression": condition} if condition else {}
        with self._conditional("dynamodb:UpdateItem"):
            self._client.update_item(
                TableName=self._table,
                Key={"id": {"S": page_id}},
                UpdateExpression=change,
                ExpressionAttributeNames={
                    n: n[1:] for n in re.findall(r"#\w+", f"{change} {condition}")
                },
                ExpressionAttributeValues={f":{n}": v for n, v in {**values, **compared}.items()},
                **only_if,
            )
            return True
        return False

    def _check_key(self) -> None:
        with self._explained("dynamodb:DescribeTable"):
            key = self._client.describe_table(TableName=self._table)["Table"]["KeySchema"]
        if [part["AttributeName"] for part in key] != ["id"]:
            raise StorageError(
                f"The DynamoDB table {self._table} is not keyed by `id` alone, so it is not a "
                "Pagetruth index. Name a new table and run `scrapy provision`."
            )

    def _page(self, item: Mapping[str, Any]) -> IndexedPage:
        fields = TypeDeserializer().deserialize({"M": item})
        if fields.get("format") != ITEM_FORMAT:
            raise StorageError(
                f"{self.location} holds an item of format {fields.get('format')}, and this "
                f"version reads {ITEM_FORMAT}. Upgrade Pagetruth."
            )
        plain = msgspec.json.Encoder(decimal_format="number").encode
        parts = {"row": fields, "score": fields.get("score"), "label": fields.get("label")}
        page = msgspec.json.decode(plain(parts), type=IndexedPage)
        row = page.row
        score = page.score and upgraded(page.score, row.profile, row.flags, row.elements)
        return IndexedPage(row, score, page.label)

    @contextlib.contextmanager
    def _conditional(self, permission: str) -> Iterator[None]:
        unmet = self._client.exceptions.ConditionalCheckFailedException
        with self._explained(permission), contextlib.suppress(unmet):
            yield

    def _explained(self, permission: str) -> contextlib.AbstractContextManager[None]:
        return aws.explained(f"the DynamoDB table {self._table}", permission)


def _history(item: Mapping[str, Any], page: IndexedPage) -> LabelHistory:
    return LabelHistory.stored(item.get("history", {}).get("S"), page.label)


def _bookkeeping(page_id: str) -> dict[str, Any]:
    return {"format": {"N": str(ITEM_FORMAT)}, "shard": {"S": page_id[0]}, "changed": _now()}


def _now() -> dict[str, str]:
    return {"S": datetime.now(UTC).isoformat(timespec="microseconds")}


def _serialize(value: msgspec.Struct) -> Any:
    """DynamoDB takes Decimals and no floats."""
    fields = msgspec.json.Decoder(float_hook=Decimal).decode(msgspec.json.encode(value))
    return TypeSerializer().serialize({k: v for k, v in fields.items() if v is not None})
