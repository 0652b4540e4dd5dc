"""A bank with several tellers, in plain SimPy. It knows nothing of Muster, and runs by itself too."""

import random
import statistics
from collections.abc import Generator

import simpy

Process = Generator[simpy.Event, None, None]

#: The bank opens empty, so these first customers are not counted.
WARM_UP = 100


def mean_wait(tellers: int, arrival_rate: float, service_rate: float, customers: int = 1000) -> float:
    env = simpy.Environment()
    counter = simpy.Resource(env, capacity=tellers)
    waits = []

    def customer() -> Process:
        arrived = env.now
        with counter.request() as turn:
            yield turn
            waits.append(env.now - arrived)
            yield env.timeout(random.expovariate(service_rate))

    def door() -> Process:
        for _ in range(WARM_UP + customers):
            yield env.timeout(random.expovariate(arrival_rate))
            env.process(customer())

    env.process(door())
    env.run()
    return statistics.fmean(waits[WARM_UP:])


if __name__ == "__main__":
    random.seed(42)
    print(mean_wait(tellers=3, arrival_rate=1.8, service_rate=1.0))
