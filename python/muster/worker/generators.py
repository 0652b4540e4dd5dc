"""Every generator that a function may draw from, and how each is seeded."""

from __future__ import annotations

import ctypes
import itertools
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

AnyGenerator = random.Random | np.random.RandomState | np.random.Generator

#: SFC64's three words, its counter, and the half of a word that it may have kept.
STATE_WORDS = 5
GOLDEN_STEPS = np.array([step * 0x9E3779B97F4A7C15 % 2**64 for step in (1, 2, 3)], np.uint64)
#: As it is before a `SeedWatch` wraps it.
SEED_NUMPY = np.random.seed


def python_global() -> random.Random:
    return random.random.__self__  # type: ignore[attr-defined, no-any-return]


def numpy_global() -> np.random.RandomState:
    return np.random.mtrand._rand


class _Spawner(np.random.bit_generator.ISpawnableSeedSequence):
    """Makes `rng.spawn` depend on the iteration, and not on how often it was called before."""

    bits: np.random.BitGenerator

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.zeros(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return np.random.SeedSequence(self.bits.random_raw(2)).spawn(n_children)


class Keyed:
    """The function's `rng`. A new generator takes 12 µs, so one is kept, and its state is overwritten."""

    def __init__(self) -> None:
        spawner = _Spawner()
        self._bits = spawner.bits = np.random.SFC64(spawner)  # type: ignore[arg-type]
        self.rng = np.random.Generator(self._bits)
        memory = (ctypes.c_char * (8 * STATE_WORDS)).from_address(self._bits.ctypes.state_address)
        self._memory = memoryview(memory).cast("B")
        # NumPy gives the state's address, and does not promise its layout.
        known = np.array([1, 2, 3, 4, 0], np.uint64)
        self._set_slowly(known)
        self._is_laid_out = self._memory == known.tobytes()

    def seed_each(self, seeds: NDArray[np.uint64]) -> Iterator[None]:
        """Each step seeds `rng` with the next of them."""
        words = seeds[:, np.newaxis] + GOLDEN_STEPS
        # SplitMix64.
        words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        states = np.zeros((len(seeds), STATE_WORDS), np.uint64)
        states[:, :3] = words ^ words >> np.uint64(31)
        if not self._is_laid_out:
            return map(self._set_slowly, states)
        as_bytes = states.view(f"V{8 * STATE_WORDS}").ravel().tolist()
        return map(self._memory.__setitem__, itertools.repeat(slice(None)), as_bytes)

    def words_drawn(self) -> int:
        """Since it was last seeded."""
        return int(self._bits.state["state"]["state"][3])

    def _set_slowly(self, state: NDArray[np.uint64]) -> None:
        self._bits.state = {"bit_generator": "SFC64", "state": {"state": state[:4]}, "has_uint32": 0, "uinteger": 0}


class Ambient:
    """A generator that the function is not given: a global one, or one that it has captured."""

    def __init__(self, generator: AnyGenerator, number: int) -> None:
        self._generator = generator
        self._number = number
        self._is_numpys_own = generator is numpy_global()

    def seed(self, seed: int, short_seed: int) -> None:
        generator = self._generator
        if isinstance(generator, random.Random):
            generator.seed(self._number << 64 | seed)
        elif self._is_numpys_own:
            SEED_NUMPY(short_seed)
        elif isinstance(generator, np.random.Generator):
            bits = generator.bit_generator
            bits.state = type(bits)([self._number, seed]).state
        elif isinstance(generator._bit_generator, np.random.MT19937):
            generator.seed([self._number, seed >> 32, seed % 2**32])
        else:
            generator.set_state(type(generator._bit_generator)([self._number, seed]).state)  # type: ignore[arg-type]

    def was_used_since(self, seed: int, short_seed: int) -> bool:
        """Whether it has moved since it got those seeds."""
        draw = self._generator.random()
        self.seed(seed, short_seed)
        return draw != self._generator.random()

    def save(self) -> Any:
        generator = self._generator
        if isinstance(generator, random.Random):
            return generator.getstate()
        if isinstance(generator, np.random.Generator):
            return generator.bit_generator.state
        return generator.get_state(legacy=False)

    def restore(self, state: Any) -> None:
        generator = self._generator
        if isinstance(generator, random.Random):
            generator.setstate(state)
        elif isinstance(generator, np.random.Generator):
            generator.bit_generator.state = state
        else:
            generator.set_state(state)


def is_seedable(value: object) -> bool:
    # Not `isinstance`, which would wake a lazy proxy.
    kind = type(value)
    return issubclass(kind, AnyGenerator) and not issubclass(kind, random.SystemRandom)


def ambient(others: list[AnyGenerator]) -> list[Ambient]:
    """The two global generators, and then each of the others once."""
    distinct = {id(generator): generator for generator in [python_global(), numpy_global(), *others]}
    return [Ambient(generator, number) for number, generator in enumerate(distinct.values())]
