"""What the results of curves, thresholds, transfers, plans, models and bounds have in common."""

import pickle
from functools import partial

import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats import bounds, planning, transfer
from ordinalstats.models import Discrete, Gaussian

ORDER = ["<b>", "ill"]
Y = np.repeat(ORDER, 40)
X = np.random.default_rng(0).normal(Y == "ill")
X[-15:] = np.nan


@pytest.mark.parametrize(
    "analyse",
    [
        ost.cutpoints,
        partial(ost.operating_region, thresholds=[0.5]),
        partial(ost.mlr_test, n_resamples=19, rng=0),
        lambda *data, **options: ost.roc_surface(*data, **options).curve(*ORDER),
        transfer.optimal_threshold,
        transfer.calibrate,
        transfer.calibrate_ordinal,
        transfer.cost_curve,
        planning.from_pilot,
    ],
)
def test_results_record_their_cases(analyse):
    result = pickle.loads(pickle.dumps(analyse(Y, X, order=ORDER, nan_policy="omit")))
    assert (result.order, result.class_counts) == (tuple(ORDER), {"<b>": 40, "ill": 25})
    assert (result.n_dropped, result.dropped_by_class) == (15, {"<b>": 0, "ill": 15})
    assert result.notes.codes[0] == "missing_by_class"
    assert "15 of 40 in class 'ill'" in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert len(result.to_frame()) > 0
    for mapping in (result.class_counts, result.dropped_by_class):
        with pytest.raises(TypeError, match="cannot be changed"):
            mapping["ill"] = 0


def test_a_sample_size_keeps_the_notes_of_its_pilot():
    needed = planning.from_pilot(Y, X, order=ORDER, nan_policy="omit").size_for_width(0.2)
    assert needed.notes.codes == ("missing_by_class", "pilot_as_truth")
    assert needed.to_frame()["n"].sum() == needed.total


def test_results_without_cases_show_in_notebooks():
    model = Discrete([[0.75, 0.25], [0.25, 0.75]])
    audit = bounds.audit(model, [0, 1])
    checks = [
        model.check_mlr(),
        model.check_optimal([1, 0]),
        model.noise_condition(1, exponent=0.5),
    ]
    witness = Gaussian([0, 2, 1], 1).check_mlr().witness
    for result in [model, audit, audit[0], witness, transfer.population(model, [0, 1]), *checks]:
        assert repr(result)[:12] in result._repr_html_()
    assert "points 0 &lt; 1" in model.best_ordering()._repr_html_()
    with pytest.raises(TypeError, match="cannot be changed"):
        audit.not_applicable.clear()
