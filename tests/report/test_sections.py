"""What each section says, against the library's own results."""

import html
import json
import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ordinalstats as ost
from ordinalstats.errors import InputError
from ordinalstats.report import _document, _words

RNG = np.random.default_rng(0)
Y = np.arange(240) % 3
DATA = pd.DataFrame({"y": Y, "age": RNG.normal(50, 10, 240), "sex": RNG.choice(["f", "m"], 240)})
DATA = DATA.assign(
    a=RNG.normal(1.4 * Y + DATA.age / 20), b=RNG.normal(1.3 * Y), c=RNG.normal(0.1 * Y)
)


@pytest.fixture(autouse=True)
def _without_drawing(monkeypatch, request):
    if "style" not in request.node.name:
        monkeypatch.setattr(_document, "render", lambda *given, **options: b"")


def analyse(data=DATA, scores=("a",), **options):
    return ost.report.analyse(data, "y", scores, n_resamples=199, **options)


def text_of(report, key):
    section = re.search(rf'<section id="{key}">(.*?)</section>', report.to_html(), re.S)[1]
    return html.unescape(" ".join(re.sub("<[^>]+>", " ", section).split()))


def first_marker(report):
    return json.loads(report.to_json())["markers"][0]


def test_the_opening_answers_in_plain_words():
    found = analyse(scores=["c", "b", "a"], details=2)
    answer, best = text_of(found, "answer"), found.to_frame().set_index("name").vus.idxmax()
    other = "ab".replace(best, "")
    assert answer.startswith(f"In brief {best} has the highest VUS of the 3 markers")
    assert f"cannot tell {best} apart from {other}" in answer
    assert f"{best} is shown to be better than c" in answer
    assert "one case from each class" in answer
    rule = re.search(rf"(\S+) < {best} ≤ (\S+)", answer).groups()
    calls = np.searchsorted(np.array(rule, dtype=float), DATA[best])
    assert calls.tolist() == ost.cutpoints(Y, DATA[best]).predict(DATA[best]).tolist()
    assert found.to_html().count('<details id="marker-') == 2
    assert first_marker(found)["cutpoints"]  # The JSON has those of every marker.


def test_no_cutpoint_is_recommended_for_a_useless_marker():
    useless = analyse(DATA.assign(a=DATA.age))
    assert "No cut-point can be recommended" in text_of(useless, "answer")


def test_a_failed_order_test_shows_in_the_ranking_and_the_opening():
    found = analyse(DATA.assign(bent=(DATA.b - 1.3) * 4.0**Y), ["a", "b", "c", "bent"], details=1)
    assert "order test fails" in text_of(found, "ranking")
    assert "bent: A more extreme score does not always" in text_of(found, "answer")


def test_two_classes_get_an_ordinary_roc_report():
    data = DATA[Y < 2]
    found = analyse(data, ["a", "b"])
    page, record = found.to_html(), json.loads(found.to_json())
    assert "VUS" not in page
    assert all(
        words in text_of(found, "answer") for words in ("positive class is 1", "(sensitivity)")
    )
    assert (
        record["markers"][0]["delong_low"]
        == ost.vus(data.y, data.a).confidence_interval(method="wald").low
    )
    delong = ost.compare(data.y, data[["a", "b"]], method="normal").pvalue
    assert record["comparison"]["pairs"][0]["delong_pvalue"] == approx(delong)


PHRASES = {
    "bootstrap": "bootstrap",
    "compared": "Markers were compared",
    "order": "Likelihood-ratio order",
    "interval": "Standard errors come",
    "stated": "stated in advance",
    "groups": "within the groups",
    "adjusted": "regressed linearly",
    "corrected": "doubly robust",
    "combined": "were combined",
    "delong": "DeLong",
}
USUAL = {"bootstrap", "interval", "order"}
SEEN = DATA.assign(y=DATA.y.where(RNG.logistic(size=240) < (DATA.a - 3) / 2))


