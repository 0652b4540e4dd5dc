"""A job's iterations, as Arrow or Parquet."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np

from . import bridge
from .bridge import Conversation, Event, Source
from .errors import MusterError, import_extra
from .worker.frames import DOUBLE, Column, split_columns

pa: Any = import_extra("pyarrow", "arrow")

#: This much is held in memory, and becomes one of a Parquet file's row groups.
GROUP_BYTES = 32 << 20

Batches = Generator[Any, None, None]


def batches(source: Source, counts: dict[str, int], iterations: int | None, threads: int | None) -> Batches:
    """`counts` has the number of iterations that each variant ran."""
    wanted = {
        "counts": [{"variant": variant, "iterations": count} for variant, count in counts.items()],
        "iterations": None if iterations is None else bridge.whole_number("iterations", iterations, 1),
        "threads": bridge.thread_count(threads),
    }
    if not any(counts.values()):
        raise MusterError("the job has run no iterations")
    with Conversation(source, "samples", progress=True, **wanted) as conversation:
        yield from map(_batch, conversation.events())


def as_table(batches: Batches) -> Any:
    with contextlib.closing(batches):
        return pa.Table.from_batches(list(batches))


def write_parquet(batches: Batches, path: Path) -> Path:
    """The file appears only once it is whole."""
    parquet = import_extra("pyarrow.parquet", "arrow")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with contextlib.ExitStack() as undo:
        undo.enter_context(contextlib.closing(batches))
        undo.callback(partial.unlink, missing_ok=True)
        first = next(batches)
        with parquet.ParquetWriter(partial, first.schema) as writer:
            group: list[Any] = []
            size = 0
            for batch in itertools.chain([first], batches):
                if size >= GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
                    size = 0
                group.append(batch)
                size += batch.nbytes
            writer.write_table(pa.Table.from_batches(group))
        partial.replace(path)
    return path


def _batch(event: Event) -> Any:
    header = event.header
    count = header["count"]
    reasons = pa.nulls(count, pa.string())
    if header["invalid"]:
        reasons = pa.array([header["invalid"].get(str(row)) for row in range(count)], pa.string())
    arrays = {
        "variant": pa.repeat(header["variant"], count),
        "iteration": pa.array(np.arange(header["first"], header["first"] + count)),
        "valid": reasons.is_null(),
        "invalid_reason": reasons,
    }
    for name, column in split_columns(header["columns"], count, np.frombuffer(event.body, DOUBLE)).items():
        while name in arrays:
            name += "_"
        arrays[name] = _array(column, count)
    return pa.RecordBatch.from_pydict(arrays)


def _array(column: Column, count: int) -> Any:
    if column.values is None:
        constant = column.constant
        if isinstance(constant, list):
            constant = json.dumps(constant)
        return pa.repeat(constant if isinstance(constant, str) else float(constant), count)
    values = pa.array(column.values, mask=~np.isfinite(column.values))
    return pa.array(column.texts).take(values.cast(pa.int64())) if column.texts else values
