"""`examples/viscometer.toml` in NumPy, as fast as we could make it: its quickest generator, blocks that stay
in the cache, and no temporary arrays. Prints the seconds taken, the mean, the deviation and the quantiles."""

import sys
import time

import numpy as np

BLOCK = 8192
MEANS = np.array([[4.63], [36.6], [810], [61], [1180], [2217]])
DEVIATIONS = np.array([[0.0463], [5.49], [0.5], [6.1], [0.5], [0.5]])
LEVELS = [0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99]

started = time.perf_counter()
generator = np.random.Generator(np.random.SFC64(1900))
viscosity, inputs = np.empty(int(sys.argv[1])), np.empty((len(MEANS), BLOCK))
for first in range(0, len(viscosity), BLOCK):
    generator.standard_normal(out=inputs)
    inputs *= DEVIATIONS
    inputs += MEANS
    block = viscosity[first : first + BLOCK]
    known_viscosity, known_fall_time, known_density, fall_time, density, ball_density = inputs[:, : len(block)]
    np.divide(fall_time, known_fall_time, out=block)
    block *= known_viscosity
    block *= np.subtract(ball_density, density, out=density)
    block /= np.subtract(ball_density, known_density, out=known_density)
mean, deviation = viscosity.mean(), viscosity.std(ddof=1)
# Its vectorised sort is quicker than selecting nine times.
viscosity.sort()
quantiles = [viscosity[int(level * len(viscosity))] for level in LEVELS]
print(time.perf_counter() - started, mean, deviation, *quantiles)
