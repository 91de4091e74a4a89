from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ordinalstats as ost
from ordinalstats import rankers
from ordinalstats.rankers._folds import deal_folds
from ordinalstats.rankers._labels import read_labels


class FirstColumn(BaseEstimator):
    def fit(self, X, y):
        return self

    def score_samples(self, X):
        return X[:, 0]


@given(st.lists(st.integers(2, 12), min_size=2, max_size=5), st.booleans(), st.integers(0, 99))
def test_folds_cover_all_rows_with_every_class_on_both_sides(sizes, is_grouped, seed):
    codes, units = np.repeat(range(len(sizes)), sizes), np.arange(sum(sizes))
    if is_grouped:
        codes, units = np.tile(codes, 3), np.tile(units, 3)
    labels, rng = read_labels(codes, codes, None, None, None), np.random.default_rng(seed)
    folds = deal_folds(replace(labels, groups=units if is_grouped else None), 5, 1, rng).is_held
    assert np.any(folds, axis=0).all()
    for held in folds:
        assert set(codes[held]) == set(codes[~held]) == set(codes)
        assert not set(units[held]) & set(units[~held])


def test_a_fixed_rule_gets_about_its_ordinary_interval():
    X, y = ost.models.Gaussian([0, 1, 2], 1).sample(3000, rng=0)
    found, plain = rankers.cross_validated_vus(FirstColumn(), X, y, rng=0), ost.vus(y, X)
    assert found.estimate == approx(plain.estimate, abs=0.002)
    assert found.standard_error == approx(plain.standard_error, rel=0.05)


def test_noise_comes_out_at_chance():
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    results = [
        rankers.cross_validated_vus(LinearRegression(), rng.normal(size=(150, 50)), y, rng=rng)
        for _ in range(30)
    ]
    assert np.mean([result.estimate for result in results]) == approx(1 / 6, abs=0.02)
    assert (
        sum(r.confidence_interval().low < 1 / 6 < r.confidence_interval().high for r in results)
        >= 27
    )


def test_a_rule_that_flips_between_folds_is_not_found_worse_than_chance():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    noise = rng.normal(size=(30, 100, 1))
    for k in (0, 1):  # Equal means leave the sign of each rule to the fold that it lacks.
        noise[:, y == k] -= noise[:, y == k].mean(axis=1, keepdims=True)
    results = [rankers.cross_validated_vus(LinearRegression(), X, y, rng=rng) for X in noise]
    assert np.mean([result.estimate for result in results]) < 0.45
    assert sum(result.pvalue < 0.05 for result in results) <= 1


def test_weights_reach_the_last_step_of_a_pipeline():
    X, y = ost.models.Gaussian([0, 1, 2], 1).sample(90, rng=0)
    pipeline, weights = make_pipeline(StandardScaler(), LinearRegression()), np.linspace(1, 2, 90)
    found, expected = (
        rankers.cross_validated_vus(learner, X, y, sample_weight=weights, rng=0).estimate
        for learner in (pipeline, LinearRegression())
    )
    assert found == expected


def test_groups_stop_a_leak():
    rng, groups = np.random.default_rng(0), np.arange(90).repeat(4)
    X, y = rng.normal(size=(90, 3))[groups], groups % 3
    leaky, honest = (
        rankers.cross_validated_vus(KNeighborsRegressor(1), X, y, groups=g, rng=0)
        for g in (None, groups)
    )
    assert leaky.estimate > 0.9
    assert honest.confidence_interval().low < 1 / 6 < honest.confidence_interval().high < 0.45


def test_rare_classes_text_labels_and_workers():
    X, codes = ost.models.Gaussian([0, 2, 4], 1).sample([40, 40, 2], rng=0)
    order, frame = ["low", "mid", "high"], pd.DataFrame({"x": X[:, 0]})
    y, ranker = (
        np.array(order)[codes - 1],
        rankers.KendallAggregation(LogisticRegression(), order=order),
    )
    result = rankers.cross_validated_vus(ranker, frame, y, rng=0)
    assert "'high' is too rare" in repr(result)
    assert result.confidence_interval().low < 0.4 < result.estimate
    assert repr(rankers.cross_validated_vus(ranker, frame, y, rng=0, n_jobs=2)) == repr(result)
    with pytest.raises(ost.errors.DegenerateDataError, match=r"\['high'\] lies in one case"):
        rankers.cross_validated_vus(ranker, frame[:-1], y[:-1])
