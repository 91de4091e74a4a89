"""What the transfers record, print and refuse."""

import numpy as np
import pytest
from pytest import approx

import ordinalstats as ost
from ordinalstats import transfer
from ordinalstats.models import Discrete

Y, X = ["no", "yes", "no", "yes", "yes"], [4, 3, 2, 1, None]
OPTIONS = {"order": ["no", "yes"], "nan_policy": "omit", "direction": "decreasing"}
RECORD = ["classes no (n = 2) < yes (n = 2)", "direction decreasing"]
TRUTH = transfer.population(Discrete([[0.75, 0.25], [0.25, 0.75]]), [0, 0])


def printed(result):
    return [" ".join(line.split()) for line in repr(result).splitlines()]


@pytest.mark.parametrize(
    ("function", "title", "fields"),
    [
        (
            transfer.optimal_threshold,
            "Threshold 3.5",
            ["rule yes if score < 3.5, else no", "cost 0.5", "error 0.1250"],
        ),
        (transfer.calibrate, "Isotonic calibration", ["knots 4"]),
        (transfer.calibrate_ordinal, "Isotonic calibration", ["knots 4"]),
        (transfer.cost_curve, "Cost curve", ["area 0.0625"]),
    ],
)
def test_results_print_their_data(function, title, fields):
    assert printed(function(Y, X, **OPTIONS)) == [
        title,
        *RECORD,
        *fields,
        "cases dropped 1 (1 of class yes)",
    ]
    assert "dropped" not in repr(function([0, 1], [0, 1]))
    with pytest.raises(ost.errors.MissingValueError):
        function(Y, X, order=["no", "yes"])


def test_results_under_a_model_print_classes_without_counts():
    assert (TRUTH.calibration().class_counts, TRUTH.calibration().n_dropped) == (None, 0)
    assert printed(TRUTH) == [
        "Transfer under the model (exact sum)",
        "classes 1 < 2",
        "ranking error 0.5000, regret 0.2500",
        "best threshold, cost 1/2 error 0.2500, regret 0.1250",
        "calibrated, squared error 0.2500, regret 0.0625",
    ]
    assert printed(TRUTH.threshold()) == [
        "Threshold -inf",
        "classes 1 < 2",
        "direction increasing",
        "rule 2 if score > -inf, else 1",
        "cost 0.5",
        "error 0.2500",
    ]


def test_tables_hold_the_vertices():
    table = transfer.cost_curve([0, 1], [1, 1]).to_frame()
    assert table.to_dict("list") == {"cost": [0, 0.5, 1], "error": [0, 0.25, 0]}
    table = transfer.calibrate([0] * 6 + [1] * 6, range(12)).to_frame()
    assert (table.index.name, table.index.tolist()) == ("score", [0, 1, 5, 6, 10, 11])
    assert table.to_dict("list") == {0: [1, 1, 1, 0, 0, 0], 1: [0, 0, 0, 1, 1, 1]}
    assert not np.signbit(table.to_numpy()).any()


def test_one_score_gives_one_answer():
    assert transfer.calibrate([0, 1], [0, 4])(1).shape == ()
    assert transfer.calibrate_ordinal([0, 1, 2], [0, 4, 8])(1) == approx([0.75, 0.25, 0])
    assert transfer.calibrate([0, 0, 1], [-np.inf, 0, np.inf])([-np.inf, 1, np.inf]).tolist() == [
        0,
        0,
        1,
    ]
    assert transfer.calibrate([0, 1, 1], [-np.inf, 0, np.inf])([-np.inf, -1]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: transfer.optimal_threshold([0, 1], [0, 1], cost=0), "cost must be"),
        (
            lambda: transfer.optimal_threshold([0, 1], [0, 1]).predict([None]),
            "scores has 1 missing",
        ),
        (lambda: transfer.calibrate([0, 1], [0, 1])([None]), "scores has 1 missing"),
        (lambda: transfer.cost_curve([0, 1], [0, 1]).height(2), "cost must lie"),
        (lambda: transfer.cost_curve([0, 1, 2], [0, 1, 2]), r"Only binary .* 3: \[0, 1, 2\]\. For"),
        (
            lambda: transfer.optimal_threshold([1, 1, 0], [-np.inf, -np.inf, 0]),
            r"The best cut lies below an infinite .* Replace the infinite .* finite ones\.$",
        ),
        (lambda: TRUTH.threshold(1), "cost must be"),
        (lambda: TRUTH.cost_error(1), "cost must be"),
        (lambda: TRUTH.squared_error(lambda s: s + 1.001), r"calibration must .*, not 1\.001\.$"),
        (lambda: TRUTH.squared_error(lambda s: s - 0.001), r"calibration must .*, not -0\.001\.$"),
        (lambda: TRUTH.squared_error(lambda s: [0, 0, 0]), r"(The )?calibration\b"),
        (lambda: transfer.population("model", [1]), ".*must come from"),
    ],
)
def test_refusals_name_the_cause(use, message):
    with pytest.raises(ost.errors.InputError, match=f"^{message}"):
        use()


def test_public_names_load_and_others_do_not():
    assert [getattr(transfer, name).__name__ for name in transfer.__all__] == transfer.__all__
    with pytest.raises(AttributeError, match="transfer' has no attribute 'calibrat'"):
        _ = transfer.calibrat
