"""A screen's level in the far tail, its false discovery rate, and coverage in either direction."""

import sys
import warnings

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.stats import norm

import ordinalstats as ost
from benchmarks import _publish

FALLS = [0.25, 0.5, 1, 2]
LEVELS = (1e-2, 1e-3, 1e-4)
IN_A_SCREEN = 100_000
EITHER = {"direction": "either"}
PERMUTED = {"n_permutations": 199_999}


def normal(rng, y, n_markers):
    return rng.normal(size=(len(y), n_markers))


def rounded(rng, y, n_markers):
    return normal(rng, y, n_markers).round()


def mostly_zero(rng, y, n_markers):
    return np.maximum(normal(rng, y, n_markers) - 0.84, 0)


def quartiles(rng, y, n_markers):
    return rng.permuted(np.tile(np.arange(len(y))[:, None] % 4, n_markers), axis=0)


def tied_with_gaps(rng, y, n_markers):
    X = rounded(rng, y, n_markers)
    return np.where(rng.random(X.shape) < 0.05, np.nan, X)


def wider_first_class(rng, y, n_markers):
    return normal(rng, y, n_markers) * np.where(y == 0, 3, 1)[:, None]


def in_pairs(rng, y, n_markers):
    return normal(rng, y, n_markers) + normal(rng, y[::2], n_markers).repeat(2, axis=0)


