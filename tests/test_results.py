"""What every result of a sample has in common."""

import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import ordinalstats as ost

ORDER = ["<b>low</b>", "a & b", "$high$"]
CODES = np.repeat([0, 1, 2], 40)
Y = np.array(ORDER)[CODES]
X, OTHER = np.random.default_rng(0).normal(CODES, size=(2, 120))
GAPPY = np.where(np.arange(120) >= 106, np.nan, X)
GIVEN = {"order": ORDER, "nan_policy": "omit"}
QUICK = {"n_resamples": 99, "rng": 0}
BOTH = {"<i>x</i>": GAPPY, "other": OTHER}

WITH_GAPS = {
    "vus": lambda: ost.vus(Y, GAPPY, **GIVEN),
    "partial": lambda: ost.vus(Y, GAPPY, **GIVEN).partial_vus(0.1, 0.1),
    "surface": lambda: ost.roc_surface(Y, GAPPY, **GIVEN),
    "compare": lambda: ost.compare(Y, BOTH, **GIVEN),
    "cutpoints": lambda: ost.cutpoints(Y, GAPPY, **GIVEN),
    "cutpoint bootstrap": lambda: ost.cutpoints(Y, GAPPY, **GIVEN).bootstrap(**QUICK),
    "accuracy": lambda: ost.accuracy(Y, GAPPY, [0.5, 1.5], **GIVEN),
    "sensitivity": lambda: WITH_GAPS["accuracy"]().estimate("sensitivity", label=ORDER[1]),
    "chosen accuracy": lambda: ost.cutpoints(Y, GAPPY, **GIVEN).accuracy(**QUICK),
    "grey zone": lambda: WITH_GAPS["vus"]().grey_zone(boundary=ORDER[2], **QUICK),
    "boundary": lambda: WITH_GAPS["vus"]().boundary_auc(ORDER[2]),
    "sites": lambda: ost.subgroups(Y, GAPPY, np.arange(120) % 3, **GIVEN).random_effects(),
    "validation": lambda: ost.validate(Y, softmax(np.outer(GAPPY, [0, 1, 2]), axis=1), **GIVEN),
    "two validations": lambda: WITH_GAPS["validation"]().compare(WITH_GAPS["validation"]()),
    "subgroups": lambda: ost.subgroups(Y, GAPPY, np.arange(120) % 2, **GIVEN),
    "pooled": lambda: ost.pool([ost.vus(Y, GAPPY + c * OTHER, **GIVEN) for c in (0, 0.1)]),
    "regression": lambda: ost.regression.fit("y ~ x", {"y": Y, "x": GAPPY}, **GIVEN),
    "region": lambda: ost.confidence_region(Y, GAPPY, **GIVEN, **QUICK),
    "bands": lambda: ost.curve_bands(Y, GAPPY, **GIVEN, **QUICK),
    "operating region": lambda: ost.operating_region(Y, GAPPY, [0.5, 1.5], **GIVEN),
    "mlr": lambda: ost.mlr_test(Y, GAPPY, **GIVEN, **QUICK),
    "normal": lambda: ost.trinormal.fit(Y, GAPPY, **GIVEN),
    "normal cutpoints": lambda: ost.trinormal.fit(Y, GAPPY, **GIVEN).cutpoints(),
    "normal test": lambda: ost.trinormal.fit(Y, GAPPY, **GIVEN).surface_test(),
    "normal compare": lambda: ost.trinormal.compare(Y, BOTH, **GIVEN),
    "normal surfaces": lambda: ost.trinormal.compare_surfaces(Y, BOTH, **GIVEN),
}
MODEL = ost.rankers.OrdinalLogistic(order=ORDER)
ALL = {
    **WITH_GAPS,
    "cross-validated": lambda: ost.rankers.cross_validated_vus(MODEL, X[:, None], Y, rng=0),
    "readers": lambda: ost.reader_study(
        np.tile(Y, 2),
        np.r_[X, OTHER],
        reader=np.repeat(list(BOTH), 120),
        case=[*range(120)] * 2,
        order=ORDER,
    ),
    "summary": lambda: MODEL.fit(X[:, None], Y).summary(),
}


@pytest.mark.parametrize("name", ALL)
def test_results_are_frozen_and_show_as_tables_and_escaped_pages(name):
    result = pickle.loads(pickle.dumps(ALL[name]()))
    assert list(result.order) == list(json.loads(json.dumps(result.class_counts))) == ORDER
    with pytest.raises(TypeError, match="cannot be changed"):
        result.class_counts[ORDER[0]] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n_dropped = 0
    assert isinstance(result.to_frame(), pd.DataFrame)
    page = result._repr_html_()
    assert "&lt;b&gt;low&lt;/b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


@pytest.mark.parametrize("name", WITH_GAPS)
def test_results_say_once_which_class_lost_cases(name):
    result = WITH_GAPS[name]()
    assert result.dropped_by_class == dict(zip(ORDER, [0, 0, 14], strict=True))
    assert result.notes.codes.count("missing_by_class") == 1
    assert "14 of 40 in class '$high$'" in repr(result)
