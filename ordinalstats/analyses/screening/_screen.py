"""The VUS, interval and adjusted p-value of every marker in a table."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordinalstats._analysis import records_analysis
from ordinalstats._docstrings import shared_docs
from ordinalstats._inputs import (
    Directions,
    RankedMarkers,
    as_generator,
    as_ranked_markers,
    check_choice,
    check_integer,
    marker_directions,
    takes_data,
)
from ordinalstats._notes import announce
from ordinalstats._typing import Direction, Floats, Indices, Mask, NanPolicy, Order, Seed
from ordinalstats.analyses.screening._findings import (
    findings_on_data,
    note_below_chance,
    note_small_class,
    note_too_few_permutations,
)
from ordinalstats.analyses.screening._permutation import permutation_pvalues
from ordinalstats.analyses.screening._result import Screen, is_discovery
from ordinalstats.analyses.screening._volumes import Volumes, find_volumes
from ordinalstats.design._api import design_of
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.estimates._api import (
    ADJUSTMENTS,
    Intervals,
    StandardLimits,
    adjusted_pvalues,
    critical_value,
    pvalue_from,
)

_INTERVALS_IN_A_BLOCK = 2**13


@shared_docs
@takes_data
@records_analysis
def screen(
    y_true: ArrayLike,
    X: Any,
    *,
    data: Any = None,
    order: Order = None,
    direction: Directions | Literal["either"] = "increasing",
    nan_policy: NanPolicy = "raise",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
    adjust: str = "fdr_bh",
    n_permutations: int | None = None,
    rng: Seed = None,
) -> Screen:
    r"""Estimate and test the VUS of each of many markers, adjusting for their number.

    A marker's volume under the ROC surface (VUS) is the probability that K cases, one from each
    class, are scored in class order, with ties broken at random. Each marker gets the estimate,
    standard error and default confidence interval of `vus`, and a two-sided p-value against the
    chance level 1/K!.

    Parameters
    ----------
    %(y_true)s
    X : array_like of shape (n, n_markers), data frame or mapping
        A column for each marker, of real numbers or an ordered categorical. Values are compared
        exactly. Sparse matrices are refused.
    %(data, order)s
    direction : {"increasing", "decreasing", "either"}, mapping or list, default "increasing"
        Whether larger or smaller values point to higher classes, for all markers or by marker.
        Those that a mapping leaves out are increasing. "either" reports for each marker the
        direction with the greater VUS, and allows for that choice.
    nan_policy : {"raise", "omit"}, default "raise"
        Whether to refuse missing values, or to drop them marker by marker.
    %(counts, sample_weight, cluster, strata)s
    confidence_level : float, default 0.95
        The level of each marker's own interval, which does not allow for the number of markers.
    intervals : {"auto", "standard"}, default "auto"
        "standard" gives logit limits from the standard error, and the p-values that invert them. In
        the far tail those can be much too small, so that a screen makes too many false discoveries.
        See :doc:`/studies/standard-methods`.
    adjust : {"fdr_bh", "fdr_by", "holm", "bonferroni", "none"}, default "fdr_bh"
        How to adjust the p-values. "fdr_bh" (Benjamini-Hochberg) controls the false discovery
        rate, and "fdr_by" (Benjamini-Yekutieli) does so under any dependence. "holm" and
        "bonferroni" control the probability of any false discovery.
    n_permutations : int, optional
        If given, the p-values come from up to this many permutations of the classes; it must be at
        least 19. They test that a marker has the same distribution in all classes, and need not
        agree with the intervals. They cannot take sampling weights, clusters or strata.
    rng : int or numpy.random.Generator, optional
        The seed, or source, of the permutations.

    Returns
    -------
    Screen
        The table of markers, with methods that give the best of them and the discoveries.

    Raises
    ------
    %(sample_errors)s
    InputError
        If ``n_permutations`` is given with weights, clusters or strata, or another argument cannot
        be used.

    Warns
    -----
    DegenerateDataWarning
        If some markers cannot be tested, or rest on a few clusters or heavily weighted cases.

    See Also
    --------
    ordinalstats.vus : One marker, with other intervals and measures.
    ordinalstats.compare : Differences between a few markers.
    ordinalstats.plot.forest : Draw the best markers' intervals.

    Notes
    -----
    With :math:`m` markers tested and their p-values in order,
    :math:`p_{(1)} \le \dots \le p_{(m)}`, the default adjustment is

    .. math::

        \tilde p_{(i)} = \min_{j \ge i} \frac{m \, p_{(j)}}{j}.

    The default p-values invert the :doc:`default interval </studies/default-interval>`, and are
    approximate in the far tail. In simulations they erred on the large side there.

    With ``direction="either"`` and three or more classes, the default p-value is doubled and the
    interval's error rate is halved. With two classes the two-sided test covers both directions
    already.

    A permutation p-value is twice the smaller tail probability of the VUS, and with :math:`B`
    permutations is at least :math:`2 / (B + 1)`. For "either" it is the upper tail probability of
    the greater VUS, and is at least :math:`1 / (B + 1)`.

    Markers with the same class sizes and pattern of ties share their permutations. Drawing stops
    early for a p-value that is plainly large, by Besag and Clifford's rule, which keeps it valid:
    if the :math:`h`-th permutation to reach the observed value is the :math:`L`-th drawn, the tail
    probability is :math:`h / L`. Here :math:`h` is 20 times the number of markers that share, so a
    marker that shares with no other has a Monte Carlo error of about 22% of its p-value. If only
    :math:`b < h` permutations reach the value, the tail probability is :math:`(1 + b) / (1 + B)`,
    whose error is larger.

    Markers are processed in blocks of a few megabytes, or one at a time if one needs more. Tables
    that are not plain NumPy or pandas numbers are read column by column, which is slower.

    References
    ----------
    %(benjamini1995, holm1979)s

    Examples
    --------
    Of 1000 simulated markers, one rises with the class and one falls:

    >>> import numpy as np
    >>> from ordinalstats import screen
    >>> y = np.repeat([0, 1, 2], 30)
    >>> X = np.random.default_rng(0).normal(size=(90, 1000))
    >>> X[:, 7] += 2 * y
    >>> X[:, 8] -= 1.5 * y
    >>> found = screen(y, X, direction="either").discoveries()
    >>> found[["vus", "low", "high", "direction"]].round(2)
             vus   low  high   direction
    marker
    7       0.89  0.74  0.97  increasing
    8       0.72  0.57  0.84  decreasing
    """
    check_choice("adjust", adjust, ADJUSTMENTS)
    check_choice("intervals", intervals, get_args(Intervals))
    z, generator = critical_value(confidence_level), as_generator(rng)
    if n_permutations is not None:
        n_permutations = check_integer("n_permutations", n_permutations, 19)
        if any(x is not None for x in (sample_weight, cluster, strata)):
            raise InputError(
                "Permutations assume exchangeable cases, so they cannot take sample_weight, "
                "cluster or strata. Leave out n_permutations: the default p-values allow for all."
            )
    markers = as_ranked_markers(
        y_true,
        X,
        order=order,
        nan_policy=nan_policy,
        counts=counts,
        sample_weight=sample_weight,
        cluster=cluster,
        strata=strata,
    )
    declared = _declared_decreasing(markers.names, direction)
    either = declared is None
    volumes = find_volumes(markers, declared)
    tested = np.flatnonzero(~np.isnan(volumes.standard_error))

    # With two classes, one direction's interval is the mirror image of the other's.
    n_looks = 2 if either and len(markers.cases.order) > 2 else 1
    standard = _standard_limits(markers, volumes) if intervals == "standard" else {}
    low, high, pvalues = _intervals_and_tests(volumes, tested, standard, z, n_looks)
    if n_permutations is not None:
        pvalues = permutation_pvalues(
            markers, volumes, tested, either=either, n_permutations=n_permutations, rng=generator
        )
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[tested] = adjusted_pvalues(pvalues[tested], adjust)

    found = findings_on_data(markers, volumes)
    if intervals == "standard":
        is_replaced = np.isin(np.arange(len(pvalues)), np.setdiff1d(tested, list(standard)))
        found.add(
            "interval_replaced",
            is_replaced,
            "{markers} have the default interval, as the standard one would have no width.",
            DegenerateDataWarning,
        )
    is_found = is_discovery(adjusted)
    note_below_chance(found, is_found & (volumes.value < volumes.chance), either)
    if n_permutations is not None:
        at_least_pvalue = is_discovery(pvalues, (1 if either else 2) / (n_permutations + 1))
        note_too_few_permutations(found, at_least_pvalue & ~is_found)
    elif adjust != "none" and len(tested) > 1 and intervals == "auto":
        note_small_class(found, markers, volumes, n_looks)
    announce(found.notes)
    return Screen(
        chance=volumes.chance,
        direction=direction if isinstance(direction, str) else "by marker",
        confidence_level=float(confidence_level),
        intervals=intervals,
        adjust=adjust,
        n_permutations=n_permutations,
        flagged=found.flagged,
        _columns={
            "vus": volumes.value,
            "standard_error": volumes.standard_error,
            "low": low,
            "high": high,
            "pvalue": pvalues,
            "adjusted_pvalue": adjusted,
            "n": volumes.class_counts.sum(axis=1).astype(np.int64),
        },
        _is_decreasing=volumes.is_decreasing,
        _ranked=markers,
        _standard_names={markers.names[j]: limits.name for j, limits in standard.items()},
        **markers.cases.record(*found.notes),
    )


def _declared_decreasing(names: Sequence[Hashable], direction: Any) -> Mask | None:
    """Mark the decreasing markers; None if the data are to choose."""
    if isinstance(direction, str):
        check_choice("direction", direction, (*get_args(Direction), "either"))
        return None if direction == "either" else np.full(len(names), direction == "decreasing")
    if not isinstance(direction, Mapping | list | tuple):
        raise InputError(
            "direction must be a string, a mapping from markers to directions, or a list with one "
            f"for each marker, not {type(direction).__name__}. Convert it with dict() or list()."
        )
    directions = marker_directions(names, direction).values()
    for each in directions:
        check_choice("A marker's own direction", each, get_args(Direction))
    return np.array([each == "decreasing" for each in directions])


def _standard_limits(markers: RankedMarkers, volumes: Volumes) -> dict[int, StandardLimits]:
    """Return the published limits of each marker that has them, by its position."""
    found, of_all = {}, design_of(markers.cases).design_degrees
    is_inside = (volumes.value > 0) & (volumes.value < 1)
    for j in np.flatnonzero(is_inside & (volumes.standard_error > 0)).tolist():
        degrees = of_all
        if degrees < np.inf and not markers.ranks[j].all():  # Its missing values cost some.
            degrees = design_of(markers.sample(j, "increasing").cases).design_degrees
        found[j] = StandardLimits(
            estimate=volumes.value[j],
            standard_error=volumes.standard_error[j],
            scale="logit",
            design_degrees=float(degrees),
            minimum=0,
            maximum=1,
        )
    return found


def _intervals_and_tests(
    volumes: Volumes,
    tested: Indices,
    standard: Mapping[int, StandardLimits],
    z: float,
    n_looks: int,
) -> Floats:
    """Return the low and high limits and the p-values, by Bonferroni over ``n_looks``."""
    z = -special.ndtri(special.ndtr(-z) / n_looks)
    found = np.full((3, len(volumes.value)), np.nan)
    rest, step = np.setdiff1d(tested, list(standard)), _INTERVALS_IN_A_BLOCK
    blocks = (rest[start : start + step] for start in range(0, len(rest), step))
    parts: Iterable[Any] = chain(standard.items(), ((x, volumes.limits(x)) for x in blocks))
    for block, limits in parts:
        pvalues = pvalue_from(limits.deviate(volumes.chance), "two-sided")
        found[:2, block], found[2, block] = limits(z), np.minimum(n_looks * pvalues, 1)
    return found
