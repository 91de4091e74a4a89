"""The classifier of least absolute error, and when it thresholds the regression function."""

from collections.abc import Callable
from fractions import Fraction
from itertools import permutations, product

import z3

from proofs_checks._cases import mlr_models
from proofs_checks._exact import Finite, Row
from proofs_checks._likelihood_ratios import BREAKS_CORRECTION, refute, same_sign
from proofs_checks._registry import Claim, Grade, Verdict
from proofs_checks._run import Run

X6 = Claim(
    id="CRV-X6",
    title="Least absolute error by thresholding η",
    statement="The classifier of least mean absolute error thresholds the regression function η.",
    hypotheses="None is printed (section 5.4).",
    verdict=Verdict.FALSE,
    correction="The best classifier is a median of Y given x, which need not follow η. Under MLR "
    "the lowest median is a non-decreasing function of η. The thresholds then lie in [1, K] rather "
    "than (0, 1), depend on the law, and may coincide.",
)


def _error_at(posterior: Row, label: int) -> Fraction:
    return sum((abs(y - label) * q for y, q in enumerate(posterior, start=1)), Fraction(0))


def _thresholds_eta(model: Finite, labels: Row) -> bool:
    pairs = permutations(model.points, 2)
    return all(labels[x] <= labels[y] for x, y in pairs if model.eta[x] <= model.eta[y])


@X6.check(
    Grade.WITNESS,
    "Two equally likely points with posteriors (2/5, 3/5, 0) and (3/5, 0, 2/5): the best "
    "thresholding has error 7/10, the medians 3/5.",
    control=BREAKS_CORRECTION,
)
def _medians_against_means(run: Run) -> None:
    model = Finite.of([[2, 3], [3, 0], [0, 2]], [5, 3, 2])
    errors = {
        labels: sum(model.mu[x] * _error_at(model.posterior[x], labels[x]) for x in model.points)
        for labels in product([1, 2, 3], repeat=2)
    }
    best = min(errors.values())
    thresholded = min(e for labels, e in errors.items() if _thresholds_eta(model, labels))
    run.require((thresholded, best) == (Fraction(7, 10), Fraction(3, 5)))
    run.require(errors[tuple(model.library.median_class([0, 1]))] == best)
    refute(run, printed=thresholded == best, corrected=thresholded == best or not model.has_mlr)


@X6.check(
    Grade.PROVED,
    "For every K (z3): moving the label from j - 1 to j changes the error by -1 if Y ≥ j and by +1 "
    "otherwise; and if all tails move one way, each is a non-decreasing function of their sum.",
    control="Each tail follows the sum even if the others move the other way.",
    unchecked_step="So the lowest best label is the number of j with P(Y ≥ j | x) > 1/2, while η "
    "is the sum of these tails. Under MLR they move one way (CRV-L2).",
)
def _median_follows_mean(run: Run) -> None:
    y, j = z3.Ints("y j")
    run.prove([], z3.Abs(y - j) - z3.Abs(y - (j - 1)) == z3.If(y >= j, -1, 1))
    tail, tail2, others, others2 = z3.Reals("tail tail2 others others2")
    together = run.pick([same_sign([tail2 - tail, others2 - others])], control=[])
    run.prove([*together, tail + others <= tail2 + others2], tail <= tail2)


@X6.check(
    Grade.EXACT,
    "Under MLR the library's median_class is the lowest best label, and thresholds η.",
    control="So is η rounded to the nearest class.",
)
def _library_median(run: Run) -> None:
    classify: Callable[[Finite], list[int]] = run.pick(
        lambda model: model.library.median_class(list(model.points)).tolist(),
        control=lambda model: [round(eta) for eta in model.eta],
    )

    def test(model: Finite) -> None:
        labels = classify(model)
        for label, posterior in zip(labels, model.posterior, strict=True):
            errors = [_error_at(posterior, k + 1) for k in model.classes]
            run.require(label == 1 + errors.index(min(errors)), model)
        run.require(_thresholds_eta(model, labels), model)

    run.for_all(mlr_models((2, 5)), test, count=60)
