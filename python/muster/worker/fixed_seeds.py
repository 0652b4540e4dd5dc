"""Catches a function that seeds a generator with the same number in every call, as many scripts do."""

from __future__ import annotations

import functools
import numbers
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

SEEDERS = [(random, "seed"), (np.random, "seed"), (np.random, "default_rng")]


class SeedWatch:
    """It wraps the `SEEDERS` for good, so it is for workers alone."""

    def __init__(self) -> None:
        #: Such as "random.seed(42)", since the last review.
        self._calls: set[str] = set()
        self._earlier_calls: set[str] = set()
        self._earlier_first: int | None = None
        for module, name in SEEDERS:
            setattr(module, name, self._watched(f"{module.__name__}.{name}", getattr(module, name)))

    def review(self, first: int) -> str | None:
        """What is wrong, if anything, after the request whose iterations begin at `first`."""
        calls = self._calls
        is_fixed = calls and calls == self._earlier_calls and first != self._earlier_first
        self._calls = set()
        self._earlier_calls = calls
        self._earlier_first = first
        if not is_fixed:
            return None
        return (
            f"the function calls {min(calls)} every time, so its iterations would repeat the same draws. Take the "
            "number from a parameter named `seed`, which Muster fills. If those draws are meant to be the same in "
            "every iteration, make them outside the function"
        )

    def _watched(self, name: str, seeder: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(seeder)
        def watched(*values: Any, **keywords: Any) -> Any:
            seed = next(iter([*values, *keywords.values()]), None)
            # A library may fix a seed for reasons of its own.
            if isinstance(seed, numbers.Integral) and "-packages/" not in sys._getframe(1).f_code.co_filename:
                self._calls.add(f"{name}({seed})")
            return seeder(*values, **keywords)

        return watched
