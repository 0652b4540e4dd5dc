"""The five models in JAX, in 64 bits and in blocks that stay in the cache."""

from collections.abc import Callable
from typing import Any

import jax  # type: ignore[import-not-found]
import jax.numpy as jnp  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

Array = Any

BLOCK = 4000
# A Poisson count of mean 10 passes this once in 10^7.
CLAIMS_MAX = 30

jax.config.update("jax_enable_x64", True)


def viscometer(key: Array) -> Array:
    means = jnp.array([[4.63], [36.6], [810], [61], [1180], [2217]])
    deviations = jnp.array([[0.0463], [5.49], [0.5], [6.1], [0.5], [0.5]])
    known, known_time, known_density, time, density, ball = means + deviations * jax.random.normal(key, (6, BLOCK))
    return known * (time / known_time) * (ball - density) / (ball - known_density)


def transcendentals(key: Array) -> Array:
    of_normals, of_uniforms = jax.random.split(key)
    scores = jax.random.normal(of_normals, (2, BLOCK))
    points = jax.random.uniform(of_uniforms, (2, BLOCK))
    size = jnp.exp(0.3 * scores[0])
    damping = 0.1 + 0.4 * points[0]
    frequency = 6 + 0.5 * scores[1]
    phase = 6 * points[1]
    wave = size * jnp.exp(-2 * damping) * jnp.sin(2 * frequency + phase)
    ripple = jnp.log(1 + size**2.5) * jnp.cos(phase)
    return wave + ripple + jnp.tanh(damping * frequency) + jnp.arctan(frequency / size)


def branches(key: Array) -> Array:
    of_normals, of_uniforms = jax.random.split(key)
    points = jax.random.uniform(of_uniforms, (3, BLOCK))
    income = 70_000 + 30_000 * jax.random.normal(of_normals, (BLOCK,))
    expenses = 25_000 * points[0]
    married = points[1] < 0.5
    deduction = jnp.where(expenses > 12_000, expenses, jnp.where(married, 18_000, 12_000))
    taxed = jnp.maximum(income - deduction, 0) * jnp.where(married, 0.6, 1)
    upper = jnp.where(taxed < 80_000, 0.3 * taxed - 5000, 0.4 * taxed - 13_000)
    tax = jnp.where(taxed < 10_000, 0.1 * taxed, jnp.where(taxed < 40_000, 0.2 * taxed - 1000, upper))
    is_fined = (points[2] < 0.3) & (expenses > 15_000)
    return income - tax - jnp.where(is_fined, jnp.minimum(0.5 * expenses, 0.3 * tax), 0)


def compound_loss(key: Array) -> Array:
    of_counts, of_sizes = jax.random.split(key)
    at_most = jax.scipy.stats.poisson.cdf(jnp.arange(CLAIMS_MAX), 10)
    happens = jax.random.uniform(of_counts, (BLOCK,)) > at_most[:, None]
    return (happens * jnp.exp(jax.random.normal(of_sizes, (CLAIMS_MAX, BLOCK)))).sum(axis=0)


def series(key: Array) -> Array:
    def step(balance: Array, of_step: Array) -> tuple[Array, None]:
        growth = 0.004 + 0.035 * jax.random.normal(of_step, (BLOCK,))
        return jnp.maximum(balance * (1 + growth) - 3000, 0), None

    return jax.lax.scan(step, jnp.full(BLOCK, 1e6), jax.random.split(key, 360))[0]


def compile_model(name: str, iterations: int) -> Callable[[], NDArray[np.float64]]:
    keys = jax.random.split(jax.random.key(1), iterations // BLOCK)
    blocks = jax.jit(lambda keys: jax.lax.map(globals()[name], keys)).lower(keys).compile()
    return lambda: np.array(blocks(keys)).ravel()
