"""The cases: which were used, which were missing, and what each marker looks like."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ordinalstats._display import counted, numbers_apart
from ordinalstats._inputs import Sample
from ordinalstats.plot._api import quantile_places
from ordinalstats.report._blocks import Block, Cell, Fold, Table, Text, on_reading
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import cases_in_words, cases_used
from ordinalstats.roc._api import ScoreTable

_QUARTILES = {"median": 0.5, "lower_quartile": 0.25, "upper_quartile": 0.75}


class Cases(Section):
    """The flow of cases, and each marker by class."""

    key, title = "data", "The data"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._described = {name: _describe(study.data.sample(name)) for name in study.summaries}

    def page(self) -> Iterator[Block]:
        """Return the tables of cases and of quartiles, and what was decided in reading the file."""
        data = self._study.data
        best = self._study.ranked[0]
        cases = cases_in_words(self._study.summaries[best].result._source.sample.cases)
        size = (
            f"The table has {counted(len(data.labels), 'row')}. The analysis of {best} has {cases}."
        )
        yield Text(" ".join([size, *data.design_sentences("gives")]))
        is_few = len(self._described) <= self._study.choices.details
        yield Fold("Cases used and missing", [self._flow()], is_open=is_few)
        yield Fold("Each marker by class", [self._description()], is_open=is_few)
        yield from on_reading(data.reading, is_open=True)

    def methods(self) -> Iterator[str]:
        """Describe the design."""
        data = self._study.data
        is_random = "strata" in data.design or data.replicates or data.has_unverified
        needed = "every marker and covariate" if data.has_unverified else "it"
        yield (
            f"Each marker was analysed on the cases complete for {needed}, with class sizes taken "
            f"as {'random' if is_random else 'fixed'}."
        )
        yield from data.design_sentences("gave")

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the quartiles, and the notes on reading."""
        for marker in record["markers"]:
            marker["description"] = self._described[marker["name"]]
        record["notes"][:0] = self._study.data.reading

    def _flow(self) -> Table:
        study, records, cells = self._study, [], []
        for name in study.ranked:
            result = study.summaries[name].result
            groups = [(k, result.class_counts[k], result.dropped_by_class[k]) for k in study.order]
            without = result.n_dropped - sum(result.dropped_by_class.values())
            groups.append((None, getattr(result, "n_unverified", 0), without))
            records += [
                {**study.identify(name), "class": k, "used": n, "dropped": lost}
                for k, n, lost in groups
            ]
            groups.append((None, sum(group[1] for group in groups), result.n_dropped))
            cells.append([name, *(cases_used(n, lost) for _, n, lost in groups)])
        unlabelled = "Unverified" if study.data.has_unverified else "No class"
        header = ["Marker", *study.classes, unlabelled, "All"]
        if not any(row["class"] is None and (row["used"] or row["dropped"]) for row in records):
            del header[-2]
            cells = [[*row[:-2], row[-1]] for row in cells]
        which = "all markers" if study.data.has_unverified else "the markers that need it"
        caption = f"The cases used. One with a missing value is dropped for {which}."
        return Table(name="cases", records=records, caption=caption, header=header, cells=cells)

    def _description(self) -> Table:
        study = self._study
        which = "verified " if study.data.has_unverified else ""
        weighted = ", with the sampling weights" if "sample_weight" in study.data.design else ""
        return Table(
            name="description",
            records=[
                {**study.identify(n), **row} for n in study.ranked for row in self._described[n]
            ],
            caption=f"The median (and quartiles) of the {which}cases{weighted}.",
            header=["Marker", *study.classes],
            cells=[[name, *_cells(self._described[name])] for name in study.ranked],
        )


def _describe(sample: Sample) -> list[dict[str, Any]]:
    """Average the quantiles from below and from above, where the scores are numbers."""
    table, scale, rows = ScoreTable.from_sample(sample), sample.scale, []
    rates = np.array(list(_QUARTILES.values()))
    for label, levels, weights in zip(sample.cases.order, table.levels, table.weights, strict=True):
        keys, places = levels[:: scale.sign], quantile_places(weights[:: scale.sign], rates)
        values, above = (scale.to_scores(keys[place]) for place in places)
        if scale.values is None:
            is_between = ~np.isinf(values) & (values != above)
            values[is_between] = values[is_between] / 2 + above[is_between] / 2
        quartiles = dict(zip(_QUARTILES, values.tolist(), strict=True))
        rows.append({"class": label, "n": sample.cases.class_counts[label], **quartiles})
    return rows


def _cells(rows: list[dict[str, Any]]) -> Iterator[Cell]:
    values = [row[key] for row in rows for key in _QUARTILES]
    texts = list(map(str, values))
    if all(isinstance(value, float) for value in values):
        finite = [value for value in values if np.isfinite(value)] or [0]
        largest, span = max(map(abs, finite)), float(np.ptp(finite))
        # A large offset needs more digits, and so does a whole number that would get an exponent.
        digits = 3 + (int(np.log10(largest / span)) if largest > span > 0 else 0)
        digits = max(digits, len(f"{largest:.0f}")) if largest < 1e7 else digits
        texts = [numbers_apart([value], min(digits, 17))[0].replace("inf", "∞") for value in values]
    for median, low, high in zip(texts[::3], texts[1::3], texts[2::3], strict=True):
        yield Cell(median, f"{low} to {high}" if low != high else "")
