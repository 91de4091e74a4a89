"""Differences between two settings of the predictors, on the scale of the link."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordinalstats import _display
from ordinalstats._inputs import preview
from ordinalstats._typing import Floats
from ordinalstats.combining._api import JointUncertainty, PairTests
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Linearised, boundary_position, positive_classes
from ordinalstats.fitting._api import Encoder, Predictors
from ordinalstats.regression._class_law import ClassLaw
from ordinalstats.regression._parameters import Parameters
from ordinalstats.regression.effects._variance import ModelVariance

Setting = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Contrasts:
    """One fit, and the boundary at which to take any nominal effects."""

    law: ClassLaw
    encoder: Encoder
    parameters: Parameters
    variance: ModelVariance
    boundary: Hashable
    odds_hold: str

    def difference(self, first: Setting, second: Setting) -> Linearised:
        """Return the first setting's linear predictor less the second's."""
        name = self._name("Contrast", first, second)
        value, gradient, inflation = self._linear(first, second)
        fields: dict[str, Any] = {"chance": 0.0, "is_difference": True, "inflation": inflation}
        return self.variance.estimate(name, value, self._influence(gradient), **fields)

    def odds_ratio(self, first: Setting, second: Setting) -> Linearised:
        """Return the first setting's odds of a higher class over the second's."""
        value, gradient, inflation = self._linear(first, second)
        ratio, name = np.exp(np.clip(value, -300, 300)), self._name("Odds ratio", first, second)
        influence = self._influence(ratio * gradient)
        return self.variance.estimate(name, ratio, influence, "log", inflation, chance=1.0)

    def all_pairs(self, settings: Sequence[Setting]) -> PairTests:
        """Return each setting's distance from the mean of all, ready for tests of the pairs."""
        found = [self._linear(each, settings[0])[:2] for each in settings[1:]]
        values, gradients = (np.array([0 * x[0], *x]) for x in zip(*found, strict=True))
        fits = [
            self.variance.estimate("Centred effect", value, self._influence(gradient))
            for value, gradient in zip(
                values - values.mean(), gradients - gradients.mean(axis=0), strict=True
            )
        ]
        if obstacle := next((fit.obstacle for fit in fits if fit.obstacle), None):
            raise obstacle.as_exception(DegenerateDataError)
        return _Pairs(fits, JointUncertainty.paired(fits), "t", self, settings)

    def _influence(self, gradient: Floats) -> list[Floats]:
        return [gradient, np.zeros(len(self.encoder.frame))]

    def _name(self, what: str, first: Setting, second: Setting) -> str:
        own = {k: (_display.score(x), _display.score(second[k])) for k, x in first.items()}
        parts = [f"{k} = {a}" if a == b else f"{k} {a} vs {b}" for k, (a, b) in own.items()]
        if self.boundary is not None:
            parts.append(f"class {positive_classes(self.variance.fit.cases.order, self.boundary)}")
        return f"{what}{self.odds_hold} ({', '.join(parts)})"

    def _linear(self, first: Setting, second: Setting) -> tuple[float, Floats, float]:
        """Return the difference, its gradient, and by what share thin data inflate it."""
        changed = self._changed(first, second)
        a, b = (self.encoder.encode_with(each, slice(1)) for each in (first, second))
        gap = Predictors(**{name: x - getattr(b, name) for name, x in vars(a).items()})
        if (span := self.law.spans[0]) and span.is_unlike(span.center + gap.both).any():
            raise InputError(
                "The contrast depends on a column that was constant or collinear in the training "
                "rows, as a combination of levels that no case had does."
            )
        gradient, order = np.zeros(len(self.law.values)), self.variance.fit.cases.order
        cuts, slopes, _ = gap.split(gradient[: self.law.n_fixed])
        slopes += gap.location[0]
        is_nominal = any(x.variables & changed for x in self.encoder.columns["nominal"])
        if is_nominal and self.boundary is None and len(order) > 2:
            raise InputError(
                "A nominal term has its own contrast at each threshold. Pass one of "
                f"{preview(order[1:])} as boundary."
            )
        if is_nominal or self.boundary is not None:
            cuts[boundary_position(order, self.boundary) - 1, 1:] -= gap.nominal[0]
        value = float(gradient @ self.law.values)
        bias = np.sum(gradient[self.parameters.places] * self.parameters.inference.bias)
        return value + gap.offset[0], gradient, bias / value if value else 0.0

    def _changed(self, first: Setting, second: Setting) -> set[str]:
        """Return the columns that differ, refusing a contrast that would depend on any other."""
        if not (isinstance(first, Mapping) and isinstance(second, Mapping)):
            raise InputError('A setting maps columns to values, as in {"arm": "drug", "day": 2}.')
        self.encoder.require_used(*first, *second)
        if lone := first.keys() ^ second.keys():
            raise InputError(f"State {preview(sorted(lone))} in both settings, or in neither.")
        if not (changed := {name for name in first if np.any(first[name] != second[name])}):
            raise InputError("The two settings are the same.")
        for part, formula in self.encoder.formulas.items():
            for term in formula.terms:
                used = {name for factor in term for name in factor.columns}
                if used & changed and part == "scale":
                    raise InputError(
                        f"{preview(sorted(used & changed))} changes the scale too, so it has no "
                        "one contrast. Use effect."
                    )
                if used & changed and (lacking := used - first.keys()):
                    raise InputError(
                        f"The effect of {preview(sorted(used & changed))} depends on "
                        f"{preview(sorted(lacking))}. State that too, or average over it by effect."
                    )
        return changed


@dataclass(frozen=True, eq=False)
class _Pairs(PairTests):
    """Pairs that have the very limits of their own contrasts."""

    contrasts: Contrasts
    settings: Sequence[Setting]

    def difference(self, i: int, j: int) -> Linearised:
        fit = self.contrasts.difference(self.settings[i], self.settings[j])
        return replace(fit, method=self.rule)
