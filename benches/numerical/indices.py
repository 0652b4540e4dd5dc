"""Sobol's indices beside SALib's, at equal runs of the model: `indices.py MUSTER`."""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from problems import ANSWERS, SEEDS, result_of
from SALib.analyze.sobol import analyze  # type: ignore[import-not-found]
from SALib.sample.sobol import sample  # type: ignore[import-not-found]

Values = NDArray[np.float64]

ITERATIONS = 1024
KINDS = {"first": "S1", "total": "ST"}


@dataclass
class Score:
    error: float
    half_width: float
    coverage: float

    def __str__(self) -> str:
        return f"{self.error:.5f} | {self.half_width:.4f} | {self.coverage:.1%}"


def ishigami(x: Values) -> Values:
    return np.asarray(np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0]))


def g_function(x: Values) -> Values:
    calm = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])[:, None]
    return np.asarray(np.prod((abs(4 * x - 2) + calm) / (1 + calm), axis=0))


def of_muster(name: str, inputs: list[str], seed: int) -> Values:
    """By kind, then the index and its two bounds, and then by input."""
    result = result_of(name, seed, f"iterations = {ITERATIONS}")
    assert result["iterations"] == ITERATIONS * (len(inputs) + 2)
    drivers = [result["drivers"][name] for name in inputs]
    return np.array([[[each[kind][key] for each in drivers] for key in ["mean", "low", "high"]] for kind in KINDS])


def of_salib(name: str, inputs: list[str], seed: int) -> Values:
    model, bounds = (ishigami, [-np.pi, np.pi]) if name == "ishigami" else (g_function, [0, 1])
    problem = {"num_vars": len(inputs), "names": inputs, "bounds": [bounds] * len(inputs)}
    points = sample(problem, ITERATIONS, calc_second_order=False, seed=seed)
    assert len(points) == ITERATIONS * (len(inputs) + 2)
    found = analyze(problem, model(points.T), calc_second_order=False, seed=seed + 1)
    return np.array([[found[key] + side * found[f"{key}_conf"] for side in [0, -1, 1]] for key in KINDS.values()])


def score(by_seed: Values, truth: Values) -> Score:
    index, low, high = by_seed.swapaxes(0, 1)
    coverage = ((low <= truth) & (truth <= high)).mean()
    return Score(np.sqrt(((index - truth) ** 2).mean()), (high - low).mean() / 2, coverage)


print("| problem | index | Muster's error | half-width | covered | SALib's error | half-width | covered |")
has_missed = False
for name, truths in ANSWERS["indices"].items():
    inputs = [f"x{number + 1}" for number in range(len(truths["first"]))]
    found = [np.array([entrant(name, inputs, seed) for seed in SEEDS]) for entrant in [of_muster, of_salib]]
    for position, kind in enumerate(KINDS):
        ours, theirs = (score(each[:, position], np.array(truths[kind])) for each in found)
        print(f"| {name} | {kind} | {ours} | {theirs} |", flush=True)
        has_missed |= ours.error > theirs.error or ours.half_width > theirs.half_width / 2 or ours.coverage < 0.93
sys.exit(int(has_missed))
