"""Python's values as a job file's."""

from __future__ import annotations

import math
import os
import reprlib
from collections.abc import Mapping
from typing import Any

from . import scipy_laws
from .distributions import Distribution
from .errors import InputError

DEPTH_MAX = 32


def plain(value: Any, place: str) -> Any:
    """Made of dicts, lists, texts and numbers alone. A key whose value is None is left out."""
    if place.count(".") + place.count("[") > DEPTH_MAX:
        raise InputError(f"{place:.60}…: it is nested too deep")
    if scipy_laws.is_scipys(value):
        value = scipy_laws.convert(value, place)
        if isinstance(value, scipy_laws.Quantiles):
            raise InputError(f"{place}: this distribution has no family in Muster, so only `inputs` can have it")
    if isinstance(value, Distribution):
        value = {value.family: value.parameters, **value.beside}
    if isinstance(value, Mapping):
        entries = ((str(key), item) for key, item in value.items() if item is not None)
        return {key: plain(item, f"{place}.{key}".lstrip(".")) for key, item in entries}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple, range)):
        return [plain(item, f"{place}[{position}]") for position, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{place}: expected a finite number, and not {value}")
    if isinstance(value, str):
        return str.__str__(value)
    for kind in (bool, int, float):
        if isinstance(value, kind):
            return kind(value)
    raise InputError(f"{place}: a job cannot hold {reprlib.repr(value)}; a function can capture it instead")
