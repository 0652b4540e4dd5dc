"""Dask's part in the benchmark: `dask_peer.py SETTINGS TASKS MILLISECONDS ROUNDS`.

It starts one worker process for each core, and prints the median seconds that a round of tasks takes.
With no rounds, it prints the resident megabytes of an idle worker.
"""

import os
import statistics
import sys
import time

import dask  # type: ignore[import-not-found]
import psutil  # type: ignore[import-untyped]
from distributed import Client, LocalCluster  # type: ignore[import-not-found]

SETTINGS = {"default": {}, "unqueued": {"distributed.scheduler.worker-saturation": "inf"}}
PAUSE_SECS = 0.02


def spin(_index: int, secs: float) -> None:
    until = time.thread_time() + secs
    while secs > 0 and time.thread_time() < until:
        pass


def time_round(client: Client, tasks: int, secs: float) -> float:
    time.sleep(PAUSE_SECS)
    started = time.perf_counter()
    futures = client.map(spin, range(tasks), secs=secs, pure=False)
    client.gather(futures)
    return time.perf_counter() - started


def main() -> None:
    tasks, milliseconds, rounds = map(int, sys.argv[2:])
    dask.config.set(SETTINGS[sys.argv[1]])
    cores = len(os.sched_getaffinity(0))
    # Without a host, it looks up its own address by way of a public one.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=cores, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        if rounds == 0:
            time.sleep(3)
            print(min(psutil.Process(pid).memory_info().rss for pid in client.run(os.getpid).values()) / 1e6)
            return
        time_round(client, 10 * cores, 0)
        print(statistics.median(time_round(client, tasks, milliseconds / 1000) for _ in range(rounds)))


if __name__ == "__main__":
    main()
