"""The margin on each class's rate that makes a region for a surface, or bands for curves."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from scipy.special import ndtr, ndtri

from ordinalstats import _display
from ordinalstats._inputs import (
    Sample,
    check_choice,
    check_integer,
    check_proportion,
    mention,
)
from ordinalstats._notes import Note, announce
from ordinalstats._results import Result
from ordinalstats._typing import Floats, Seed
from ordinalstats.design._api import Design, Draw, bootstrap, run_batches
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import unseen_share
from ordinalstats.questions._api import MeanAUC, RankEstimate
from ordinalstats.roc._api import (
    ROCSurface,
    ScoreTable,
    cumulative_mass,
    reversal_hint,
    sample_surface,
)
from ordinalstats.sources._api import SampleSource

Method: TypeAlias = Literal["bootstrap", "standard", "smoothed", "finite-sample"]
# From a batch of weights on a table's levels to the shift, in steps, that each row needs.
Distance: TypeAlias = Callable[[Sequence[Floats]], Floats]
# Makes that for a table and each class's step.
DistanceFrom: TypeAlias = Callable[[ScoreTable, Floats], Distance]

_CELLS = 512  # For each class, when a large sample is binned for resampling.
# What a Brownian maximum loses when it is read at that many points alone (Siegmund's constant).
_LOST_TO_BINNING = 0.5826 / _CELLS**0.5
_NO_SHIFT = 1e-9


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Margins(Result):
    """What a region for a surface and bands for curves have in common."""

    surface: ROCSurface
    margins: Floats
    confidence_level: float
    method: str
    n_resamples: int | None

    def _details(self) -> dict[str, object]:
        resamples = f" ({self.n_resamples} resamples)" if self.n_resamples else ""
        return {
            "direction": self.surface.direction,
            "method": self.method + resamples,
            "margins": ", ".join(map(_display.number, self.margins)),
        }


def find_margins(
    sample: Sample,
    distance_from: DistanceFrom,
    *,
    confidence_level: float,
    method: Method,
    n_resamples: int,
    rng: Seed,
    n_jobs: int | None,
    n_reads: Floats | int = 1,
) -> dict[str, Any]:
    """Return the fields of `Margins`, and warn of what is doubtful.

    ``n_reads`` is at how many thresholds each class's distribution function is read at once.
    """
    level = check_proportion("confidence_level", confidence_level)
    check_choice("method", method, get_args(Method))
    table, order = ScoreTable.from_sample(sample), sample.cases.order
    binned = _binned(sample, table)
    marker = SampleSource.of(binned)
    if method in ("smoothed", "finite-sample"):
        marker.design.require_simple(f'method="{method}"', 'Use method="bootstrap".')
    sizes = marker.design.effective_units
    notes: list[Note | None] = []
    if method == "finite-sample":
        # Dvoretzky, Kiefer and Wolfowitz with Massart's constant, on K independent classes.
        margins = np.sqrt(np.log(2 / -np.expm1(np.log(level) / len(order))) / (2 * sizes))
        margins *= n_reads
    else:
        rank = _rank_of_quantile(level, n_resamples)
        steps = 1 / np.sqrt(sizes)
        resample = _smoothed_distances if method == "smoothed" else _distances
        distances = resample(
            marker, distance_from, steps, n_resamples=n_resamples, rng=rng, n_jobs=n_jobs
        )
        shift = np.sort(distances)[rank - 1]
        if method == "standard" and shift < _NO_SHIFT:
            finding = (
                'The "standard" margins would be 0, so the "bootstrap" ones are given instead.'
            )
            method, notes = "bootstrap", [Note("interval_replaced", finding)]
        margins = (shift + _LOST_TO_BINNING * (binned is not sample)) * steps
        notes.append(_degeneracy(table, marker.design, order, method))
        if method != "standard":
            margins = _widened(margins, marker, level, n_reads)
    notes += [_unbounded(margins, order), reversal_hint(table, sizes, sample.scale.direction)]
    record = sample.cases.record(*notes)
    announce(record["notes"])
    return {
        **record,
        "surface": sample_surface(sample, table),
        "margins": np.minimum(margins, 1),
        "confidence_level": level,
        "method": method,
        "n_resamples": None if method == "finite-sample" else n_resamples,
    }


def comparable_path(surface: ROCSurface, order: Sequence[Hashable]) -> Floats:
    """Return a surface's distribution functions from 0 to 1, if its classes can be matched."""
    if not isinstance(surface, ROCSurface):
        raise InputError(
            "surface must be a ROCSurface, as from roc_surface() or a model's surface(), not "
            f"{type(surface).__name__}."
        )
    is_shuffled = set(surface.order) == set(order) and surface.order != tuple(order)
    if len(surface.order) != len(order) or is_shuffled:
        raise InputError(
            f"surface has the classes {_display.chain(surface.order)}, which do not match "
            f"{_display.chain(order)}."
        )
    return np.pad(surface._laws.path()[1], ((0, 0), (1, 0)))


def _widened(margins: Floats, marker: SampleSource, level: float, n_reads: Floats | int) -> Floats:
    """Allow for what resamples cannot show: few units, and the cases that the sample missed."""
    design = marker.design
    units, cases = design.effective_units, design.effective_cases
    sizes = units
    if not design.is_simple and not marker.obstacle:
        sizes = RankEstimate.of(MeanAUC.plain(len(units)), marker).uncertainty.effective_sizes
    # A small margin comes from rare overlaps, whose counts are skewed. As in Jeffreys' interval,
    # allow (1/2 - p) cases more at each threshold, taking the margin's square as 4p(1 - p) / n.
    first, further = (np.sqrt(np.maximum(1 - margins**2 * n, 0)) / (2 * n) for n in (cases, sizes))
    skew = first + (n_reads - 1) * further
    # A part of a class this large may be missing from the sample, and so from every resample.
    unseen = unseen_share(sizes, -ndtri((1 - level) / len(units) / 2))
    return np.maximum(margins * np.sqrt(units / np.maximum(units - 1, 1)) + skew, unseen)


