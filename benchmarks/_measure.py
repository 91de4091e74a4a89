"""Timing and memory, always beside a peer in the same run."""

import time
import tracemalloc


def best_times(*jobs, rounds=7):
    """Return each job's least time, taking turns so that all meet the same machine."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for i, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def peak_bytes(job):
    """Return the most memory that the job holds at once, beyond its inputs."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
