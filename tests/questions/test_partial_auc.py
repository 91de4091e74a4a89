import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_curve

import ordinalstats as ost
from ordinalstats.errors import InputError
from ordinalstats.roc._api import partial_area, partial_area_placements

Y = np.repeat([0, 1, 2], 30)
A, B = np.random.default_rng(0).normal(Y, 1.3, (2, 90)).round()
CLASSES = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 9)), min_size=2, max_size=8)
FLOORS = st.sampled_from([0, 0.137, 0.5, 0.811])


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@given(CLASSES, CLASSES, FLOORS, FLOORS)
def test_it_is_the_area_under_the_drawn_curve(negatives, positives, specificity, sensitivity):
    y = np.repeat([0, 1], [len(negatives), len(positives)])
    scores, counts = np.transpose(negatives + positives)
    false, true, _ = roc_curve(y, scores, sample_weight=counts)
    grid = (np.arange(20_000) + 0.5) / 20_000 * (1 - specificity)
    expected = (np.interp(grid, false, true) - sensitivity).clip(0).mean() * (1 - specificity)
    found = ost.vus(y, scores, counts=counts).partial_auc(
        0, 1, min_specificity=specificity, min_sensitivity=sensitivity
    )
    assert found.estimate == approx(expected, abs=1e-4)
    assert found.confidence_interval().low <= found.estimate <= found.confidence_interval().high


@pytest.mark.parametrize("floors", [(0, 0), (0.41, 0), (0, 0.37), (0.23, 0.31)])
def test_placements_are_the_derivatives(floors):
    levels = [np.array([0.0, 1, 2, 4]), np.array([1.0, 2, 3, 4, 5])]
    weights = [np.random.default_rng(k).dirichlet(np.full(4 + k, 5)) for k in (0, 1)]
    for k, found in enumerate(partial_area_placements(levels, weights, *floors)):
        moved = [w + 1e-7 * np.eye(4 + k) if j == k else w[None] for j, w in enumerate(weights)]
        moved = [np.broadcast_to(w, (4 + k, w.shape[1])) for w in moved]
        rise = partial_area(levels, moved, *floors) - partial_area(levels, weights, *floors)
        assert found - found @ weights[k] == approx(rise / 1e-7, abs=1e-5)


def test_no_floors_give_the_auc_and_every_interval_works():
    result = ost.vus(Y, A)
    whole, auc = result.partial_auc(0, 2), result.auc(0, 2)
    assert (whole.estimate, whole.standard_error) == approx((auc.estimate, auc.standard_error))
    part = result.partial_auc(0, 1, min_specificity=0.7)
    for method in ("auto", "wald", "logit", "percentile", "bca", "finite-sample"):
        interval = part.confidence_interval(method=method, rng=0)
        assert 0 <= interval.low < part.estimate < interval.high <= 0.3 + 1e-12
    with pytest.raises(InputError, match="differ in their measure"):
        ost.compare_independent({"part": part, "whole": result.auc(0, 1)})


def test_compare():
    floors = {"min_alpha": 0.2, "min_gamma": 0.3}
    found = ost.compare(Y, {"a": A, "b": B}, measure="partial_vus", **floors)
    assert found.estimates["b"] == approx(ost.vus(Y, B).partial_vus(**floors).estimate)
    markers = {"a": A[:60], "b": B[:60]}
    found = ost.compare(Y[:60], markers, measure="partial_auc", min_sensitivity=0.6)
    alone = ost.vus(Y, A).partial_auc(0, 1, min_sensitivity=0.6)
    assert found.covariance.loc["a", "a"] == approx(alone.standard_error**2)
    for options, message in [
        ({"min_specificity": 0.8}, 'needs measure="partial_auc"'),
        ({"measure": "partial_vus"}, "needs 3 classes"),
        ({"measure": "partial_auc", "min_specificity": 1}, "below 1"),
    ]:
        with pytest.raises(InputError, match=message):
            ost.compare(Y[:60], markers, **options)


def test_proc(shared):
    reference = json.loads((shared / "data/studies/reference.json").read_text(encoding="utf-8"))
    records = [r for r in reference if r["quantity"] == "partial_auc"]
    assert records
    for record in records:
        data, order = (
            pd.read_csv(shared / f"data/studies/{record['dataset']}.csv"),
            record["class_order"],
        )
        result = ost.vus(data[record["label_column"]], data[record["marker"]], order=order)
        found = result.partial_auc(*order, **record["parameters"]).estimate
        assert found == approx(record["expected"], rel=record["rtol"])


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
def test_a_corner_that_a_useless_marker_only_touches():
    y, rng = np.repeat([0, 1, 2], 100), np.random.default_rng(0)
    parts = [ost.vus(y, rng.normal(size=300)).partial_vus(0.5, 0.5) for _ in range(100)]
    assert sum(part.confidence_interval().low > 0 for part in parts) <= 5
    assert all((p.confidence_interval().low > 0) == (p.pvalue < 0.05) for p in parts)


