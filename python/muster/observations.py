"""Arrays and DataFrame columns as a job's data files."""

from __future__ import annotations

import collections
import warnings
from dataclasses import dataclass
from typing import Any

from .bundle import OWN_FOLDER, short_hash
from .errors import InputError


@dataclass(frozen=True)
class Observed:
    """The values that one input draws from."""

    place: str
    values: Any
    #: The input in the job's tree, whose `data` is filled in here.
    table: dict[str, Any]

    @property
    def index(self) -> Any:
        """None unless it is a pandas column that may share its rows."""
        index = getattr(self.values, "index", None)
        return index if hasattr(index, "is_") and not self.table["data"].get("independent") else None


def as_array(observed: Observed) -> Any:
    import numpy as np

    values = np.asarray(observed.values)
    if values.ndim != 1 or len(values) == 0:
        raise InputError(
            f"{observed.place}: an array is data to draw from, so it needs one dimension and some values, and its "
            f"shape is {values.shape}; give a constant as a list"
        )
    if values.dtype.kind in "OU" and all(isinstance(value, str) for value in values):
        return values.astype(str)
    if values.dtype.kind == "O" and not any(isinstance(value, str) for value in values):
        try:
            values = values.astype(float)
        except (TypeError, ValueError):
            pass  # It is refused below.
    if values.dtype.kind not in "biuf":
        raise InputError(f"{observed.place}: data must be all numbers or all texts, with none missing")
    is_missing = ~np.isfinite(values) | np.ma.getmaskarray(observed.values if np.ma.isMA(observed.values) else values)
    if is_missing.any():
        raise InputError(
            f"{observed.place}: {is_missing.sum():,} of the values are missing or infinite, the first at position "
            f"{is_missing.argmax()}; drop those rows first"
        )
    return values


def write(inputs: list[Observed]) -> dict[str, bytes]:
    """Fills in each one's table, and gives the files. Columns of one DataFrame go into one, so they share a row."""
    files = {}
    for group in _groups(inputs):
        arrays = [as_array(member) for member in group]
        texts = [member for member, values in zip(group, arrays) if values.dtype.kind == "U"]
        if texts and len(group) > 1:
            raise InputError(
                f"{texts[0].place}: a column of texts cannot share its row with others; give its codes, "
                "or draw it by itself with muster.data(column, independent=True)"
            )
        if texts:
            _as_choice(texts[0], arrays[0])
            continue
        # Equal columns get one heading, so that the engine can tell that two inputs would always be equal.
        columns = [tuple(map(repr, values.astype(float).tolist())) for values in arrays]
        headings = {column: f"column{number}" for number, column in enumerate(dict.fromkeys(columns), 1)}
        lines = [",".join(row) for row in [list(headings.values()), *zip(*headings)]]
        contents = "\n".join(lines).encode() + b"\n"
        path = f"{OWN_FOLDER}/data-{short_hash([contents])}.csv"
        files[path] = contents
        for member, column in zip(group, columns):
            member.table["data"].update(file=path, column=headings[column], decimal=".", independent=len(group) == 1)
    return files


def _groups(inputs: list[Observed]) -> list[list[Observed]]:
    groups: list[list[Observed]] = []
    for observed in sorted(inputs, key=lambda observed: observed.place):
        index = observed.index
        framed = [group for group in groups if index is not None and group[0].index is not None]
        same = next((group for group in framed if group[0].index.is_(index)), None)
        if same:
            same.append(observed)
            continue
        groups.append([observed])
        for alike in (group[0] for group in framed if group[0].index.equals(index)):
            warnings.warn(
                f"{observed.place} and {alike.place} are not columns of one DataFrame, so each draws a row of its "
                "own. Put them into one to keep their rows together, or say muster.data(column, independent=True)",
                stacklevel=2,
            )
    return groups


def _as_choice(observed: Observed, texts: Any) -> None:
    counts = dict(sorted(collections.Counter(texts.tolist()).items()))
    del observed.table["data"]
    observed.table["choice"] = {"values": list(counts), "weights": list(counts.values())}
