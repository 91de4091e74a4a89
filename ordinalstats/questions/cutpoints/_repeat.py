"""A search repeated on resamples: the thresholds that it finds, and their optimism."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ordinalstats._notes import announce
from ordinalstats._typing import Floats, Indices
from ordinalstats.design._api import Draw, bootstrap
from ordinalstats.errors import DegenerateDataError
from ordinalstats.questions.cutpoints._search import Search
from ordinalstats.roc._api import class_rates
from ordinalstats.sources._api import Laws, SampleSource, Source

# Resamples show about two thirds of the optimism of a cut; see docs/evidence/cutpoints.md.
FULL_OPTIMISM = 1.5
_BIN_FROM_LEVELS = 20_000
_BINS_IN_A_DISTANCE = 200


class Repeats(NamedTuple):
    """What a search finds on the resamples of one source."""

    lowest: Floats  # The keys of each resample's lowest best thresholds, which it would choose.
    highest: Floats
    optimism: Floats  # The mean for the share of class i that gets call j.


def repeat_search(sources: Sequence[Source], search: Search, **options: Any) -> list[Repeats]:
    """Search each resample. Several sources must be rows of one model, fitted once."""
    if obstacle := next((source.obstacle for source in sources if source.obstacle), None):
        raise obstacle.as_exception(DegenerateDataError)
    first, n_classes = sources[0], len(sources[0].order)
    announce([first.scarcity])
    job, cells = partial(_on_moving_levels, sources, search), 0
    if first.units_behind is None:
        first = _binned(first, search)
        original = first.laws.cumulative()
        job, cells = partial(_on_fixed_levels, first, search, original), original.size
    found = []
    for own in np.hsplit(bootstrap(first.resampling, job, cells=cells, **options), len(sources)):
        lowest, highest, optimism = np.split(own, [search.n_cuts, 2 * search.n_cuts], axis=1)
        found.append(Repeats(lowest, highest, optimism.mean(axis=0).reshape(n_classes, -1)))
    return found


def _binned(source: Source, search: Search) -> Source:
    """Merge the scores of a large sample into bins that widen with the distance from its cuts."""
    levels = source.laws.cut_levels
    if not isinstance(source, SampleSource) or len(levels) <= _BIN_FROM_LEVELS:
        return source
    cumulative = source.laws.cumulative()
    cuts = np.union1d(search.best(cumulative), search.highest_best(cumulative))
    growth = 1 + 1 / _BINS_IN_A_DISTANCE
    offsets = np.r_[0, growth ** np.arange(np.log(len(levels)) / np.log(growth))].astype(np.intp)
    # A score that holds much of a class keeps a bin to itself.
    heavy = np.flatnonzero(np.diff(cumulative[0]).max(axis=0) > 0.1 / _BINS_IN_A_DISTANCE)
    ends = np.r_[
        np.add.outer(cuts, np.r_[offsets, -offsets]).ravel(), heavy, heavy + 1, len(levels)
    ]
    tops = levels[np.unique(ends.clip(1, len(levels))) - 1]
    return SampleSource.of(replace(source.sample, keys=tops[tops.searchsorted(source.sample.keys)]))


def _on_fixed_levels(source: Source, search: Search, original: Floats, draw: Draw) -> Floats:
    """Return each resample's lowest and highest best keys, and its optimism."""
    cumulative = np.concatenate([laws.cumulative() for laws in source.resampled(draw)])
    lowest, highest = search.best(cumulative), search.highest_best(cumulative)
    optimism = (
        sum(class_rates(cumulative, c) - class_rates(original, c) for c in (lowest, highest)) / 2
    )
    keys = np.hstack([lowest, highest])
    return np.hstack([_own_keys(source, cumulative, keys), np.reshape(optimism, (len(lowest), -1))])


def _own_keys(source: Source, cumulative: Floats, cuts: Indices) -> Floats:
    """Put each threshold between the scores that its own resample has, as `cut_keys` would."""
    edges = np.r_[-np.inf, source.laws.cut_levels, np.inf]
    is_drawn = np.pad(np.diff(cumulative).any(axis=1), [(0, 0), (1, 1)], constant_values=True)
    places, last = np.arange(len(edges)), len(edges) - 1
    preceding = np.maximum.accumulate(is_drawn * places, axis=1)
    following = np.minimum.accumulate(np.where(is_drawn, places, last)[:, ::-1], axis=1)[:, ::-1]
    following = np.take_along_axis(following, cuts + 1, axis=1)
    below, above = edges[np.take_along_axis(preceding, cuts, axis=1)], edges[following]
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    is_midway = (source.sample.scale.values is None) & (below < middle) & (middle < above)
    return np.where(following == last, np.inf, np.where(is_midway, middle, below))


def _on_moving_levels(sources: Sequence[Source], search: Search, draw: Draw) -> Floats:
    """Return each resample's best keys, twice, and its optimism, for each source side by side."""

    def row(source: Source, laws: Laws) -> Floats:
        keys = search.thresholds(laws)
        return np.r_[keys, keys, (laws.rates(keys) - source.laws.rates(keys)).ravel()]

    return np.hstack([[row(each, laws) for laws in each.resampled(draw)] for each in sources])
