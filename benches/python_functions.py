"""Python functions in Muster, beside plain processes, joblib and Dask: `python_functions.py [PART]...`.

The parts are `vectorized`, `scalar` and `start`. Entrants take turns on the same cores. Muster is timed from the call
to the result, with the start of its workers. Plain processes are started beforehand, and give only a sum. joblib and
Dask get batches that loop by hand, and are timed both with and without their start.
"""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

# As in Muster's workers.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np

import muster

CORES = len(os.sched_getaffinity(0))
TURNS = 3
#: How long each entrant's turn takes, roughly.
TURN_SECS = float(os.environ.get("TURN_SECS", "10"))
BLOCK = 16_384
SCALAR_SECS = 10e-6
FIRST_RESULT = """
import time
started = time.perf_counter()
import muster

def profit(demand, stock, rng):
    return {"profit": 5 * min(demand, stock) - 3 * stock}

muster.run(profit, inputs={"demand": muster.normal(100, 20), "stock": 90}, iterations=1000)["profit"].mean
print(time.perf_counter() - started)
"""


def asian_option(x: Any, rng: np.random.Generator) -> Any:
    """On the mean of 52 weekly prices, with an uncertain volatility."""
    volatility = 0.2 + 0.02 * x
    drift = (0.03 - volatility**2 / 2) / 52
    log_price = np.zeros(len(x))
    total = np.zeros(len(x))
    for _ in range(52):
        log_price += drift + volatility * 52**-0.5 * rng.standard_normal(len(x))
        total += np.exp(log_price)
    return np.maximum(100 * total / 52 - 100, 0)


def newsvendor(x: Any, rng: np.random.Generator) -> Any:
    """Hardly any work, so that it shows Muster's own."""
    return 5 * np.minimum(100 + 20 * x, 90) - 270


def compound(x: float, years: int) -> float:
    value = 1.0
    for _ in range(years):
        value = value * 1.001 + x
    return value


def generator(seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(seed))


def bare_blocks(function: Callable[..., Any], blocks: int, seed: int) -> float:
    rng = generator(seed)
    return float(sum(function(rng.standard_normal(BLOCK), rng).sum() for _ in range(blocks)))


def bare_batch(years: int, count: int, seed: int) -> Any:
    return np.array([compound(x, years) for x in generator(seed).standard_normal(count).tolist()])


def in_muster(function: Callable[..., Any], iterations: int, vectorized: bool, **constants: int) -> None:
    inputs = {"x": muster.normal(0, 1), **constants}
    result = muster.run(function, inputs=inputs, iterations=iterations, vectorized=vectorized, threads=CORES)
    assert result.iterations == iterations


def secs_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(values: list[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}}–{max(values):{form}})"


def race(title: str, iterations: int, entrants: dict[str, Callable[[], object]]) -> None:
    turns = [{name: iterations / secs_of(work) for name, work in entrants.items()} for _ in range(TURNS)]
    print(
        f"\n{title}, {iterations:,} iterations\n\n| entrant | iterations a second | Muster's share of that |\n|---|---|---|"
    )
    for name in entrants:
        shares = [turn["Muster"] / turn[name] for turn in turns]
        print(f"| {name} | {spread([turn[name] for turn in turns], ',.0f')} | {spread(shares, '.2f')} |", flush=True)


def vectorized() -> None:
    for function, slowdown in {asian_option: 1, newsvendor: 4}.items():
        block_secs = min(secs_of(partial(bare_blocks, function, 10, 0)) for _ in range(3)) / 10
        blocks = int(TURN_SECS / slowdown / block_secs)
        iterations = CORES * blocks * BLOCK
        with multiprocessing.Pool(CORES) as pool:
            entrants: dict[str, Callable[[], object]] = {
                "Muster": partial(in_muster, function, iterations, True),
                "plain processes": partial(pool.map, partial(bare_blocks, function, blocks), range(CORES)),
            }
            race(f"{function.__name__}: {block_secs / BLOCK * 1e9:.0f} ns an iteration", iterations, entrants)


def dask_client() -> Any:
    from distributed import Client  # type: ignore[import-not-found]

    # Without a host, it looks up its own address by way of a public one.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return Client(n_workers=CORES, threads_per_worker=1, set_as_default=False, **local)


def summarize(batches: list[Any]) -> None:
    values = np.concatenate(batches)
    assert np.isfinite([values.mean(), values.std(), *np.quantile(values, [0.025, 0.5, 0.975])]).all()


def in_joblib(years: int, iterations: int, batches: int) -> None:
    import joblib

    batch = joblib.delayed(partial(bare_batch, years, iterations // batches))
    summarize(joblib.Parallel(CORES)(map(batch, range(batches))))


def in_fresh_joblib(years: int, iterations: int, batches: int) -> None:
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()
    in_joblib(years, iterations, batches)


def in_dask(client: Any, years: int, iterations: int, batches: int) -> None:
    batch = partial(bare_batch, years, iterations // batches)
    summarize(client.gather(client.map(batch, range(batches), pure=False)))


def in_fresh_dask(years: int, iterations: int, batches: int) -> None:
    with dask_client() as client:
        in_dask(client, years, iterations, batches)


def best_batches(peer: Callable[[int, int], None], iterations: int) -> int:
    peer(1000, CORES)
    return min((CORES * each for each in (1, 4, 16)), key=lambda count: secs_of(partial(peer, iterations // 4, count)))


def scalar() -> None:
    secs_a_year = min(secs_of(partial(bare_batch, 200, 1000, 0)) for _ in range(9)) / 200 / 1000
    years = round(SCALAR_SECS / secs_a_year)
    iterations = 64 * CORES * int(TURN_SECS / SCALAR_SECS / 64)
    with dask_client() as client:
        for_joblib = best_batches(partial(in_joblib, years), iterations)
        for_dask = best_batches(partial(in_dask, client, years), iterations)
        entrants: dict[str, Callable[[], object]] = {
            "Muster": partial(in_muster, compound, iterations, False, years=years),
            f"joblib, {for_joblib} batches": partial(in_fresh_joblib, years, iterations, for_joblib),
            "joblib, with warm workers": partial(in_joblib, years, iterations, for_joblib),
            f"Dask, {for_dask} batches": partial(in_fresh_dask, years, iterations, for_dask),
            "Dask, with warm workers": partial(in_dask, client, years, iterations, for_dask),
        }
        race("a scalar function of 10 µs", iterations, entrants)


def start() -> None:
    times = [float(subprocess.check_output([sys.executable, "-c", FIRST_RESULT])) for _ in range(12)]
    # The first one compiles the libraries' bytecode.
    print(f"\nseconds from `import muster` to a result of 1,000 iterations: {spread(times[1:], '.3f')}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, vectorized, scalar)}
    for name in sys.argv[1:] or parts:
        parts[name]()