@pytest.mark.parametrize(
    ("options", "ran"),
    [
        ({}, USUAL),
        ({"data": DATA[(Y < 2) | (DATA.index == 2)], "scores": ["a", "b"]}, {"order"}),
        ({"data": DATA[Y < 2], "scores": ["a", "b"]}, USUAL | {"compared", "delong"}),
        ({"data": DATA.assign(k=DATA.index // 4), "cluster": "k"}, USUAL - {"order"}),
        ({"thresholds": {"a": [3, 4.5]}, "by": "sex"}, USUAL | {"stated", "groups"}),
        ({"covariates": "age", "combine": True}, USUAL | {"adjusted", "combined"}),
        (
            {
                "data": DATA.assign(a=DATA.a.replace(DATA.a[0], np.inf)),
                "covariates": "age",
                "combine": True,
            },
            USUAL,
        ),
        (
            {"data": SEEN, "unverified": True, "covariates": "age"},
            USUAL - {"order"} | {"corrected", "adjusted"},
        ),
    ],
)
def test_methods_names_just_what_ran(options, ran):
    methods = text_of(analyse(**options), "methods").partition("To reproduce")[0]
    assert {name for name, phrase in PHRASES.items() if phrase in methods} == ran


def test_the_further_analyses_are_those_of_the_library():
    stated = {"thresholds": {"a": [3, 4.5]}, "prevalences": [0.7, 0.2, 0.1]}
    record = json.loads(
        analyse(**stated, by="sex", covariates=["age", "sex"], combine=True).to_json()
    )
    marker = record["markers"][0]
    table = ost.accuracy(Y, DATA.a, [3, 4.5], prevalences=[0.7, 0.2, 0.1]).to_frame()
    assert [row["low"] for row in marker["stated_accuracy"]["measures"]] == approx(
        table.low.tolist()
    )
    assert marker["subgroups"][0]["pvalue"] == ost.subgroups(Y, DATA.a, DATA.sex).pvalue
    assert (
        marker["covariates"]["adjusted"]
        == ost.covariates.fit(Y, DATA.a, DATA[["age", "sex"]]).adjusted.estimate
    )
    assert [row["upper_quartile"] for row in marker["description"]] == approx(
        [np.quantile(DATA.a[k == Y], 0.75, method="averaged_inverted_cdf") for k in range(3)]
    )
    fit, combined = ost.regression.fit("y ~ a + age + sex", DATA), record["combination"]
    ratios = pd.DataFrame(combined["coefficients"])
    np.testing.assert_allclose(ratios[["odds_ratio", "low", "high"]], fit.odds_ratios(), rtol=1e-6)
    assert ratios.iloc[2][["level", "reference_level"]].tolist() == ["m", "f"]
    assert [row["pvalue"] for row in combined["additions"]] == approx(
        fit.term_tests().pvalue.tolist()
    )
    assert combined["additions"][0]["low"] > 0


def test_unverified_cases_are_corrected_with_the_covariates():
    marker = first_marker(analyse(SEEN, unverified=True, covariates="age"))
    fit = ost.verification.fit(SEEN.y, SEEN.a, covariates=SEEN[["age"]])
    assert (marker["vus"], marker["verification"]["complete_case"]) == (
        fit.estimate,
        fit.complete_case.estimate,
    )
    assert marker["cutpoints"][0]["threshold"] == fit.cutpoints().thresholds[0]


def test_few_clusters_are_counted_and_cautioned_once():
    few = analyse(DATA.assign(k=DATA.index // 48), cluster="k", combine=True)
    answer = text_of(few, "answer")
    assert (answer.count("There are few"), "240 cases in 5 clusters" in answer) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"thresholds": {"a": [3]}}, "3 classes need 2"),
        ({"thresholds": {"b": [3, 4]}}, "not among the scores"),
        ({"thresholds": {"a": [DATA.a[0], 99]}}, 'on_threshold="higher"'),
        ({"on_threshold": "higher"}, "needs thresholds"),
        ({"prevalences": [0.5, 0.5]}, "prevalences"),
        ({"unverified": True, "combine": True}, "cannot go with"),
        ({"covariates": "y"}, "is the label"),
    ],
)
def test_choices_that_cannot_be_followed_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        analyse(**options)


def test_the_prose_has_no_lists_infinite_rules_or_empty_intervals():
    data = DATA.assign(a=np.where(Y == 0, 1, 2 + DATA.index % 2), k=np.where(Y == 2, 0, DATA.index))
    for found in (analyse(data), analyse(data, cluster="k"), analyse(data, decreasing="a")):
        prose = " ".join(text_of(found, key) for key in ("answer", "ranking", "markers"))
        assert re.findall(r"\[|\binf\b|\bnan\b|(?<![-\d.])([\d.]+) to \1(?![\d.])", prose) == []
    assert "never called" in prose


@pytest.mark.parametrize(
    ("figures", "text"),
    [
        ((0.7712, 0.6534, 0.8651), "0.77 (0.65 to 0.87)"),
        ((0.77123, 0.7694, 0.7731), "0.7712 (0.7694 to 0.7731)"),
        ((0.9991, 0.85, 1), "0.999 (0.85 to 1.00)"),
        ((-0.0002, -0.05, 0.06), "0.00 (-0.05 to 0.06)"),
        ((4.52, 0.2, float("inf")), "4.52 (0.20 to ∞)"),
        ((1, 1, 1), "1.00"),
    ],
)
def test_digits_follow_the_uncertainty(figures, text):
    assert str(_words.estimate(*figures)) == text


def test_a_report_is_of_the_data_as_they_were():
    data = {"y": Y, "a": DATA.a.to_numpy(copy=True), "c": DATA.c.to_numpy(copy=True)}
    expected, found = (
        analyse(data, ["c", "a"], details=1).to_json(),
        analyse(data, ["c", "a"], details=1),
    )
    data["c"][:] = 0
    assert found.to_json() == expected


def test_the_users_style_changes_nothing():
    found = analyse(DATA[Y < 2])
    page = found.to_html()
    with mpl.style.context(["dark_background", {"font.size": 20, "savefig.bbox": "tight"}]):
        assert found.to_html() == page


def test_the_best_of_many_useless_markers_gets_no_cutpoints():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 40))).add_prefix("m")
    found = analyse(noise.assign(y=Y), list(noise), details=1)
    assert found.to_frame().sort_values("vus").pvalue.iloc[-1] < 0.05
    assert "No cut-point can be recommended" in text_of(found, "answer")


