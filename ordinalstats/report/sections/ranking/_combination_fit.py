"""The markers and covariates combined by ordinal logistic regression."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._notes import Note, records
from ordinalstats.errors import InputError
from ordinalstats.regression._api import fit_columns
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._inference import BOTH, Verdict, by_both, pairs_of, tested
from ordinalstats.report._study import Study
from ordinalstats.report._words import DEFAULT

_REPEATS_FOR_A_DIFFERENCE = 5
_OF_A_TEST = ("pvalue", "test", "statistic", "df", "denominator_df")
_OF_A_GAIN = ("difference", "low", "high", "standard_error", "interval_method")
_WHY_REGRESSIONS_DIFFER = "In a regression, the default is corrected for few cases or clusters."
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
# The notes that bear on the cross-validated estimate, and not on the regression alone.
_ON_ESTIMATE = ("few_units", "no_standard_error", "seed_matters", "weights_like_counts")
_STRATA = Note(
    "strata_left_out",
    "The cross-validation leaves out the strata, so its intervals may be needlessly wide.",
)


class Combined:
    """The regression on all complete cases, and how it does on cases held out."""

    def __init__(self, study: Study, notes: list[Note]) -> None:
        from ordinalstats.rankers import OrdinalLogistic, cross_validated_vus

        X, y, design, self.n_dropped = _complete_rows(study)
        chosen, level = study.choices.intervals, study.choices.confidence_level
        fits = {
            m: _Regression(study, X, y, design | {"intervals": m}, notes if m == chosen else [])
            for m in BOTH
        }
        self.coefficients = fits[chosen].coefficients
        self.nonproportional = fits[chosen].nonproportional()
        self.verdicts = [
            Verdict(
                f"whether {name} adds to the others",
                None,
                {m: fits[m].tests[name] for m in BOTH},
                _WHY_REGRESSIONS_DIFFER,
            )
            for name in (X if X.shape[1] > 1 else ())
        ]
        for j, row in enumerate(self.coefficients):
            name = " ".join(filter(None, [row["marker"], row["level"]]))
            by_method = {m: fits[m].coefficients[j] for m in BOTH}
            self.verdicts.append(
                Verdict(
                    f"the odds ratio of {name}",
                    row["odds_ratio"],
                    by_method,
                    _WHY_REGRESSIONS_DIFFER,
                )
            )
        groups = design.pop("cluster", None)
        if (strata := design.pop("strata", None)) is not None:
            notes.append(_STRATA)
            if groups is not None:
                groups = pd.MultiIndex.from_arrays([strata, groups]).factorize()[0]
        self.are_clusters_whole = groups is not None
        model = OrdinalLogistic(order=list(study.order))
        options = {"X": X, "y": y, "groups": groups, "rng": study.choices.seed, **design}
        of_folds: list[Note] = []
        job = partial(cross_validated_vus, model, n_repeats="auto", **options)
        held_out = noting(job, of_folds)
        self.on_estimate = [note for note in records(held_out.notes) if note.code in _ON_ESTIMATE]
        told = {note.code for note in notes}
        for note in of_folds:  # Each fold reports its troubles anew, with other numbers.
            if note.code not in told or note.code == "other":
                notes.append(
                    note.after("In some fold of the cross-validation: ")
                    if note.code == "separation"
                    else note
                )
                told.add(note.code)
        by_method = {m: tested(held_out, level, m) for m in BOTH}
        self.verdicts.append(
            Verdict("the combination against chance", held_out.estimate, by_method)
        )
        limits = study.interval_of(held_out)
        self.record: dict[str, Any] = {
            "n": sum(held_out.class_counts.values()),
            "cross_validated_vus": held_out.estimate,
            "low": limits["low"],
            "high": limits["high"],
            "n_repeats": held_out.n_repeats,
            "seed_error": held_out.seed_error,
        } | limits
        self.additions: list[dict[str, Any]] = [
            {"name": name, "pvalue": None} | dict.fromkeys([*_OF_A_GAIN, "gain_pvalue"]) | test
            for name, test in fits[chosen].tests.items()
        ]
        if X.shape[1] > 1:
            self._measure_gains(study, model, options | {"confidence_level": level})

    def _measure_gains(self, study: Study, model: Any, options: dict[str, Any]) -> None:
        """Leave out each of the best few markers in turn, on the same folds."""
        from ordinalstats.rankers import compare_learners

        best = [row for row in self.additions if row["name"] in study.best_few]
        leading = [row for row in best if (row["pvalue"] or 0) >= 0]
        columns: dict[Any, Any] = {
            j: [name for name in options["X"] if name != row["name"]]
            for j, row in enumerate(leading)
        }
        learners = dict.fromkeys(["all", *columns], model)
        job = partial(compare_learners, learners, columns=columns, **options)
        if compared := attempt("", partial(job, n_repeats=_REPEATS_FOR_A_DIFFERENCE), []):
            pairs = {method: pairs_of(each) for method, each in by_both(compared).items()}
            for j, row in enumerate(leading):  # The first pairs are those with the whole model.
                pair = pairs[study.choices.intervals][j]
                row |= {key: pair[key] for key in _OF_A_GAIN} | {"gain_pvalue": pair["pvalue"]}
                by_method = {m: pairs[m][j] | {"adjusted_pvalue": None} for m in BOTH}
                question = f"the gain from {row['name']}"
                self.verdicts.append(Verdict(question, pair["difference"], by_method))


def _complete_rows(study: Study) -> tuple[pd.DataFrame, pd.Series, dict[str, Any], int]:
    """Match the columns by position. A graded marker counts by its levels' positions."""
    data = study.data
    markers = {name: _by_position(values) for name, values in data.markers.items()}
    X = pd.DataFrame(
        {
            n: c.cat.codes.where(c.notna()) if c.dtype == "category" else c
            for n, c in markers.items()
        }
    ).astype(float)
    if np.isinf(X).any(axis=None):
        raise InputError("A marker has infinite values, which a regression cannot take.")
    for name, values in data.covariates_beside(markers).items():
        column = _by_position(values)
        if column.dtype == object and pd.api.types.infer_dtype(column) in _NUMBERS:
            column = pd.to_numeric(column).astype(float)
        X[name] = (
            column if column.dtype.kind in "iuf" else column.astype("category").cat.as_unordered()
        )
    y, design = _by_position(data.labels), {k: _by_position(x) for k, x in data.design.items()}
    complete = pd.concat([X, y, *design.values()], axis=1).notna().all(axis=1).to_numpy()
    counts = design["counts"].to_numpy(dtype=float) if "counts" in design else np.ones(len(y))
    if "sample_weight" in design:  # A row of weight 0 takes no part, and so is not dropped.
        counts = counts * (design["sample_weight"].to_numpy(dtype=float) != 0)
    is_used = complete & (counts > 0)
    return (
        X[is_used],
        y[is_used],
        {k: x[is_used] for k, x in design.items()},
        int(counts[~complete].sum()),
    )