SCORES = {
    in_pairs: "clusters of two",
    normal: "no ties",
    rounded: "rounded to 1 SD",
    mostly_zero: "80% zeros",
    quartiles: "four equal levels",
    tied_with_gaps: "rounded, 5% missing",
    wider_first_class: "first class 3 times as wide",
}
DEFAULT_NULLS = [
    ((20, 20), normal, {}),
    ((50, 50), normal, {}),
    ((20, 80), normal, {}),
    ((20, 80), mostly_zero, {}),
    ((20, 80), wider_first_class, {}),
    ((20, 20, 20), normal, {}),
    ((50, 50, 50), normal, {}),
    ((20, 20, 80), normal, {}),
    ((20, 80, 20), normal, {}),
    ((20, 20, 20), rounded, {}),
    ((20, 20, 80), mostly_zero, {}),
    ((20,) * 4, normal, {}),
    ((20,) * 6, normal, {}),
    ((20, 20, 20), normal, EITHER),
    ((20, 20, 80), rounded, EITHER),
    ((20,) * 4, normal, EITHER),
]
HARD_NULLS = [
    ((200, 20, 200), normal, {}, 1_000_000),
    ((20, 200, 200), normal, {}, 1_000_000),
    ((60, 180), mostly_zero, {}, 1_000_000),
    ((30, 100, 300), mostly_zero, {}, 1_000_000),
    ((200, 40, 40, 100), mostly_zero, {}, 1_000_000),
    ((40, 40, 40), normal, {"sample_weight": np.tile([1, 1, 2, 5], 30)}, 1_000_000),
    ((40, 40, 40), in_pairs, {"cluster": np.arange(120) // 2}, 1_000_000),
]
PERMUTED_NULLS = [
    ((20, 20, 20), normal, PERMUTED, 1_000_000),
    ((20, 20, 80), quartiles, PERMUTED, 1_000_000),
    ((20,) * 4, normal, PERMUTED | EITHER, 1_000_000),
    ((20, 20, 20), tied_with_gaps, {"n_permutations": 19_999}, 20_000),
]


def labels(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def written(sizes):
    return ", ".join(map(str, sizes))


def level_row(sizes, draw, options, n_markers=2_000_000):
    rng, y = np.random.default_rng(0), labels(sizes)
    hits, above = np.zeros(len(LEVELS)), 0
    step = min(n_markers, IN_A_SCREEN)
    for _ in range(n_markers // step):
        result = ost.screen(y, draw(rng, y, step), nan_policy="omit", rng=rng, **options)
        frame = result.to_frame()
        hits += [(frame.pvalue <= level).sum() for level in LEVELS]
        above += ((frame.pvalue <= LEVELS[-1]) & (frame.vus > result.chance)).sum()
    ratios = [*(hits / LEVELS), above / LEVELS[-1]]
    scores = SCORES[draw] + (", weights 1 to 5" if "sample_weight" in options else "")
    row = [written(sizes), scores, result.direction, f"{n_markers:,}"]
    row += [f"{ratio / n_markers:.2f}" for ratio in ratios]
    print(row, file=sys.stderr, flush=True)
    return row


def true_vus(means):
    grid, in_order = np.linspace(-15, 30, 45_001), 1
    for mean in means:
        in_order = cumulative_trapezoid(in_order * norm.pdf(grid, mean), grid, initial=0)
    return min(in_order[-1], 1)


def coverage_row(sizes, n_markers=20_000):
    rng, y, cells = np.random.default_rng(0), labels(sizes), []
    steps = np.arange(len(sizes))
    for means in (0 * steps, 0.15 * steps, 0.5 * steps, -steps, 3 * steps, 1 * (steps == 1)):
        rising, falling = true_vus(means), true_vus(means[::-1])
        frame = ost.screen(y, normal(rng, y, n_markers) + means[y, None], **EITHER).to_frame()
        true = np.where(frame.direction == "increasing", rising, falling)
        cells.append(f"{((frame.low <= true) & (true <= frame.high)).mean():.3f}")
    return [written(sizes), *cells]


def discovery_row(sizes, correlation, n_real, options, zeros=False, n_screens=200, n_markers=2000):
    rng, y, shares, found = np.random.default_rng(0), labels(sizes), [], []
    for _ in range(n_screens):
        shared = normal(rng, y, n_markers // 100).repeat(100, axis=1)
        X = correlation**0.5 * shared + (1 - correlation) ** 0.5 * normal(rng, y, n_markers)
        is_real = rng.permutation(n_markers) < n_real
        X[:, is_real] += 1.5 * y[:, None] / y.max()
        X = np.maximum(X - 0.84, 0) if zeros else X
        named = ost.screen(y, X, rng=rng, **options).discoveries().index.to_numpy(dtype=int)
        shares.append((~is_real[named]).sum() / max(len(named), 1))
        found.append(is_real[named].sum())
    test = "permutation" if "n_permutations" in options else "default"
    classes = written(sizes) + ("; 80% zeros" if zeros else "")
    setting = [classes, options.get("direction", "increasing"), test, correlation, n_real]
    rate = [f"{np.mean(shares):.3f}", f"{np.std(shares) / n_screens**0.5:.3f}"]
    return [*setting, *rate, f"{np.mean(found) / n_real:.2f}" if n_real else "-"]


def levels(name, nulls):
    header = ["Class sizes", "Scores", "Direction", "Markers"]
    header += [f"Ratio: {level}" for level in ("0.01", "0.001", "0.0001", "0.0001, above chance")]
    _publish.settings(name, header, [level_row(*null) for null in nulls])


def coverage():
    shifts = ["0", "0.15", "0.5", "-1", "3", "1 in the second class alone"]
    header = ["Class sizes", *(f"Coverage: shift {shift}" for shift in shifts)]
    sizes = [(20, 20), (20, 80), (20, 20, 20), (20, 20, 80), (100,) * 3, (20,) * 4, (20,) * 6]
    _publish.settings("screen-coverage", header, [coverage_row(each) for each in sizes])


def reversed_row(sizes, n_markers=20_000):
    rng, y, cells = np.random.default_rng(0), labels(sizes), []
    for fall in FALLS:
        means = -fall * np.arange(len(sizes))
        true = true_vus(means)
        frame = ost.screen(y, normal(rng, y, n_markers) + means[y, None]).to_frame()
        covered = ((frame.low <= true) & (true <= frame.high)).mean()
        cells += [f"{covered:.3f}", f"{(frame.pvalue < 0.05).mean():.2f}"]
    return [written(sizes), *cells]


def reversed_markers():
    sizes = [(20, 20), (20,) * 3, (100,) * 3, (20,) * 4, (20,) * 5, (100,) * 5, (20,) * 6]
    header = [
        "Class sizes",
        *(f"{x}: fall {fall}" for fall in FALLS for x in ("Coverage", "Power")),
    ]
    _publish.settings("reversed-coverage", header, [reversed_row(each) for each in sizes])


def discoveries():
    three, permuted = (20, 20, 20), {"n_permutations": 49_999}
    settings = [
        ((20, 20), 0, 100, {}),
        ((20, 80), 0, 0, {}),
        (three, 0, 0, {}),
        (three, 0, 100, {}),
        (three, 0.7, 100, {}),
        (three, 0, 100, EITHER),
        (three, 0.7, 100, EITHER),
        ((20, 20, 80), 0.7, 100, {}),
        ((20,) * 4, 0, 100, {}),
        (three, 0, 100, permuted),
        (three, 0.7, 100, permuted | EITHER),
        ((60, 180), 0, 0, {}, True),
        ((60, 180), 0, 100, {}, True),
        ((20, 20, 80), 0, 0, {}, True),
        ((20, 20, 80), 0, 100, {}, True),
    ]
    header = ["Class sizes", "Direction", "p-values", "Correlation", "Real markers"]
    header += ["False discovery rate", "Its standard error", "Share of real ones found"]
    _publish.settings("screen-fdr", header, [discovery_row(*setting) for setting in settings])


PARTS = {
    "levels": lambda: levels("screen-levels", DEFAULT_NULLS),
    "hard": lambda: levels("screen-hard-levels", HARD_NULLS),
    "permutations": lambda: levels("screen-permutation-levels", PERMUTED_NULLS),
    "coverage": coverage,
    "reversed": reversed_markers,
    "discoveries": discoveries,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ost.errors.DegenerateDataWarning)
    for part in [name for name in sys.argv[1:] if name in PARTS] or PARTS:
        PARTS[part]()
