"""Inputs as the types that the user gave them in."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .frames import Column

WHOLE_MAX = 2.0**53


def for_block(column: Column, kind: str) -> Any:
    """An array, or a constant as it is."""
    if column.values is None:
        return _typed(column.constant, kind)
    return _typed_array(column, kind)


def for_rows(column: Column, kind: str, count: int) -> Iterable[Any]:
    if isinstance(column.constant, list):
        # A list of its own, so that what one iteration does to it does not reach the next.
        return (_typed(column.constant, kind) for _ in range(count))
    if column.values is None:
        return itertools.repeat(_typed(column.constant, kind), count)
    values = _typed_array(column, kind)
    rows: list[Any] = values.tolist()
    # A value's type must not depend on which others came with it.
    return _typed(rows, kind) if values.dtype.kind == "f" and kind != "float" else rows


def _typed_array(column: Column, kind: str) -> NDArray[Any]:
    """A variant may give other values than the baseline's type can hold, and they stay floats."""
    values = column.values
    assert values is not None
    if column.texts:
        return np.array(column.texts)[values.astype(np.intp)]
    if kind == "bool" and ((values == 0) | (values == 1)).all():
        return values.astype(bool)
    if kind == "int" and ((values == np.rint(values)) & (np.abs(values) <= WHOLE_MAX)).all():
        return values.astype(np.int64)
    return values


def _typed(value: Any, kind: str) -> Any:
    if isinstance(value, list):
        return [_typed(item, kind) for item in value]
    if isinstance(value, dict):
        return {key: _typed(item, kind) for key, item in value.items()}
    if isinstance(value, (str, bool)):
        return value
    if kind == "bool" and value in (0, 1):
        return bool(value)
    is_whole = value % 1 == 0 and abs(value) <= WHOLE_MAX
    return int(value) if kind == "int" and is_whole else float(value)
