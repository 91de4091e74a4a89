"""Coverage of OrdinalLogistic's intervals, and levels of its tests of proportional odds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.special import chdtrc, expit, ndtr

from benchmarks import _publish
from benchmarks._settings import simulate
from ordinalstats.rankers import OrdinalLogistic

RUNS, POWER_RUNS, BRANT_BATCHES, BRANT_BATCH = 1000, 400, 600, 50
LAWS = {"logit": stats.logistic, "probit": stats.norm, "cloglog": stats.gumbel_l}
COEF, CUTS = np.array([0.7, -0.5]), np.array([-1.2, -0.2, 0.8])  # For Brant's test alone.


@dataclass(frozen=True)
class Setting:
    """A normal feature with this effect, a binary one with -0.5, and normal ones with none."""

    sizes: tuple  # Expected. A sample that lacks a class is drawn again.
    effect: float = 0.7
    n_features: int = 3
    link: str = "logit"
    weights: str = ""  # "sampling" or "counts", which are log-normal with this deviation,
    deviation: float = 0.0
    correlation: float = 0.0  # and whose logarithm has this correlation with the latent noise.
    runs: int = RUNS

    @cached_property
    def coef(self):
        return np.r_[self.effect, -0.5, np.zeros(self.n_features - 2)]

    @cached_property
    def cuts(self):
        rng, n = np.random.default_rng(0), 10**5
        latent = self._features(rng, n) @ self.coef + LAWS[self.link].ppf(rng.random(n))
        return np.quantile(latent, np.cumsum(self.sizes)[:-1] / sum(self.sizes))

    def draw(self, rng):
        """Return X, y and the arguments that weigh them."""
        n = sum(self.sizes)
        # Sampling in proportion to exp(-deviation * u) shifts a standard normal u by -deviation.
        X, u = self._features(rng, n), rng.normal(-self.deviation, size=n)
        if self.weights == "counts":
            X = X.repeat(np.ceil(np.exp(self.deviation * rng.normal(size=n))).astype(int), axis=0)
        normal = rng.normal(size=len(X))
        if self.correlation:
            normal = self.correlation * u + (1 - self.correlation**2) ** 0.5 * normal
        y = np.searchsorted(self.cuts, X @ self.coef + LAWS[self.link].ppf(ndtr(normal)))
        if len(np.unique(y)) < len(self.sizes):
            return self.draw(rng)
        if self.weights == "counts":
            cells, counts = np.unique(np.c_[X, y], axis=0, return_counts=True)
            return cells[:, :-1], cells[:, -1], {"counts": counts}
        return X, y, {"sample_weight": np.exp(self.deviation * u)} if self.weights else {}

    def model(self):
        return OrdinalLogistic(self.link)

    def _features(self, rng, n):
        X = rng.normal(size=(n, self.n_features))
        X[:, 1] = X[:, 1] > 0
        return X

    def __str__(self):
        is_even = len(set(self.sizes)) == 1
        sizes = (
            f"{len(self.sizes)} x {self.sizes[0]}" if is_even else "/".join(map(str, self.sizes))
        )
        parts = {
            sizes: True,
            self.link: self.link != "logit",
            f"effect {self.effect}": self.effect != 0.7,
            f"{self.n_features} features": self.n_features != 3,
            f"counts of deviation {self.deviation}": self.weights == "counts",
            f"weights of deviation {self.deviation}": self.weights == "sampling",
            f"correlation {self.correlation}": self.correlation,
        }
        return ", ".join(part for part, applies in parts.items() if applies)


UNWEIGHTED = [
    Setting((25,) * 4, runs=3000),
    Setting((125,) * 4),
    Setting((125,) * 4, link="probit"),
    Setting((125,) * 4, link="cloglog"),
    Setting((10,) * 3, runs=2000),
    Setting((5, 500, 20)),
    Setting((20,) * 10),
    Setting((5,) * 10),
    Setting((30,) * 3, effect=8, runs=2000),
    Setting((30,) * 3, effect=20),
    Setting((25,) * 4, weights="counts", deviation=2),
]
MANY_FEATURES = [
    Setting((34,) * 3, effect=1.5, n_features=8, runs=3000),
    Setting((34,) * 3, effect=1.5, n_features=20),
    Setting((5, 500, 20), effect=1, n_features=12),
]
WEIGHTED = [
    Setting((125,) * 4, weights="sampling", deviation=0.5),
    Setting((25,) * 4, weights="sampling", deviation=1),
    Setting((125,) * 4, weights="sampling", deviation=2),
    Setting((100,) * 3, weights="sampling", deviation=1, correlation=0.7, runs=3000),
    Setting((100,) * 3, weights="sampling", deviation=1.5, correlation=0.5, runs=3000),
    Setting((5, 500, 20), weights="sampling", deviation=1.5),
    Setting((20,) * 10, weights="sampling", deviation=1.5),
    Setting((30,) * 3, effect=8, weights="sampling", deviation=1),
]
# Their worst coverage or level is within chance of its target at 1000 runs.
BORDERLINE = [UNWEIGHTED[i] for i in (1, 3, 5, 6)]


def share(events, is_known):
    """Return how often each column's event happened, among the runs that gave a figure."""
    return (events & is_known).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)


