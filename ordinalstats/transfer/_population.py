"""The transfers of a rule under an exact model, with their true errors and regrets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ordinalstats import _display
from ordinalstats._inputs import ScoreScale, check_proportion
from ordinalstats._results import Result
from ordinalstats._typing import Floats, Seed
from ordinalstats.errors import InputError
from ordinalstats.models._api import Model, Rule, evaluate, require_model
from ordinalstats.roc._api import (
    QUASI_MONTE_CARLO,
    Approximation,
    OnThreshold,
    ROCSurface,
    ThresholdRule,
    shortfall,
)
from ordinalstats.transfer._calibration import Calibration, fit_calibration
from ordinalstats.transfer._cost_curve import CostCurve, lower_envelope
from ordinalstats.transfer._discretise import Discretised
from ordinalstats.transfer._masses import JointMasses, require_two_classes
from ordinalstats.transfer._threshold import Threshold, best_threshold

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Population(Result):
    """One rule under a two-class model. Errors and regrets are `models.Approximation` floats.

    A regret is an error less the least that any function of X reaches.

    Attributes
    ----------
    surface : ROCSurface
        Of the rule.
    prevalence : float
        The share of class 2, the positive one.
    order, notes
        Those of the surface.

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> truth = population(Gaussian([[0, 0], [1, 1]], 1), [1, 0])
    >>> round(truth.threshold().threshold, 3), round(truth.cost_regret(), 5)
    (0.5, 0.03439)
    """

    surface: ROCSurface
    prevalence: float
    _optimal: ROCSurface

    def __post_init__(self) -> None:
        for name in ("order", "class_counts", "notes"):
            object.__setattr__(self, name, getattr(self.surface, name))
        super().__post_init__()

    def threshold(self, cost: float = 0.5) -> Threshold:
        """Return the best threshold on the rule (NA-D3)."""
        found = best_threshold(self._own.fine, check_proportion("cost", cost), midway=True)
        return replace(found, error=self.cost_error(cost))

    def calibration(self) -> Calibration:
        """Return the best monotone map from the rule to a probability (NA-D12)."""
        return fit_calibration(self._own.fine, gives_all_classes=False)

    def cost_curve(self) -> CostCurve:
        """Return the error of the best threshold at every cost."""
        return lower_envelope(self._own.fine)

    def ranking_error(self) -> Approximation:
        """Return 1 - AUC."""
        return shortfall(1.0, self.surface.vus)

    def ranking_regret(self) -> Approximation:
        """Return the best AUC less the rule's."""
        return shortfall(self._optimal.vus, self.surface.vus)

    def cost_error(
        self, cost: float = 0.5, *, threshold: float | None = None, on_threshold: OnThreshold = None
    ) -> Approximation:
        """Return the cost-sensitive error of the best threshold, or of a given one.

        Parameters
        ----------
        cost : float
            Of a false positive, strictly between 0 and 1.
        threshold : float, optional
            Scores above it are called positive.
        on_threshold : {"lower", "higher"}, optional
            The class for a score equal to ``threshold``; by default the lower.

        Returns
        -------
        Approximation

        Examples
        --------
        >>> from ordinalstats.models import Discrete
        >>> truth = population(Discrete([[0.75, 0.25], [0.25, 0.75]]), [0, 1])
        >>> truth.cost_error(threshold=1), truth.cost_error(threshold=1, on_threshold="higher")
        (0.25, 0.125)
        """
        c = check_proportion("cost", cost)
        if threshold is None:
            if on_threshold is not None:
                raise InputError("on_threshold needs a threshold; pass threshold too.")
            return _least_cost(self._own, c)
        fractions = self.surface.operating_point([threshold], on_threshold=on_threshold)
        if self.surface.method != QUASI_MONTE_CARLO:
            error = float((1 - fractions.astype(float)) * self.surface.priors @ [c, 1 - c])
            return Approximation(error, 1e-12, self.surface.method)
        rule = ThresholdRule.given([threshold], on_threshold, ScoreScale(), 2, None)

        def error_on(table: JointMasses) -> float:
            called = rule.classify(table.keys)
            return float(c * table.weights[0] @ called + (1 - c) * table.weights[1] @ (1 - called))

        return self._own.evaluate(error_on)

    def cost_regret(
        self, cost: float = 0.5, *, threshold: float | None = None, on_threshold: OnThreshold = None
    ) -> Approximation:
        """Return the regret of `cost_error`, which takes the same arguments."""
        error = self.cost_error(cost, threshold=threshold, on_threshold=on_threshold)
        return shortfall(error, _least_cost(self._best, cost))

    def squared_error(
        self, calibration: Callable[[Floats], ArrayLike] | None = None
    ) -> Approximation:
        """Return the squared error of the best calibration, or of the given map from scores.

        For a rule that already gives probabilities, pass ``lambda scores: scores``.
        """
        if calibration is None:
            return _least_squares(self._own)

        def error(table: JointMasses) -> float:
            chances = evaluate(calibration, "calibration", table.keys)
            is_wrong = ~((chances >= -1e-12) & (chances <= 1 + 1e-12))
            if table.weights[:, is_wrong].sum() > 1e-9:
                seen = _display.score(chances[is_wrong][0])
                raise InputError(f"calibration must give probabilities, not {seen}.")
            chances = chances.clip(0, 1)
            return float(table.weights[0] @ chances**2 + table.weights[1] @ (1 - chances) ** 2)

        return self._own.evaluate(error)

    def squared_regret(
        self, calibration: Callable[[Floats], ArrayLike] | None = None
    ) -> Approximation:
        """Return the regret of `squared_error`: the mean squared gap to the true probability."""
        return shortfall(self.squared_error(calibration), _least_squares(self._best))

    def to_frame(self) -> "pd.DataFrame":
        """Return the error and the regret of the ranking, the best threshold and the calibration.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> from ordinalstats.models import Discrete
        >>> population(Discrete([[0.75, 0.25], [0.25, 0.75]]), [0, 0]).to_frame()
                               task  error  regret
        0                   ranking   0.50  0.2500
        1  best threshold, cost 1/2   0.25  0.1250
        2       calibrated, squared   0.25  0.0625
        """
        import pandas as pd

        rows = [(task, *map(float, pair)) for task, pair in self._errors_and_regrets().items()]
        return pd.DataFrame(rows, columns=["task", "error", "regret"])

    def _title(self) -> str:
        return f"Transfer under the model ({self.surface.method})"

    def _details(self) -> dict[str, object]:
        return {
            task: "error {}, regret {}".format(*map(_display.number, pair))
            for task, pair in self._errors_and_regrets().items()
        }

    def _errors_and_regrets(self) -> dict[str, tuple[float, float]]:
        return {
            "ranking": (self.ranking_error(), self.ranking_regret()),
            "best threshold, cost 1/2": (self.cost_error(), self.cost_regret()),
            "calibrated, squared": (self.squared_error(), self.squared_regret()),
        }

    @cached_property
    def _own(self) -> Discretised:
        return Discretised.of(self.surface)

    @cached_property
    def _best(self) -> Discretised:
        return Discretised.of(self._optimal)


def population(model: Model, rule: Rule, *, n_points: int = 2**18, rng: Seed = 0) -> Population:
    """Find the true threshold, calibration, errors and regrets of a rule under a model.

    They are exact on finite spaces. Elsewhere the score is cut into cells of mass 1e-4, which
    gives errors to about eight decimals and a threshold to about four; each result has its error.

    Parameters
    ----------
    model : Model
        Of two classes.
    rule, n_points, rng
        As in `Model.surface`.

    Returns
    -------
    Population

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> round(float(population(Gaussian([0, 1], 1), [1]).calibration()(0.5)), 4)
    0.5
    """
    require_model(model)
    require_two_classes(model.order)
    return Population(
        surface=model.surface(rule, n_points=n_points, rng=rng),
        prevalence=float(model.priors[1]),
        _optimal=model.optimal_surface(),
    )


def _least_cost(law: Discretised, cost: float) -> Approximation:
    return law.evaluate(lambda table: lower_envelope(table).height(cost))


def _least_squares(law: Discretised) -> Approximation:
    return law.evaluate(lambda table: 2 * lower_envelope(table).area)
