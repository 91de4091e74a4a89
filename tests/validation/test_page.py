"""The page of a validation, where measures are missing or the model was certain and wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from ordinalstats.errors import InputError
from ordinalstats.report._api import StudyData, build_validation

NAMES = ["none", "mild", "severe"]
Y = np.arange(150) % 3
P = softmax(np.outer(np.random.default_rng(0).normal(Y), [0, 1, 2]) - [0, 0.5, 2], axis=1)


def section(y, p, columns="abc"):
    labels = pd.Categorical.from_codes(y, NAMES, ordered=True)
    data = StudyData(label="y", labels=labels, markers=dict(zip(columns, p.T, strict=True)))
    return build_validation(data, 0.95, "auto", title=None, command="")[1]


def leads(found):
    return " ".join(getattr(block, "lead", None) or "" for block in found.answer())


@pytest.mark.parametrize("present", [[0, 1], [0, 2], [1, 2], [0]])
def test_a_page_without_a_class_claims_no_vus(present):
    rows = np.isin(Y, present)
    found = section(Y[rows], P[rows])
    opening = next(found.answer()).text
    assert "The sample has no case of" in opening
    assert "VUS" not in opening
    assert "VUS" not in " ".join(found.methods())
    assert "brier" in [row["measure"] for row in next(found.page()).records]


def test_a_page_says_that_a_certain_prediction_failed():
    wrong, right = (leads(section(Y, np.vstack([np.eye(3)[k], P[1:]]))) for k in (2, 0))
    assert "ruled out something that happened" in wrong
    assert "No fault" not in wrong
    assert "ruled out" not in right


def test_columns_named_after_their_classes_are_taken_at_their_word():
    swapped = P[:, [1, 0, 2]]
    with pytest.raises(InputError, match="scikit-learn's order"):
        section(Y, swapped)
    brier = section(Y, swapped, NAMES).found.estimate("brier").estimate
    assert brier == pytest.approx(((swapped - np.eye(3)[Y]) ** 2).sum(axis=1).mean())
