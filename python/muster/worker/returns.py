"""From what a function returns to the columns of an answer."""

from __future__ import annotations

import dataclasses
import operator
import reprlib
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .frames import Answer, Failure
from .manifest import Manifest

NONE_REASON = "the function returned None"
FLAG_TYPES = {bool, np.bool_}


class BadReturn(Exception):
    """The function returned something that is not its outputs."""


def names_in(returned: Any) -> list[Any] | None:
    """None for a value without named parts."""
    if hasattr(returned, "keys"):
        return list(returned.keys())
    if dataclasses.is_dataclass(returned):
        return [field.name for field in dataclasses.fields(returned)]
    return list(returned._fields) if hasattr(returned, "_fields") else None


def outputs_in(returned: Any, names: list[str], is_block: bool = False) -> list[Any]:
    """One value for each of `names`."""
    own = names_in(returned)
    # A block's pandas Series has keys too, but they are its rows'.
    if own is not None and not (is_block and getattr(returned, "ndim", None) == 1):
        for name in names:
            if name not in own:
                raise BadReturn(f"the function returned no `{name}`, but only {reprlib.repr(own)}")
        return [returned[name] if hasattr(returned, "keys") else getattr(returned, name) for name in names]
    if len(names) == 1:
        return [returned]
    if not isinstance(returned, (tuple, list, np.ndarray)) or len(returned) != len(names):
        raise BadReturn(f"the function returned {reprlib.repr(returned)}, and its outputs are {names}")
    return list(returned)


def numbers(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A copy, since the function may fill the same array again. None is NaN."""
    if value is None:
        return np.full(shape, np.nan)
    try:
        values = np.array(value.astype(float).filled(np.nan) if hasattr(value, "filled") else value)
        if values.dtype.kind == "O" and not any(isinstance(item, str) for item in values.flat):
            values = values.astype(float)
    except (TypeError, ValueError):
        values = None
    if values is None or values.dtype.kind not in "biuf":
        raise BadReturn(f"the output `{name}` is {reprlib.repr(value)}, which is not a number")
    if shape == () and values.size == 1:
        return values.reshape(())
    if values.shape != shape:
        wanted = f"the shape {shape}" if shape else "one number"
        raise BadReturn(f"the output `{name}` has the shape {values.shape}, and needs {wanted}")
    return values


def of_block(returned: Any, manifest: Manifest, count: int) -> Answer:
    names = manifest.outputs + manifest.series
    columns = []
    flags = []
    for name, value in zip(names, outputs_in(returned, names, is_block=True)):
        is_series = name in manifest.series
        values = numbers(name, value, (count, manifest.steps) if is_series else (count,))
        columns.append(values.T if is_series else values[np.newaxis])
        if values.dtype == bool:
            flags.append(name)
    return Answer(np.concatenate(columns, dtype=float), flags)


class Rows(dict[type, Callable[[Any], Any]]):
    """Gathers what single iterations return.

    `rows[type(returned)](returned)` gives the entry for `rows.gathered`. That is the quickest way that Python has.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._names = manifest.outputs + manifest.series
        self._nones: list[int] = []
        #: A value for each iteration, or a sequence of them if there are several outputs.
        self.gathered: list[Any] = []
        if not manifest.series:
            self[dict] = operator.itemgetter(*self._names)
            if len(self._names) == 1:
                self.update(dict.fromkeys([float, int, np.float64], float))

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        return self.entry

    def entry(self, returned: Any) -> Any:
        if returned is None:
            self._nones.append(len(self.gathered))
            values: list[Any] = [None] * len(self._names)
        else:
            values = outputs_in(returned, self._names)
        for position in range(len(self._manifest.outputs), len(values)):
            values[position] = numbers(self._names[position], values[position], (self._manifest.steps,))
        return values if len(values) > 1 else values[0]

    def answer(self, failure: Failure | None) -> Answer:
        while True:
            try:
                return self._answer(failure)
            except _BadRow as bad:
                del self.gathered[bad.row :]
                failure = Failure(bad.message)

    def _answer(self, failure: Failure | None) -> Answer:
        manifest = self._manifest
        count = len(self.gathered)
        if count == 0:
            return Answer(np.empty((0, 0)), failure=failure)
        columns = []
        flags = []
        for position, name in enumerate(self._names):
            values = self.gathered if len(self._names) == 1 else list(map(operator.itemgetter(position), self.gathered))
            if name in manifest.series:
                columns.append(np.array(values, float).T)
                continue
            kinds = set(map(type, values))
            columns.append(np.frombuffer(_doubles(name, values, kinds))[np.newaxis])
            if kinds & FLAG_TYPES:
                flags.append(name)
        nones = [row for row in self._nones if row < count]
        return Answer(np.concatenate(columns), flags, {NONE_REASON: nones} if nones else {}, failure)


@dataclasses.dataclass
class _BadRow(Exception):
    row: int
    message: str


def _doubles(name: str, values: list[Any], kinds: set[type]) -> array[float]:
    # NumPy's complex numbers would lose their imaginary parts in silence.
    if not any(issubclass(kind, (np.complexfloating, np.str_)) for kind in kinds):
        try:
            return array("d", values)
        except (TypeError, ValueError, OverflowError):
            pass
    doubles = array("d")
    for row, value in enumerate(values):
        try:
            doubles.append(float(numbers(name, value, ())))
        except (BadReturn, OverflowError) as error:
            raise _BadRow(row, str(error)) from None
    return doubles
