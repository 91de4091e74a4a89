import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ordinalstats as ost
from ordinalstats._inputs.missing import missing_by_class_note


def test_alzheimer_study_lacks_its_severe_cases(shared):
    study = pd.read_csv(shared / "data/studies/AL.csv")
    options = {"order": ["D-", "D0", "D+"], "direction": "decreasing", "nan_policy": "omit"}
    result = ost.vus(study["group"], study["FACTOR1"], **options)
    assert result.dropped_by_class == {"D-": 0, "D0": 1, "D+": 8}
    assert "8 of 29 in class 'D+', against 0 of 45 in class 'D-'" in result.notes[0]
    assert result.auc("D0", "D+").notes.codes == ("missing_by_class",)
    assert not result.auc("D-", "D0").notes


def test_dropped_cases_are_counted_by_class():
    y, x = [1, 1, 1, 2, 2, 2, 3, 3, 3, None], [1, 5, None, 2, 5, None, 4, 6, 7, 8]
    result = ost.vus(y, x, counts=[5, 5, 2, 5, 5, 3, 5, 5, 5, 4], nan_policy="omit")
    assert (result.n_dropped, result.dropped_by_class) == (9, {1: 2, 2: 3, 3: 0})
    assert "9 (2 of class 1, 3 of class 2, 4 with no class)" in repr(result)
    assert (result.auc(1, 3).n_dropped, result.auc(1, 3).dropped_by_class) == (6, {1: 2, 3: 0})


@pytest.mark.parametrize("sizes", [(30, 30), (5, 500, 20), (20,) * 10, (1000,) * 3])
@pytest.mark.parametrize("share", [0.03, 0.5, 0.8])
def test_values_missing_at_random_are_seldom_noted(sizes, share):
    draws = np.random.default_rng(0).binomial(sizes, share, (1000, len(sizes)))
    noted = [
        missing_by_class_note(dict(enumerate(sizes - lost)), dict(enumerate(lost))) is not None
        for lost in draws
        if (lost < sizes).all()
    ]
    assert np.mean(noted) <= 0.06


def test_the_note_follows_fishers_test():
    for a in range(30):
        for b in range(50):
            pvalue = stats.fisher_exact([[a, 30 - a], [b, 50 - b]]).pvalue
            if not 0.02 < pvalue < 0.1:
                note = missing_by_class_note({0: 30 - a, 1: 50 - b}, {0: a, 1: b})
                assert (note is not None) == (pvalue < 0.05)
