"""Failure probabilities beside OpenTURNS's subset sampling: `failures.py MUSTER`."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import openturns as ot  # type: ignore[import-not-found]
from numpy.typing import NDArray
from problems import ANSWERS, SEEDS, result_of
from scipy.special import log_ndtr  # type: ignore[import-untyped]

Values = NDArray[np.float64]

RULES = "iterations = 200_000\ntarget_error = '3%'"
# Subset sampling runs this many for each power of ten, which comes to about as many as Muster takes.
RUNS_PER_LEVEL = 10_000


@dataclass
class Problem:
    dimensions: int
    margin: Callable[[Values], Values]


@dataclass
class Interval:
    low: float
    high: float
    runs: int


def four_branches(x: Values) -> Values:
    along = 3 + 0.1 * (x[0] - x[1]) ** 2 - abs(x[0] + x[1]) / np.sqrt(2)
    return np.asarray(np.minimum(along, 7 / np.sqrt(2) - abs(x[0] - x[1])))


def rp110(x: Values) -> Values:
    first = np.where(x[0] <= 3.5, 0.85 - 0.1 * x[0], 4 - x[0])
    return np.asarray(np.minimum(first, np.where(x[1] <= 2, 2.3 - x[1], 0.5 - 0.1 * x[1])))


# Of standard normal scores.
PROBLEMS = {
    "rp22": Problem(2, lambda x: 2.5 - (x[0] + x[1]) / np.sqrt(2) + 0.1 * (x[0] - x[1]) ** 2),
    "four-branches": Problem(2, four_branches),
    "rp54": Problem(20, lambda x: -log_ndtr(x).sum(axis=0) - 8.951),
    "rp63": Problem(100, lambda x: 0.1 * (x[1:] ** 2).sum(axis=0) - 4.5 - x[0]),
    "rp110": Problem(2, rp110),
    "rp111": Problem(2, lambda x: 12.5 - abs(x[0] * x[1])),
    "rp107": Problem(10, lambda x: 5 * np.sqrt(10) - x.sum(axis=0)),
}


def of_muster(name: str, seed: int) -> Interval | None:
    event = result_of(name, seed, RULES)["rare_event"]
    return None if event["low"] is None else Interval(event["low"], event["high"], event["runs"])


def of_openturns(name: str, seed: int) -> Interval | None:
    problem = PROBLEMS[name]
    ot.RandomGenerator.SetSeed(seed)
    model = ot.PythonFunction(problem.dimensions, 1, func_sample=lambda rows: problem.margin(np.array(rows).T)[:, None])
    margin = ot.CompositeRandomVector(model, ot.RandomVector(ot.Normal(problem.dimensions)))
    sampling = ot.SubsetSampling(ot.ThresholdEvent(margin, ot.Less(), 0), 2.0, 0.1)
    # In one block it errs twice as much. Any other split gives the same figures.
    sampling.setMaximumOuterSampling(10)
    sampling.setBlockSize(RUNS_PER_LEVEL // 10)
    sampling.run()
    result = sampling.getResult()
    middle = result.getProbabilityEstimate()
    reach = 1.96 * result.getStandardDeviation()
    return Interval(middle - reach, middle + reach, model.getEvaluationCallsNumber())


def row(entrant: Callable[[str, int], Interval | None], name: str) -> bool:
    """Prints its figures, and says whether they are good enough."""
    truth = ANSWERS["probabilities"][name]
    intervals = [interval for seed in SEEDS if (interval := entrant(name, seed))]
    given = len(intervals) / len(SEEDS)
    missed = sum(not each.low <= truth <= each.high for each in intervals) / len(SEEDS)
    half_width = statistics.median((each.high - each.low) / 2 / truth for each in intervals)
    runs = statistics.median(each.runs for each in intervals)
    print(f" {given:.0%} | {missed:.1%} | {half_width:.1%} | {runs:,.0f} |", end="", flush=True)
    return given >= 0.9 and missed <= 0.08 and half_width < 0.1


print("| problem | Muster: given | missed | half-width | runs | OpenTURNS: given | missed | half-width | runs |")
has_missed = False
for name in sys.argv[2:] or PROBLEMS:
    print(f"| {name} |", end="")
    has_missed |= not row(of_muster, name)
    row(of_openturns, name)
    print()
sys.exit(has_missed)
