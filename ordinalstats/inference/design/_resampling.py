"""The bootstrap. A resample is a vector of counts, so scores are never sorted again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinalstats._inputs import as_generator, check_integer, check_n_jobs
from ordinalstats._typing import Array, Floats, Seed
from ordinalstats.errors import DegenerateDataError
from ordinalstats.inference.design._design import Design

_CELLS_IN_A_BATCH = 2**17
_CELLS_IN_A_STEP = 45_000
_MAX_BATCH = 500
_PROGRESS_DELAY = 2.0  # Seconds.


@dataclass(frozen=True, eq=False)
class Draw:
    """A batch of resamples, one in each row."""

    counts: Sequence[Floats]  # For each class, how often each of the design's rows was drawn.
    cluster_counts: Floats | None
    rng: np.random.Generator  # For any further randomness that belongs to this batch.


def run_batches(
    job: Callable[[int, np.random.Generator], Array],
    *,
    cells: int,
    n_resamples: int,
    rng: Seed,
    n_jobs: int | None,
) -> Array:
    """Call ``job(size, generator)`` on batches, and stack its rows.

    A resample takes about ``cells`` numbers. Batches depend on that alone and each has its own
    generator, so memory is bounded and the result does not depend on ``n_jobs``.
    """
    from joblib import Parallel, delayed
    from tqdm import tqdm

    total = check_integer("n_resamples", n_resamples, 19)
    check_n_jobs(n_jobs)
    batch = int(np.clip(_CELLS_IN_A_BATCH // cells, 1, _MAX_BATCH))
    sizes = [min(batch, total - start) for start in range(0, total, batch)]
    seeds = np.random.SeedSequence(as_generator(rng).integers(2**63, size=2)).spawn(len(sizes))
    tasks = (delayed(_run)(job, size, seed) for size, seed in zip(sizes, seeds, strict=True))
    parts = []
    with tqdm(
        total=total, desc="Resampling", delay=_PROGRESS_DELAY, disable=None, leave=False
    ) as bar:
        for part in Parallel(n_jobs=n_jobs, return_as=_return_as(n_jobs))(tasks):
            parts.append(part)
            bar.update(len(part))
    return np.concatenate(parts)


def bootstrap(
    design: Design, job: Callable[[Draw], Array], *, cells: int = 0, **options: Any
) -> Array:
    """Evaluate ``job`` on resamples drawn within classes, or by cluster; see `run_batches`."""
    rows = sum(map(len, design.counts))
    return run_batches(_OnDraws(design, job), cells=max(rows, cells), **options)


def _return_as(n_jobs: int | None) -> str:
    from joblib import Parallel

    try:
        Parallel(n_jobs=n_jobs, return_as="generator")
    except ValueError:  # Some back ends cannot stream results; the bar is all that is lost.
        return "list"
    return "generator"


def _run(job: Callable[[int, np.random.Generator], Array], size: int, seed: Any) -> Array:
    return job(size, np.random.default_rng(seed))


@dataclass(frozen=True, eq=False)
class _OnDraws:
    design: Design
    job: Callable[[Draw], Array]

    def __call__(self, size: int, rng: np.random.Generator) -> Array:
        # On large samples, a few resamples at a time stay in the cache and reuse freed memory.
        step = max(_CELLS_IN_A_STEP // sum(map(len, self.design.counts)), 1)
        step = size if step > 16 else step
        return np.concatenate([self._some(min(step, size - i), rng) for i in range(0, size, step)])

    def _some(self, size: int, rng: np.random.Generator) -> Array:
        design = self.design
        if design.clusters is None:
            return self.job(Draw([_redraw(c, size, rng) for c in design.counts], None, rng))
        times = _redraw_clusters(design, size, rng)
        pairs = zip(design.counts, design.clusters, strict=True)
        return self.job(Draw([counts * times[:, at] for counts, at in pairs], times, rng))


def _redraw(counts: Floats, size: int, rng: np.random.Generator) -> Floats:
    """Draw as many cases again, with replacement, ``size`` times over."""
    n_cases, n_rows = int(counts.sum()), len(counts)
    if n_cases > 8 * n_rows:
        return rng.multinomial(n_cases, counts / n_cases, size).astype(float)
    fewest_bits = np.uint16 if 1000 < n_cases < 2**13 else np.intp  # Drawn twice as fast.
    rows = rng.integers(0, n_cases, (size, n_cases), dtype=fewest_bits)
    if n_cases > n_rows:
        rows = np.repeat(np.arange(n_rows), counts.astype(np.intp)).take(rows)
    rows = rows + n_rows * np.arange(size)[:, None]
    return np.bincount(rows.ravel(), minlength=size * n_rows).reshape(size, n_rows).astype(float)


def _redraw_clusters(design: Design, size: int, rng: np.random.Generator) -> Floats:
    """Draw clusters within classes if none spans two; else from all, until no class is empty."""
    members = design.class_clusters
    times = np.zeros((size, design.n_clusters))
    if sum(map(len, members)) == design.n_clusters:
        for clusters in members:
            times[:, clusters] = _redraw(np.ones(len(clusters)), size, rng)
        return times
    pending = np.arange(size)
    for _ in range(1000):
        times[pending] = _redraw(np.ones(design.n_clusters), len(pending), rng)
        pending = pending[np.any([~times[pending][:, c].any(axis=1) for c in members], axis=0)]
        if not len(pending):
            return times
    raise DegenerateDataError("Too few clusters hold each class for resamples to keep every class.")
