"""Two sensitivities of the same cases, and margins."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

import ordinalstats as ost
from ordinalstats.errors import InputError


def compared(both, first, second, neither, method="auto", **design):
    counts = [both, first, second, neither, 20]
    y = np.repeat([1, 1, 1, 1, 0], counts)
    calls = {"a": np.repeat([1, 1, 0, 0, 0], counts), "b": np.repeat([1, 0, 1, 0, 0], counts)}
    rates = {k: ost.accuracy(y, x, **design).estimate("sensitivity") for k, x in calls.items()}
    return ost.compare_paired(rates, method=method)


def score_by_search(first, second, n, difference):
    def loss(q):
        return -stats.multinomial.logpmf(
            [first, second, n - first - second], n, [q + difference, q, 1 - 2 * q - difference]
        )

    bounds = max(0, -difference), (1 - difference) / 2
    q = optimize.minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-12}).x
    return (first - second - n * difference) / np.sqrt(n * (2 * q + difference * (1 - difference)))


@pytest.mark.parametrize("method", ["auto", "standard"])
@pytest.mark.parametrize("table", [(40, 0, 0, 10), (40, 2, 0, 8), (30, 1, 7, 2), (0, 9, 1, 0)])
def test_the_limits_are_tangos_and_the_test_is_mcnemars(table, method):
    found, (_, first, second, _) = compared(*table, method), table
    pair, z = found.pairs.iloc[0], stats.norm.ppf(0.975)
    scores = [score_by_search(first, second, sum(table), x) for x in (pair.low, pair.high)]
    assert scores == approx([z, -z], 1e-5)
    assert pair.pvalue == approx(stats.chi2.sf((first - second) ** 2 / max(first + second, 1), 1))
    assert "difference_without_variance" not in found.notes.codes


def test_copies_in_a_cluster_add_no_cases():
    once = compared(30, 8, 2, 10).pairs.iloc[0]
    twice = compared(60, 16, 4, 20, cluster=np.arange(120) // 2).pairs.iloc[0]
    assert twice.low < once.low < once.high < twice.high
    assert twice.high - twice.low == approx(once.high - once.low, 0.05)
    alike = compared(80, 0, 0, 20, cluster=np.arange(120) // 2).pairs.iloc[0]
    assert alike.high == approx(compared(40, 0, 0, 10).pairs.high[0], 0.3)


def test_equivalence_is_an_interval_within_the_margins():
    gap = compared(150, 4, 3, 20).difference("a", "b")
    interval = gap.confidence_interval(0.9)
    assert gap.pvalue_within(interval.low, 0.2) == approx(0.05)
    assert gap.pvalue_within(-0.2, interval.high) == approx(0.05)
    with pytest.raises(InputError, match="below the upper"):
        gap.pvalue_within(0.1, -0.1)


def test_the_planned_power_sums_over_every_table():
    plan = ost.planning.from_accuracy(sensitivity=0.8, versus=0.7, discordance=0.2)
    n, total, width = 8, 0, 0
    for first in range(n + 1):
        for second in range(n + 1 - first):
            rest = n - first - second
            chance = stats.multinomial.pmf([first, second, rest], n, [0.15, 0.05, 0.8])
            interval = compared(rest, first, second, 0).pairs.iloc[0]
            total += chance * (interval.low > -0.3)
            width += chance * (interval.high - interval.low)
    assert plan.power(n, null=-0.3, alternative="greater", alpha=0.025) == approx(total)
    assert plan.width(n) == approx(width)
    with pytest.raises(InputError, match="discordance cannot be"):
        ost.planning.from_accuracy(sensitivity=0.8, versus=0.7, discordance=0.05)


def test_a_plan_for_equivalence_needs_both_tests():
    plan = ost.planning.from_accuracy(sensitivity=0.9, versus=0.9, discordance=0.1)
    both = plan.size_for_power(0.8, null=(-0.05, 0.05))
    assert both.total == approx(
        plan.size_for_power(0.9, null=-0.05, alternative="greater").total, abs=5
    )
    with pytest.raises(InputError, match=r"not between 0\.01 and 0\.05"):
        plan.size_for_power(null=(0.01, 0.05))
    with pytest.raises(InputError, match="takes no alternative"):
        plan.power(50, null=(-0.1, 0.1), alternative="less")


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@pytest.mark.parametrize("n_classes", [2, 7])
@pytest.mark.parametrize("design", ["plain", "sample_weight", "cluster", "strata", "replicates"])
def test_many_markers_get_what_each_pair_gets_alone(design, n_classes):
    rng, y, group = np.random.default_rng(0), np.arange(168) % n_classes, np.arange(168) // 14
    markers = {j: rng.normal(y * j / 3).round() for j in range(7)}
    markers |= {"copy": markers[3], "perfect": y, "reversed": -y}
    given = {} if design == "plain" else {design: 1 + group}
    if design == "replicates":
        columns = (group[:, None] != np.arange(12)) * 12 / 11
        given = {"sample_weight": ost.ReplicateWeights(np.ones(168), columns, scale=11 / 12)}
    for pair in ost.compare(y, markers, **given).pairs[::2].itertuples():
        alone = ost.compare(y, {k: markers[k] for k in (pair.first, pair.second)}, **given)
        assert pair[3:9] == approx(alone.pairs.iloc[0, 2:8].tolist(), rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("method", ["auto", "standard"])
def test_rows_outside_the_denominator_do_not_change_the_method(method):
    y = np.repeat([0, 1], 30)
    a, b = (np.r_[np.arange(30) < 3, np.arange(30) < n].astype(float) for n in (27, 23))

    def limits(a, **others):
        found = {
            name: ost.accuracy(y, x, nan_policy="omit").estimate("sensitivity")
            for name, x in {"a": a, "b": b, **others}.items()
        }
        pair = ost.compare_paired(found, method=method).pairs.iloc[0]
        return pair.low, pair.high, pair.pvalue

    missing = np.where(np.arange(60) == 5, np.nan, a)
    assert limits(missing) == approx(limits(a))
    assert limits(a, c=np.where(np.arange(60) == 35, np.nan, b)) == approx(limits(a))
