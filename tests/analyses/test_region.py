from dataclasses import replace

import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats.analyses.regions import _margins
from ordinalstats.analyses.regions._shifts import surface_shift
from ordinalstats.errors import DegenerateDataWarning, InputError, ReversedScoreWarning
from ordinalstats.models import Gaussian

GRID = (np.arange(500) + 0.5) / 500
ALPHA, GAMMA = GRID[:, None], GRID[None, :]


def draw(seed, n=30, gap=1.0, tied=True):
    y = np.repeat([0, 1, 2], n)
    x = np.random.default_rng(seed).normal(gap * y)
    return y, np.round(2 * x) if tied else x


def region(*data, **options):
    return ost.confidence_region(*data, **{"rng": 0, "n_resamples": 99, **options})


def crossing(result, surface):
    heights = surface.height(ALPHA, GAMMA)
    return np.maximum(result.lower(ALPHA, GAMMA) - heights, heights - result.upper(ALPHA, GAMMA))


@pytest.mark.parametrize("tied", [True, False])
def test_shift_is_the_least_that_encloses(tied):
    steps = np.array([0.2, 0.1, 0.3])

    def encloses(one, other, t):  # On a grid, for heights that are not cut off at 0.
        rates, eye, total = np.linspace(0, 1, 20001), np.eye(3), 0
        for k in (0, 2):
            moved = np.clip(rates + t * steps[k], 0, 1)
            ours = one._laws.mass_in_tail(eye[1], eye[k], rates, upper=k == 2)
            theirs = other._laws.mass_in_tail(eye[1], eye[k], moved, upper=k == 2)
            total += (ours - np.where(moved == 1, 1, theirs)).max(
                initial=0
            )  # The curves' ends meet.
        return total <= t * steps[1]

    for seed in range(8):
        a, b = (ost.roc_surface(*draw(s, 12, tied=tied)) for s in (seed, seed + 50))
        paths = [list(_margins.comparable_path(s, a.order)[:, None]) for s in (a, b)]
        (t,) = surface_shift(*paths, steps)
        assert encloses(a, b, 1.001 * t)
        assert encloses(b, a, 1.001 * t)
        assert not (encloses(a, b, 0.96 * t) and encloses(b, a, 0.96 * t))


def test_a_batch_gives_the_shifts_of_its_rows():
    weights = np.random.default_rng(0).poisson(0.7, (3, 9, 20))
    paths = np.pad(weights.cumsum(axis=2) / weights.sum(axis=2)[..., None], [(0, 0)] * 2 + [(1, 0)])
    steps, first = np.array([0.21, 0.13, 0.34]), list(paths[:, :1])
    apart = [surface_shift(list(paths[:, [r]]), first, steps)[0] for r in range(1, 9)]
    assert surface_shift(list(paths[:, 1:]), first, steps) == pytest.approx(apart, rel=0.02)


@pytest.mark.parametrize("tied", [True, False])
def test_contains_agrees_with_a_grid(tied):
    verdicts = []
    for seed in range(25):
        result = replace(region(*draw(seed, tied=tied)), margins=np.array([0.11, 0.13, 0.17]))
        other = ost.roc_surface(*draw(seed + 50, 40, tied=tied))
        verdicts.append(result.contains(other))
        assert verdicts[-1] == (crossing(result, other).max() <= 1e-9)
    assert 3 < sum(verdicts) < 22


@pytest.mark.parametrize("method", ["bootstrap", "smoothed", "finite-sample"])
def test_limits_enclose_the_estimate_and_the_volume(method):
    result = region(*draw(0), method=method)
    assert crossing(result, result.surface).max() <= 0
    width = result.upper(ALPHA, GAMMA) - result.lower(ALPHA, GAMMA)
    assert result.volume == pytest.approx(width.mean(), abs=1e-3)
    assert method in repr(result)


def test_finite_sample_margins_meet_the_inequality():
    margins = region(*draw(0, 50), method="finite-sample").margins / [1, 2, 1]
    assert np.prod(1 - 2 * np.exp(-2 * 50 * margins**2)) == pytest.approx(0.95)


def test_holds_the_true_surface_and_not_a_false_one():
    truth, false = (Gaussian([0, g, 2 * g], [1, 1, 1]).surface(np.ravel) for g in (1, 3.5))
    results = [region(*draw(seed, tied=False), rng=seed) for seed in range(60)]
    assert sum(r.contains(truth) for r in results) >= 55
    assert sum(r.contains(false) for r in results) <= 5


@pytest.mark.parametrize("method", ["bootstrap", "smoothed"])
def test_equivalent_inputs_give_one_region(method):
    y, x = draw(1)
    rows, counts = np.unique(np.c_[y, x], axis=0, return_counts=True)
    expected = region(y, x, method=method).margins
    assert region(*rows.T, counts=counts, method=method).margins == pytest.approx(expected)
    assert region(y, -np.exp(x), direction="decreasing", method=method).margins == pytest.approx(
        expected
    )


@pytest.mark.parametrize("function", [ost.confidence_region, ost.curve_bands])
def test_workers_change_nothing(function):
    one, two = (function(*draw(1), rng=3, n_jobs=n_jobs).margins for n_jobs in (1, 2))
    assert one.tolist() == two.tolist()


