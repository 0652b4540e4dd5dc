"""HyperQueue's part in the benchmark: `hyperqueue_peer.py SETTINGS TASKS MILLISECONDS ROUNDS`.

It starts one worker with all cores, and prints the median seconds that a round of empty tasks takes. Each is a
process, since HyperQueue knows no other kind. Its server listens on every address, so run it in a network namespace.
"""

import statistics
import sys
import tempfile
import time

from hyperqueue import Client, Job, LocalCluster  # type: ignore[import-not-found]
from hyperqueue.cluster import WorkerConfig  # type: ignore[import-not-found]

PAUSE_SECS = 0.02


def time_round(client: Client, tasks: int) -> float:
    job = Job()
    for _ in range(tasks):
        job.program(["/bin/true"], stdout=None, stderr=None)
    time.sleep(PAUSE_SECS)
    started = time.perf_counter()
    # Without the progress bar of `Client.wait_for_jobs`.
    failed = client.connection.wait_for_jobs((client.submit(job).id,), lambda _: None)
    assert not failed
    return time.perf_counter() - started


def main() -> None:
    tasks, milliseconds, rounds = map(int, sys.argv[2:])
    assert milliseconds == 0, "a process for each task would only measure its start"
    with tempfile.TemporaryDirectory() as folder, LocalCluster(folder, WorkerConfig()) as cluster:
        client = cluster.client()
        time_round(client, 20)
        print(statistics.median(time_round(client, tasks) for _ in range(rounds)))


if __name__ == "__main__":
    main()