def intervals(setting, rng):
    """Return the worst plain Wald coverage, then the default's figures."""
    tables, truth, d = [], np.r_[setting.coef, setting.cuts], setting.n_features
    for _ in range(setting.runs):
        X, y, arguments = setting.draw(rng)
        summary = setting.model().fit(X, y, **arguments).summary()
        tables.append(summary.to_frame().assign(standard_error=summary.standard_errors).iloc[:, :6])
    estimate, error, _, pvalue, low, high = np.transpose(tables, (2, 0, 1))
    is_known = ~np.isnan(low)

    def pooled(by_parameter):  # The features without effect are alike.
        return np.r_[by_parameter[:2], by_parameter[2:d].mean(), by_parameter[d:]]

    plain = pooled(share(np.abs(estimate - truth) <= 1.96 * error, is_known))
    covered = pooled(share((low <= truth) & (truth <= high), is_known))
    level, width = (
        pooled(share(pvalue < 0.05, is_known))[2],
        np.nanmedian((high - low) / error) / 3.92,
    )
    return (
        plain.min(),
        covered[:3].min(),
        covered[3:].min(),
        covered.mean(),
        level,
        width,
        1 - is_known.mean(),
    )


def likelihood_ratios(setting, rng):
    """Return the worst term's rejections by chi-squared alone and as reported, and the withheld."""
    found = []
    for _ in range(setting.runs):
        X, y, arguments = setting.draw(rng)
        test = setting.model().proportional_odds_test(X, y, **arguments)
        found.append([test.to_frame().standard_pvalue, test.pvalues])
    plain, reported = np.swapaxes(found, 0, 1)
    levels = [share(p < 0.05, ~np.isnan(p)).max() for p in (plain, reported)]
    return *levels, np.isnan(reported).mean()


def power(n, rng):
    """Return the same rejections when a binary feature moves the outer thresholds apart."""
    found = []
    for _ in range(POWER_RUNS):
        X = np.column_stack([rng.normal(size=n), rng.integers(0, 2, n)])
        cuts = CUTS + np.outer(X[:, 1], [-5, 0, 5]) / n**0.5
        y = ((0.7 * X[:, 0] + rng.logistic(size=n))[:, None] > cuts).sum(axis=1)
        test = OrdinalLogistic().proportional_odds_test(X, y)
        found.append([test.to_frame().standard_pvalue.iloc[1], test.pvalues[1]])
    return np.mean(np.less(found, 0.05), axis=0)


def publish(name, header, settings, found):
    rows = [[s, s.runs, *(f"{x:.3f}" for x in row)] for s, row in zip(settings, found, strict=True)]
    _publish.settings(name, ["Setting", "Runs", *header], rows)


