"""Coverage of the normal model's intervals, and the level of its tests."""

import warnings

import numpy as np
from scipy import special

from benchmarks import _publish
from benchmarks._designs import Independent
from benchmarks._settings import covers, normal_surface
from ordinalstats import trinormal
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.models import Gaussian
from ordinalstats.questions.cutpoints._search import youden_losses
from ordinalstats.sources.normal._thresholds import minimise_loss

RUNS = 1000
METHODS = ("auto", "wald")
Z = special.ndtri(0.975)


def shares(outcomes):
    return [f"{share:.3f}" for share in np.mean(outcomes, axis=0)]


def coverage(rng):
    rows = []
    for sizes, gap, deviations, box_cox in [
        ((10, 10), 3, (1, 1), False),
        ((5, 5, 5), 2, (1, 1, 1), False),
        ((10, 10, 10), 0, (1, 1, 1), False),
        ((10, 10, 10), 1, (1, 1, 1), False),
        ((10, 10, 10), 4, (1, 1, 1), False),
        ((100, 30, 10), 3, (1, 1.5, 2), False),
        ((50, 50, 50), 2.5, (1, 1, 1), False),
        ((10,) * 5, 2, (1,) * 5, False),
        ((5, 500, 20), 0, (1, 1, 1), False),
        ((5, 500, 20), 1, (1, 1, 1), False),
        ((5, 500, 20), 4, (1, 1, 1), False),
        ((20,) * 10, 0, (1,) * 10, False),
        ((20,) * 10, 1, (1,) * 10, False),
        ((20,) * 10, 4.5, (1,) * 10, False),
        ((5,) * 20, 0, (1,) * 20, False),
        ((20,) * 20, 0, (1,) * 20, False),
        ((10,) * 100, 0, (1,) * 100, False),
        ((5, 500, 20), 1, (1, 1, 1), True),
        ((20, 20, 20), 1, (1, 1, 1), True),
        ((20, 20, 20), 3, (1, 1, 1), True),
    ]:
        means, y = gap * np.arange(len(sizes)), np.repeat(range(len(sizes)), sizes)
        surface, outcomes = Gaussian(means, np.square(deviations)).surface([1]), []
        has_partial = len(sizes) == 3 and gap > 0
        part = has_partial and surface.partial_vus(0.5, 0.5)
        for _ in range(RUNS):
            x = rng.normal(means[y], np.take(deviations, y))
            fit = trinormal.fit(y, np.exp(x / 2) if box_cox else x, box_cox=box_cox)
            outcomes.append(
                [covers(fit.confidence_interval(method=m), surface.vus) for m in METHODS]
            )
            if has_partial:
                outcomes[-1].append(covers(fit.partial_vus(0.5, 0.5).confidence_interval(), part))
        scores = "log-normal, Box–Cox" if box_cox else "normal"  # noqa: RUF001
        rows.append(
            [Independent(sizes), scores, f"{surface.vus:.3g}", *[*shares(outcomes), "-"][:3]]
        )
    header = ["Classes", "Scores", "True VUS", "Coverage", "Wald coverage", "Coverage: partial VUS"]
    _publish.settings("trinormal-coverage", header, rows)


def cutpoints(rng):
    rows, means = [], np.array([0, 1.5, 3])
    best = minimise_loss(np.array([means, np.ones(3)]), youden_losses(3))
    for size, box_cox in [(20, False), (100, False), (50, True)]:
        y, outcomes, observe = np.repeat(range(3), size), [], np.exp if box_cox else np.array
        for _ in range(RUNS):
            found = trinormal.fit(y, observe(rng.normal(means[y])), box_cox=box_cox).cutpoints()
            errors = np.append(
                found.thresholds - observe(best.thresholds), found.value + best.loss - 1
            )
            outcomes.append(
                abs(errors) <= Z * np.append(found.standard_errors, found.value_standard_error)
            )
        rows.append([size, "yes" if box_cox else "no", *shares(outcomes)])
    header = ["Cases a class", "Box-Cox"]
    header += [f"Coverage: {x}" for x in ("first cut", "second cut", "Youden's index")]
    _publish.settings("trinormal-cutpoints", header, rows)


