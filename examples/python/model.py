"""A day at one counter. Each line in is an iteration, and each line out its answer."""

import json
import random
import sys

for line in sys.stdin:
    request = json.loads(line)
    inputs, draw = request["inputs"], random.Random(request["seed"])
    waits: list[float] = [0.0]
    for _ in range(inputs["customers"] - 1):
        service = draw.expovariate(1 / inputs["service_minutes"])
        gap = draw.expovariate(inputs["arrivals_per_minute"])
        waits.append(max(0.0, waits[-1] + service - gap))
    print(json.dumps({"mean_wait": sum(waits) / len(waits), "longest_wait": max(waits)}))
