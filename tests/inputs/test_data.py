"""Whatever takes a value for each case may name a column of ``data``."""

import inspect
import pickle
import subprocess
import sys
from dataclasses import dataclass
from types import MappingProxyType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import softmax

import ordinalstats as ost
from ordinalstats import planning, plot, rankers, transfer, trinormal, verification
from ordinalstats.errors import InputError

ROW = np.arange(240)
STAGE = ROW % 3
CRP, IL6, AGE = np.random.default_rng(0).normal([STAGE, STAGE / 2, 0 * STAGE])
P = softmax(np.outer(CRP, [0, 1, 2]) - [0, 0.5, 2], axis=1)
CLASSES = ["none", "mild", "severe"]  # Not in alphabetical order.
COLUMNS = {
    "stage": STAGE,
    "sick": np.minimum(STAGE, 1),
    "biopsy": np.where(ROW % 4, STAGE, np.nan),
    "crp": CRP,
    "il6": IL6,
    "age": AGE,
    "sex": ROW % 2,
    "n": 1 + ROW % 5 // 4,
    "weight": 1 + ROW % 7 / 10,
    "patient": ROW // 4,
    "scan": ROW // 6 * 3 + STAGE,
    "region": ROW // 120,
    "p_none": P[:, 0],
    "p_mild": P[:, 1],
    "p_severe": P[:, 2],
    "p_sick": 1 - P[:, 0],
    "unused": np.array([f"private {k}" for k in ROW]),
}
LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table, "dict": dict}
libraries = pytest.mark.parametrize("table", LIBRARIES.values(), ids=LIBRARIES)

MARKER = {"y_true": "stage", "y_score": "crp"}
BINARY = {"y_true": "sick", "y_score": "crp"}
MARKERS = {"y_true": "stage", "scores": ["crp", "il6"]}
WEIGHTS = {"counts": "n", "sample_weight": "weight"}
DESIGN = {**WEIGHTS, "cluster": "patient", "strata": "region"}
LEARNING = {"X": ["crp", "age"], "y": "stage", "groups": "patient", **WEIGHTS}
PROBABILITIES = {2: "p_severe", 0: "p_none", 1: "p_mild"}
CUTS = {"thresholds": [0.5, 1.5]}
QUICK = {"n_resamples": 99, "rng": 0}
LEARNER = rankers.RankRLS(alpha=1.0)
FOLDS = {"n_splits": 2, "rng": 0}


@dataclass
class Call:
    function: object
    names: dict
    options: dict | None = None

    def __call__(self, data, **changes):
        return self.function(**self.names | changes, **self.options or {}, data=data)

    def with_columns(self):
        def values(name):
            if isinstance(name, dict):
                return {key: COLUMNS[each] for key, each in name.items()}
            if isinstance(name, list):
                return pd.DataFrame({each: COLUMNS[each] for each in name})
            return COLUMNS[name]

        return self.function(**{k: values(x) for k, x in self.names.items()}, **self.options or {})


