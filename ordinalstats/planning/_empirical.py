"""Plans for the empirical VUS, from the placements under a model or in pilot data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordinalstats._inputs import as_generator, as_samples, mention, takes_data
from ordinalstats._notes import Note
from ordinalstats._typing import Direction, Floats, NanPolicy, Order, Seed
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.models import Model
from ordinalstats.models._api import Cells, Rule, SampledLaws, require_model
from ordinalstats.planning._docstrings import shared_docs
from ordinalstats.planning._forecasts import Empirical, Paired
from ordinalstats.planning._plan import Plan
from ordinalstats.roc._api import link_classes, placements

_POINTS = 2**16
_MOST_EXACT_CLASSES = 10
_MOST_MISSED = 0.002  # Far beyond the error of the quasi-random points.


@dataclass(frozen=True, eq=False)
class _Marker:
    """A marker's VUS, and for each class the placement of each case."""

    value: float
    placements: list[Floats]
    keys: Sequence[Floats]
    exact_excess: "_ExactExcess | None" = None


@dataclass(eq=False)
class _ExactExcess:
    """By how much the exact variance exceeds the large-sample one. Forecasts ask for it often."""

    cells: Cells
    known: dict[tuple[float, ...], float] = field(default_factory=dict)

    def __call__(self, sizes: Floats) -> float:
        key = tuple(sizes.tolist())
        if key not in self.known:
            sizes = np.maximum(sizes, 1)
            found = self.cells.variance(sizes) - (self.cells.class_terms / sizes).sum()
            self.known[key] = max(found, 0.0)
        return self.known[key]


@shared_docs
def from_model(
    model: Model, rule: Rule | None = None, *, versus: Rule | None = None, rng: Seed = 0
) -> Plan:
    r"""Plan a study of the empirical VUS, from assumed distributions of the classes.

    The plan is for the default interval and test of `vus`, or of `compare` if there are two
    markers.

    Parameters
    ----------
    model : ordinalstats.models.Model
        The distribution of the features in each class.
    rule : callable or array_like of shape (d,), optional
        The marker: a function from an (n, d) array of features to n scores, or linear coefficients.
        It may be left out if the model has only one feature.
    versus : callable or array_like of shape (d,), optional
        A second marker on the same cases. The plan is then for the first VUS less the second.
    %(scrambling)s

    Returns
    -------
    Plan
        The assumptions, with methods for sample sizes, widths and power.

    Raises
    ------
    InputError
        If ``model`` is not a model, or a rule is missing or does not suit it.
    DegenerateDataError
        If the estimate would have no variance, as with perfect separation or two markers that rank
        alike, or if floating point rounds too many of the model's values together.

    See Also
    --------
    ordinalstats.planning.from_vus : Assume the VUS alone.
    ordinalstats.planning.from_pilot : Take the assumptions from pilot data.
    ordinalstats.planning.from_normal : Plan for an analysis under the normal model.

    Notes
    -----
    A case's placement is the probability that it is in order with one random case from each other
    class, with ties broken at random. Let :math:`\zeta_k` be the variance of the placements in
    class :math:`k`, or of the differences between two markers' placements. With class sizes
    :math:`n_k`, the large-sample variance is

    .. math::

        \sum_k \frac{\zeta_k}{n_k}.

    For one VUS of up to 10 classes the exact variance is used instead. Otherwise widths and power
    add a term in :math:`1 / (n_k n_{k+1})` for neighbouring classes.

    The estimate of one VUS is given the beta distribution with the assumed mean and that variance,
    and the default interval is evaluated along it. A difference is taken to be normal, with the
    interval that `compare` would give at the true values. These approximations are this package's
    own.

    References
    ----------
    %(hoeffding1948)s

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> from ordinalstats.planning import from_model
    >>> model = Gaussian([[0, 0], [1, 0.7], [2, 1.4]], [[1, 0.6], [0.6, 1]])
    >>> plan = from_model(model, [1, 0], versus=[0, 1])
    >>> round(plan.value, 3), round(plan.power(100), 2)
    (0.12, 0.93)
    """
    require_model(model)
    if rule is None and model.n_features > 1:
        raise InputError(f"The model has {model.n_features} features; pass the rule to study.")
    generator = as_generator(rng)
    drawn = [model._quasi_sample(k, _POINTS, generator) for k in range(model.n_classes)]
    weights, markers = [w / w.sum() for _, w in drawn], []
    for each in [[1] if rule is None else rule, *([] if versus is None else [versus])]:
        marker = _place([model._function(each)(X) for X, _ in drawn], weights)
        surface, excess = model.surface(each), None
        if abs(marker.value - surface.vus) > _MOST_MISSED + getattr(surface.vus, "error", 0):
            raise DegenerateDataError(
                f"Cases drawn from the model have a VUS of {marker.value:.3f}, and not its own "
                f"{surface.vus:.3f}: floating point rounds too many of them together. Give the "
                "model on another scale, such as that of the logarithm."
            )
        if model.n_classes <= _MOST_EXACT_CLASSES:
            laws = surface._laws
            # One scrambling is fine enough for this, and far quicker than all.
            laws = laws.replicates[0] if isinstance(laws, SampledLaws) else laws
            excess = _ExactExcess(Cells.of(laws, 2**9))
        markers.append(_Marker(float(surface.vus), marker.placements, marker.keys, excess))
    return _plan(markers, weights, np.ones(model.n_classes), {"order": model.order})