def _rank_of_quantile(level: float, n_resamples: int) -> int:
    rank = max(ceil(level * (check_integer("n_resamples", n_resamples, 19) + 1) - 1e-9), 1)
    if rank > n_resamples:
        raise InputError(
            f"n_resamples={n_resamples} is too few for confidence_level={level}: it needs at "
            f"least {ceil(level / (1 - level) - 1e-9)}."
        )
    return rank


def _degeneracy(
    table: ScoreTable, design: Design, order: Sequence[Hashable], method: Method
) -> Note | None:
    """Explain why resamples show too little of the uncertainty, if they do."""
    by_start = sorted(table.levels, key=lambda levels: levels[0])
    if design.n_units.min() < 2:
        cause = f"Class {order[int(design.n_units.argmin())]!r} has one {design.unit_name} only"
    elif len(table.pooled_levels) == 1:
        cause = "All scores are equal"
    elif all(by_start[k][-1] < by_start[k + 1][0] for k in range(len(order) - 1)):
        cause = "The classes are perfectly separated"
    elif scarcity := design.scarcity(order):
        cause = scarcity
    else:
        return None
    finding = f"{cause}, so resamples understate the uncertainty."
    if method != "standard":
        finding += (
            " Each margin is kept at least as large as the proportion of its class that a sample "
            "of this size may miss."
        )
    return Note("rough_margins", finding, DegenerateDataWarning)


def _unbounded(margins: Floats, order: Sequence[Hashable]) -> Note | None:
    """Name the classes whose margin spans every rate."""
    labels = [label for label, margin in zip(order, margins, strict=True) if margin >= 1]
    if not labels:
        return None
    return Note(
        "unbounded_rate",
        f"The data are too few to bound the rates of the {mention('class', labels)} at this "
        "level, so their margin is 1.",
    )


def _binned(sample: Sample, table: ScoreTable) -> Sample:
    """Merge neighbouring scores of a large sample into cells with little of any class."""
    keys = table.pooled_levels
    if len(keys) <= 2 * _CELLS * len(table.levels):
        return sample
    edges = []
    for levels, weights in zip(table.levels, table.weights, strict=True):
        cumulative = cumulative_mass(weights)
        heavy = levels[np.diff(cumulative) > 1 / _CELLS]  # Each keeps a cell to itself.
        edges += [levels[np.diff(np.floor(cumulative * _CELLS)) > 0], np.nextafter(heavy, -np.inf)]
    cells = np.searchsorted(np.unique(np.concatenate(edges)), sample.keys)
    return replace(sample, keys=cells.astype(float))


def _distances(
    marker: SampleSource, distance_from: DistanceFrom, steps: Floats, **options: Any
) -> Floats:
    job = partial(_resampled_shifts, marker, distance_from(marker.table, steps))
    # A surface reads each of its three classes at every score. Bands hold less at a time.
    return bootstrap(marker.design, job, cells=3 * len(marker.table.pooled_levels), **options)


def _resampled_shifts(marker: SampleSource, distance: Distance, draw: Draw) -> Floats:
    return distance(marker.resampled(draw)[0].table.weights)


def _smoothed_distances(
    marker: SampleSource, distance_from: DistanceFrom, steps: Floats, **options: Any
) -> Floats:
    sizes = marker.design.n_units
    masses = _kernel_estimates(marker.table, sizes)
    cells = ScoreTable([np.arange(masses.shape[1], dtype=float)] * len(masses), list(masses))
    job = partial(_smoothed_shifts, masses, sizes, distance_from(cells, steps))
    return run_batches(job, cells=masses.size, **options)


def _kernel_estimates(table: ScoreTable, sizes: Floats) -> Floats:
    """Return each class's mass on fine cells, after Gaussian smoothing of the normal scores.

    Normal scores depend on ranks alone, as the surface does, and are not upset by outliers.
    """
    pooled = np.append(0, table.path()[1].mean(axis=0))
    scores = ndtri(np.clip((pooled[1:] + pooled[:-1]) / 2, 1e-15, 1 - 1e-15))
    n_cells = int(min(2 * sizes.sum(), 2 * _CELLS * len(sizes)))
    edges = ndtri(np.linspace(0, 1, n_cells + 1))
    masses = []
    for levels, weights, size in zip(table.levels, table.weights, sizes, strict=True):
        z, shares = scores[table.pooled_levels.searchsorted(levels)], weights / size
        deviation = np.sqrt(shares @ (z - shares @ z) ** 2)
        bandwidth = 1.06 * max(deviation, 0.1) * size**-0.2  # The normal reference rule.
        masses.append(np.maximum(np.diff([ndtr((e - z) / bandwidth) @ shares for e in edges]), 0))
    return np.array(masses) / np.sum(masses, axis=1, keepdims=True)


def _smoothed_shifts(
    masses: Floats, sizes: Floats, distance: Distance, size: int, rng: np.random.Generator
) -> Floats:
    classes = zip(sizes, masses, strict=True)
    return distance([rng.multinomial(int(n), p, size).astype(float) for n, p in classes])
