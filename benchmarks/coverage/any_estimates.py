"""Coverage and level of `compare_paired`, and of tables that are pooled over imputations."""

import warnings
from functools import cache, partial

import numpy as np
from scipy import special, stats

import ordinalstats as ost
from benchmarks import _publish
from benchmarks import _questions as ask
from benchmarks._questions import Setting
from benchmarks._settings import simulate
from benchmarks._truth import MIDDLES, Population
from benchmarks.coverage.pooling import impute

CLASSES, STEP, WEAKER = np.arange(3), 1.2, 0.8
IMPUTATIONS = 5


@cache
def normal_classes(step):
    return Population.shifted(step * CLASSES)


def draw(n_cases, is_clustered, rng):
    """Return classes, the noise of three markers with correlation 0.6, a covariate, the design."""
    y, noise, given = rng.integers(3, size=n_cases), rng.normal(size=(5, n_cases)), {}
    if is_clustered:  # Each class of a cluster has its own effect, so none cancels from the VUS.
        cluster = np.arange(n_cases) * 30 // n_cases
        noise = 0.3**0.5 * rng.normal(size=(5, 30, 3))[:, cluster, y] + 0.7**0.5 * noise
        given = {"cluster": cluster}
    return y, 0.6**0.5 * noise[3] + 0.4**0.5 * noise[:3], noise[4], given


def compared(kind, first, second, truth):
    found = ost.compare_paired({"a": first, "b": second})
    name = "no difference" if truth == 0 else "a difference"
    yield ask.interval(kind, name, truth, found.difference("a", "b"), (-1, 1))
    yield ask.wald_test(kind, truth == 0, found)


def two_tables(is_clustered, rng):
    """Tell the highest class from the lowest two; the third marker is the weaker."""
    y, noise, _, given = draw(150, is_clustered, rng)
    is_ill, steps, cut = y == 2, [2, 2, 1.5], 1
    markers = np.outer(steps, is_ill) + noise
    tables = [ost.accuracy(is_ill, x, cut, **given) for x in markers]
    truths = [Population.shifted([0, step], [2, 1]).accuracy([cut]) for step in steps]
    for kind, measure in [("Sensitivities", "sensitivity"), ("Positive predictive values", "ppv")]:
        key = "boundaries", 1, measure
        for j in (1, 2):
            pair = tables[0].estimate(measure), tables[j].estimate(measure)
            interval, test = compared(kind, *pair, truths[0][key] - truths[j][key])
            if measure == "sensitivity":  # McNemar's test, with no correction for continuity.
                gaps = 1 * (markers[0, is_ill] > cut) - (markers[j, is_ill] > cut)
                statistic = gaps.sum() ** 2 / max(np.count_nonzero(gaps), 1)
                test = test._replace(standard_pvalue=stats.chi2.sf(statistic, 1))
            yield from (interval, test)


def different_rows(is_clustered, rng):
    y, noise, _, given = draw(150, is_clustered, rng)
    steps = [STEP, STEP, WEAKER]
    markers = np.where(rng.random(noise.shape) < 0.2, np.nan, np.outer(steps, y) + noise)
    fits = [ost.vus(y, x, nan_policy="omit", **given) for x in markers]
    for j in (1, 2):
        truth = normal_classes(STEP).vus() - normal_classes(steps[j]).vus()
        yield from compared("VUS, different rows dropped", fits[0], fits[j], truth)


def adjusted(is_clustered, rng):
    y, noise, age, given = draw(300, is_clustered, rng)
    steps, age = [STEP, STEP, 1], age + 0.5 * y
    markers = np.outer(steps, y) + noise + np.outer([1, 0.3, 0.3], age)
    fits = [ost.covariates.fit(y, x, {"age": age}, **given).adjusted for x in markers]
    for j in (1, 2):
        truth = normal_classes(STEP).vus() - normal_classes(steps[j]).vus()
        yield from compared("Adjusted VUS", fits[0], fits[j], truth)


def against_complete_cases(is_clustered, rng):
    """Verify half at random; and then more of those whose marker is far from the middle."""
    y, noise, _, given = draw(150, is_clustered, rng)
    x, truth = STEP * y + noise[0], normal_classes(STEP)
    for slope in (0, 0.6):
        chance, on_grid = (special.expit(slope * ((v - STEP) ** 2 - 1.7)) for v in (x, MIDDLES))
        seen = np.where(rng.random(len(y)) < chance, y, np.nan)
        terms = {"verification_terms": "I((score - 1.2) ** 2)"} if slope else {}
        found = ost.verification.fit(seen, x, **terms, **given)
        below = np.pad((truth.masses * on_grid).cumsum(axis=1), ((0, 0), (1, 0)))
        gap = truth.vus() - Population(below / below[:, -1:], truth.prevalences).vus()
        yield from compared(
            "Corrected and complete-case", found, found.complete_case, round(gap, 6)
        )


def against_normal_model(is_clustered, rng):
    """Take a normal marker, and then a log-normal one, for which the model's VUS is wrong."""
    y, noise, _, given = draw(150, is_clustered, rng)
    x, skewed = STEP * y + noise[0], stats.lognorm(0.5, scale=np.exp(0.5 * STEP * CLASSES))
    limit = Population.shifted(skewed.mean(), deviations=skewed.std()).vus()
    for marker, truth in [(x, 0), (np.exp(0.5 * x), limit - normal_classes(STEP).vus())]:
        fits = ost.trinormal.fit(y, marker, **given), ost.vus(y, marker, **given)
        yield from compared("Normal-model and empirical", *fits, truth)


