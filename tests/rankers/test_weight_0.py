"""A row of weight 0 takes no part in a fit or a score, whatever it holds."""

import numpy as np
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import ordinalstats as ost
from ordinalstats import rankers, transfer
from ordinalstats.errors import ClassOrderError, DegenerateDataWarning, InputError

ROW = np.arange(120)
Y = ROW % 3
X = np.random.default_rng(0).normal(np.outer(Y, [1, 0]))
INSIDE = X[:, 1] > -0.3
WEIGHTS = INSIDE * (1 + ROW % 4 / 3)
GAPPY, SKIPPED = np.where(INSIDE[:, None], X, np.nan), np.where(INSIDE, Y, -1)
SELECTING = make_pipeline(SelectKBest(k=1), LogisticRegression())
LEARNERS = [
    rankers.OrdinalLogistic(),
    rankers.RankRLS(),
    rankers.RankSVM(),
    rankers.PairwiseLogistic(),
    rankers.VUSMaximizer(),
    rankers.RankBoost(),
    rankers.TreeRank(),
    rankers.PlugIn(SELECTING),
    rankers.CumulativeRanker(SELECTING),
    rankers.KendallAggregation(SELECTING),
    rankers.OrdinalClassifier(SELECTING),
    rankers.OrdinalClassifier(SELECTING, order=[0, 1, 2]),
    transfer.CalibratedRanker(SELECTING),
    transfer.CalibratedRanker(SELECTING, cv=3),
]


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
@pytest.mark.parametrize("junk", [-1, 9, None])
def test_a_learner_fits_and_scores_the_other_rows(learner, junk):
    if "random_state" in learner.get_params():
        learner = clone(learner).set_params(random_state=0)
    given, kept = (
        (GAPPY, np.where(INSIDE, Y, junk), WEIGHTS),
        (X[INSIDE], Y[INSIDE], WEIGHTS[INSIDE]),
    )
    found, expected = clone(learner).fit(*given), clone(learner).fit(*kept)
    assert list(found.classes_) == [0, 1, 2]
    assert found.score_samples(X) == approx(expected.score_samples(X))
    assert found.score(*given) == approx(expected.score(*kept))
    assert ost.vus_scorer(found, *given) == approx(ost.vus_scorer(expected, *kept))


def test_a_masked_feature_stays_missing():
    masked = np.ma.array(X, mask=np.c_[Y == 2, Y < 0])
    found, expected = (
        rankers.RankBoost().fit(features, Y, WEIGHTS).score_samples(masked)
        for features in (masked, masked.filled(np.nan))
    )
    assert found == approx(expected)


@pytest.mark.parametrize(
    ("validate", "options"),
    [(rankers.cross_validated_vus, {}), (rankers.bootstrap_optimism, {"n_resamples": 5})],
)
@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_validation_uses_the_other_rows(validate, options, is_grouped):
    def estimate(rows):
        groups = np.where(INSIDE, ROW // 2, np.nan)[rows] if is_grouped else None
        design = {"sample_weight": WEIGHTS[rows], "groups": groups, "rng": 0}
        return validate(Ridge(), GAPPY[rows], SKIPPED[rows], **design, **options).estimate

    assert estimate(ROW) == approx(estimate(INSIDE))


def test_splits_still_name_rows_by_position():
    splits = list(KFold(3).split(X))
    found = rankers.cross_validated_vus(Ridge(), GAPPY, SKIPPED, sample_weight=WEIGHTS, cv=splits)
    assert list(found.to_frame()["n"]) == [INSIDE[held].sum() for _, held in splits]


def test_a_search_scores_the_other_rows():
    search = GridSearchCV(rankers.RankRLS(), {"alpha": [1, 9]}, scoring=ost.vus_scorer, cv=KFold(3))
    expected = clone(search).fit(X, Y, sample_weight=WEIGHTS).best_score_
    assert search.fit(GAPPY, SKIPPED, sample_weight=WEIGHTS).best_score_ == approx(expected)


def test_a_class_does_not_vanish_with_its_weight():
    with pytest.raises(ClassOrderError, match=r"\[1\] has no cases left"):
        rankers.OrdinalLogistic().fit(X, Y, Y != 1)
    assert list(rankers.OrdinalLogistic(order=[0, 2]).fit(X, Y, Y != 1).classes_) == [0, 2]
    with pytest.warns(DegenerateDataWarning, match="weight 0 alone"):
        rankers.OrdinalLogistic().fit(X, Y, Y != 2)
    with pytest.warns(DegenerateDataWarning, match="weight 0 alone"):
        ost.vus_scorer(Ridge().fit(X, Y), X, Y, Y != 2)
    classifier = rankers.OrdinalClassifier(LogisticRegression()).fit(X, ROW % 4, ROW % 4 < 2)
    assert list(classifier.classes_) == [0, 1, 2, 3]


def test_a_table_with_an_empty_cell_is_tested_with_its_counts():
    x, y = np.repeat([0.0, 1, 2], 3)[:, None], np.tile([0, 1, 2], 3)
    counts = [30, 10, 0, 10, 20, 10, 2, 10, 30]
    model = rankers.OrdinalLogistic().fit(x, y, counts=counts)
    cases = x.repeat(counts, axis=0), y.repeat(counts)
    expected = rankers.OrdinalLogistic().proportional_odds_test(*cases).to_frame().to_numpy()
    assert model.proportional_odds_test(x, y).to_frame().to_numpy() == approx(expected)
    for other in [(x, y[::-1]), (x[1:], y[1:])]:
        with pytest.raises(InputError, match="other rows"):
            model.proportional_odds_test(*other)


def test_a_sparse_table_is_not_taken_for_weighted_cases():
    x, y = np.repeat([0.0, 1, 2], 3)[:, None], np.tile([0, 1, 2], 3)
    with pytest.raises(InputError, match="cells of a table"):
        rankers.cross_validated_vus(Ridge(), x, y, sample_weight=[30, 9, 0, 8, 0, 7, 0, 9, 30])
