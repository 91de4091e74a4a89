import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import ordinalstats as ost
from ordinalstats.rankers import KendallAggregation, OrdinalLogistic, RankRLS, cross_validated_vus

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
X, COUNTS = RNG.normal(Y)[:, None], RNG.integers(1, 4, 60)


@pytest.mark.parametrize("scoring", [None, ost.vus_scorer])
def test_a_search_that_keeps_counts_from_its_scorer_is_refused(scoring):
    search = GridSearchCV(OrdinalLogistic(), {"alpha": [1]}, scoring=scoring, cv=StratifiedKFold(2))
    with pytest.raises(ValueError, match="not to the scorer"):
        search.fit(X, Y, counts=COUNTS)
    assert cross_validated_vus(search, X, Y, counts=COUNTS, rng=0).estimate > 0.4


def test_rows_that_stand_for_no_case_are_not_scored():
    table = pd.DataFrame({"x": X[:, 0], "site": ["unused", *np.tile(["a", "b"], 30)[1:]]})
    counts, labels = np.append(0, COUNTS[1:]), pd.Series(Y)
    rows = np.repeat(range(60), counts)
    for model in (OrdinalLogistic(), KendallAggregation(OrdinalLogistic(), random_state=0)):
        expected = model.fit(table, labels, counts=counts).score(table.iloc[rows], Y[rows])
        assert model.score(table, labels, counts=counts) == pytest.approx(expected)
        assert ost.vus_scorer(model, table, Y, counts=counts) == pytest.approx(expected)


def test_whole_survey_weights_are_not_taken_for_a_table():
    ages, weights = RNG.integers(20, 70, (60, 1)), RNG.integers(100, 900, 60)
    result = cross_validated_vus(RankRLS(), ages, Y, sample_weight=weights, rng=0)
    assert not result.notes
