"""Every question on every source under every design, against a bootstrap from outside.

The bootstrap redraws the rows of the table, repeats the public call, and works each answer out from
the fitted distributions. So it shares no code with the influences or the package's own resampling.
"""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ordinalstats as ost
from ordinalstats.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::ordinalstats.errors.OrdinalStatsWarning")

N_ROWS, N_RESAMPLES, THRESHOLDS, ROW = 480, 100, [6.0, 9.0], {"age": 0.5}


def study():
    rng = np.random.default_rng(0)
    stratum, centre = np.arange(N_ROWS) % 4, np.arange(N_ROWS) % 80
    age = rng.normal(size=N_ROWS)
    y = np.digitize(0.5 * age + rng.logistic(size=N_ROWS), [-0.7, 0.7])
    noise = 0.8 * rng.normal(size=N_ROWS) + 0.6 * rng.normal(size=80)[centre]
    x = y * (1 + 0.2 * age) + 0.4 * age + noise
    seen = np.where(rng.random(N_ROWS) < expit(0.4 + 0.4 * x + 0.2 * age), y, np.nan)
    columns = {"y": y, "seen": seen, "x": 5.5 + 2 * x, "skewed": np.exp(1.7 + x / 4), "age": age}
    columns |= {"sex": rng.choice(["f", "m"], N_ROWS), "n": rng.integers(1, 3, N_ROWS)}
    weights = rng.lognormal(0.1 * stratum, 0.3)
    return pd.DataFrame(columns | {"w": weights, "centre": centre, "stratum": stratum})


def at_age(label, marker="x", **model):
    return lambda **given: ost.covariates.fit(label, marker, "age", **model, **given).estimate_at(
        ROW
    )


TABLE = study()
SOURCES = {
    "sample": lambda **given: ost.vus("y", "x", **given),
    "normal": lambda **given: ost.trinormal.fit("y", "skewed", box_cox=True, **given),
    "corrected": lambda **given: ost.verification.fit("seen", "x", covariates="age", **given),
    "at covariates": at_age("y"),
    "normal at covariates": at_age("y", "skewed", method="normal", box_cox=0),
    "corrected at covariates": at_age("seen", unverified=True),
}
DESIGNS = {
    "plain": {},
    "counts": {"counts": "n"},
    "weights": {"sample_weight": "w"},
    "clusters": {"cluster": "centre"},
    "survey": {"sample_weight": "w", "cluster": "centre", "strata": "stratum"},
}


def redrawn_weights(design, rng):
    """Draw cases, or whole clusters, within any strata, and weigh each row by its draws."""
    if "counts" in design:
        return rng.multinomial(TABLE.n.sum(), TABLE.n / TABLE.n.sum())
    units = TABLE.centre.to_numpy() if "cluster" in design else np.arange(N_ROWS)
    strata = TABLE.stratum.to_numpy() if "strata" in design else np.zeros(N_ROWS)
    drawn = [rng.choice(x, len(x)) for x in (np.unique(units[strata == h]) for h in set(strata))]
    times = np.bincount(np.concatenate(drawn), minlength=N_ROWS)[units]
    return times * (TABLE.w.to_numpy() if "sample_weight" in design else 1)


def answers(result):
    """Ask every question that has a standard error."""
    by_sex, table = result.by("sex"), result.accuracy(THRESHOLDS)
    zone = result.grey_zone(thresholds=THRESHOLDS, boundary=2)
    return {
        "vus": result,
        "auc": result.auc(1, 2),
        "concordance": result.concordance(),
        "mean_pairwise_auc": result.mean_pairwise_auc(),
        "cpa": result.cpa(),
        "boundary_auc": result.boundary_auc(2),
        "undecided": zone.estimate("undecided"),
        "decided": zone.estimate("decided_accuracy"),
        "partial_vus": result.partial_vus(0.3, 0.3),
        "partial_auc": result.partial_auc(0, 1, min_specificity=0.6),
        **{name: table.estimate(name, boundary=2) for name in ("sensitivity", "specificity")},
        **{name: table.estimate(name, boundary=1) for name in ("ppv", "npv", "lr_positive")},
        "middle class": table.estimate("sensitivity", label=1),
        **{name: table.estimate(name) for name in ("accuracy", "mean_absolute_error")},
        "weighted_kappa": table.estimate("weighted_kappa"),
        "subgroup": by_sex.estimates["m"],
        "within groups": by_sex.pooled,
        "between groups": by_sex.comparison.difference("f", "m"),
    }