def test_copies_in_a_cluster_add_nothing():
    y, x = draw(2)
    copied = region(y.repeat(5), x.repeat(5), cluster=np.arange(90).repeat(5), n_resamples=999)
    assert copied.margins == pytest.approx(region(y, x, n_resamples=999).margins, rel=0.08)


def test_binning_keeps_the_margins(monkeypatch):
    y, x = draw(3, 1500, tied=False)
    x[np.abs(x - 1) < 0.2] = 1  # A heavy tie among distinct scores.
    binned = region(y, x, n_resamples=399)
    monkeypatch.setattr(_margins, "_CELLS", 10**6)
    assert binned.margins == pytest.approx(region(y, x, n_resamples=399).margins, rel=0.07)
    assert binned.surface.vus == ost.vus_score(y, x)


@pytest.mark.parametrize("function", [ost.confidence_region, ost.curve_bands])
@pytest.mark.parametrize(
    ("y", "x", "options", "cause"),
    [
        (np.arange(60) // 20, np.arange(60), {}, "separated"),
        (np.arange(60) // 20, np.zeros(60), {}, "equal"),
        (np.arange(60) // 20, np.zeros(60), {"method": "smoothed"}, "equal"),
        ([0, 0, 1, 2, 2], [1, 3, 2, 4, 2], {}, "one case"),
        ([0, 0, 1, 2, 2], [1, 3, 2, 4, 2], {"method": "smoothed"}, "one case"),
        (*draw(0), {"cluster": np.arange(90) % 3}, "few clusters"),
        (*draw(0), {"cluster": np.zeros(90)}, "one cluster"),
    ],
)
def test_degenerate_data_warn_and_keep_a_width(function, y, x, options, cause):
    with pytest.warns(DegenerateDataWarning, match=cause):
        result = function(y, x, rng=0, n_resamples=99, **options)
    assert (result.margins > 0.15).all()
    assert cause in repr(result)


@pytest.mark.parametrize("function", [ost.confidence_region, ost.curve_bands])
def test_the_data_are_recorded(function):
    y, x = draw(0)
    x[:12] = np.nan
    result = function(y, x, nan_policy="omit", method="finite-sample")
    assert (result.order, result.class_counts) == ((0, 1, 2), {0: 18, 1: 30, 2: 30})
    assert (result.n_dropped, result.dropped_by_class[0]) == (12, 12)
    assert result.notes.codes == ("missing_by_class",)
    assert "12 of class 0" in result._repr_html_()


def test_frame_holds_the_height_and_its_limits():
    result = region(*draw(0))
    frame = result.to_frame()
    assert frame.height.between(frame.low, frame.high).all()
    row = frame.set_index(["alpha", "gamma"]).loc[0.2, 0.6]
    assert row.tolist() == [
        f(0.2, 0.6) for f in (result.surface.height, result.lower, result.upper)
    ]


@pytest.mark.parametrize("function", [ost.confidence_region, ost.curve_bands])
def test_a_class_in_one_dominant_cluster_is_hardly_bounded(function):
    y, x = draw(0)
    with pytest.warns(DegenerateDataWarning, match="few clusters"):
        result = function(y, x, cluster=np.maximum(np.arange(90), 28), n_resamples=99, rng=0)
    assert result.margins[0] > 0.75


def test_a_margin_of_one_has_a_note():
    y = np.repeat([0, 1, 2], [2, 60, 60])
    x = np.random.default_rng(0).normal(0 * y)
    result = ost.curve_bands(y, x, confidence_level=0.99, rng=0)
    assert result.margins[0] == 1
    assert "bound the rates of the class [0]" in result.notes[-1]


@pytest.mark.parametrize("function", [ost.confidence_region, ost.curve_bands])
def test_twenty_centres_keep_the_margins_near_the_standard_ones(function):
    (y, x), centre = draw(0, 400), np.arange(1200) % 20
    own, plain = (
        function(y, x + centre % 2, cluster=centre, method=name, n_resamples=99, rng=0).margins
        for name in ("bootstrap", "standard")
    )
    assert ((own > plain) & (own < 1.15 * plain)).all()


def test_standard_margins_of_zero_are_replaced():
    with pytest.warns(DegenerateDataWarning, match="separated"):
        result = region(np.arange(60) // 20, np.arange(60), method="standard")
    assert (result.method, result.notes.codes[0]) == ("bootstrap", "interval_replaced")
    assert (result.margins > 0.15).all()


def test_reversed_scores_warn():
    with pytest.warns(ReversedScoreWarning):
        region(*draw(0, gap=-1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "finite-sample", "cluster": np.arange(90)}, "cannot take"),
        ({"method": "smoothed", "sample_weight": np.ones(90)}, "cannot take"),
        ({"method": "wald"}, "method must"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"confidence_level": 0.999}, "at least 999"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        region(*draw(0), **options)


def test_classes_must_match():
    y, x = draw(0)
    with pytest.raises(InputError, match="curve_bands"):
        region(y.clip(0, 1), x)
    for other in (ost.roc_surface(y.clip(0, 1), x), ost.roc_surface(y, x, order=[1, 0, 2]), 0.5):
        with pytest.raises(InputError, match="surface"):
            region(y, x).contains(other)