CALLS = {
    "vus_score": Call(ost.vus_score, MARKER | WEIGHTS),
    "concordance_score": Call(ost.concordance_score, MARKER | WEIGHTS),
    "mean_pairwise_auc_score": Call(ost.mean_pairwise_auc_score, MARKER | WEIGHTS),
    "kendall_agreement": Call(
        ost.kendall_agreement, {"score_a": "crp", "score_b": "il6"} | WEIGHTS
    ),
    "roc_surface": Call(ost.roc_surface, MARKER | WEIGHTS),
    "confidence_region": Call(ost.confidence_region, MARKER | DESIGN, QUICK),
    "curve_bands": Call(ost.curve_bands, MARKER | DESIGN, QUICK),
    "operating_region": Call(ost.operating_region, MARKER | DESIGN, CUTS),
    "mlr_test": Call(ost.mlr_test, MARKER | {"counts": "n"}, QUICK),
    "screen": Call(ost.screen, {"y_true": "stage", "X": ["crp", "il6"]} | DESIGN),
    "validate": Call(ost.validate, {"y_true": "stage", "probabilities": PROBABILITIES} | DESIGN),
    "planning.from_pilot": Call(planning.from_pilot, MARKER | {"versus": "il6"}),
    "transfer.calibrate": Call(transfer.calibrate, BINARY | WEIGHTS),
    "transfer.calibrate_ordinal": Call(transfer.calibrate_ordinal, MARKER | WEIGHTS),
    "transfer.cost_curve": Call(transfer.cost_curve, BINARY | WEIGHTS),
    "transfer.optimal_threshold": Call(transfer.optimal_threshold, BINARY | WEIGHTS),
    "rankers.cross_validated_vus": Call(
        rankers.cross_validated_vus, LEARNING, {"estimator": LEARNER} | FOLDS
    ),
    "rankers.compare_learners": Call(
        rankers.compare_learners,
        LEARNING,
        {"estimators": {"a": LEARNER, "b": LEARNER}, "columns": {"b": ["age"]}} | FOLDS,
    ),
    "rankers.bootstrap_optimism": Call(
        rankers.bootstrap_optimism, LEARNING, {"estimator": LEARNER, "n_resamples": 3, "rng": 0}
    ),
    "rankers.kendall_median": Call(rankers.kendall_median, {"rankings": ["crp", "il6"]} | WEIGHTS),
    "plot.scores_by_class": Call(plot.scores_by_class, MARKER | WEIGHTS),
    "plot.reliability": Call(
        plot.reliability, {"y_true": "sick", "probabilities": "p_sick"} | WEIGHTS
    ),
    "vus": Call(ost.vus, MARKER | DESIGN),
    "compare": Call(ost.compare, MARKERS | DESIGN),
    "subgroups": Call(ost.subgroups, MARKER | {"by": "sex"} | DESIGN),
    "reader_study": Call(ost.reader_study, MARKER | {"reader": "sex", "case": "scan"}),
    "accuracy": Call(ost.accuracy, MARKER | DESIGN, CUTS),
    "cutpoints": Call(ost.cutpoints, MARKER | DESIGN),
    "trinormal.fit": Call(trinormal.fit, MARKER),
    "trinormal.compare": Call(trinormal.compare, MARKERS),
    "trinormal.compare_surfaces": Call(trinormal.compare_surfaces, MARKERS),
    "covariates.fit": Call(ost.covariates.fit, MARKER | {"covariates": ["age"]} | DESIGN),
    "verification.fit": Call(
        verification.fit, MARKER | {"y_true": "biopsy", "covariates": ["age"]} | DESIGN
    ),
    "verification.compare": Call(
        verification.compare, MARKERS | {"y_true": "biopsy", "covariates": ["age"]} | DESIGN
    ),
}
calls = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
PLAIN = ("_score", "kendall_", "plot.")
RESULTS = {name: call for name, call in CALLS.items() if not any(part in name for part in PLAIN)}
results = pytest.mark.parametrize("call", RESULTS.values(), ids=RESULTS)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def printed_names(result):
    rows = (line.split(maxsplit=1) for line in repr(result).split("\n  classes")[0].splitlines())
    return dict(list(rows)[1:])


def assert_same(found, expected):
    if isinstance(expected, plt.Axes):
        for a, b in zip(found.lines, expected.lines, strict=True):
            np.testing.assert_array_equal(a.get_xydata(), b.get_xydata())
    elif hasattr(expected, "to_frame"):
        pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame(), check_exact=True)
        assert repr(found).split()[-8:] == repr(expected).split()[-8:]
        assert (found.class_counts, found.notes) == (expected.class_counts, expected.notes)
    else:
        np.testing.assert_array_equal(found, expected)


def test_every_function_that_takes_cases_has_data_and_is_tested_here():
    per_case = {"y_true", "y", "y_score", "scores", "X", "probabilities", "counts", "sample_weight"}
    members = {name: getattr(ost, name) for name in ost.__all__}
    for name, module in list(members.items()):
        if inspect.ismodule(module):
            members |= {f"{name}.{k}": getattr(module, k) for k in getattr(module, "__all__", ())}
    parameters = {
        k: inspect.signature(x).parameters for k, x in members.items() if inspect.isfunction(x)
    }
    taking_cases = {name for name, each in parameters.items() if per_case & set(each)}
    assert {name for name in taking_cases if "data" not in parameters[name]} == set()
    assert taking_cases == {*CALLS, "regression.fit", "report.analyse"}


@libraries
@calls
def test_names_give_the_result_of_their_columns(call, table):
    assert_same(call(table(COLUMNS)), call.with_columns())


@calls
def test_columns_may_be_named_by_whole_numbers(call):
    number = {name: 100 - k for k, name in enumerate(COLUMNS)}
    names = {k: number[x] for k, x in call.names.items() if isinstance(x, str)}
    frame = pd.DataFrame(COLUMNS | {number[name]: x for name, x in COLUMNS.items()})
    found, expected = call(frame, **names), call.with_columns()
    if hasattr(expected, "to_frame"):  # A table may be headed by a column's name.
        found, expected = (
            x.to_frame().select_dtypes("number").to_numpy() for x in (found, expected)
        )
    assert_same(found, expected)


