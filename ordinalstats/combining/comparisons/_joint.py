"""The joint uncertainty of several estimates, from the same cases or from independent samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ordinalstats._typing import Floats, Indices
from ordinalstats.combining.comparisons._dependence import Dependence
from ordinalstats.design._api import Influence
from ordinalstats.estimates._api import Linearised, influence_unit

ROUNDING = 1e-12
_CELLS_IN_A_BLOCK = 2**16


@dataclass(frozen=True, kw_only=True, eq=False)
class JointUncertainty:
    """The usual covariance and, for each pair in turn, what small samples do to its difference."""

    covariance: Floats  # In `unit` squared.
    unit: float
    correlations: Floats  # A matrix, from the corrected standard errors.
    inflation: Floats  # The corrected standard error over the usual one.
    degrees_of_freedom: Floats
    is_independent: bool = False  # Then no covariance is estimated, but variances alone.

    @classmethod
    def paired(cls, fits: Sequence[Linearised]) -> Self:
        """Describe any estimates from the same cases."""
        models, influences = zip(*(f.design.unmerged(f.influence) for f in fits), strict=True)
        if not (joined := models[0].joined(models, influences)):
            return cls.correlated(fits, Dependence.of(fits))
        design, unit = joined[0], influence_unit(max(fit.value for fit in fits))
        fits = [
            # A variance that is all but 0 at the end of the range must not pass for precision.
            replace(fit, design=design, influence=[0 * x for x in own] if _is_extreme(fit) else own)
            for fit, own in zip(fits, joined[1], strict=True)
        ]
        units = np.array([fit.unit for fit in fits]) / unit
        covariance = np.diag([(fit.standard_error / unit) ** 2 for fit in fits])
        correlations, corrected, degrees = np.eye(len(fits)), [], []
        errors = np.array([fit.uncertainty.standard_error / fit.unit for fit in fits])
        scales = np.divide(1, errors, np.zeros(len(fits)), where=errors > 0)
        for i, js in _pairs_in_blocks(len(fits), sum(map(np.size, fits[0].influence))):
            own = fits[i].influence
            others = [np.array(x) for x in zip(*(fits[j].influence for j in js), strict=True)]
            shared = design.covariances(own, others) * units[i] * units[js]
            covariance[i, js] = covariance[js, i] = shared
            found = design.uncertainties(_differences(own, units[i], others, units[js]))
            corrected += found[0].tolist()
            degrees += np.broadcast_to(found[1], len(js)).tolist()
            # A correlation follows from the corrected variance of the standardised difference.
            apart = design.uncertainties(_differences(own, scales[i], others, scales[js]))[0]
            r = np.clip(1 - apart**2 / 2, -1, 1) * (errors[i] > 0) * (errors[js] > 0)
            correlations[i, js] = correlations[js, i] = r
        usual = np.sqrt(difference_variances(covariance).clip(0))
        return cls(
            covariance=covariance,
            unit=unit,
            correlations=correlations,
            inflation=np.divide(corrected, usual, np.ones(len(usual)), where=usual > 0),
            degrees_of_freedom=np.array(degrees),
        )

    @classmethod
    def correlated(
        cls,
        fits: Sequence[Linearised],
        dependence: Dependence,
        standard_errors: Sequence[float] | None = None,
    ) -> Self:
        """Describe estimates that each have their own design, from their correlations."""
        unit, (i, j) = influence_unit(max(fit.value for fit in fits)), np.triu_indices(len(fits), 1)
        usual = np.array([fit.standard_error for fit in fits]) / unit
        corrected = np.array([fit.uncertainty.standard_error for fit in fits]) / unit
        own, r = (
            np.array([fit.uncertainty.degrees_of_freedom for fit in fits]),
            dependence.correlations,
        )
        before, after = (
            (x[i] - x[j]) ** 2 + 2 * (1 - r[i, j]) * x[i] * x[j] for x in (usual, corrected)
        )
        pairs = zip(i, j, strict=True)
        # A variance that is all but 0 at the end of the range must not pass for precision.
        errors = usual if standard_errors is None else np.divide(standard_errors, unit)
        errors = np.where([fit.is_degenerate for fit in fits], 0, errors)
        return cls(
            covariance=r * np.outer(errors, errors),
            unit=unit,
            correlations=r,
            is_independent=not r[i, j].any(),
            inflation=np.sqrt(np.divide(after, before, np.ones(len(i)), where=before > 0)),
            degrees_of_freedom=np.array(
                [dependence.degrees_of_freedom(corrected**2, own, list(pair)) for pair in pairs]
            ),
        )

    def difference_errors(self) -> Floats:
        """Return each pair's usual standard error, or 0 where it is rounding alone."""
        i, j = np.triu_indices(len(self.covariance), 1)
        scale = self.covariance[i, i] + self.covariance[j, j]
        variances = difference_variances(self.covariance)
        return self.unit * np.sqrt(
            np.where((variances > ROUNDING * scale) & (self.inflation > 0), variances, 0)
        )


def _is_extreme(fit: Linearised) -> bool:
    return bool(fit.own_limits and fit.own_limits.is_extreme)


def difference_variances(covariance: Floats) -> Floats:
    """Return the variance of each pair's difference, in the order of the upper triangle."""
    i, j = np.triu_indices(len(covariance), 1)
    return covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]


def _pairs_in_blocks(n_estimates: int, size: int) -> Iterator[tuple[int, Indices]]:
    """Yield each estimate with the later ones, as many at a time as stay in the cache."""
    step = max(_CELLS_IN_A_BLOCK // size, 1)
    for i in range(n_estimates):
        for start in range(i + 1, n_estimates, step):
            yield i, np.arange(start, min(start + step, n_estimates))


def _differences(first: Influence, scale: float, others: Influence, scales: Floats) -> Influence:
    return [scale * x - (scales * y.T).T for x, y in zip(first, others, strict=True)]
