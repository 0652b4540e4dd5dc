"""Holds draws against SciPy's distribution functions, and prints a JSON list of those that do not follow them.

Its argument is a folder with `cases.json` and the files of floats that this names.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats

# An honest sample passes this once in 100,000 times.
KOLMOGOROV_MAX = 2.47
SCORE_ERROR_MAX = 1e-5


class Cut:
    """Worked out from the nearer tail, which keeps a far cut exact."""

    def __init__(self, whole, low=-np.inf, high=np.inf):
        self.rising = whole.cdf if whole.cdf(low) < 0.5 else lambda x: -whole.sf(x)
        self.low, self.high = low, high

    def cdf(self, x):
        start, end = self.rising(self.low), self.rising(self.high)
        return (self.rising(np.clip(x, self.low, self.high)) - start) / (end - start)

    def sf(self, x):
        return 1 - self.cdf(x)


class Kumaraswamy:
    """SciPy lacks it, but its power has a beta distribution."""

    def __init__(self, alpha, beta):
        self.cdf = lambda x: stats.beta(1, beta).cdf(np.maximum(x, 0) ** alpha)
        self.sf = lambda x: stats.beta(1, beta).sf(np.maximum(x, 0) ** alpha)


def neighbours(values):
    """A float stands for all the numbers that round to it, and a count for itself."""
    if (values == values.round()).all() and np.abs(values).max() < 1e15:
        return values - 1, values
    rounding = np.maximum(np.abs(values) * 1e-15, 1e-307)
    return values - rounding, values + rounding


def kolmogorov(law, draws):
    values, counts = np.unique(draws, return_counts=True)
    reached = counts.cumsum() / len(draws)
    below, above = neighbours(values)
    gaps = np.maximum(reached - law.cdf(above), law.cdf(below) - (reached - counts / len(draws)))
    return gaps.max() * np.sqrt(len(draws))


def score_error(law, draws, scores):
    def score_of(values):
        return np.where(scores < 0, stats.norm.ppf(law.cdf(values)), stats.norm.isf(law.sf(values)))

    below, above = neighbours(draws)
    return np.maximum(score_of(below) - scores, scores - score_of(above)).max()


folder = Path(sys.argv[1])
faults = []
for case in json.loads((folder / "cases.json").read_text()):
    law = eval(case["scipy"], vars(stats) | {"Cut": Cut, "Kumaraswamy": Kumaraswamy, "np": np})
    draws, scores = np.fromfile(folder / case["file"]).reshape(2, -1)
    if not (statistic := kolmogorov(law, draws)) < KOLMOGOROV_MAX:
        faults.append(f"{case['name']}: Kolmogorov's statistic is {statistic}")
    if case["follows_scores"] and not (error := score_error(law, draws, scores)) < SCORE_ERROR_MAX:
        faults.append(f"{case['name']}: a draw is {error} from its score")
print(json.dumps(faults))