def by_hand(result):
    """Work the same answers out from the fitted distribution functions and prevalences."""
    source = result._source
    laws, sizes = source.laws, source.with_prevalences().laws.sizes
    cells = laws.rates(np.array(THRESHOLDS)) * (sizes / sizes.sum())[:, None]
    pairs = list(combinations(range(3), 2))
    aucs = np.array([laws.select(pair).volume() for pair in pairs])
    (low, middle), rates = np.eye(2), np.linspace(0, 0.4, 801)
    curve = laws.table.select([0, 1]).mass_in_tail(middle, low, rates, upper=True)
    is_male = (TABLE.sex == "m").to_numpy()[source.sample.cases.positions]
    female, male = (
        float(source.within(np.flatnonzero(x)).laws.volume()) for x in (~is_male, is_male)
    )
    share = np.average(is_male, weights=source.sample.cases.weights)
    distances = np.abs(np.arange(3) - np.arange(3)[:, None])
    by_chance = cells.sum(axis=1) @ distances**2 @ cells.sum(axis=0)
    return {
        "vus": result.estimate,
        "auc": aucs[2],
        "concordance": np.average(aucs, weights=[sizes[i] * sizes[j] for i, j in pairs]),
        "mean_pairwise_auc": aucs.mean(),
        "cpa": np.average(aucs, weights=[(j - i) * sizes[i] * sizes[j] for i, j in pairs]),
        "boundary_auc": np.average(aucs[1:], weights=sizes[:2]),
        "undecided": cells[:, 1].sum(),
        "decided": (cells[:2, 0].sum() + cells[2, 2]) / cells[:, ::2].sum(),
        "partial_vus": laws.table.partial_volume(0.3, 0.3),
        "partial_auc": np.trapezoid(curve, rates),
        "sensitivity": cells[2, 2] / cells[2].sum(),
        "specificity": cells[:2, :2].sum() / cells[:2].sum(),
        "ppv": cells[1:, 1:].sum() / cells[:, 1:].sum(),
        "npv": cells[0, 0] / cells[:, 0].sum(),
        "lr_positive": cells[1:, 1:].sum() / cells[1:].sum() * cells[0].sum() / cells[0, 1:].sum(),
        "middle class": cells[1, 1] / cells[1].sum(),
        "accuracy": np.trace(cells),
        "mean_absolute_error": (cells * distances).sum(),
        "weighted_kappa": 1 - (cells * distances**2).sum() / by_chance,
        "subgroup": male,
        "within groups": share * male + (1 - share) * female,
        "between groups": female - male,
    }


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("source", SOURCES)
def test_every_standard_error_agrees_with_the_bootstrap(source, design):
    fit, options = SOURCES[source], DESIGNS[design]
    result, rng = fit(data=TABLE, **options), np.random.default_rng(list(map(ord, source + design)))
    found = answers(result)
    values = {name: each.estimate for name, each in found.items()}
    # Negative weights and distinct cases move an answer by a term of order 1/n.
    assert values == pytest.approx(by_hand(result), rel=0.02 if "corrected" in source else 0.002)
    assert result.surface.vus == pytest.approx(result.estimate, abs=0.005)

    weights = [redrawn_weights(options, rng) for _ in range(N_RESAMPLES)]
    again = [fit(data=TABLE, sample_weight=each) for each in weights]
    errors = pd.Series({name: each.standard_error for name, each in found.items()})
    drawn = pd.DataFrame(map(by_hand, again), dtype=float)
    drawn["lr_positive"] = np.log(drawn.lr_positive) * values["lr_positive"]  # It has a long tail.
    ratios = errors / drawn.std(skipna=False)
    # 100 resamples find a standard error to about 7%, and the grid has 570 of them.
    assert ratios[~ratios.between(0.72, 1.35)].to_dict() == {}
    assert ratios.median() == pytest.approx(1, abs=0.2)

    # Thresholds have no influences. Their own resampling must agree with this one.
    chosen = result.cutpoints()
    thresholds = np.array([chosen._search.thresholds(each._source.laws) for each in again])
    own = chosen.bootstrap(n_resamples=99, rng=0).to_frame().standard_error[:2]
    assert own.tolist() == pytest.approx(thresholds.std(axis=0), rel=0.5)