def coverage():
    settings = [replace(s, runs=5000) if s in BORDERLINE else s for s in UNWEIGHTED]
    settings += MANY_FEATURES + WEIGHTED
    found = simulate(intervals, [(setting,) for setting in settings])
    header = ["Wald coverage", "Coverage: coefficients", "Coverage: thresholds", "Mean coverage"]
    header += ["Level", "Width ratio", "Withheld"]
    publish("ordinal-coverage", header, settings, found)
    print(f"Mean coverage {np.mean(found, axis=0)[3]:.3f}")


def levels():
    found = simulate(likelihood_ratios, [(setting,) for setting in UNWEIGHTED])
    publish("ordinal-levels", ["Chi-squared alone", "Level", "Withheld"], UNWEIGHTED, found)
    sizes = [100, 500]
    found = simulate(power, [(n,) for n in sizes])
    rows = [[n, *(f"{x:.3f}" for x in row)] for n, row in zip(sizes, found, strict=True)]
    _publish.settings("ordinal-power", ["Cases", "Chi-squared alone", "Power"], rows)


def draw(rng, n):
    X = np.column_stack([rng.normal(size=n), rng.integers(0, 2, n)])
    return X, np.searchsorted(CUTS, X @ COEF + rng.logistic(size=n))


def brant_statistics(X, y):
    """Return Brant's joint statistic for a stack of samples, without the package's code."""
    design = np.dstack([np.ones(y.shape), X])

    def products(weights):
        return (design.swapaxes(1, 2) * weights[:, None]) @ design

    chances, inverses, slopes = [], [], []
    for k, cut in enumerate(CUTS):
        beta = np.r_[-cut, COEF][:, None]
        for _ in range(5):  # Newton's steps, from the truth.
            p = expit(design @ beta)[..., 0]
            inverse = np.linalg.inv(products(p * (1 - p)))
            beta = beta + inverse @ (design.swapaxes(1, 2) @ ((y > k) - p)[..., None])
        chances.append(p)
        inverses.append(inverse[:, 1:])
        slopes.append(beta[:, 1:, 0])

    def block(j, k):
        shared = products(chances[max(j, k)] - chances[j] * chances[k])
        return inverses[j] @ shared @ inverses[k].swapaxes(1, 2)

    cuts = range(len(CUTS))
    covariance = np.block([[block(j, k) for k in cuts] for j in cuts])
    contrast = np.kron(np.diff(np.eye(len(CUTS)), axis=0), np.eye(len(COEF)))
    gaps = (np.hstack(slopes) @ contrast.T)[..., None]
    return (gaps * np.linalg.solve(contrast @ covariance @ contrast.T, gaps)).sum(axis=(1, 2))


def brant_level():
    """Measure Brant's joint test closely, checking the fast statistic against the package's."""
    rng, statistics, gaps = np.random.default_rng(5), [], []
    for batch in range(BRANT_BATCHES):
        samples = [draw(rng, 500) for _ in range(BRANT_BATCH)]
        found = brant_statistics(*map(np.array, zip(*samples, strict=True)))
        statistics.extend(found)
        if batch % 6 == 0:
            X, y = samples[found.argmax()]
            options = {"method": "brant", "intervals": "standard"}
            test = OrdinalLogistic().proportional_odds_test(X, y, **options)
            gaps.append(abs(test.statistics[0] / found.max() - 1))
    pvalues = chdtrc((len(CUTS) - 1) * len(COEF), statistics)
    header = ["Runs", "Standard level", "Runs checked", "Largest relative gap in the statistic"]
    row = [len(pvalues), f"{np.mean(pvalues < 0.05):.3f}", len(gaps), f"{max(gaps):.0e}"]
    _publish.settings("ordinal-brant", header, [row])


if __name__ == "__main__":
    coverage()
    levels()
    brant_level()
