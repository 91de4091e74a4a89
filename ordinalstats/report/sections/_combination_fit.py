"""The markers and covariates combined by ordinal logistic regression."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.regression._api import fit_columns
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._study import Study

_REPEATS_FOR_A_DIFFERENCE = 5
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_STRATA = Note(
    "strata_left_out",
    "The cross-validation leaves out the strata, so its intervals may be needlessly wide.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Combined:
    """The regression on all cases, and how it does on cases held out."""

    held_out: Any  # A CrossValidatedVUS.
    n_dropped: int
    coefficients: list[dict[str, Any]]
    additions: list[dict[str, Any]]
    nonproportional: list[str] | None  # None if that was not tested.
    are_clusters_whole: bool


def combine(study: Study, notes: list[Note]) -> Combined:
    """Fit and cross-validate on the complete rows."""
    from ordinalstats.rankers import OrdinalLogistic, compare_learners, cross_validated_vus

    choices, (X, y, design, n_dropped) = study.choices, _complete_rows(study)
    coefficients, tests, nonproportional = _regress(study, X, y, design, notes)
    groups = design.pop("cluster", None)
    if (strata := design.pop("strata", None)) is not None:
        notes.append(_STRATA)
        groups = (
            None if groups is None else pd.MultiIndex.from_arrays([strata, groups]).factorize()[0]
        )
    model = OrdinalLogistic(order=list(study.order))
    options = {"groups": groups, "rng": choices.seed, **design}
    of_folds: list[Note] = []
    held_out = noting(
        partial(cross_validated_vus, model, X, y, n_repeats="auto", **options), of_folds
    )
    told = {note.code for note in notes}
    for note in of_folds:  # Each fold reports its troubles anew, with other numbers.
        if note.code not in told or note.code == "other":
            notes.append(note)
            told.add(note.code)
    additions = [
        {"name": name, "pvalue": tests.get(name), "difference": None, "low": None, "high": None}
        for name in X
    ]
    if X.shape[1] > 1:
        leading = [
            row for row in additions if row["name"] in study.best_few and (row["pvalue"] or 0) >= 0
        ]
        columns: dict[Any, Any] = {
            j: [name for name in X if name != row["name"]] for j, row in enumerate(leading)
        }
        options |= {
            "n_repeats": _REPEATS_FOR_A_DIFFERENCE,
            "confidence_level": choices.confidence_level,
        }
        job = partial(
            compare_learners,
            dict.fromkeys(["all", *columns], model),
            X,
            y,
            columns=columns,
            **options,
        )
        if compared := attempt("", job, []):
            for row, pair in zip(leading, compared.pairs.to_dict("records"), strict=False):
                row |= {key: pair[key] for key in ("difference", "low", "high")}
    return Combined(
        held_out=held_out,
        n_dropped=n_dropped,
        coefficients=coefficients,
        additions=additions,
        nonproportional=nonproportional,
        are_clusters_whole=groups is not None,
    )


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
    is_used = complete & (counts > 0)
    if "sample_weight" in design:
        is_used &= design["sample_weight"].to_numpy(dtype=float) > 0
    return (
        X[is_used],
        y[is_used],
        {k: x[is_used] for k, x in design.items()},
        int(counts[~complete].sum()),
    )


def _by_position(values: Any) -> pd.Series:
    return pd.Series(values).reset_index(drop=True)


def _regress(
    study: Study, X: pd.DataFrame, y: pd.Series, design: dict[str, Any], notes: list[Note]
) -> tuple[list[dict[str, Any]], dict[str, float], list[str] | None]:
    """Return the coefficients, each column's p-value, and the columns with unequal odds ratios."""
    fit = noting(partial(fit_columns, y, X, order=list(study.order), **design), notes)
    ratios = attempt(
        "The odds ratios' intervals are",
        partial(fit.odds_ratios, 1 - study.choices.confidence_level),
        notes,
    )
    tests = attempt("The tests of the predictors are", fit.term_tests, notes)
    equality = attempt("", fit.proportional_odds_test, []) if len(study.order) > 2 else None
    rows = []
    for column in fit._encoder.terms["location"].columns:
        term, (factor,), (level,) = column.name, column.term, column.levels
        (name,), coefficient = factor.columns, fit.params.get(term, np.nan)
        limits = ratios.loc[term] if ratios is not None and term in ratios.index else {}
        # Under separation a coefficient has no error, and its size is an accident.
        ratio = float(np.exp(coefficient)) if np.isfinite(fit.bse.get(term, np.nan)) else None
        is_graded = name in study.data.markers and study.data.sample(name).scale.categorical
        rows.append(
            {
                "marker": name,
                "coefficient": coefficient,
                "standard_error": fit.bse.get(term, np.nan),
                "per": "level" if is_graded or level is not None else "unit",
                "level": None if level is None else str(level),
                "reference_level": fit._encoder.terms["location"].factors[factor].reference,
                "odds_ratio": ratio,
                "low": limits.get("low"),
                "high": limits.get("high"),
            }
        )
    names = dict(zip([term.name for term in fit._encoder.whole_terms], X, strict=True))
    pvalues = {} if tests is None else {names[k]: p for k, p in tests["pvalue"].items()}
    if equality is None or (by_term := equality.to_frame()["pvalue"].dropna()).empty:
        return rows, pvalues, None
    return rows, pvalues, [names[k] for k, p in by_term.items() if p < 0.05 / len(by_term)]
