import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import ordinalstats as ost
from ordinalstats.errors import InputError

RNG, Y = np.random.default_rng(0), np.arange(240) % 7 % 4
A, B = RNG.normal(Y, 1.2, (2, 240)).round()
GROUP = np.arange(240) // 8
DESIGNS = [{}, {"counts": 1 + GROUP % 3}, {"sample_weight": 1 + GROUP % 3}, {"cluster": GROUP}]


@pytest.mark.parametrize("design", [*DESIGNS, {"strata": GROUP % 3}])
def test_a_boundary_is_the_analysis_of_merged_classes(design):
    found, merged = ost.vus(Y, A, **design).boundary_auc(2), ost.vus(Y >= 2, A, **design)
    assert found.to_frame().iloc[0, 1:].tolist() == approx(merged.to_frame().iloc[0, 1:].tolist())
    markers = {"a": A, "b": B}
    pairs = ost.compare(Y, markers, measure=lambda x: x.boundary_auc(2), **design).pairs
    pd.testing.assert_frame_equal(pairs, ost.compare(Y >= 2, markers, **design).pairs)


def test_stated_prevalences_fix_the_mix():
    shares, result = np.array([0.6, 0.1, 0.05, 0.25]), ost.vus(Y, A)
    found, weights = result.boundary_auc(2, prevalences=shares), (shares / np.bincount(Y))[Y]
    assert found.estimate == approx(roc_auc_score(Y >= 2, A, sample_weight=weights))
    stratified = ost.vus(Y >= 2, A, sample_weight=weights, strata=Y)
    assert found.standard_error == approx(stratified.standard_error)
    assert "0 (86%), 1 (14%), and the positive ones of class 2 (17%), 3 (83%)" in found.notes[0]
    for other in (result, result.boundary_auc(2), result.boundary_auc(3)):
        with pytest.raises(InputError, match="differ in their measure"):
            ost.compare_independent({"a": found, "b": other})
    with pytest.raises(InputError, match="lowest positive class"):
        result.boundary_auc(0)


@pytest.mark.filterwarnings("ignore:There is no standard error")
def test_a_stage_of_one_case_leaves_its_boundary_an_interval():
    y = np.where(np.arange(240) == 3, 4, Y)
    assert ost.vus(y, A).boundary_auc(2).standard_error == approx(ost.vus(Y >= 2, A).standard_error)


@pytest.mark.parametrize("order", [list("wxyz"), [40, 30, 20, 10], [1, 5, 2, 3]])
@pytest.mark.parametrize("design", DESIGNS)
def test_grades_need_no_thresholds(order, design):
    codes, names = A.clip(0, 3).astype(int), np.array(order)
    found = ost.accuracy(names[Y], names[codes], order=order, **design)
    stated = ost.accuracy(Y, codes, [0.5, 1.5, 2.5], **design)
    pd.testing.assert_frame_equal(found.overall, stated.overall)
    assert (found.confusion.to_numpy() == stated.confusion.to_numpy()).all()
    assert found.thresholds is None


@pytest.mark.parametrize("unused", range(4))
def test_a_grade_that_is_never_given(unused):
    grades = np.where(A.clip(0, 3) == unused, 3 - unused, A.clip(0, 3))
    for table in ost.accuracy(Y, grades), ost.vus(Y, grades).accuracy():
        kappa = cohen_kappa_score(Y, grades, weights="quadratic")
        assert table.estimate("weighted_kappa").estimate == approx(kappa)
        assert table.confusion[unused].sum() == 0


def test_two_graders_kappas_differ_as_the_jackknife_says():
    grades = {"a": A.clip(0, 3), "b": B.clip(0, 3)}
    found = ost.compare(Y, grades, measure=lambda x: x.accuracy().estimate("weighted_kappa"))

    def gap(rows):
        a, b = (cohen_kappa_score(Y[rows], x[rows], weights="quadratic") for x in grades.values())
        return a - b

    left_out = [gap(np.arange(240) != i) for i in range(240)]
    assert found.pairs.standard_error[0] == approx(np.sqrt(239 * np.var(left_out)), 0.02)


@pytest.mark.filterwarnings("ignore::ordinalstats.errors.ReversedScoreWarning")
def test_what_is_no_grade_is_refused():
    grades = A.clip(0, 3)
    for call, message in [
        (lambda: ost.accuracy(Y, A + 0.5), "pass thresholds"),
        (lambda: ost.vus(Y, A).accuracy(), "pass thresholds"),
        (lambda: ost.accuracy(Y, grades, direction="decreasing"), "Leave out direction"),
        (lambda: ost.vus(Y, grades, direction="decreasing").accuracy(), "the same order"),
        (lambda: ost.accuracy(Y, grades, on_threshold="lower"), "needs thresholds"),
        (lambda: ost.trinormal.fit(Y, A).accuracy(), "needs thresholds"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