def levels(rng):
    rows = []
    for sizes, gap, correlation, box_cox in [
        ((20, 20, 20), 1, 0.0, False),
        ((20, 20, 20), 1, 0.9, False),
        ((20, 20, 20), 2.5, 0.9, False),
        ((100, 30, 10), 1, 0.5, False),
        ((5, 500, 20), 1, 0.5, False),
        ((30,) * 10, 1, 0.5, False),
        ((20, 20, 20), 1, 0.9, True),
    ]:
        y, outcomes = np.repeat(range(len(sizes)), sizes), []
        observe = np.exp if box_cox else np.array
        for _ in range(RUNS):
            noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], len(y)).T
            markers = dict(zip("ab", observe(gap * y + noise), strict=True))
            useless = trinormal.fit(y, observe(noise[0]), box_cox=box_cox)
            tests = [trinormal.compare(y, markers, box_cox=box_cox)]
            tests += [
                trinormal.compare_surfaces(y, markers, box_cox=box_cox, method=m) for m in METHODS
            ]
            tests += [useless.surface_test(method=m) for m in METHODS]
            outcomes.append([test.pvalue < 0.05 for test in tests])
        rows.append(
            [Independent(sizes), gap, correlation, "yes" if box_cox else "no", *shares(outcomes)]
        )
    header = ["Classes", "Gap", "Correlation", "Box-Cox", "Level: compare"]
    header += [
        f"{x}: {test}"
        for test in ("compare_surfaces", "surface_test")
        for x in ("Level", "Wald level")
    ]
    _publish.settings("trinormal-levels", header, rows)


def differences(rng):
    rows = []
    for sizes, gaps, correlation in [
        ((30,) * 3, (1.2, 0.7), 0.5),
        ((30,) * 3, (4, 3), 0.5),
        ((10,) * 3, (4, 2), 0.9),
        ((5, 500, 20), (2.5, 1), 0.5),
        ((20,) * 10, (1, 0), 0.0),
        ((20,) * 10, (3, 2), 0.9),
        ((20,) * 10, (1.03, 1), 0.99),
        ((10,) * 20, (2, 1), 0.5),
    ]:
        design, outcomes = Independent(sizes), []
        truths = [normal_surface(len(sizes), gap).vus for gap in gaps]
        for _ in range(RUNS):
            y, (a, b), _ = design.draw(rng, 2)
            x = np.outer(gaps, y) + np.array([a, correlation * a + np.sqrt(1 - correlation**2) * b])
            pairs = [
                trinormal.compare(y, dict(enumerate(x)), method=m).pairs.iloc[0] for m in METHODS
            ]
            outcomes.append(
                [covers(pair, truths[0] - truths[1]) for pair in pairs]
                + [pair.pvalue < 0.05 for pair in pairs]
            )
        rows.append([design, ", ".join(f"{v:.3f}" for v in truths), correlation, *shares(outcomes)])
    header = ["Coverage", "Wald coverage", "Power", "Wald power"]
    _publish.settings(
        "trinormal-differences", ["Classes", "True VUS", "Correlation", *header], rows
    )


def omnibus_levels(rng):
    rows = []
    for n_markers, sizes, gap, correlation in [
        (3, (10, 10, 10), 1, 0.5),
        (3, (20, 20, 20), 1, 0.9),
        (3, (20, 20, 20), 2.5, 0.5),
        (3, (100, 30, 10), 1, 0.5),
        (3, (5, 500, 20), 1, 0.5),
        (5, (20, 20, 20), 1, 0.0),
    ]:
        y, outcomes = np.repeat(range(3), sizes), []
        for _ in range(RUNS):
            common, own = rng.normal(size=len(y)), rng.normal(size=(n_markers, len(y)))
            noise = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
            markers = dict(enumerate(gap * y + noise))
            outcomes.append(
                [trinormal.compare(y, markers, method=m).pvalue < 0.05 for m in METHODS]
            )
        rows.append([n_markers, sizes, gap, correlation, *shares(outcomes)])
    header = ["Markers", "Class sizes", "Gap", "Correlation", "Level", "Wald level"]
    _publish.settings("trinormal-omnibus", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", OrdinalStatsWarning)
    for seed, study in enumerate([coverage, cutpoints, levels, omnibus_levels, differences]):
        study(np.random.default_rng(seed))
