"""The second paper's definitions: thresholds and calibrations, of a law and of a sample."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy.stats import norm

from ordinalstats import transfer
from ordinalstats.models import Gaussian
from proofs_checks._exact import Row
from proofs_checks._registry import Claim, Grade, Verdict
from proofs_checks._run import Run
from proofs_checks._transfer_exact import Scored, cases

_ROWS = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4)), min_size=2, max_size=10)
_SAMPLES = st.builds(
    lambda rows, c: Scored.of([1] * len(rows), [y for y, _ in rows], [s for _, s in rows], c),
    _ROWS,
    st.sampled_from(["1/2", "1/4", "9/10"]),
).filter(lambda sample: 0 < sample.p < 1)

AA = Claim(
    id="NA-AA",
    title="Laws of the score that are allowed",
    statement="The law of the score f(X) is discrete, continuous, or mixed with finitely many "
    "atoms.",
    hypotheses="Two classes. Throughout this paper η(x) = P(positive | x), p = E η is in (0, 1), "
    "a regret is an error less the least possible, and R = 2p(1-p)·regret_rank.",
    verdict=Verdict.DEFINITION,
)


@AA.check(
    Grade.NUMERICAL,
    "On two normal classes, `population` finds the closed-form error of the best threshold for a "
    "discrete, a continuous and a mixed score.",
    control="A threshold can cut through an atom of the mixed score.",
)
def _three_kinds_of_law(run: Run) -> None:
    model = Gaussian([0, 1], 1)
    for rule, cut in [
        (lambda X: (X[:, 0] > 0) * 1.0, 0.0),
        (lambda X: X[:, 0], 0.5),
        (lambda X: np.maximum(X[:, 0], 1), run.pick(1.0, control=0.5)),
    ]:
        expected = (norm.sf(cut) + norm.cdf(cut - 1)) / 4
        run.close(transfer.population(model, rule).cost_error(), expected, tolerance=1e-7)


D3 = Claim(
    id="NA-D3",
    title="Best threshold of a score",
    statement="Thresh minimises er_c = (1-c)·P(false negative) + c·P(false positive) over the "
    "rules 1{f > t} and 1{f ≥ t}, with t in [-∞, ∞].",
    hypotheses="NA-AA, and a cost c in (0, 1).",
    verdict=Verdict.DEFINITION,
)


@D3.check(
    Grade.EXACT,
    "The threshold of `population` reaches, and reports, the least error among all cuts.",
    control="It is best for the cost 1 - c.",
)
def _best_threshold(run: Run) -> None:
    def test(case: Scored) -> None:
        truth, c = case.population(), run.pick(case.c, control=1 - case.c)
        found = truth.threshold(float(case.c))
        calls = found.predict(case.floats) == 2
        run.require(case.cost_error(list(calls), c) == case.least_cost(c), case)
        run.close(found.error, case.least_cost(c), case)
        run.close(truth.cost_regret(float(case.c)), case.threshold_regret, case)

    run.for_all(cases(), test, count=60)


D5 = Claim(
    id="NA-D5",
    title="Threshold chosen on a sample",
    statement="The sample threshold minimises the empirical er_c of 1{f > t}. There are at most "
    "n + 1 cuts, and none is inside a tie.",
    hypotheses="A sample of n cases, and a cost c in (0, 1).",
    verdict=Verdict.DEFINITION,
)


@D5.check(
    Grade.EXACT,
    "`optimal_threshold` reaches, and reports, the least empirical error among all cuts.",
    control="It does as well as a cut that may split tied scores.",
)
def _sample_threshold(run: Run) -> None:
    def test(sample: Scored) -> None:
        labels = list(map(int, sample.eta))
        found = transfer.optimal_threshold(labels, sample.floats, cost=float(sample.c))
        split = sample.scored_by([2 * s + y for s, y in zip(sample.f, labels, strict=True)])
        best = run.pick(sample, control=split).least_cost(sample.c)
        calls = [s > found.threshold for s in sample.floats]
        run.require(sample.cost_error(calls, sample.c) == best, sample)
        run.require(found.predict(sample.floats).tolist() == calls, sample)
        run.close(found.error, best, sample)

    run.for_all(_SAMPLES, test, count=100)


D9 = Claim(
    id="NA-D9",
    title="Calibrated probabilities",
    statement="A probability q(x) is calibrated if E[η | q] = q.",
    hypotheses="q takes values in [0, 1].",
    verdict=Verdict.DEFINITION,
)


@D9.check(
    Grade.EXACT,
    "`calibrate` leaves a probability unchanged exactly when it is calibrated.",
    control="Calibration means q = η.",
)
def _calibrated(run: Run) -> None:
    def test(drawn: Scored) -> None:
        for case in (drawn, drawn.conditioned):
            fitted = transfer.calibrate(**case.weighted_sample)(case.floats)
            is_unchanged = np.abs(fitted - case.floats).max() < 1e-13
            target = run.pick(case.conditioned.f, control=case.eta)
            run.require(is_unchanged == (case.f == target), case)

    run.for_all(cases(), test, count=60)


D12 = Claim(
    id="NA-D12",
    title="Best calibration of a score",
    statement="Cal minimises the squared error of g(f) over the increasing maps g into [0, 1]. "
    "Increasing is to be read weakly.",
    hypotheses="NA-AA; f has range [a, b], a mixed law has no atom at a or b, and "
    "P(positive | f = t) is square-integrable.",
    verdict=Verdict.DEFINITION,
)


@D12.check(
    Grade.EXACT,
    "The calibration of `population` is monotone and meets the conditions for a minimum: its "
    "residual is orthogonal to itself and to constants, and has no positive mean above any cut. "
    "Thresholding it at c is as good as Thresh.",
    control="E[η | f], which need not be monotone, is that calibration.",
)
def _best_calibration(run: Run) -> None:
    def test(case: Scored) -> None:
        best, truth = run.pick(case.calibrated, control=case.conditioned), case.population()
        run.close(truth.calibration()(case.floats), best.floats, case)
        run.close(truth.squared_error(), best.squared_error, case)
        in_order = [q for _, q in sorted(zip(case.f, best.f, strict=True))]
        run.require(in_order == sorted(in_order), case)

        def against(values: Row) -> Fraction:
            return case.mean((e - q) * v for e, q, v in zip(case.eta, best.f, values, strict=True))

        run.require(against(best.f) == against(case.cuts[0]) == 0, case)
        run.require(max(map(against, case.cuts)) <= 0, case)
        run.require(case.cost_regret([q > case.c for q in best.f]) == case.threshold_regret, case)

    run.for_all(cases(), test, count=80)


D15 = Claim(
    id="NA-D15",
    title="Calibration fitted on a sample",
    statement="The sample calibration minimises the empirical squared error over the increasing "
    "maps: merge equal scores, pool adjacent violators, and interpolate monotonically.",
    hypotheses="A sample of n cases.",
    verdict=Verdict.DEFINITION,
)


@D15.check(
    Grade.EXACT,
    "`calibrate` equals the max-min formula of isotonic regression at the sample's scores, is "
    "linear between them, and constant beyond them.",
    control="Equal scores need not be merged first.",
)
def _sample_calibration(run: Run) -> None:
    def test(sample: Scored) -> None:
        labels = list(map(int, sample.eta))
        found = transfer.calibrate(labels, sample.floats)
        split = sample.scored_by([2 * s + y for s, y in zip(sample.f, labels, strict=True)])
        fitted = run.pick(sample, control=split).calibrated.floats
        run.close(found(sample.floats), fitted, sample)
        knots, values = np.unique([sample.floats, fitted], axis=1)
        grid = np.arange(-1, 5.5, 0.25)
        run.close(found(grid), np.interp(grid, knots, values), sample)

    run.for_all(_SAMPLES, test, count=100)
