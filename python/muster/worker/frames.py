"""The block protocol: a line of JSON, and then columns of doubles."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
DOUBLE = np.dtype("<f8")


@dataclass(frozen=True)
class Column:
    """An input or a metric, in some iterations."""

    #: None for a constant. With steps, it has a row for each iteration.
    values: Doubles | None
    constant: Any
    #: If there are any, the values are positions among them.
    texts: list[str]

    def head(self, count: int) -> Column:
        return self if self.values is None else Column(self.values[:count], None, self.texts)


def split_columns(described: list[dict[str, Any]], count: int, body: Doubles) -> dict[str, Column]:
    columns = {}
    start = 0
    for column in described:
        values = None
        if "value" not in column:
            steps = column.get("steps")
            values = body[start : start + count * (steps or 1)]
            start += len(values)
            if steps:
                values = values.reshape(steps, count).T
        columns[column["name"]] = Column(values, column.get("value"), column.get("texts", []))
    return columns


@dataclass(frozen=True)
class Request:
    header: dict[str, Any]
    body: Doubles

    @staticmethod
    def all_from(stream: IO[bytes]) -> Iterator[Request]:
        for line in stream:
            header = json.loads(line)
            body = np.empty(header["bytes"] // DOUBLE.itemsize, DOUBLE)
            if stream.readinto(body) < header["bytes"]:  # type: ignore[attr-defined]
                return
            yield Request(header, body)

    @property
    def count(self) -> int:
        return int(self.header["count"])

    @property
    def inputs(self) -> dict[str, Column]:
        return split_columns(self.header["inputs"], self.count, self.body)

    @property
    def iterations(self) -> NDArray[np.int64]:
        first = self.header["first"]
        skipped = self.header["skipped"]
        every = np.arange(first, first + self.count + len(skipped), dtype=np.int64)
        return np.delete(every, [iteration - first for iteration in skipped]) if skipped else every

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """One for each row, unless the blocks are fixed."""
        return self.body[-2 * self.count : -self.count].astype(np.uint64)

    @property
    def short_seeds(self) -> NDArray[np.uint64]:
        return self.body[-self.count :].astype(np.uint64)


@dataclass(frozen=True)
class Failure:
    message: str
    log: str = ""
    fatal: bool = False


@dataclass
class Answer:
    #: A row for each output and each step of a series, and a column for each iteration that is answered.
    values: Doubles
    flags: list[str] = field(default_factory=list)
    invalid: dict[str, list[int]] = field(default_factory=dict)
    #: Of the iteration after those.
    failure: Failure | None = None

    def write(self, stream: IO[bytes]) -> None:
        header = {
            "count": self.values.shape[1],
            "bytes": self.values.nbytes,
            "flags": self.flags,
            "invalid": self.invalid,
            "failure": self.failure and vars(self.failure),
        }
        stream.write(json.dumps(header).encode() + b"\n")
        stream.write(np.ascontiguousarray(self.values, DOUBLE).reshape(-1).data)
        stream.flush()
