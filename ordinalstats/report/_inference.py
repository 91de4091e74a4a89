"""Intervals and tests by the default and by the standard method, each under its method's name."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import isnan
from typing import Any, TypeVar, get_args

import numpy as np

from ordinalstats._display import SIGNIFICANCE_LEVEL, is_significant
from ordinalstats._notes import Notes
from ordinalstats.combining._api import Comparison, build_comparison
from ordinalstats.estimates._api import (
    Estimate,
    Intervals,
    Linearised,
    adjusted_pvalues,
    critical_value,
    pvalue_from,
    why_methods_differ,
)
from ordinalstats.report._attempt import noting
from ordinalstats.report._citations import cite
from ordinalstats.report._data import StudyData
from ordinalstats.report._words import DEFAULT, REPLACED, p_is

Key = TypeVar("Key")
BOTH: tuple[Intervals, ...] = get_args(Intervals)
NO_STANDARD_FORM = "this package's own, and have no standard form"


@dataclass(frozen=True)
class Verdict:
    """One question, with each method's pvalue, and its low, high and adjusted_pvalue if any."""

    question: str
    estimate: float | None
    by_method: Mapping[Intervals, Mapping[str, Any]]
    own_reason: str = ""  # Why they can differ, if not for the usual reasons.
    is_in_opening: bool = True
    level: float = SIGNIFICANCE_LEVEL

    @property
    def is_disputed(self) -> bool:
        """Tell whether the methods decide it differently, before or after any adjustment."""
        return any(map(self._differ, self._pvalues()))

    @property
    def changes_conclusion(self) -> bool:
        """Tell whether they do so after the adjustment, on which the page's words rest."""
        return any(map(self._differ, islice(self._pvalues(), 1)))

    @property
    def reason(self) -> str:
        """Say why they do."""
        default, standard = next(filter(self._differ, self._pvalues()))
        return self.own_reason or why_methods_differ(is_default_wider=standard < default)

    def _differ(self, pvalues: tuple[float, float]) -> bool:
        return len({is_significant(p, self.level) for p in pvalues}) > 1

    def _pvalues(self) -> Iterator[tuple[float, float]]:
        for key in ("adjusted_pvalue", "pvalue"):
            default, standard = (self.by_method[method].get(key) for method in BOTH)
            if default is not None and standard is not None and not isnan(default + standard):
                yield default, standard


def method_name(fit: Linearised, intervals: Intervals) -> str:
    """Name the method that an estimate's interval gets."""
    if intervals == "auto":
        return DEFAULT
    return fit.standard_limits.name if fit.standard_limits else REPLACED


def records_of(frame: Any, table: Iterable[Linearised], intervals: Intervals) -> list[Any]:
    """Return the rows of a table of these estimates, each with the name of its method."""
    rows = frame.drop(columns="method", errors="ignore").to_dict("records")
    return [
        {**row, "interval_method": None if isnan(row["low"]) else method_name(fit, intervals)}
        for row, fit in zip(rows, table, strict=True)
    ]


def interval_of(found: Estimate, level: float, intervals: Intervals) -> dict[str, Any]:
    """Return an estimate's limits, with what is needed to check them. All are None without any."""
    if found.standard_error is None:
        return dict.fromkeys(("low", "high", "standard_error", "interval_method"))
    low, high = map(float, found._fit.limits_by(intervals)(critical_value(level)))
    name = method_name(found._fit, intervals)
    return {
        "low": low,
        "high": high,
        "standard_error": found.standard_error,
        "interval_method": name,
    }


def tested(found: Estimate, level: float, intervals: Intervals) -> dict[str, Any]:
    """Return those, and the p-value against chance that inverts them."""
    pvalue = None
    if found.standard_error is not None:
        pvalue = pvalue_from(found._fit.limits_by(intervals).deviate(found.chance), "two-sided")
    return {**interval_of(found, level, intervals), "pvalue": pvalue}


def standing(found: Estimate, pvalue: float | None) -> str:
    """Say what a two-sided test against chance shows, with the side on which the estimate lies."""
    if pvalue is None:
        return "cannot be tested against chance on so few data"
    if not is_significant(pvalue):
        return f"is not shown to do better than chance ({p_is(pvalue)})"
    side = "better" if found.estimate > found.chance else "worse"
    return f"does {side} than chance ({p_is(pvalue)})"


def holm(pvalues: Mapping[Key, float | None]) -> dict[Key, float]:
    """Adjust the p-values that exist for their number."""
    found = {key: p for key, p in pvalues.items() if p is not None and not isnan(p)}
    adjusted = adjusted_pvalues(np.array([*found.values()]), "holm").tolist() if found else []
    return dict(zip(found, adjusted, strict=True))