def test_levels_named_score_keep_their_names_in_a_rule():
    graded = pd.qcut(DATA.a, 4, ["none", "low score", "mid score", "high score"])
    assert re.search("< a ≤ (low|mid) score", text_of(analyse(DATA.assign(a=graded)), "answer"))


def test_the_combination_reads_numbers_as_numbers_and_counts_its_cases():
    data = DATA.assign(age=DATA.age.where(DATA.index >= 40).astype(object))
    found = analyse(data, covariates="age", combine=True)
    assert len(json.loads(found.to_json())["combination"]["coefficients"]) == 2
    assert text_of(found, "answer").count(" 200 ") == 2


def test_rows_of_weight_0_are_not_dropped_from_the_combination():
    data = DATA.assign(w=(DATA.index >= 20) * 1.0)
    found = analyse(data, ["a", "b"], sample_weight="w", combine=True)
    assert "220 complete cases (0 dropped)" in found.to_html()


def test_separation_gives_no_odds_ratio():
    found = json.loads(analyse(DATA.assign(b=Y), ["a", "b"], combine=True).to_json())
    assert [row["odds_ratio"] for row in found["combination"]["coefficients"]] == [None, None]


def test_a_page_has_one_correction_and_one_value_for_each_quantity():
    found = analyse(SEEN, ["a", "b"], unverified=True, covariates="age", by="sex", details=1)
    record, columns = json.loads(found.to_json()), SEEN[["age"]]
    joint = ost.verification.compare(SEEN.y, SEEN[["a", "b"]], covariates=columns)
    a, b = record["markers"]
    assert [a["vus"], b["vus"]] == approx(joint.estimates.tolist())
    (pair,) = record["comparison"]["pairs"]
    assert pair["difference"] == approx(a["vus"] - b["vus"])
    assert [pair["low"], pair["high"]] == approx(joint.pairs.loc[0, ["low", "high"]].tolist())
    own = ost.verification.fit(SEEN.y, SEEN.b, covariates=SEEN[["a", "age"]])
    assert b["subgroups"][0]["pvalue"] == approx(own.by(SEEN.sex).pvalue)
    by_age = ost.covariates.fit(
        SEEN.y, SEEN.b, SEEN[["a", "age"]], terms="age", unverified=True
    ).adjusted
    assert [b["covariates"][key] for key in ("adjusted", "unadjusted")] == approx(
        [by_age.estimate, b["vus"]]
    )
    hits = [x for x in b["accuracy"]["measures"] if x["table"] == "classes"]
    assert [row["corrected_low"] for row in b["cutpoints"]] == [
        row["low"] for row in hits if row["measure"] == "sensitivity"
    ]
    with pytest.raises(InputError, match="none is unverified"):
        analyse(unverified=True)


def test_a_marker_that_cannot_join_the_correction_is_left_out_and_the_rest_share_it():
    data = SEEN.assign(c=SEEN.c.where(SEEN.y.notna()))
    found = analyse(data, ["a", "b", "c"], unverified=True, details=1)
    joint = ost.verification.compare(SEEN.y, SEEN[["a", "b"]])
    assert found.to_frame().vus.tolist() == approx(joint.estimates.tolist())
    assert "No result could be given for c" in text_of(found, "answer")
