from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import ordinalstats as ost
from ordinalstats.errors import ClassOrderError, InputError, MissingValueError

Y, X = [1, 1, 2, 2, 3, 3], [1, 3, 2, 4, 5, 6]
ORDER = ["None", "mild", "severe"]
TEXT = [ORDER[k - 1] for k in Y]
BIG = 2**53


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        np.array,
        pd.Series,
        pd.Index,
        pd.DataFrame,
        pd.Categorical,
        pl.Series,
        np.ma.array,
        lambda v: pl.DataFrame({"a": v}),
        lambda v: [[item] for item in v],
        lambda v: np.array(v, dtype=np.float16)[:, None],
        lambda v: np.array(v, dtype=np.uint8),
        lambda v: np.array(v, dtype=object),
        lambda v: np.array(v) * 10**12,
        lambda v: np.array(v) / 2 - 1,
        lambda v: pd.array(v, dtype="Int64"),
        lambda v: list(map(Decimal, v)),
    ],
)
def test_containers(wrap):
    assert ost.vus_score(wrap(Y), wrap(X)) == 0.75


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (TEXT, ORDER),
        (np.array(TEXT), np.array(ORDER)),
        (pd.Series(TEXT), ORDER),
        (pl.Series(TEXT), ORDER),
        (pd.Categorical(TEXT, ORDER, ordered=True), None),
        (pl.Series(TEXT, dtype=pl.Enum(ORDER)), None),
        (pd.Categorical(TEXT, [*ORDER[::-1], "unused"], ordered=True), ORDER),
    ],
)
def test_sources_of_class_order(labels, order):
    surface = ost.roc_surface(labels, X, order=order)
    assert (surface.vus, surface.order) == (0.75, tuple(ORDER))


@pytest.mark.parametrize(
    "pair",
    [
        [1.0, np.nextafter(1, 2)],
        np.array([BIG, BIG + 1]),
        np.array([2**64 - 2, 2**64 - 1], dtype=np.uint64),
        np.array([-(2**63), 0]),
        np.array([1, 1 + np.finfo(np.longdouble).eps], dtype=np.longdouble),
        [float(BIG), BIG + 1],
        [10**400, 10**400 + 1],
        [1 / 3, Fraction(1, 3)],
        [Decimal("0.1"), Decimal("0.10000000000000000001")],
        [-np.inf, np.inf],
        [False, True],
        pd.Categorical(["z", "a"], ["z", "a"], ordered=True),
    ],
)
def test_scores_are_compared_exactly(pair):
    assert ost.vus_score([0, 1], pair) == 1
    assert ost.vus_score([0, 1], pair, direction="decreasing") == 0


@pytest.mark.parametrize(
    "scores",
    [
        [1, 2, np.nan],
        [BIG, BIG + 1, None],
        [1, 2, pd.NA],
        np.ma.array([1, 2, 0], mask=[0, 0, 1]),
        pd.array([BIG, BIG + 1, None], dtype="Int64"),
        pl.Series([BIG, BIG + 1, None]),
        pl.Series([1.0, 2.0, np.nan]),
        pd.Categorical(["a", "b", None], ordered=True),
    ],
)
def test_missing_scores_are_refused_or_recorded(scores):
    with pytest.raises(MissingValueError, match=r"1 of 3 rows .*1 in y_score"):
        ost.vus_score([0, 1, 1], scores)
    surface = ost.roc_surface([0, 1, 1], scores, nan_policy="omit")
    assert (surface.vus, surface.n_dropped, surface.class_counts) == (1, 1, {0: 1, 1: 1})


@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical])
def test_missing_text_labels_are_no_class(wrap):
    surface = ost.roc_surface(wrap([np.nan, *TEXT]), [0, *X], order=ORDER, nan_policy="omit")
    assert (surface.vus, surface.n_dropped) == (0.75, 1)


def test_signed_zeros_tie():
    assert ost.vus_score([0, 1], [-0.0, 0.0]) == 0.5


def test_inputs_are_neither_modified_nor_kept():
    y, x, counts = np.array(Y[::-1]), np.array(X[::-1], dtype=float), np.full(6, 2.0)
    results = [ost.vus(y, x), ost.vus(y, x, counts=counts, sample_weight=counts)]
    assert (y.tolist(), x.tolist(), counts.tolist()) == (Y[::-1], X[::-1], [2] * 6)
    expected = [result.confidence_interval() for result in results]
    y[:], x[:], counts[:] = 0, 0, 0
    assert [result.confidence_interval() for result in results] == expected


@pytest.mark.parametrize(
    ("labels", "scores", "options", "error", "message"),
    [
        (TEXT, X, {}, ClassOrderError, r"order=\['None', 'mild', 'severe'\]"),
        (list(map(str, Y)), X, {}, ClassOrderError, "never sorted"),
        ([1, "2", 1, 1, 1, 1], X, {}, ClassOrderError, "never sorted"),
        (TEXT, X, {"order": ORDER[:2]}, ClassOrderError, r"\['severe'\] \(2 of 6"),
        (Y, X, {"order": [1, 2, 3, 4]}, ClassOrderError, r"\[4\] has no cases"),
        (pd.Categorical(Y, [0, 1, 2, 3], ordered=True), X, {}, ClassOrderError, r"\[0\] has no"),
        (Y, X, {"order": [1, 2, 2, 3]}, ClassOrderError, "more than once"),
        (Y, X, {"order": {1, 2, 3}}, ClassOrderError, "not set"),
        (Y, X, {"order": "123"}, ClassOrderError, "not str"),
        ([1] * 6, X, {}, ClassOrderError, "one class only"),
        (np.linspace(0, 1, 500), np.arange(500) % 3, {}, ClassOrderError, "swapped"),
        (Y, [1, 2, None, None, 3, 4], {"nan_policy": "omit"}, ClassOrderError, r"\[2\] .* left"),
        (Y, X, {"sample_weight": [1, 1, 0, 0, 1, 1]}, ClassOrderError, r"\[2\] .* left"),
        (Y, [None] * 6, {"nan_policy": "omit"}, MissingValueError, "No row is left"),
        (Y, X[:5], {}, InputError, "6 values but y_score has 5"),
        ([], [], {}, InputError, "empty"),
        (Y, np.ones((6, 3)), {}, InputError, r"shape \(6, 3\)"),
        (Y, list(map(str, X)), {}, InputError, "real numbers"),
        (Y, np.array(X) * 1j, {}, InputError, "real numbers"),
        (Y, set(X), {}, InputError, "not set"),
        (pd.Series(Y), pd.Series(X)[::-1], {}, InputError, "different pandas indexes"),
        (Y, X, {"direction": "auto"}, InputError, "direction must be one of"),
        (Y, X, {"nan_policy": "propagate"}, InputError, "nan_policy must be one of"),
        (Y, X, {"sample_weight": [1, 1, 1, 1, 1, -1]}, InputError, "not negative"),
        (Y, X, {"sample_weight": [1, 1, 1, 1, 1, np.inf]}, InputError, "finite"),
        (Y, X, {"sample_weight": [1] * 5 + [np.nan], "nan_policy": "omit"}, InputError, "finite"),
        (Y, X, {"sample_weight": [1] * 5 + [1e-200]}, InputError, "orders of magnitude"),
    ],
)
@pytest.mark.parametrize("function", [ost.vus_score, ost.roc_surface, ost.vus])
def test_refusals_name_the_cause(function, labels, scores, options, error, message):
    with pytest.raises(error, match=message):
        function(labels, scores, **options)
