"""A command model: each iteration keeps its core busy for `milliseconds`.

As `spin.py COUNT MILLISECONDS` it runs that many by itself, which no scheduler can beat.
"""

import json
import sys
import time


def spin(milliseconds: float) -> None:
    until = time.thread_time() + milliseconds / 1000
    while time.thread_time() < until:
        pass


if len(sys.argv) > 1:
    for _ in range(int(sys.argv[1])):
        spin(float(sys.argv[2]))
else:
    for line in sys.stdin:
        spin(json.loads(line)["inputs"]["milliseconds"])
        sys.stdout.write('{"y": 1}\n')
