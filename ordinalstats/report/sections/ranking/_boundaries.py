"""How well each marker tells "this class or higher" from the rest."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from ordinalstats import plot
from ordinalstats.estimates._api import positive_classes
from ordinalstats.report._attempt import noting
from ordinalstats.report._blocks import (
    MOST_BOUNDARIES,
    Block,
    Panel,
    Picture,
    Table,
    boundaries_not_drawn,
)
from ordinalstats.report._drawing import untitled
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of, listed

_MOST_CURVES = 5


class Boundaries(Section):
    """The AUC at each boundary, and the best markers' curves on one plot."""

    key, title = "curves", "ROC curves at each boundary between classes"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._positive = {k: positive_classes(study.order, k) for k in study.order[1:]}
        names = study.ranked if len(study.order) > 2 else []  # Else the ranking has the AUCs.
        self._rows = {
            name: [self._row(name, k) for k in self._positive]
            for name in study.progress(names, "Boundaries")
        }

    def page(self) -> Iterator[Block]:
        """Return the table of AUCs, and a plot for each boundary."""
        study = self._study
        yield Table(
            name="boundary_aucs",
            records=[{**study.identify(n), **row} for n, own in self._rows.items() for row in own],
            caption=f"The AUC ({study.level} CI) of the classes that a column names against the "
            "rest, which is 0.5 for a useless marker. It depends on the mix of classes on each "
            "side, which is the sample's.",
            header=["Marker", *self._positive.values()],
            cells=[[n, *(estimate_of(row, "auc") for row in own)] for n, own in self._rows.items()],
        )
        names = study.best_few[:_MOST_CURVES]
        panels = [
            Panel(
                partial(self._draw, names, k),
                f"The ROC curve{'s' * (len(names) > 1)} of {listed(names)}, with class {positive} "
                "as positive.",
            )
            for k, positive in list(self._positive.items())[:MOST_BOUNDARIES]
        ]
        yield from boundaries_not_drawn(study.order)
        yield Picture("roc-curves", panels)

    def methods(self) -> Iterator[str]:
        """Describe the pooling of classes."""
        if self._rows:
            yield (
                "For the AUC at a boundary, the classes on each side were pooled at the sample's "
                "prevalences."
            )

    def add_to(self, record: dict[str, Any]) -> None:
        """Add each marker's AUCs."""
        for marker in record["markers"] if self._rows else ():
            marker["boundary_aucs"] = self._rows[marker["name"]]

    def _row(self, name: str, boundary: Hashable) -> dict[str, Any]:
        found = noting(partial(self._study.summaries[name].result.boundary_auc, boundary), [])
        return {"boundary": boundary, "auc": found.estimate, **self._study.interval_of(found)}

    def _draw(self, names: list[str], boundary: Hashable, ax: Any) -> None:
        study = self._study
        results = {name: study.summaries[name].result for name in names}
        options = {"confidence_level": study.choices.confidence_level, "ax": ax}
        options["intervals"] = study.choices.intervals
        untitled(plot.roc_curves, results, boundary, **options)
