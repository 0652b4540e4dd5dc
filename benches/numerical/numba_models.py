"""The five models as compiled loops, with NumPy's quickest generator and with reordered arithmetic allowed."""

import math
from collections.abc import Callable
from typing import cast

import numba  # type: ignore[import-not-found]
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Values = NDArray[np.float64]
Loop = Callable[[Generator, Values], None]


def viscometer(random: Generator, out: Values) -> None:
    for row in range(len(out)):
        times = random.normal(61, 6.1) / random.normal(36.6, 5.49)
        ball = random.normal(2217, 0.5)
        buoyancies = (ball - random.normal(1180, 0.5)) / (ball - random.normal(810, 0.5))
        out[row] = random.normal(4.63, 0.0463) * times * buoyancies


def transcendentals(random: Generator, out: Values) -> None:
    for row in range(len(out)):
        size = random.lognormal(0, 0.3)
        damping = random.uniform(0.1, 0.5)
        frequency = random.normal(6, 0.5)
        phase = random.uniform(0, 6)
        wave = size * math.exp(-2 * damping) * math.sin(2 * frequency + phase)
        ripple = math.log(1 + size**2.5) * math.cos(phase)
        out[row] = wave + ripple + math.tanh(damping * frequency) + math.atan(frequency / size)


def branches(random: Generator, out: Values) -> None:
    for row in range(len(out)):
        income = random.normal(70_000, 30_000)
        expenses = random.uniform(0, 25_000)
        married = random.random() < 0.5
        audited = random.random() < 0.3
        deduction = expenses if expenses > 12_000 else 18_000 if married else 12_000
        taxed = max(income - deduction, 0) * (0.6 if married else 1)
        if taxed < 10_000:
            tax = 0.1 * taxed
        elif taxed < 40_000:
            tax = 0.2 * taxed - 1000
        elif taxed < 80_000:
            tax = 0.3 * taxed - 5000
        else:
            tax = 0.4 * taxed - 13_000
        out[row] = income - tax - (min(0.5 * expenses, 0.3 * tax) if audited and expenses > 15_000 else 0)


def compound_loss(random: Generator, out: Values) -> None:
    for row in range(len(out)):
        loss = 0.0
        for _ in range(random.poisson(10)):
            loss += random.lognormal(0, 1)
        out[row] = loss


def series(random: Generator, out: Values) -> None:
    for row in range(len(out)):
        balance = 1e6
        for _ in range(360):
            balance = max(balance * (1 + random.normal(0.004, 0.035)) - 3000, 0)
        out[row] = balance


def compile_model(name: str, iterations: int) -> Callable[[], Values]:
    loop = cast(Loop, numba.njit(globals()[name], fastmath=True, error_model="numpy"))
    random = Generator(np.random.SFC64(1))
    loop(random, np.empty(1))

    def run() -> Values:
        values = np.empty(iterations)
        loop(random, values)
        return values

    return run
