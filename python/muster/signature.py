"""Which arguments a function is called with."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .errors import InputError

#: Parameters that Muster fills, unless an input has the name.
GIVEN = {"rng", "seed", "iteration"}
GIVEN_TO_BLOCKS = GIVEN | {"size"}


@dataclass(frozen=True)
class Arguments:
    positional: list[str]
    keywords: list[str]


def match(function: Callable[..., Any], inputs: list[str], read_elsewhere: set[str], vectorized: bool) -> Arguments:
    """An input that nothing reads is refused, since a misspelt one would leave a parameter at its default."""
    try:
        parameters = inspect.signature(function).parameters
        outermost = inspect.signature(function, follow_wrapped=False).parameters
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot tell the function's parameters: {error}; wrap it in one of your own") from error
    named = {name: it for name, it in parameters.items() if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}
    takes_any = any(it.kind is it.VAR_KEYWORD for it in parameters.values())
    available = {*inputs, *(GIVEN_TO_BLOCKS if vectorized else GIVEN)}
    for name, parameter in named.items():
        if name not in available and parameter.default is parameter.empty:
            raise InputError(f"the function takes `{name}`, which is not among the `inputs`{_hint(name, inputs)}")
    for name in inputs:
        if name not in named and name not in read_elsewhere and not takes_any:
            raise InputError(
                f"inputs.{name}: the function does not take it, and no formula reads it{_hint(name, named)}"
            )

    passed = [name for name in named if name in available]
    passed += sorted(name for name in inputs if takes_any and name not in named)
    # Passing by position is quicker, but a decorator may take keywords alone.
    positional = []
    for name, parameter in zip(passed, named.values()):
        is_safe = parameter.kind is parameter.POSITIONAL_OR_KEYWORD and list(outermost) == list(parameters)
        if name != parameter.name or not (is_safe or parameter.kind is parameter.POSITIONAL_ONLY):
            break
        positional.append(name)
    takes_no_keywords = all(it.kind is it.VAR_POSITIONAL for it in outermost.values())
    if takes_no_keywords and passed == list(named)[: len(passed)]:
        positional = passed
    return Arguments(positional, passed[len(positional) :])


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, list(known), n=1))
