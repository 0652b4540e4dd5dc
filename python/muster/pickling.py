"""Pickles a function with all that it reaches, and notes what that is."""

from __future__ import annotations

import functools
import io
import linecache
import marshal
import operator
import random
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .errors import InputError
from .worker import generators, loading

CACHE_WRAPPER = type(functools.cache(print))


@dataclass
class Pickled:
    contents: bytes = b""
    #: The modules that it names.
    modules: set[str] = field(default_factory=set)
    #: The functions that no module has, such as those of a cell or a script. They are in it as bytecode.
    functions: list[FunctionType] = field(default_factory=list)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.found = Pickled()
        self.generators: list[object] = []
        self.latest: object = None

    def reducer_override(self, value: Any) -> Any:
        self.latest = value
        # A copy of a global generator, as in a SciPy distribution, would make the same draws in every worker.
        if value is generators.python_global():
            return operator.attrgetter("random.__self__"), (random,)
        if value is generators.numpy_global():
            return getattr, (np.random.mtrand, "_rand")
        # cloudpickle would drop the file's name, which tracebacks and debuggers need.
        if type(value) is CodeType:
            return marshal.loads, (marshal.dumps(value),)
        if generators.is_seedable(value):
            self.generators.append(value)
        elif issubclass(type(value), ModuleType):
            self.found.modules.add(value.__name__)
        elif type(value) is CACHE_WRAPPER and (value.__module__ == "__main__" or "<locals>" in value.__qualname__):
            parameters = value.cache_parameters()
            return loading.cached, (value.__wrapped__, parameters["maxsize"], parameters["typed"])
        reduced = super().reducer_override(value)
        if type(value) is FunctionType and reduced is not NotImplemented:
            self.found.functions.append(value)
        return reduced


def pickle_function(function: Callable[..., Any], constants: dict[str, dict[str, Any]]) -> Pickled:
    file = io.BytesIO()
    pickler = _Pickler(file)
    try:
        pickler.dump(function)
        pickler.dump(constants)
        pickler.dump(list(pickler.generators))
    except Exception as error:
        raise InputError(
            f"the function cannot be sent to other processes, since it reaches {_culprit(pickler)}: {error}. "
            "Make that inside the function, or in a module of your own"
        ) from error
    found = pickler.found
    found.contents = file.getvalue()
    try:
        found.modules |= loading.load(found.contents, []).modules
    except Exception as error:
        raise InputError(f"the function cannot be unpickled again: {error!r}") from error
    return found


def _culprit(pickler: _Pickler) -> str:
    for function in pickler.found.functions:
        for name in function.__code__.co_names:
            if name in function.__globals__ and function.__globals__[name] is pickler.latest:
                return f"`{name}`"
    return reprlib.repr(pickler.latest)


def source_of(code: CodeType) -> list[str]:
    """Its own lines and no more, since the rest of a cell or a script may hold secrets."""
    lines = linecache.getlines(code.co_filename)
    last = max(_line_numbers(code), default=code.co_firstlineno)
    return [line.rstrip("\r\n") for line in lines[code.co_firstlineno - 1 : last]]


def _line_numbers(code: CodeType) -> list[int]:
    inner = [number for constant in code.co_consts if type(constant) is CodeType for number in _line_numbers(constant)]
    return [number for _, _, number in code.co_lines() if number] + inner
