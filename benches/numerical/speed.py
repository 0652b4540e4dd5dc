"""Five models on one core, beside numba and JAX: `speed.py MUSTER [MODEL...]`.

Each entrant gives the mean, the deviation and nine quantiles. Muster's time is that of its whole process. The others'
leaves out their start and their compiling.
"""

import functools
import json
import os
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import jax_models
import numba_models
import numpy as np

HERE = Path(__file__).parent
JOBS = {
    "viscometer": HERE.parents[1] / "examples/viscometer.toml",
    "transcendentals": HERE / "jobs/transcendentals.toml",
    "branches": HERE / "jobs/branches.toml",
    "compound_loss": HERE / "jobs/compound-loss.toml",
    "series": HERE / "jobs/series.toml",
}
LEVELS = [0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99]
TURNS = int(os.environ.get("TURNS", "3"))


def figures_of_muster(job: Path) -> list[float]:
    printed = subprocess.check_output([sys.argv[1], "run", "--threads", "1", "--json", job])
    [metric] = json.loads(printed)["variants"][0]["metrics"].values()
    return [metric["mean"], metric["std_dev"], *metric["quantiles"].values()]


def figures_of_peer(run: Callable[[], numba_models.Values]) -> list[float]:
    values = run()
    moments = [float(values.mean()), float(values.std(ddof=1))]
    # A vectorised sort is quicker than selecting nine times.
    values.sort()
    return moments + [values[int(level * len(values))] for level in LEVELS]


def race(name: str) -> float:
    """Prints a row of the table, and gives the better peer's time over Muster's."""
    iterations = tomllib.loads(JOBS[name].read_text())["iterations"]
    entrants = [functools.partial(figures_of_muster, JOBS[name])]
    for peer in [numba_models.compile_model, jax_models.compile_model]:
        entrants.append(functools.partial(figures_of_peer, peer(name, iterations)))
    times: list[list[float]] = [[] for _ in entrants]
    ours = entrants[0]()
    for _ in range(TURNS):
        for entrant, own in zip(entrants, times):
            started = time.perf_counter()
            figures = entrant()
            own.append(1000 * (time.perf_counter() - started))
            np.testing.assert_allclose(figures, ours, rtol=0.03, atol=0.01 * ours[1])
    medians = [statistics.median(own) for own in times]
    ratio = min(medians[1:]) / medians[0]
    cells = [f"{median:,.0f} ({min(own):,.0f}–{max(own):,.0f})" for median, own in zip(medians, times)]
    print(f"| {name} | {iterations:,} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)
    return ratio


os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
print("| model | iterations | Muster, ms | numba, ms | JAX, ms | the better one's time over Muster's |")
misses = [name for name in sys.argv[2:] or JOBS if race(name) < (2.5 if name == "viscometer" else 1.5)]
sys.exit(f"too slow: {', '.join(misses)}" if misses else 0)