SMOOTH = {
    "normal": SOURCES["normal"],
    "pooled variances": lambda **given: ost.trinormal.fit(
        "y", "x", equal_variances=True, ddof=0, **given
    ),
    "corrected": lambda **given: ost.verification.fit(
        "seen", "x", covariates="age", method="mean-score", **given
    ),
    "a power at covariates": at_age("y", "skewed", method="normal", box_cox=True),
    "doubly robust at covariates": at_age("seen", method="normal", unverified=True),
    "with a spread": at_age("seen", method="normal", spread="age", unverified=True),
    "weighted at covariates": at_age("seen", method="normal", unverified={"method": "weighting"}),
    "imputed at covariates": at_age(
        "seen", "skewed", method="normal", box_cox=True, unverified={"method": "full-imputation"}
    ),
}


@pytest.mark.parametrize("source", SMOOTH)
def test_each_case_moves_every_answer_by_its_influence(source):
    """Where the answers are smooth in the weights, this is far sharper than a bootstrap."""

    def ask(weights):
        found = answers(SMOOTH[source](data=TABLE, sample_weight=weights, strata="stratum"))
        return {name: each for name, each in found.items() if "group" not in name}

    weights, step = TABLE.w.to_numpy(), np.random.default_rng(2).normal(0, 0.003, N_ROWS)
    found, lower, upper = (ask(weights * np.exp(sign * step)) for sign in (0, -1, 1))
    for name, each in found.items():
        traced = each._fit.design.case_terms(each._fit.influence)
        predicted = sum(step[rows] @ terms for _, rows, terms in traced)
        change = (upper[name].estimate - lower[name].estimate) / 2
        assert predicted == pytest.approx(change, abs=1.5e-4 * each.standard_error), name


@pytest.mark.parametrize("source", SOURCES)
def test_counts_repeat_the_rows(source):
    repeated = TABLE.loc[TABLE.index.repeat(TABLE.n)]
    a, b = answers(SOURCES[source](data=TABLE, counts="n")), answers(SOURCES[source](data=repeated))
    for name in a:
        assert a[name].to_frame().iloc[0, 1:5].tolist() == pytest.approx(
            b[name].to_frame().iloc[0, 1:5].tolist(), rel=1e-5
        ), name


@pytest.mark.parametrize("source", SOURCES)
def test_a_subgroup_gets_what_the_same_call_gives_on_its_rows(source):
    found = SOURCES[source](data=TABLE, cluster="centre").by("sex").estimates["f"]
    alone = SOURCES[source](data=TABLE[TABLE.sex == "f"], cluster="centre")
    assert type(found) is type(alone)
    for a, b in [(found, alone), (found.auc(0, 2), alone.auc(0, 2))]:
        assert (a.estimate, a.standard_error) == pytest.approx((b.estimate, b.standard_error), 1e-5)


@pytest.mark.parametrize("source", SOURCES)
def test_the_measures_agree_where_they_are_one(source):
    result = SOURCES[source](data=TABLE)
    aucs = [result.auc(*pair).estimate for pair in combinations(range(3), 2)]
    assert result.mean_pairwise_auc().estimate == pytest.approx(np.mean(aucs))
    assert result.partial_auc(0, 1).estimate == aucs[0]
    assert result.partial_vus().standard_error == result.standard_error


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_resamples_its_own_answers(source):
    result = SOURCES[source](data=TABLE, cluster="centre")
    for each in result.partial_vus(0.3, 0.3), result.accuracy(THRESHOLDS).estimate("ppv", label=2):
        interval = each.confidence_interval(method="percentile", n_resamples=99, rng=0)
        assert (interval.high - interval.low) / each.standard_error == pytest.approx(4, rel=0.3)


def test_what_is_refused_has_a_statistical_reason():
    clustered = SOURCES["normal"](data=TABLE, cluster="centre")
    with pytest.raises(InputError, match="assumes independent cases of equal weight"):
        clustered.surface_test()
    with pytest.raises(InputError, match='no "finite-sample" interval'):
        SOURCES["corrected"](data=TABLE).auc(0, 1).confidence_interval(method="finite-sample")
    with pytest.raises(InputError, match="no agreed pooled value"):
        ost.pool([clustered.cutpoints(), clustered.cutpoints()])
    by_sex = ost.covariates.fit("y", "x", ["age", "sex"], data=TABLE)
    with pytest.raises(ost.errors.DegenerateDataError, match="use test_change"):
        by_sex.estimate_at({"age": 0, "sex": "f"}).by("sex")
