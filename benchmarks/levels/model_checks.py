"""How often the checks of a correction's models speak, when those are right and when wrong."""

import numpy as np

from benchmarks import _publish
from benchmarks._settings import repeat, simulate
from ordinalstats import covariates, verification


def _speaks(result):
    return bool({"model_misfit", "wrong_verification_probability"} & set(result.notes.codes))


def unverified(rng, *, size=600, step=1.0, bend=lambda x: x, method="mean-score", stated=None):
    y = rng.integers(0, 3, size)
    marker, age = rng.normal(step * y), rng.normal(0.5 * y)
    chance = 1 / (1 + np.exp(step - marker - 0.3 * age))
    seen = np.where(rng.random(size) < chance, y, np.nan)
    if stated:
        known = chance**stated
        return verification.fit(seen, marker, method="weighting", verification_probability=known)
    return verification.fit(seen, bend(marker), covariates={"age": age}, method=method)


def adjusted(rng, *, size=100, noise=None, curve=0.0, funnel=0.0, cluster_size=1):
    y = rng.permutation(np.repeat([0, 1, 2], size))
    cluster = np.arange(len(y)) // cluster_size
    age, sex = rng.uniform(-1, 1, len(y))[cluster], rng.random(len(y)) < 0.15
    sex[np.concatenate([np.flatnonzero(y == k)[:3] for k in range(3)])] = True
    errors = rng.normal(size=len(y)) if noise is None else noise(rng, len(y))
    if cluster_size > 1:
        errors += rng.normal(size=len(y))[cluster]
    marker = y + age + curve * age**2 + np.exp(funnel * age) * errors
    clusters = cluster if cluster_size > 1 else None
    return covariates.fit(y, marker, {"age": age, "sex": sex}, cluster=clusters)


def _skewed(rng, size):
    return rng.exponential(size=size)


UNVERIFIED = {
    "Class model right, 150 cases": {"size": 150},
    "Class model right, a strong marker": {"step": 2.5},
    "Verification model right": {"method": "weighting"},
    "Known chances right": {"stated": 1},
    "Class model wrong: a log-normal marker": {"bend": np.exp},
    "Verification model wrong: a log-normal marker": {"bend": np.exp, "method": "weighting"},
    "Known chances wrong: raised to the power 1.5": {"stated": 1.5},
}
ADJUSTED = {
    "Right, 40 cases a class": {"size": 40},
    "Right": {},
    "Right, with exponential errors": {"noise": _skewed},
    "Right, with clusters of 5": {"cluster_size": 5},
    "Wrong: the mean bends by 1.5 standard deviations": {"curve": 1.5},
    "Wrong: the spread grows threefold": {"funnel": np.log(3) / 2},
}


def share(study, options, rng):
    return repeat(lambda: [_speaks(study(rng, **options))], 1000, [np.nan])[0][0]


if __name__ == "__main__":
    for name, study, settings in [
        ("verification-checks", unverified, UNVERIFIED),
        ("covariate-checks", adjusted, ADJUSTED),
    ]:
        found = simulate(share, [(study, options) for options in settings.values()])
        rows = [[words, f"{x:.3f}"] for words, x in zip(settings, found, strict=True)]
        _publish.settings(name, ["Model", "Share with a note"], rows)