def warned(size, kind, rng):
    """Return how often `compare_independent` warns, for separate studies and the same cases."""
    y = np.repeat(CLASSES, size)
    given = {"cluster": np.arange(len(y)) % 30} if kind == "VUS, 30 clusters" else {}

    def estimate(noise):
        if kind == "Sensitivity":
            return ost.accuracy(y == 2, 2 * (y == 2) + noise, 1).estimate("sensitivity")
        return ost.vus(y, STEP * y + noise, **given)

    def run():
        a, b = rng.normal(size=(2, len(y)))
        first, found = estimate(a), []
        for second in (estimate(b), estimate(0.6 * a + 0.8 * b)):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                ost.compare_independent({"a": first, "b": second})
            found.append(any("same cases" in str(each.message) for each in caught))
        return found

    rates = np.mean([run() for _ in range(500)], axis=0)
    return [kind, size, *(f"{x:.3f}" for x in rates)]


def probabilities(x):
    return special.softmax(-((x[:, None] - STEP * CLASSES) ** 2) / 2, axis=1)


@cache
def validation_truths():
    """Return the measures of the true model, whose expected class rises with the marker."""
    truth, p = normal_classes(STEP), probabilities(MIDDLES)
    errors = p - np.eye(3)[:, None]
    losses = {
        "brier": (errors**2).sum(axis=2),
        "ranked_probability_score": (errors.cumsum(axis=2) ** 2).sum(axis=2) / 2,
        "log_loss": -np.log(p.T),
    }
    found = {name: (truth.masses * loss).sum() / 3 for name, loss in losses.items()}
    highest = []
    for k in CLASSES:
        masses = truth.masses[:, np.argsort(p[:, k])]
        below = masses.cumsum(axis=1) - masses / 2
        highest.append(masses[k] @ np.delete(below, k, axis=0).prod(axis=0))
    found |= {"vus": truth.vus(), "mean_pairwise_auc": truth.mean_auc([1] * 3)}
    return found | {"pdi": np.mean(highest)}


def pooled(share, rng):
    """Remove and impute values as the benchmark of pooled estimates does."""
    y, (a, b), truth = rng.integers(3, size=150), rng.normal(size=(2, 150)), normal_classes(STEP)
    x, second, group = STEP * y + a, STEP / 2 * y + 0.6 * a + 0.8 * b, np.arange(150) % 2
    is_missing = rng.random(150) < special.expit(special.logit(share) + 0.6 * a + 0.8 * b)
    # The imputation model must let the groups differ, or it would hide a difference.
    terms = np.column_stack([np.eye(6)[3 * group + y], second])
    filled = [impute(x, is_missing, terms, rng) for _ in range(IMPUTATIONS)]
    cuts = STEP * np.array([0.5, 1.5])
    table = ost.pool([ost.accuracy(y, each, cuts) for each in filled])
    yield from ask.accuracy(table, truth.accuracy(cuts))

    found = ost.pool([ost.validate(y, probabilities(each)) for each in filled])
    truths = validation_truths() | {"concordance": truth.mean_auc(np.bincount(y))}
    for row in found.to_frame()[:"log_loss"].itertuples():
        is_score = row.Index in ("brier", "ranked_probability_score", "log_loss")
        kind = "Proper scores" if is_score else "Discrimination"
        yield ask.interval(kind, row.Index, truths[row.Index], row, (0, np.inf))
    for row in found.calibration.drop("ici", level=1).itertuples():
        ideal = float(row.Index[1] != "intercept")
        yield ask.interval("Calibration", str(row.Index), ideal, row, (-np.inf, np.inf))

    for loss in (0, 0.8):  # The imputation model has a term for this shift, so it carries over.
        groups = [ost.subgroups(y, each - loss * y * group, group) for each in filled]
        yield from ask.subgroups(ost.pool(groups), [truth.vus(), normal_classes(STEP - loss).vus()])


# Each has its runs for independent cases, and for clusters.
PAIRS = {
    "two markers at a threshold": (two_tables, 1000, 400),
    "two markers with gaps": (different_rows, 1000, 1000),
    "two markers and age": (adjusted, 400, 400),
    "half verified": (against_complete_cases, 400, 400),
    "one marker": (against_normal_model, 1000, 1000),
}
TABLES = {
    "questions-paired": [
        Setting(name + ", 30 clusters" * is_clustered, partial(job, is_clustered), n_runs)
        for name, (job, *runs) in PAIRS.items()
        for is_clustered, n_runs in zip((False, True), runs, strict=True)
    ],
    "questions-pooled": [Setting("30% missing", partial(pooled, 0.3), 400)],
}


def publish_warnings():
    settings = [(10, "VUS"), (50, "VUS"), (50, "VUS, 30 clusters"), (50, "Sensitivity")]
    header = ["Estimates", "Cases a class", "Separate studies", "The same cases"]
    _publish.settings("questions-warning", header, simulate(warned, settings))


if __name__ == "__main__":
    for name, settings in TABLES.items():
        ask.publish(name, settings)
    publish_warnings()
