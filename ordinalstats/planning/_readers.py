"""Plans for a reader study, from a pilot."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special, stats

from ordinalstats import _display
from ordinalstats._inputs import as_finite, check_integer, preview
from ordinalstats._notes import Note, Notes
from ordinalstats._typing import Floats
from ordinalstats.combining._api import ContrastVariance, ReaderStudy
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import student_quantile
from ordinalstats.planning._docstrings import shared_docs
from ordinalstats.planning._forecasts import Forecast
from ordinalstats.planning._plan import Plan

_LEAST_SHARE_READ = 0.8


@shared_docs
def from_readers(
    pilot: ReaderStudy,
    n_readers: int,
    *,
    tests: Sequence[Hashable] | None = None,
    value: float | None = None,
) -> Plan:
    r"""Plan a reader study, taking a pilot's variance components as the truth.

    The plan is for `reader_study` with the pilot's measure, and with random or fixed readers as the
    pilot has them. Every reader reads every case. Make a plan for each number of readers that you
    could recruit, and ask it for the numbers of cases.

    Parameters
    ----------
    pilot : ReaderStudy
        A study of independent cases of equal weight, in which each reader read at least 80% of
        the cases of the tests that are planned for. Those tests have the same readers, or separate
        panels of one size, or one of them has a single reader.
    n_readers : int
        The number of readers under each test. A stand-alone test keeps its one reader.
    tests : sequence, optional
        Two of the pilot's tests, to plan for the first less the second, or one, to plan for its
        mean. By default they are all of a pilot's one or two tests.
    value : float, optional
        The true difference or mean to assume. By default it is the pilot's estimate.

    Returns
    -------
    Plan
        The assumptions, with methods for sample sizes, widths and power.

    Raises
    ------
    InputError
        If the pilot is not such a study, or an argument is invalid.
    DegenerateDataError
        If the pilot shows no variance.

    See Also
    --------
    ordinalstats.reader_study : The analysis that is planned.
    ordinalstats.planning.Plan.with_design_effect : Allow for clusters in the new study.

    Notes
    -----
    This is the method of Hillis, Obuchowski and Berbaum (2011), with each class's part of the error
    scaled by its own size. Let :math:`\sigma^2` be the variance of the readers' true differences,
    taken as 0 if its estimate is negative. For one case of class :math:`k`, let :math:`a_k` be the
    variance that each reader has alone, and :math:`b_k` that which the readers share. With
    :math:`r` readers and the class sizes :math:`n_k`, the estimate has the variance

    .. math::

        V = B + \max\Bigl(\sum_k \frac{b_k}{n_k},\; 0\Bigr), \qquad
        B = \frac{1}{r} \Bigl(\sigma^2 + \sum_k \frac{a_k}{n_k}\Bigr).

    Power comes from the noncentral t on :math:`(r - 1) V^2 / B^2` degrees of freedom. For fixed
    readers :math:`\sigma^2` is 0, and the distribution is normal. The mean of one test is planned
    for its "standard" interval.

    References
    ----------
    %(hillis2011)s

    Examples
    --------
    In a simulated pilot, four readers rate 60 cases, unaided and aided.

    >>> import numpy as np
    >>> from ordinalstats import planning, reader_study
    >>> rng, (aided, reader, case) = np.random.default_rng(0), np.indices((2, 4, 60)).reshape(3, -1)
    >>> truth = case % 2
    >>> rating = rng.normal(truth * (1 + aided) + rng.normal(size=60)[case]).round()
    >>> pilot = reader_study(truth, rating, reader=reader, case=case, test=aided)
    >>> plans = {r: planning.from_readers(pilot, r, tests=(1, 0), value=0.05) for r in (6, 10, 20)}
    >>> {r: plan.size_for_power(0.8).total for r, plan in plans.items()}
    {6: 170, 10: 94, 20: 54}
    """
    if not isinstance(pilot, ReaderStudy):
        raise InputError(f"pilot must come from reader_study(), not be a {type(pilot).__name__}.")
    names, is_fixed = list(pilot.estimates), pilot.fixed_readers
    chosen = names if tests is None else list(tests) if isinstance(tests, list | tuple) else [tests]
    if not 0 < len(chosen) == len(set(chosen)) <= 2 or any(test not in names for test in chosen):
        raise InputError(f"tests must be one or two of {preview(names)}, not {preview(chosen)}.")
    by_test = np.zeros(len(names))
    by_test[[names.index(test) for test in chosen]] = [1, -1][: len(chosen)]
    panel, first = replace(pilot._panel, are_readers_fixed=False), pilot.estimates[chosen[0]]
    before, readers = panel.n_readers[by_test != 0], check_integer("n_readers", n_readers, 2)
    if before.max() < 2:
        raise InputError("The pilot has one reader only, which shows nothing of how readers vary.")
    _require_balance(pilot, chosen)
    (weights, deviations), variance = panel.linear_forms(by_test), panel.variance(by_test)
    covariances, sizes = _covariances_by_class(pilot, chosen)
    own = np.array([(deviations @ each * deviations).sum() for each in covariances])
    shared = np.array([weights @ each @ weights for each in covariances]) - own
    if not variance.total:
        raise DegenerateDataError("The pilot shows no variance to plan from.")
    n_before, fit = before[before > 1].mean(), first._fit
    span = fit.maximum - fit.minimum
    low, high = (-span, span) if len(chosen) == 2 else (fit.minimum, fit.maximum)
    assumed = as_finite("value", by_test @ panel.means if value is None else value)
    if assumed.ndim or not low <= assumed <= high:
        raise InputError(f"value must be one number from {low:g} to {high:g}, not {value!r}.")
    own *= n_before / readers
    forecast = _Readers(
        float(assumed),
        sizes * np.maximum(own + shared, 1e-9 * (own + shared).sum()),
        of_readers=0.0 if is_fixed else max(variance.between * n_before / readers - own.sum(), 0),
        own=sizes * own,
        shared=sizes * shared,
        degrees=np.inf if is_fixed else variance.reader_degrees * (readers - 1) / (n_before - 1),
    )
    finding = (
        f"A pilot of {before.max()} readers and {sizes.sum():.0f} cases is taken as the truth, "
        "without its own error. So few readers show little of how readers vary."
    )
    measure = _display.measure_name(pilot.order, next(iter(pilot._answers.values())).measure)
    what = f"difference in {measure} ({chosen[0]} - {chosen[-1]})" if len(chosen) == 2 else measure
    return Plan(
        quantity=f"{what} with {readers} {'fixed' if is_fixed else 'random'} readers",
        method="Obuchowski-Rockette",
        null=0.0 if len(chosen) == 2 else None if np.isnan(fit.chance) else fit.chance,
        class_counts=dict(zip(pilot.order, map(int, sizes), strict=True)),
        notes=Notes([Note("pilot_as_truth", finding)]),
        _forecast=forecast,
        _range=(low, high),
    )


def _require_balance(pilot: ReaderStudy, tests: Sequence[Hashable]) -> None:
    """Refuse a pilot whose variance cannot be scaled to equal panels."""
    a, b = ({x for x, test in pilot.results if test == own} for own in (tests[0], tests[-1]))
    if min(len(a), len(b)) > 1 and a != b and (a & b or len(a) != len(b)):
        raise InputError(
            f"The pilot's tests have {len(a)} and {len(b)} readers, with {len(a & b)} in common. A "
            "plan needs the same readers under both, or separate panels of one size. Leave the "
            "other readers out of the pilot."
        )


def _covariances_by_class(pilot: ReaderStudy, tests: Sequence[Hashable]) -> tuple[Floats, Floats]:
    """Return what each class adds to the covariance of the readers' estimates, and its size."""
    read = [x._source.sample.cases for (_, test), x in pilot.results.items() if test in tests]
    if not read[0].is_simple:
        raise InputError(
            "A pilot needs independent cases of equal weight. Analyse it without its weights and "
            "clusters, and allow for them by with_design_effect."
        )
    given, used = read[0].given, np.unique(np.concatenate([cases.positions for cases in read]))
    assert given
    if min(len(cases.codes) for cases in read) < _LEAST_SHARE_READ * len(used):
        raise InputError(
            "In the pilot, readers or tests had different cases. So it does not show how their "
            "errors go together when every reader reads every case."
        )
    terms = np.zeros((len(pilot._answers), len(used)))
    for row, ((_, test), each) in zip(terms, pilot._answers.items(), strict=True):
        fit = each._fit
        for cases, rows, own in fit.design.case_terms(fit.influence) if test in tests else ():
            row[used.searchsorted(cases.positions[rows])] += fit.unit * own
    codes, counts = np.asarray(given.codes)[used], np.asarray(given.frequencies, float)[used]
    by_class = counts * (codes == [[given.order.index(label)] for label in pilot.order])
    return np.array([terms * each @ terms.T for each in by_class]), by_class.sum(axis=1)