@shared_docs
@takes_data
def from_pilot(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    data: Any = None,
    versus: ArrayLike | None = None,
    order: Order = None,
    direction: Direction = "increasing",
    versus_direction: Direction | None = None,
    nan_policy: NanPolicy = "raise",
) -> Plan:
    r"""Plan a study of the empirical VUS, taking a pilot study's estimates as the truth.

    The plan is for the default interval and test of `vus`, or of `compare` if there are two
    markers. It ignores the pilot's own error, which is large if the pilot is small.

    Parameters
    ----------
    %(y_true, y_score, data)s
    versus : array_like of shape (n,), optional
        A second marker on the same cases. The plan is then for the first VUS less the second.
    %(order, direction)s
    versus_direction : {"increasing", "decreasing"}, optional
        The direction of ``versus``; by default the same as ``direction``.
    %(nan_policy)s

    Returns
    -------
    Plan
        The assumptions, with methods for sample sizes, widths and power.

    Raises
    ------
    %(sample_errors, input_error)s
    DegenerateDataError
        If a class has one case, or the pilot shows no variance: the classes are perfectly
        separated, the scores are constant, or the two markers rank the cases alike.

    See Also
    --------
    ordinalstats.planning.from_model : Assume distributions instead, and see the method.
    ordinalstats.planning.from_vus : Try a less hopeful VUS than the pilot's.

    Notes
    -----
    A case's placement is the probability that it is in order with one random case from each other
    class. Let :math:`\zeta_k` be the sample variance of the pilot's placements in class :math:`k`,
    or of the differences between two markers' placements. A study with class sizes :math:`n_k` is
    given the standard error :math:`\sqrt{\sum_k \zeta_k / n_k}`. Widths and power add a term in
    :math:`1 / (n_k n_{k+1})` to the variance, for neighbouring classes.

    Examples
    --------
    At the pilot's own sizes, the standard error is the one that `vus` gives.

    >>> from ordinalstats.planning import from_pilot
    >>> plan = from_pilot([1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 5, 3, 4, 8, 6, 7, 9])
    >>> round(plan.value, 4), round(plan.standard_error(3), 4)
    (0.5556, 0.2722)
    """
    columns = {"y_score": (y_score, direction)}
    if versus is not None:
        columns["versus"] = (versus, versus_direction or direction)
    elif versus_direction is not None:
        raise InputError("versus_direction needs a second marker; pass versus too.")
    samples = as_samples(y_true, columns, order=order, nan_policy=nan_policy)
    cases = samples[0].cases
    if lone := [label for label, count in cases.class_counts.items() if count < 2]:
        raise DegenerateDataError(
            f"The {mention('class', lone, 'have')} one case only, which shows nothing of how they "
            "vary. Plan from a model instead."
        )
    sizes = np.array(list(cases.class_counts.values()))
    weights = [np.full(size, 1 / size) for size in sizes]
    markers = [_place([s.keys[rows] for rows in cases.rows_by_class], weights) for s in samples]
    dropped = f" ({cases.n_dropped} more were dropped)" if cases.n_dropped else ""
    note = Note(
        "pilot_as_truth",
        f"A pilot of {sizes.sum()} cases{dropped} is taken as the truth, without its own error.",
    )
    return _plan(markers, weights, sizes / (sizes - 1), cases.record(note))


