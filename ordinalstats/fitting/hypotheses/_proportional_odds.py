"""Tests of the assumption that a term has the same effect at every threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from ordinalstats._inputs import preview
from ordinalstats._notes import Note, Notes, announce
from ordinalstats._typing import Indices
from ordinalstats.errors import DegenerateDataError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting.engine._fit import LinkFit, start_values
from ordinalstats.fitting.engine._likelihood import LinkLikelihood
from ordinalstats.fitting.engine._predictors import Predictors
from ordinalstats.fitting.hypotheses._nested import (
    NO_FIT,
    Test,
    nested_test,
    no_test_note,
    ratio_test,
)
from ordinalstats.fitting.hypotheses._test_result import ProportionalOddsTest
from ordinalstats.fitting.mixed._fit import MixedFit


class TermTests(NamedTuple):
    """A test for each term, and what there is to say of them."""

    method: str
    tests: dict[str, Test]
    notes: list[Note | None]

    def result(self, link: str, notes: Sequence[Note], **record: Any) -> ProportionalOddsTest:
        """Warn of the tests' own notes, and return them with those of the fit."""
        announce(self.notes)
        scored = [name for name, test in self.tests.items() if test.test == "score"]
        finding = (
            "The data are sparse, so the standard statistic alone would reject too often. For "
            f"{preview(scored)} the score statistic is smaller, and takes its place."
        )
        return ProportionalOddsTest(
            method=self.method,
            link=link,
            notes=Notes([*notes, *self.notes, Note("sparse_data", finding) if scored else None]),
            _tests=self.tests,
            **record,
        )


def kept_terms(fit: LinkFit, terms: Mapping[str, Indices]) -> dict[str, Indices]:
    """Keep the location columns that have a coefficient, and the terms that have such columns."""
    kept = fit.predictors.split(fit.is_estimated)[1]
    found = {name: columns[kept[columns]] for name, columns in terms.items() if kept[columns].any()}
    if fit.likelihood.n_cuts < 2 or not found:
        raise DegenerateDataError(
            "A test of proportional odds needs three or more classes and a column that varies."
        )
    return found


def free_each_term(
    fit: LinkFit,
    given: Mapping[str, Indices],
    contained: Mapping[str, Indices] | None = None,
    intervals: Intervals = "auto",
) -> TermTests:
    """Give each term in turn its own effect at each threshold. A term lists its columns.

    The columns that an interaction contains are free in both models, or its test would depend on
    the reference levels.
    """
    terms, predictors, tests = kept_terms(fit, given), fit.predictors, {}
    is_plain = not (fit.is_sampled or isinstance(fit, MixedFit))

    def freed(columns: Indices) -> LinkFit:
        nominal = np.hstack([predictors.nominal, predictors.location[:, columns]])
        return fit.refit(replace(predictors.without("location", columns), nominal=nominal))

    for name, columns in terms.items():
        within = (contained or {}).get(name, columns[:0])
        null, free = freed(within) if len(within) else fit, freed(np.r_[within, columns])
        tests[name] = (_plain_test if is_plain else nested_test)(null, free, intervals)
    note = no_test_note(list(tests), np.array([test.statistic for test in tests.values()]), NO_FIT)
    return TermTests("wald" if fit.is_sampled else "lrt", tests, [note])


def _plain_test(null: LinkFit, free: LinkFit, intervals: Intervals) -> Test:
    df = free.likelihood.size - null.likelihood.size
    if not (df and free.is_identified and (null.converged or null.predictors.nominal.size)):
        return Test.withheld(df)
    before, after = (fit.loglik if fit.is_sound else _loglik_in_order(fit) for fit in (null, free))
    statistic = float(np.maximum(2 * (after - before), 0))
    return (
        Test.withheld(df) if np.isnan(statistic) else ratio_test(statistic, null, free, intervals)
    )


def _loglik_in_order(fit: LinkFit) -> float:
    """Maximise again, keeping every row's thresholds in order.

    Crossed thresholds mean negative probabilities and an inflated likelihood. Cases of every
    middle class at the corners of the data, with vanishing weight, act as a barrier.
    """
    likelihood = fit.likelihood
    whitened, codes = likelihood.predictors, fit.cases.codes[likelihood.rows]
    if whitened.nominal.shape[1] == 1:
        rows = np.array([whitened.nominal.argmin(), whitened.nominal.argmax()])
    else:
        rows = np.unique(fit.predictors.nominal[likelihood.rows], axis=0, return_index=True)[1]
    middle = np.repeat(np.arange(1, likelihood.n_cuts), len(rows))
    corners = Predictors.of(
        np.zeros((len(middle), whitened.location.shape[1])),
        nominal=np.tile(whitened.nominal[rows], (likelihood.n_cuts - 1, 1)),
        scale=np.zeros((len(middle), whitened.scale.shape[1])),
    )
    parts = {f.name: [getattr(p, f.name) for p in (whitened, corners)] for f in fields(Predictors)}
    both = Predictors(**{name: np.concatenate(pair) for name, pair in parts.items()})
    shares = likelihood.weights
    start = start_values(fit.link, whitened, np.bincount(codes, shares), shares)
    for barrier in 10.0 ** -np.arange(2, 9):
        weights = np.r_[shares, np.full(len(middle), barrier)]
        padded = LinkLikelihood(fit.link, both, np.r_[codes, middle], weights)
        maximum = padded.maximize(start, fit.max_iter)
        start = maximum.parameters
    return fit.weights.sum() * likelihood.evaluate(start)[0] if maximum.converged else np.nan
