"""Timing and memory, always beside a peer in the same run."""

import time
import tracemalloc


def best_times(*jobs, rounds=7):
    """Return each job's least CPU time, taking turns so that all meet the same machine."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for i, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[i] = min(best[i], time.process_time() - start)
    return best


def peak_bytes(job):
    """Return the most memory that the job holds at once, beyond its inputs."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