@calls
def test_an_unknown_name_is_refused_for_each_argument(call):
    for argument in call.names:
        with pytest.raises(InputError, match=rf"{argument} names \['typo'\].*'stage', 'sick'"):
            call(COLUMNS, **{argument: "typo"})


@calls
def test_a_name_without_data_is_told_to_pass_it(call):
    with pytest.raises(InputError, match="data="):
        call(None)


@calls
def test_a_lazy_frame_is_told_to_collect(call):
    with pytest.raises(InputError, match=r"not LazyFrame. Pass data.collect\(\)"):
        call(pl.LazyFrame(COLUMNS))


@results
def test_results_print_their_names_and_keep_no_other_column(call):
    roles = {"y_true": "label", "y": "label", "y_score": "marker", "versus": "versus"}
    expected = {role: call.names[k] for k, role in roles.items() if k in call.names}
    result = call(pd.DataFrame(COLUMNS))
    saved = pickle.dumps(result)
    assert b"private" not in saved
    assert b"unused" not in saved
    assert printed_names(result) == printed_names(pickle.loads(saved)) == expected
    assert printed_names(call.with_columns()) == {}


def test_names_and_values_may_be_mixed():
    found = ost.roc_surface("stage", -CRP, direction="decreasing", data=MappingProxyType(COLUMNS))
    assert found.vus == ost.roc_surface(STAGE, CRP).vus
    assert printed_names(found) == printed_names(found.subset([0, 2])) == {"label": "stage"}


def test_a_series_beside_names_must_have_the_index_of_data():
    frame = pd.DataFrame(COLUMNS)
    with pytest.raises(InputError, match="different pandas indexes"):
        ost.vus_score("stage", frame["crp"].sort_values(), data=frame)
    apart = {"stage": frame["stage"], "crp": frame["crp"], "age": frame["age"].sort_values()}
    with pytest.raises(InputError, match="different pandas indexes"):
        rankers.cross_validated_vus(LEARNER, ["crp", "age"], "stage", data=apart)


def test_names_are_escaped_in_html_and_literal_in_plots():
    data = {"<b>sick</b>": COLUMNS["sick"], r"$\bad$": COLUMNS["p_sick"]}
    html = ost.roc_surface(*data, data=data)._repr_html_()
    assert "&lt;b&gt;sick&lt;/b&gt;" in html
    assert "<b>" not in html
    scores, reliability = (f(*data, data=data) for f in (plot.scores_by_class, plot.reliability))
    assert (scores.get_xlabel(), scores.get_ylabel()) == ("<b>sick</b>", r"\$\bad\$")
    assert reliability.get_xlabel() == r"Probability given to 1 (\$\bad\$)"
    assert reliability.get_ylabel().endswith("(<b>sick</b>)")
    for axes in (scores, reliability):
        axes.figure.canvas.draw()


def test_a_column_named_0_labels_its_axis():
    axes = plot.scores_by_class(0, 1, data=pd.DataFrame(np.column_stack([STAGE, CRP])))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("0", "1")


@pytest.mark.parametrize(
    "table",
    [
        lambda names, columns: pd.DataFrame(np.column_stack(columns), columns=names),
        lambda names, columns: pa.table(columns, names=names),
    ],
    ids=["pandas", "arrow"],
)
def test_a_repeated_name_is_refused_only_where_it_is_used(table):
    data = table(["stage", "crp", "x", "x"], [STAGE, CRP, IL6, AGE])
    assert ost.vus_score("stage", "crp", data=data) == ost.vus_score(STAGE, CRP)
    with pytest.raises(InputError, match="data has several columns named 'x'"):
        ost.vus_score("stage", "x", data=data)
    with pytest.raises(InputError, match="X has several columns named 'crp'"):
        ost.screen("stage", ["crp", "crp"], data=data)


@pytest.mark.parametrize("data", [np.zeros((3, 2)), [[1, 2]], "study.csv", pd.Series([1, 2])])
def test_data_must_be_a_table(data):
    with pytest.raises(InputError, match="data must be a DataFrame"):
        ost.vus_score(0, 1, data=data)


def test_true_is_not_the_column_named_1():
    with pytest.raises(InputError, match="not bool"):
        ost.vus_score(0, 2, counts=True, data={0: STAGE, 1: COLUMNS["n"], 2: CRP})


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        (pd.DataFrame, pd.Categorical.from_codes(STAGE, CLASSES, ordered=True)),
        (dict, pd.Categorical.from_codes(STAGE, CLASSES, ordered=True)),
        (pl.DataFrame, pl.Series(np.take(CLASSES, STAGE), dtype=pl.Enum(CLASSES))),
        (pa.table, pa.DictionaryArray.from_arrays(STAGE, CLASSES, ordered=True)),
    ],
)
@pytest.mark.parametrize("name", ["roc_surface", "screen", "rankers.cross_validated_vus"])
def test_ordered_categoricals_keep_their_order(name, table, labels):
    found = CALLS[name](table(COLUMNS | {"stage": labels}))
    assert found.order == tuple(CLASSES)
    assert_same(
        *(x.to_frame().filter(["auc", "vus"]).to_numpy() for x in (found, CALLS[name](COLUMNS)))
    )


