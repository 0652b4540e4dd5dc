"""Six of the examples, written from their descriptions in vectorised NumPy.

`examples.py NAME ITERATIONS` prints JSON: the seconds taken, each metric's figures, and each series' figures by step.
"""

import csv
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64] | NDArray[np.int64] | NDArray[np.bool_]
Figures = dict[str, object]

EXAMPLES = Path(__file__).parents[2] / "examples"
BANDS = [0.05, 0.5, 0.95]
# The 90% point of a standard normal.
SCORE_90 = 1.2815515655446004

random = np.random.default_rng(2026)


@dataclass
class Answer:
    metrics: dict[str, Figures]
    series: dict[str, list[Figures]] = field(default_factory=dict)


def figures(values: Column, levels: list[float]) -> Figures:
    found: Figures = {"count": len(values), "mean": float(values.mean()), "std_dev": float(values.std(ddof=1))}
    if values.dtype != np.bool_:
        found["quantiles"] = dict(zip(levels, np.quantile(values.astype(float, copy=False), levels).tolist()))
    return found


def rows_of(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader((EXAMPLES / path).read_text().splitlines()))


def pert(row: dict[str, str], headings: list[str], count: int) -> NDArray[np.float64]:
    low, likely, high = (float(row[heading]) for heading in headings)
    place = (likely - low) / (high - low)
    return low + (high - low) * random.beta(1 + 4 * place, 5 - 4 * place, count)


def project(count: int) -> Answer:
    tasks = rows_of("project/tasks.csv")
    work = sum(pert(task, ["Lowest cost", "Likely cost", "Highest cost"], count) for task in tasks)
    took = {task["Task"]: pert(task, ["Fewest days", "Likely days", "Most days"], count) for task in tasks}
    # Iman and Conover's method: the draws are put in the order of two correlated normals.
    pearson = 2 * np.sin(np.pi * 0.6 / 6)
    scores = random.multivariate_normal([0, 0], [[1, pearson], [pearson, 1]], count)
    for column, name in enumerate(["Site prep", "Foundation"]):
        took[name][scores[:, column].argsort()] = np.sort(took[name])
    rock = random.random(count) < 0.15
    shell = took["Site prep"] + took["Foundation"] + 12 * rock + took["Framing"]
    days = shell + np.maximum(took["Roofing"], took["Wiring"] + took["Plumbing"]) + took["Finishing"]
    cost = work + 25_000 * rock + 400 * days
    late = days > 150
    metrics: dict[str, Column] = {"days": days, "cost": cost, "late": late, "cost_if_late": cost[late]}
    return Answer({name: figures(values, [0.5, 0.8, 0.95]) for name, values in metrics.items()})


def reinsurance(count: int) -> Answer:
    success = 40 / 9**2
    variance = np.log1p((120_000 / 50_000) ** 2)
    gross = np.empty(count)
    ceded = np.empty(count)
    # A thousand years at a time stay in the cache.
    for start in range(0, count, 1000):
        claims = random.negative_binomial(40 * success / (1 - success), success, min(1000, count - start))
        sizes = random.lognormal(np.log(50_000) - variance / 2, np.sqrt(variance), claims.sum())
        years = np.repeat(np.arange(len(claims)), claims)
        gross[start : start + 1000] = np.bincount(years, sizes, len(claims))
        ceded[start : start + 1000] = np.bincount(years, np.clip(sizes - 250_000, 0, 1_000_000), len(claims))
    answer = Answer({})
    for name, values in {"ceded": ceded, "net": gross - ceded}.items():
        worst = np.partition(values, -(count // 100))[-(count // 100) :]
        answer.metrics[name] = figures(values, [0.5, 0.99, 0.995]) | {"tail_means": {0.99: float(worst.mean())}}
    return answer


def retirement(count: int) -> Answer:
    prices = np.ones(count)
    balance = np.full(count, 1e6)
    year_of_ruin = np.zeros(count)
    bands = [figures(balance, BANDS)]
    for year in range(1, 31):
        balance = np.maximum(balance * (1 + random.normal(0.06, 0.12, count)) - 40_000 * prices, 0)
        prices *= 1 + random.normal(0.025, 0.01, count)
        year_of_ruin[(balance == 0) & (year_of_ruin == 0)] = year
        bands.append(figures(balance, BANDS))
    ruined = balance == 0
    metrics: dict[str, Column] = {"ruined": ruined, "left": balance / prices, "year_of_ruin": year_of_ruin[ruined]}
    return Answer({name: figures(values, BANDS) for name, values in metrics.items()}, {"balance": bands})


def epidemic(count: int) -> Answer:
    contacts = random.lognormal(np.log(0.35 * 0.55) / 2, np.log(0.55 / 0.35) / (2 * SCORE_90), count)
    healthy = np.full(count, 9990)
    sick = np.full(count, 10)
    peak = np.zeros(count, dtype=np.int64)
    bands = [figures(sick, BANDS)]
    for _ in range(120):
        caught = random.binomial(healthy, 1 - np.exp(-contacts * sick / 10_000))
        sick = sick + caught - random.binomial(sick, 0.2)
        healthy -= caught
        np.maximum(peak, sick, out=peak)
        bands.append(figures(sick, BANDS))
    metrics: dict[str, Column] = {"peak": peak, "ever_sick": 10_000 - healthy, "over_capacity": peak > 2500}
    return Answer({name: figures(values, BANDS) for name, values in metrics.items()}, {"sick": bands})


def loot(count: int) -> Answer:
    misses = np.zeros(count)
    legendaries = np.zeros(count)
    rares = np.zeros(count)
    first = np.zeros(count)
    for chest in range(1, 101):
        chance = np.interp(misses, [0, 20, 39], [0.01, 0.01, 1])
        roll = random.random(count)
        is_legendary = roll < chance
        legendaries += is_legendary
        rares += ~is_legendary & (roll < chance + 0.15 * (1 - chance))
        first[is_legendary & (first == 0)] = chest
        misses = np.where(is_legendary, 0, misses + 1)
    metrics = {"legendaries": legendaries, "rares": rares, "first_legendary": first}
    return Answer({name: figures(values, [0.025, 0.5, 0.975]) for name, values in metrics.items()})


def tolerance(count: int) -> Answer:
    parts = rows_of("tolerance/parts.csv")

    def pick(heading: str) -> NDArray[np.float64]:
        return random.choice(np.array([float(part[heading]) for part in parts]), count)

    gap = pick("Housing") - pick("Spacer") - pick("Bearing") - pick("Bearing")
    metrics: dict[str, Column] = {"gap": gap, "binds": gap < 0.1005}
    return Answer({name: figures(values, [0.00135, 0.5, 0.99865]) for name, values in metrics.items()})


MODELS: list[Callable[[int], Answer]] = [project, reinsurance, retirement, epidemic, loot, tolerance]

model = next(model for model in MODELS if model.__name__ == sys.argv[1])
started = time.perf_counter()
result = model(int(sys.argv[2]))
print(json.dumps({"seconds": time.perf_counter() - started, "metrics": result.metrics, "series": result.series}))
