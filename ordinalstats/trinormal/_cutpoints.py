"""Cut-points under the fitted normal model, on the marker's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import ScoreScale, as_costs, as_prevalences, check_choice, preview
from ordinalstats._notes import Note, Notes, announce, records
from ordinalstats._results import Result
from ordinalstats._typing import Direction, Floats
from ordinalstats.errors import DegenerateDataWarning, InputError
from ordinalstats.roc._api import describe_rule, rule_table, write_thresholds
from ordinalstats.trinormal._estimate import Estimate
from ordinalstats.trinormal._moments import Moments
from ordinalstats.trinormal._thresholds import minimise_loss, youden_losses

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cutpoints(Result):
    """The best ordered thresholds under the normal model.

    Attributes
    ----------
    thresholds : ndarray of shape (K - 1,)
        On the marker's own scale, in class order: falling for a decreasing marker. Equal or
        infinite ones mean that some class is never called.
    standard_errors : ndarray of shape (K - 1,)
        By the delta method; infinite for an infinite threshold.
    true_class_fractions : ndarray of shape (K,)
        The share of each class that is given its own class, under the model.
    value, value_standard_error : float
        Youden's index or the expected cost, and its standard error.
    criterion : str
    prevalences : ndarray or None
        Those that weighed the costs.
    order, direction, class_counts, n_dropped, dropped_by_class, notes
        As in `ordinalstats.Estimate`.

    Examples
    --------
    >>> from ordinalstats import trinormal
    >>> round(trinormal.fit([1, 1, 1, 2, 2, 2], [1, 2, 3, 3, 4, 5]).cutpoints().value, 4)
    0.6827
    """

    thresholds: Floats
    standard_errors: Floats
    true_class_fractions: Floats
    value: float
    value_standard_error: float
    criterion: str
    prevalences: Floats | None
    direction: Direction
    _texts: Sequence[str] = ()  # The thresholds in print, which sort the fitted cases as they do.

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each threshold, with the classes on either side of it."""
        import pandas as pd

        sides = {"lower": self.order[:-1], "upper": self.order[1:]}
        return pd.DataFrame(
            {**sides, "threshold": self.thresholds, "standard_error": self.standard_errors}
        )

    def _title(self) -> str:
        return "Normal-model cut-points"

    def _details(self) -> dict[str, object]:
        number = _display.number
        name = "Youden index" if self.criterion == "youden" else "expected cost"
        fields: dict[str, object] = {
            "direction": self.direction,
            "thresholds": ", ".join(self._written),
            "standard errors": ", ".join(f"{e:.3g}" for e in self.standard_errors),
            name: f"{number(self.value)} (standard error {number(self.value_standard_error)})",
        }
        if self.prevalences is not None:
            fields["prevalences"] = ", ".join(map(number, self.prevalences))
        return fields

    def _table(self) -> list[list[str]]:
        fractions = map(_display.number, self.true_class_fractions)
        return rule_table(self.order, describe_rule(self._written, self.direction), fractions)

    @property
    def _written(self) -> Sequence[str]:
        return self._texts or list(map(_display.score, self.thresholds))


def find_cutpoints(
    fitted: Estimate, moments: Moments, criterion: str, costs: Any, prevalences: Any
) -> Cutpoints:
    """Optimise on the normal scale, and carry the thresholds and their errors back."""
    check_choice("criterion", criterion, ("youden", "cost"))
    transform, losses, shares = moments.transform, youden_losses(len(fitted.order)), None
    if criterion == "cost":
        shares = moments.sizes / moments.sizes.sum()
        shares = shares if prevalences is None else as_prevalences(prevalences, fitted.order)
        losses = shares[:, None] * as_costs(costs, fitted.order)
    elif costs is not None or prevalences is not None:
        raise InputError('costs and prevalences need criterion="cost".')
    best = minimise_loss(moments.parameters, losses, transform.range)
    keys, errors = transform.to_keys(best.thresholds), np.full(len(best.thresholds), np.inf)
    for j in np.flatnonzero(np.isfinite(keys)):
        # The way back to the marker's scale moves with an estimated power too.
        error = moments.standard_error(best.threshold_gradients[j], -moments.drift(keys[j]))
        errors[j] = error * transform.stretch(keys[j])
    ends = np.concatenate([[-np.inf], keys, [np.inf]])
    notes = []
    if unused := [fitted.order[k] for k in np.flatnonzero(ends[1:] <= ends[:-1])]:
        finding = (
            f"It is best never to call the class(es) {preview(unused)}, so some thresholds are "
            "equal or infinite. The standard errors take that choice as fixed, and understate "
            "the uncertainty."
        )
        notes.append(Note("class_never_called", finding, DegenerateDataWarning))
    announce(notes)
    thresholds, levels = transform.sign * keys + 0.0, np.unique(np.concatenate(moments.keys))
    return Cutpoints(
        thresholds=thresholds,
        _texts=write_thresholds(thresholds, levels, ScoreScale(fitted.direction)),
        standard_errors=errors,
        true_class_fractions=best.true_class_fractions,
        value=1 - best.loss if criterion == "youden" else best.loss,
        value_standard_error=moments.standard_error(best.loss_gradient),
        criterion=criterion,
        prevalences=shares,
        direction=fitted.direction,
        notes=Notes([*records(fitted.notes), *notes]),
        **fitted._record_of(fitted.order),
    )