def by_both(default: Comparison) -> dict[Intervals, Comparison]:
    """Return a comparison, and the same estimates compared by the standard method."""
    kept = ("alternative", "adjust", "confidence_level", "measure", "method", "directions")
    job = partial(
        build_comparison,
        list(default.directions),
        replace(default._tests, rule="standard"),
        notes=Notes(),
        **{name: getattr(default, name) for name in kept},
        **default._record_of(default.order),
    )
    return {"auto": default, "standard": noting(job, [])}


def pairs_of(found: Comparison) -> list[dict[str, Any]]:
    """Return a record for each pair of estimates from the same cases."""
    pairs: list[Any] = found.pairs.to_dict("records")
    if found._tests.rule == "auto":
        return [{**pair, "interval_method": DEFAULT} for pair in pairs]
    if "df" in found.pairs:  # Each pair has its own.
        fits = (found.difference(p["first"], p["second"])._fit for p in pairs)
        names = (method_name(fit, "standard") for fit in fits)
        return [{**pair, "interval_method": name} for pair, name in zip(pairs, names, strict=True)]
    widest = max(pairs, key=lambda pair: pair["standard_error"])  # All have its degrees of freedom.
    name = method_name(found.difference(widest["first"], widest["second"])._fit, "standard")
    return [{**p, "interval_method": name if p["standard_error"] else REPLACED} for p in pairs]


def on_volumes(data: StudyData, n_classes: int, level: str, intervals: Intervals) -> Iterator[str]:
    """Describe in Methods the interval of a VUS, and its test."""
    if data.replicates:
        yield "Standard errors come from the survey's replicate weights, about the full estimate."
    if intervals == "auto":
        source = "the delta method" if data.has_unverified else "placement values"
        kinds = "Wilson, Jeffreys and logit" if n_classes > 2 else "Wilson and Jeffreys"
        skew = "" if data.has_unverified else "a score limit from the skew of each class, "
        if not data.replicates:
            yield f"Standard errors come from {source}."
        yield (
            f"The {level} confidence intervals are the default "
            f"ones of ordinalstats: the outermost of {kinds} limits at the matching effective "
            f"sample size with Welch's degrees of freedom, {skew}and an allowance for cases that "
            "the sample may have missed."
        )
        yield from _on_unseen_cases(data)
        return
    source = f"are DeLong's {cite('delong1988')}"
    if data.has_unverified:
        source = f"come from the delta method {cite('alonzo2005', 'toduc2016')}"
    elif n_classes > 2:
        source = (
            f"come from placement values, which extend DeLong's variance to {n_classes} classes "
            f"{cite('delong1988', 'nakas2004')}"
        )
    if not data.replicates:
        yield f"Standard errors {source}."
    yield (
        f"The {level} confidence intervals are Wald's on the logit "
        f"scale, transformed back {cite('qin2008')}."
    )
    yield from on_standard_methods(data)


def on_standard_methods(data: StudyData) -> Iterator[str]:
    """Describe in Methods what all standard intervals of a study share."""
    if data.replicates:
        yield (
            "Student's t took the place of the normal distribution, on the degrees of freedom of "
            "the replicate weights."
        )
    elif set(data.design) - {"counts"}:
        units = "clusters" if "cluster" in data.design else "cases"
        works = ["binder1983", *["obuchowski1997"] * ("cluster" in data.design)]
        yield (
            f"Variances were linearised for the design {cite(*works)}, and Student's t took the "
            f"place of the normal distribution, on the number of {units} less "
            f"{'the number of strata' if 'strata' in data.design else 'one'} {cite('korn1999')}."
        )
    yield (
        "Where a standard interval is undefined or has no width, as at an estimate of 0 or 1, the "
        "default interval of ordinalstats is given and marked."
    )


def _on_unseen_cases(data: StudyData) -> Iterator[str]:
    if data.has_unverified or not {"sample_weight", "cluster"} & set(data.design):
        return
    count = "its number of cases"
    if "sample_weight" in data.design:
        count = f"Kish's effective number of cases {cite('kish1965')}, or fewer where its weights "
        count += "follow the score"
    if "cluster" in data.design or data.replicates:
        count += ", reduced by the design effect and for few or uneven clusters"
    variance = "The limits use the jackknife's variance. " * (not data.replicates)
    yield f"{variance}In that allowance a class counts as {count}."
