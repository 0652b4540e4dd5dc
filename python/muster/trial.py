"""Learns a function's outputs by calling a copy of it, and looks whether its iterations repeat."""

from __future__ import annotations

import reprlib
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from .bridge import Source
from .errors import InputError, JobFailed
from .replay import Stage, staged
from .worker import returns
from .worker.calling import failure_of
from .worker.frames import Doubles, Request

#: How many iterations may give nothing before the user has to name the outputs.
ITERATIONS_MAX = 32
#: A function that takes longer is called only once.
QUICK_SECS = 0.5
#: A solver that starts from its last answer may differ by this share, and does no harm.
DRIFT = 1e-4
#: So many fresh copies seldom agree by chance, even on a yes or a no.
FRESH_COPIES = 8


@dataclass(frozen=True)
class Outputs:
    outputs: list[str]
    series: list[str]


def find_outputs(source: Source, bare_name: str, is_tolerant: bool) -> Outputs:
    """`bare_name` is for a function that returns one value."""
    first_failure = None
    for iteration in range(ITERATIONS_MAX):
        with staged(source, iteration, "baseline") as stage:
            if stage.request.count == 0:
                continue
            started = time.monotonic()
            try:
                returned = _call(stage, stage.request)
            except (Exception, SystemExit) as error:  # noqa: BLE001
                failure = failure_of(error)
                first_failure = first_failure or JobFailed(failure.message, failure.log, iteration)
                first_failure._source = source
                if not is_tolerant or failure.fatal or stage.caller.manifest.vectorized:
                    break
                continue
            if returned is not None:
                is_quick = time.monotonic() - started < QUICK_SECS
                found = _outputs_of(returned, bare_name, stage)
                if is_quick:
                    _check_repeats(source, iteration, stage, returned, found)
                return found
            if stage.caller.manifest.vectorized:
                break
    raise first_failure or InputError(
        "the function returned nothing in its first iterations; return a number or a dict, or name its `outputs`"
    )


def _call(stage: Stage, request: Request) -> Any:
    # The function may write into its arrays.
    return stage.caller.call(*stage.caller.prepare(Request(request.header, request.body.copy())))


def _numbers(returned: Any, found: Outputs, stage: Stage) -> Doubles:
    values = returns.outputs_in(returned, found.outputs + found.series, is_block=stage.caller.manifest.vectorized)
    return np.concatenate([np.array(value, float).ravel() for value in values])


def _again(stage: Stage, found: Outputs) -> Doubles:
    """The answer to the first call when it is made again, after one with other draws."""
    request = stage.request
    other_seeds = {key: request.header[key] ^ 1 for key in ("seed", "seed32")}
    _call(stage, Request(request.header | other_seeds, request.body))
    return _numbers(_call(stage, request), found, stage)


def _agree(first: Doubles, second: Doubles) -> bool:
    return bool(np.allclose(first, second, rtol=DRIFT, atol=0, equal_nan=True))


def _check_repeats(source: Source, iteration: int, stage: Stage, returned: Any, found: Outputs) -> None:
    """An answer that changes comes of chance or of earlier calls. Only in the second case do fresh copies follow it."""

    def fresh_copy_follows() -> bool:
        with staged(source, iteration, "baseline") as fresh:
            own_first = _numbers(_call(fresh, fresh.request), found, fresh)
            return _agree(first, own_first) and _agree(again, _again(fresh, found))

    try:
        first = _numbers(returned, found, stage)
        again = _again(stage, found)
        if _agree(first, again):
            return
        keeps_state = all(fresh_copy_follows() for _ in range(FRESH_COPIES))
    except (Exception, SystemExit):  # noqa: BLE001
        return  # If this happens in the job too, the job tells of it.
    if keeps_state:
        raise InputError(
            "the function's answer depends on its earlier calls, so its iterations are not independent; "
            "make the lists and objects that it changes inside the function"
        )
    warnings.warn(
        f"iteration {iteration} gave another answer the second time, so no two runs will have the same digest. Draw "
        "from `rng` or a global generator. If the function keeps something from call to call, its intervals are wrong",
        stacklevel=2,
    )


def _outputs_of(returned: Any, bare_name: str, stage: Stage) -> Outputs:
    manifest = stage.caller.manifest
    names = returns.names_in(returned)
    if names is None and isinstance(returned, tuple):
        raise InputError(f"the function returned a tuple of {len(returned)}; return a dict, or name its `outputs`")
    if names is None or manifest.vectorized and getattr(returned, "ndim", None) == 1:
        names = [bare_name if bare_name not in manifest.types else "value"]
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(f"the function's outputs need names, and it returned {reprlib.repr(returned)}")
    rows = (stage.request.count,) if manifest.vectorized else ()
    found = Outputs([], [])
    for name, value in zip(names, returns.outputs_in(returned, names, is_block=manifest.vectorized)):
        is_series = manifest.steps > 0 and _dimensions(value) > len(rows)
        try:
            returns.numbers(name, value, (*rows, manifest.steps) if is_series else rows)
        except returns.BadReturn as error:
            advice = "A series needs one value for each of the job's `steps`, and `outputs` can leave a value out"
            if manifest.vectorized:
                advice = f"A vectorized function gives a row for each of its `size` iterations. {advice}"
            raise InputError(f"{error}. {advice}") from None
        (found.series if is_series else found.outputs).append(name)
    if rows and 0 < stage.caller.keyed.words_drawn() < rows[0] // 8:
        warnings.warn(
            f"the function made only a few draws from `rng` for {rows[0]} iterations. If iterations share a draw, "
            "their intervals are too narrow; draw one for each, as in rng.normal(size=size)",
            stacklevel=2,
        )
    return found


def _dimensions(value: Any) -> int:
    try:
        return int(np.ndim(value))
    except ValueError:
        return 0
