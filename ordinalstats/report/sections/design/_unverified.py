"""What the correction for unverified cases changed, and what it assumes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import as_column
from ordinalstats._notes import Note
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Cautions, Table, Text
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate, estimate_of, listed

_ODDS_RATIOS = (0.25, 0.5, 1, 2, 4)


class Unverified(Section):
    """The complete-case values, and the best few's sensitivity analyses."""

    key, title = "verification", "Unverified cases"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._notes: dict[str, list[Note]] = {name: [] for name in study.best_few}
        self._supposed: dict[str, list[Any]] = {}
        for name, notes in self._notes.items():
            if rows := attempt("The sensitivity analysis is", partial(self._suppose, name), notes):
                self._supposed[name] = rows

    def answer(self) -> Iterator[Block]:
        """Say that the results are corrected, and on what that rests."""
        study = self._study
        result = study.summaries[best := study.ranked[0]].result
        yield Text(
            f"The verified cases alone would give {best} "
            f"{estimate(result.complete_case.estimate)}. The correction assumes that verification "
            f"depended on nothing but {self._terms()}, which the data cannot check.",
            lead="These results are corrected for "
            f"{counted(result.n_unverified, 'unverified case')}.",
        )
        if gappy := self._markers_with_gaps():
            yield Cautions(
                [
                    "All markers share the correction, so a case that lacks "
                    f"{listed(gappy, 'or')} is dropped for every one. To keep such cases, leave "
                    "out the markers that they lack."
                ]
            )

    def page(self) -> Iterator[Block]:
        """Return the tables of the correction and of the sensitivity analysis."""
        study = self._study
        yield Text(
            "The whole page has one correction. It rests on two models, of the class and of being "
            f"verified, in {self._terms()}. One of them must be right. If anything else bore on "
            "who was verified, name it as a covariate."
        )
        rows = [self._record(name) for name in study.ranked]
        columns: dict[str, Any] = {
            "Marker": study.ranked,
            f"Corrected ({study.level} CI)": [estimate_of(row, "vus") for row in rows],
            "Verified cases alone": [estimate(row["complete_case"]) for row in rows],
            "Unverified cases": [f"{row['n_unverified']:,}" for row in rows],
        }
        caption = f"The {study.measure} with and without the correction."
        yield Table.of_columns("verification", rows, caption, columns)
        yield Table(
            name="verification_sensitivity",
            records=[
                {**study.identify(n), **row} for n, own in self._supposed.items() for row in own
            ],
            caption=(
                f"The {study.measure} ({study.level} CI) if, among cases otherwise alike, "
                "each class had this many times the odds of verification of the class below it."
            ),
            header=["Odds ratio", *self._supposed],
            cells=[
                [f"{ratio:g}", *map(estimate_of, rows)]
                for ratio, *rows in zip(_ODDS_RATIOS, *self._supposed.values(), strict=True)
            ],
        )
        yield study.further_cautions(self._notes)

    def methods(self) -> Iterator[str]:
        """Describe the correction."""
        yield (
            "Cases without a class were taken as unverified, and missing at random. All estimates "
            "were corrected by the doubly robust method, with a multinomial logistic model of the "
            f"class and a logistic model of verification, each linear in {self._terms()}."
        )
        if self._supposed:
            yield (
                "A sensitivity analysis let the odds of verification depend on the class, by "
                "ratios from 0.25 to 4."
            )

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the complete-case value and the sensitivity analysis to each marker."""
        for marker in record["markers"]:
            row = self._record(name := marker["name"])
            marker["verification"] = {key: row[key] for key in ("n_unverified", "complete_case")}
            marker["verification"]["sensitivity_analysis"] = self._supposed.get(name)

    def _suppose(self, name: str) -> list[dict[str, Any]]:
        rows = []
        for ratio in _ODDS_RATIOS:
            found = self._study.summaries[name].result.assuming(ratio)
            row = {"odds_ratio": float(ratio), "estimate": found.estimate, "standard_error": None}
            rows.append(row | self._study.interval_of(found))
        return rows

    def _markers_with_gaps(self) -> list[str]:
        """Return those that cost the others some cases, from the one with most gaps."""
        study = self._study
        gaps = {name: as_column(x, name).missing for name, x in study.data.markers.items()}
        has_some = ~np.all(list(gaps.values()), axis=0)
        costs = {name: (own & has_some).sum() for name, own in gaps.items()}
        return [name for name in sorted(costs, key=lambda name: -costs[name]) if costs[name]]

    def _terms(self) -> str:
        data = self._study.data
        markers = data.markers if len(data.markers) <= 3 else [f"the {len(data.markers)} markers"]
        return listed([*markers, *data.covariates_beside(data.markers)], most=100)

    def _record(self, name: str) -> dict[str, Any]:
        summary = self._study.summaries[name]
        figures = {
            "vus": summary.result.estimate,
            "low": summary.figures["low"],
            "high": summary.figures["high"],
        }
        figures["complete_case"] = summary.result.complete_case.estimate
        return {
            **self._study.identify(name),
            **figures,
            "n_unverified": summary.result.n_unverified,
            "interval_method": summary.figures["interval_method"],
        }