def _place(keys: Sequence[Floats], weights: Sequence[Floats]) -> _Marker:
    levels, rows = zip(*(np.unique(part, return_inverse=True) for part in keys), strict=True)
    masses = [np.bincount(at, w) for at, w in zip(rows, weights, strict=True)]
    by_level = placements(link_classes(levels), masses)
    by_case = [values[at] for values, at in zip(by_level, rows, strict=True)]
    return _Marker(float(by_level[0] @ masses[0]), by_case, keys)


def _tuple_variance(markers: Sequence[_Marker], weights: Sequence[Floats]) -> float:
    """Return about the variance of the markers' difference on one case from each class."""
    generator = np.random.default_rng(0)  # Fixed, so that the same pilot gives the same plan.
    rows = [generator.choice(len(w), _POINTS, p=w) for w in weights]
    credits = []
    for marker in markers:
        keys = np.array([part[at] for part, at in zip(marker.keys, rows, strict=True)])
        credits.append(((keys[1:] > keys[:-1]) + (keys[1:] == keys[:-1]) / 2).prod(axis=0))
    return float(np.var(credits[0] - credits[1]))


def _class_variances(terms: Sequence[Floats], weights: Sequence[Floats]) -> Floats:
    return np.array([(t - t @ w) ** 2 @ w for t, w in zip(terms, weights, strict=True)])


def _forecast(marker: _Marker, weights: Sequence[Floats], corrections: Floats) -> Empirical:
    pairs = zip(marker.placements, weights, strict=True)
    laws = [np.array([np.sort(t), w[t.argsort()].cumsum()]) for t, w in pairs]
    variances = corrections * _class_variances(marker.placements, weights)
    is_flat = np.sqrt(variances.max()) <= 1e-10 * marker.value
    return Empirical(
        min(marker.value, 1.0), 0 * variances if is_flat else variances, laws, marker.exact_excess
    )


def _plan(
    markers: Sequence[_Marker],
    weights: Sequence[Floats],
    corrections: Floats,
    record: Mapping[str, Any],
) -> Plan:
    first, paired = markers[0], len(markers) > 1
    terms = first.placements
    if paired:
        terms = [a - b for a, b in zip(terms, markers[1].placements, strict=True)]
    variances = corrections * _class_variances(terms, weights)
    alone = [_forecast(marker, weights, corrections) for marker in markers]
    if np.sqrt(variances.max()) <= 1e-10 * first.value:
        raise DegenerateDataError(
            "The estimate shows no variance to plan from: the classes are perfectly separated, "
            "the scores are constant, or the two markers rank the cases alike."
        )
    if paired:
        return Plan(
            quantity="difference of two paired empirical VUS",
            method="auto",
            null=0.0,
            **record,
            _forecast=Paired(
                first.value - markers[1].value, variances, _tuple_variance(markers, weights), alone
            ),
            _range=(-1, 1),
        )
    return Plan(
        quantity="empirical VUS",
        method="auto",
        null=1 / factorial(len(weights)),
        **record,
        _forecast=alone[0],
        _range=(0, 1),
    )