@dataclass(frozen=True, eq=False)
class _Readers(Forecast):
    """Student's interval on Hillis's degrees of freedom."""

    of_readers: float  # The variance that no number of cases removes.
    own: Floats
    shared: Floats
    degrees: float  # Of the spread between readers.
    remedy = " The readers differ too much for that: plan for more of them."

    def standard_error(self, sizes: Floats) -> float:
        return self._variance(sizes).total ** 0.5

    def width(self, sizes: Floats, z: float) -> float:
        degrees = min(self._variance(sizes).degrees_of_freedom, 1e8)
        mean_error = (
            special.poch(degrees / 2, 0.5) / np.sqrt(degrees / 2) * self.standard_error(sizes)
        )
        return float(2 * student_quantile(z, degrees) * mean_error)

    def exclusion(self, sizes: Floats, z: float, null: float, side: int) -> float:
        degrees = min(self._variance(sizes).degrees_of_freedom, 1e6)
        shift = np.clip(side * (self.value - null) / self.standard_error(sizes), -6, 1000)
        return float(stats.nct.sf(student_quantile(z, degrees), degrees, shift))

    def _variance(self, sizes: Floats) -> ContrastVariance:
        between = self.of_readers + (self.own / sizes).sum()
        return ContrastVariance(between, (self.shared / sizes).sum(), self.degrees, np.inf)