BANDS = st.sampled_from([(0, 1), (0.137, 0.5), (0, 0.811), (0.5, 1), (0.811, 0.9)])


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")
@given(CLASSES, CLASSES, BANDS, BANDS)
def test_any_bands_give_the_area_within_them(negatives, positives, specificities, sensitivities):
    y, (a, b), (c, d) = (
        np.repeat([0, 1], [len(negatives), len(positives)]),
        specificities,
        sensitivities,
    )
    scores, counts = np.transpose(negatives + positives)
    false, true, _ = roc_curve(y, scores, sample_weight=counts)
    grid = 1 - b + (np.arange(20_000) + 0.5) / 20_000 * (b - a)
    found = ost.vus(y, scores, counts=counts).partial_auc(
        0, 1, min_specificity=a, max_specificity=b, min_sensitivity=c, max_sensitivity=d
    )
    areas = [(x.clip(c, d) - c).mean() * (b - a) for x in (np.interp(grid, false, true), grid)]
    assert [found.estimate, found.chance] == approx(areas, abs=1e-4)
    interval = found.confidence_interval()
    assert interval.low - 1e-15 <= found.estimate <= interval.high + 1e-15
    assert interval.high - interval.low > 1e-6


def test_a_band_is_the_difference_of_two_partial_areas():
    result = ost.vus(Y, A)
    band = result.partial_auc(0, 1, min_specificity=0.6, max_specificity=0.85)
    parts = {x: result.partial_auc(0, 1, min_specificity=x) for x in (0.6, 0.85)}
    gap = ost.compare_paired(parts).difference(0.6, 0.85)
    assert (band.estimate, band.standard_error) == approx((gap.estimate, gap.standard_error))


@pytest.mark.parametrize(
    "method", ["auto", "standard", "logit", "percentile", "bca", "studentized", "finite-sample"]
)
def test_the_standardized_form_rescales_every_interval(method):
    band, result = {"min_sensitivity": 0.6, "max_sensitivity": 0.9}, ost.vus(Y, A)
    raw, scaled = (result.partial_auc(0, 1, **band, standardized=x) for x in (False, True))
    a, b = (x.confidence_interval(method=method, n_resamples=199, rng=0) for x in (raw, scaled))
    wanted = (1 + (np.array([raw.estimate, a.low, a.high]) - 0.075) / (0.3 - 0.075)) / 2
    assert [scaled.estimate, b.low, b.high] == approx(wanted)
    assert scaled.pvalue == approx(raw.pvalue)


# pROC's values, raw and standardized, for the bands 0.9 to 1, 0.8 to 0.9 and 0 to 0.5. It withholds
# a standardized value below 1/2.
PROC = {
    ("wfns", "specificity"): [
        (0.0334417344173442, 0.649693339038653),
        (0.0598373983739837, 0.763749402199904),
        (0.488134475939354, 0.952537903757416),
    ],
    ("ndka", "specificity"): [
        (0.0107046070460705, 0.530024247610897),
        (0.0277777777777778, 0.575163398692811),
        (0.416836043360434, 0.667344173441734),
    ],
    ("wfns", "sensitivity"): [
        (0.0400999322493225, 0.68473648552275),
        (0.0609953703703703, 0.770561002178649),
        (0.483358739837398, 0.933434959349593),
    ],
    ("ndka", "sensitivity"): [
        (0.0037940379403794, None),
        (0.0242547425474255, 0.554439662043679),
        (0.428523035230352, 0.714092140921409),
    ],
}


@pytest.mark.parametrize(("marker", "rate"), PROC)
def test_bands_are_those_of_proc(shared, marker, rate):
    order, table = ["Good", "Poor"], pd.read_csv(shared / "data/studies/aSAH.csv")
    result = ost.vus("outcome", marker, data=table, order=order)
    for ends, (raw, scaled) in zip(
        [(0.9, 1), (0.8, 0.9), (0, 0.5)], PROC[marker, rate], strict=True
    ):
        band = dict(zip([f"min_{rate}", f"max_{rate}"], ends, strict=True))
        assert result.partial_auc(*order, **band).estimate == approx(raw, 1e-12)
        found = result.partial_auc(*order, **band, standardized=True).estimate
        assert found == approx(scaled, 1e-12) if scaled else found < 0.5