def _by_position(values: Any) -> pd.Series:
    return pd.Series(values).reset_index(drop=True)


class _Regression:
    """The coefficients and each column's test, by one method."""

    def __init__(
        self,
        study: Study,
        X: pd.DataFrame,
        y: pd.Series,
        options: dict[str, Any],
        notes: list[Note],
    ) -> None:
        self.fit = fit = noting(
            partial(fit_columns, y, X, order=list(study.order), **options), notes
        )
        alpha = 1 - study.choices.confidence_level
        ratios = attempt("The odds ratios' intervals are", partial(fit.odds_ratios, alpha), notes)
        tests = attempt("The tests of the predictors are", fit.term_tests, notes)
        table, location = fit.to_frame(alpha), fit._encoder.terms["location"]
        self.names = dict(zip([term.name for term in fit._encoder.whole_terms], X, strict=True))
        found = {} if tests is None else tests.to_dict("index")
        self.tests = {
            name: {key: found.get(term, {}).get(key) for key in _OF_A_TEST}
            for term, name in self.names.items()
        }
        self.coefficients: list[dict[str, Any]] = []
        for column in location.columns:
            term, (factor,), (level,) = column.name, column.term, column.levels
            (name,), own = factor.columns, table.reindex([term]).iloc[0]
            limits = ratios.loc[term] if ratios is not None and term in ratios.index else {}
            # Under separation a coefficient has no error, and its size is an accident.
            has_ratio = np.isfinite(fit.bse.get(term, np.nan))
            is_graded = name in study.data.markers and study.data.sample(name).scale.categorical
            method = "Wald" if np.isinf(own.df) else f"Wald, t on {own.df:.6g} df"
            self.coefficients.append(
                {
                    "marker": name,
                    "coefficient": own.estimate,
                    "standard_error": own.standard_error,
                    "per": "level" if is_graded or level is not None else "unit",
                    "level": None if level is None else str(level),
                    "reference_level": location.factors[factor].reference,
                    "odds_ratio": float(np.exp(own.estimate)) if has_ratio else None,
                    "low": limits.get("low"),
                    "high": limits.get("high"),
                    "pvalue": own.pvalue,
                    "interval_method": None
                    if np.isnan(own.pvalue)
                    else DEFAULT
                    if own.bias
                    else method,
                }
            )

    def nonproportional(self) -> list[str] | None:
        """Return the columns with unequal odds ratios, or None if that cannot be tested."""
        is_testable = len(self.fit.order) > 2
        equality = attempt("", self.fit.proportional_odds_test, []) if is_testable else None
        if equality is None or (by_term := equality.to_frame()["pvalue"].dropna()).empty:
            return None
        return [self.names[k] for k, p in by_term.items() if p < 0.05 / len(by_term)]
