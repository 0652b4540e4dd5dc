"""Throughput, latency and efficiency of several builds of `muster`, which take turns.

Usage: builds.py FIRST OTHER...  Each is set against the first. TURNS and MEASURES can be set.
"""

import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

SPIN = Path(__file__).resolve().parent / "peers" / "spin.py"
CORES = os.cpu_count() or 1
JOB_SECS = 10


class Fleet:
    def __init__(self, port: int, token: str, database_url: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)
        self.headers = {"Authorization": f"Bearer {token}"}
        self.database_url = database_url

    def sql(self, statements: str) -> None:
        subprocess.run(["psql", "-qc", statements, self.database_url], check=True)

    def call(self, method: str, path: str, body: bytes | None = None) -> dict[str, object]:
        self.connection.request(method, path, body, self.headers)
        response = self.connection.getresponse()
        answer: dict[str, object] = json.load(response)
        assert response.status < 300, answer
        return answer

    def secs(self, file: str) -> float:
        """From submission to result. A new seed each time keeps caches from helping."""
        body = f"seed = {random.getrandbits(32)}\n{file}".encode()
        time.sleep(0.02)
        started = time.perf_counter()
        job = self.call("POST", "/v1/jobs", body)["id"]
        assert self.call("GET", f"/v1/jobs/{job}/result?wait=300")["digest"]
        return time.perf_counter() - started


@contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator[None]:
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def start(binary: str) -> Iterator[Fleet]:
    """A fresh Postgres with fsync on, a sentinel, and a node with a slot for each core."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        environment = {**os.environ, "XDG_DATA_HOME": str(folder)}
        up = [binary, "up", "--slots=0", f"--data-dir={folder}/up", f"--listen=127.0.0.1:{port}"]
        stack.enter_context(running(up, environment))
        while not (folder / "up/env").exists():
            time.sleep(0.05)
        for line in (folder / "up/env").read_text().splitlines():
            name, _, value = line.partition("=")
            environment[name] = value
        stack.enter_context(running([binary, "node", "--allow-commands"], environment))
        fleet = Fleet(port, environment["MUSTER_TOKEN"], environment["MUSTER_DATABASE_URL"])
        fleet.secs(empty_chunks(100))
        # As after a quiet while, Postgres takes the tables for small ones.
        fleet.sql("VACUUM ANALYZE")
        yield fleet


def empty_chunks(count: int) -> str:
    model = "inputs.x.uniform = { min = 0, max = 1 }\nmetrics.y = 'x'"
    return f"iterations = {count}\nschedule.chunk_iterations = 1\n{model}"


def latency(fleet: Fleet) -> float:
    return 1000 * statistics.median(fleet.secs(empty_chunks(1)) for _ in range(201))


def throughput(fleet: Fleet) -> float:
    return 20_000 / statistics.median(fleet.secs(empty_chunks(20_000)) for _ in range(3))


def efficiency(fleet: Fleet, milliseconds: int) -> float:
    iterations = CORES * JOB_SECS * 1000 // milliseconds
    model = f"kind = 'command', command = {[sys.executable, str(SPIN)]}, outputs = ['y']"
    file = f"iterations = {iterations}\ninputs.milliseconds = {milliseconds}\nmodel = {{ {model} }}"
    return 100 * JOB_SECS / fleet.secs(file)


MEASURES: dict[str, Callable[[Fleet], float]] = {
    "latency, ms": latency,
    "throughput, chunks a second": throughput,
    "efficiency at 1 ms, %": lambda fleet: efficiency(fleet, 1),
    "efficiency at 100 ms, %": lambda fleet: efficiency(fleet, 100),
}


def main() -> None:
    binaries = sys.argv[1:]
    words = os.environ.get("MEASURES", "").split(",")
    names = [name for name in MEASURES if any(word in name for word in words)]
    figures: dict[str, dict[str, list[float]]] = {name: {binary: [] for binary in binaries} for name in names}
    for _ in range(int(os.environ.get("TURNS", "3"))):
        for binary in binaries:
            with start(binary) as fleet:
                for name in names:
                    figures[name][binary].append(MEASURES[name](fleet))
    for name, by_binary in figures.items():
        print(name)
        first = statistics.median(by_binary[binaries[0]])
        for binary, turns in by_binary.items():
            median = statistics.median(turns)
            print(f"  {binary:40}{median:10.2f} ({min(turns):.2f} to {max(turns):.2f}) {median / first:6.2f}")


if __name__ == "__main__":
    main()