@libraries
def test_probabilities_are_matched_by_class_and_never_by_position(table):
    data = table(COLUMNS | {"text": np.take(CLASSES, STAGE)} | dict(zip(CLASSES, P.T, strict=True)))
    expected = ost.validate(STAGE, P).to_frame()
    for names in (sorted(CLASSES), {label: f"p_{label}" for label in sorted(CLASSES)}):
        found = ost.validate("text", names, data=data, order=CLASSES)
        pd.testing.assert_frame_equal(found.to_frame(), expected)
    with pytest.raises(InputError, match=r"do not match the classes.*mapping from each class"):
        ost.validate("text", ["p_none", "p_mild", "p_severe"], data=data, order=CLASSES)
    assert_same(
        ost.validate("sick", "p_sick", data=data), ost.validate(COLUMNS["sick"], COLUMNS["p_sick"])
    )


def test_numbered_probabilities_are_names_too():
    frame = pd.DataFrame(np.column_stack([P, STAGE + 1]))
    with pytest.raises(InputError, match="do not match the classes"):
        ost.validate(3, [0, 1, 2], data=frame)


def test_a_screens_estimate_prints_its_own_marker():
    frame = pd.DataFrame(COLUMNS)
    found = ost.screen("stage", frame.columns[3:5], data=frame)
    first, second = found.estimate("crp"), found.estimate(marker="il6")
    assert (
        printed_names(first)
        == printed_names(first.auc(0, 1))
        == {"label": "stage", "marker": "crp"}
    )
    assert printed_names(second) == {"label": "stage", "marker": "il6"}
    assert printed_names(found) == {"label": "stage"}
    assert printed_names(ost.screen(STAGE, {"a": CRP}).estimate("a")) == {"marker": "a"}


@libraries
def test_a_regressions_design_may_name_columns(table):
    found = ost.regression.fit("stage ~ crp", table(COLUMNS), **DESIGN)
    values = {argument: COLUMNS[name] for argument, name in DESIGN.items()}
    assert_same(found, ost.regression.fit("stage ~ crp", COLUMNS, **values))
    assert b"private" not in pickle.dumps(found)


def test_a_regression_refuses_a_lazy_frame():
    with pytest.raises(InputError, match=r"data.collect\(\)"):
        ost.regression.fit("stage ~ crp", pl.LazyFrame(COLUMNS))


@libraries
def test_by_names_a_column_of_the_results_data(table):
    found = ost.vus("stage", "crp", data=table(COLUMNS), cluster="patient").by("sex")
    assert_same(found, ost.vus(STAGE, CRP, cluster=COLUMNS["patient"]).by(COLUMNS["sex"]))


def test_by_reads_a_column_as_it_is_now():
    frame = pd.DataFrame(COLUMNS)
    result = ost.vus("stage", "crp", data=frame)
    frame["half"] = np.arange(len(frame)) % 2
    assert_same(result.by("half"), ost.vus(STAGE, CRP).by(frame["half"].to_numpy()))


@pytest.mark.parametrize("key", [["sex"], ["stage", "sex"]])
def test_by_refuses_a_table_whose_rows_have_moved(key):
    frame = pd.DataFrame(COLUMNS).sort_values("stage", ignore_index=True)
    arrays = {name: frame[name].to_numpy(copy=True) for name in frame}
    results = [ost.vus("stage", "crp", data=table) for table in (frame, arrays)]
    frame[list(frame)] = frame.sort_values(key, ignore_index=True)
    for name, values in arrays.items():
        values[:] = frame[name]
    for result in results:
        with pytest.raises(InputError, match="has changed since the analysis"):
            result.by("sex")


def test_a_pickle_holds_no_index():
    frame = pd.DataFrame(COLUMNS).rename(index="record {}".format)
    result = ost.vus("stage", "crp", data=frame)
    for each in result, result.surface, result.by("sex").comparison:
        assert b"record 1" not in pickle.dumps(each)


def test_names_in_a_dict_need_numpy_alone():
    program = (
        "import sys, ordinalstats as ost\n"
        "assert ost.vus_score('y', 'x', data={'y': [0, 1], 'x': [1, 2]}) == 1\n"
        "print(*{'scipy', 'pandas', 'polars', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
