"""Brings a pickled function back to life."""

from __future__ import annotations

import functools
import importlib.util
import io
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from . import generators

CLOUDPICKLE = "cloudpickle.cloudpickle"


@dataclass(frozen=True)
class Loaded:
    function: Callable[..., Any]
    #: By module, the values that are to replace those of its source.
    constants: dict[str, dict[str, Any]]
    ambient: list[generators.Ambient]
    #: The modules that the pickle names something in.
    modules: set[str]


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self.modules: set[str] = set()
        # Where the function was pickled, cloudpickle would put copies of methods into the user's own classes.
        self._cloudpickle = _second_copy(sys.modules[CLOUDPICKLE]) if CLOUDPICKLE in sys.modules else None

    def find_class(self, module: str, name: str) -> Any:
        self.modules.add(module)
        if module == CLOUDPICKLE and self._cloudpickle:
            return functools.reduce(getattr, name.split("."), self._cloudpickle)
        return super().find_class(module, name)


def _second_copy(module: ModuleType) -> ModuleType:
    assert module.__spec__ and module.__spec__.loader
    copy = importlib.util.module_from_spec(module.__spec__)
    module.__spec__.loader.exec_module(copy)
    return copy


def load(pickled: bytes, own_modules: list[str]) -> Loaded:
    """`own_modules` are imported now, so that the generators among their globals are seeded from the start."""
    unpickler = _Unpickler(pickled)
    function = unpickler.load()
    constants = unpickler.load()
    found = unpickler.load()
    for module in own_modules:
        for _, value in sorted(vars(importlib.import_module(module)).items()):
            if generators.is_seedable(value):
                found.append(value)
    return Loaded(function, constants, generators.ambient(found), unpickler.modules)


def cached(function: Callable[..., Any], maxsize: int | None, typed: bool) -> Callable[..., Any]:
    """Pickles name this, in place of `functools.lru_cache`'s wrapper."""
    return functools.lru_cache(maxsize, typed)(function)
