"""Class probabilities of given rows, and their uncertainty."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy import special

from ordinalstats._display import counted
from ordinalstats._inputs import preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.errors import FitWarning
from ordinalstats.estimates._api import Intervals, student_quantile
from ordinalstats.fitting._api import Predictors
from ordinalstats.regression._class_law import ClassLaw

_LAST_NODE, _LATENT_STEP, _MOST_NODES = 8.5, 0.35, 4000


@dataclass(frozen=True, eq=False)
class Prediction:
    """Rows whose random effects are averaged over, or else are 0."""

    law: ClassLaw
    predictors: Predictors
    is_averaged: bool = True

    @cached_property
    def is_crossed(self) -> Mask:
        """Mark the rows whose thresholds are out of order."""
        return np.asarray((np.diff(self._latent[0]) < 0).any(axis=1))

    @cached_property
    def probabilities(self) -> Floats:
        """Return probabilities by row and class; NaN for a row that would have a negative one."""
        at = self.law.link.class_probabilities
        mean = np.array(sum(weight * at(ends) for weight, ends in self._nodes()))
        mean[self.is_crossed] = np.nan
        return np.minimum(mean, 1)

    def scores(self) -> Floats:
        """Return the location where it alone sets the law, and else the expected class."""
        has_slopes = self.is_averaged and any(part.slopes for part in self.law.random)
        if self.predictors.nominal.size or self.law.has_scale or has_slopes:
            classes = 1 + np.arange(self.probabilities.shape[1])
            return (self.probabilities * classes).sum(axis=1)
        return self._latent[1]

    def intervals(self, z: float, method: Intervals) -> Floats:
        """Return errors, limits by the log-odds and degrees, in shape (rows, classes, 4)."""
        if (values := self.law.unpenalised) is not None:
            law = replace(self.law, values=values, unpenalised=None)
            figures = replace(self, law=law).intervals(z, method)
            figures[..., 1] = np.minimum(figures[..., 1], self.probabilities)
            figures[..., 2] = np.maximum(figures[..., 2], self.probabilities)
            return figures
        found, nothing, errors = [], [np.zeros((1, 1))], self.law.errors
        gradients = chain(nothing, self.cumulative_gradients(), nothing)
        for k, (below, above) in enumerate(pairwise(gradients)):
            error, degrees = errors.of(above - below)
            own = self.probabilities[:, k].clip(1e-300)
            others = np.delete(self.probabilities, k, axis=1).sum(axis=1).clip(1e-300)
            down = up = student_quantile(z, degrees) * error
            if method == "auto" and 0 < k < self.probabilities.shape[1] - 1:
                down = np.hypot(up, self._fall_from_peak(k, errors.of(above + below), z))
            limits = special.expit(np.log(own / others) + np.array([-down, up]) / own / others)
            found.append([error + 0 * own, *limits, degrees + 0 * (error + own)])
        return np.transpose(found, (2, 0, 1))

    def cumulative_gradients(self) -> Iterator[Floats]:
        """Yield each row's gradient of P(Y <= k)."""
        inverse_scale, predictors = self._latent[2][:, None], self.predictors
        cuts, slopes, scales = predictors.split(np.arange(self.law.n_fixed))
        for cut, means in zip(cuts, self._densities.T[..., None].swapaxes(1, 2), strict=True):
            density, times_end, bend = means
            gradients = np.zeros((len(predictors), len(self.law.values)))
            gradients[:, cut[:1]] = density * inverse_scale
            gradients[:, cut[1:]] = density * inverse_scale * predictors.nominal
            gradients[:, slopes] = -density * inverse_scale * predictors.location
            gradients[:, scales] = -times_end * predictors.scale
            gradients[:, self.law.n_fixed :] = bend * inverse_scale**2 / 2 * self._by_covariance
            yield gradients

    def crossing_note(self, labels: object) -> Note | None:
        """Name the rows that have no probabilities."""
        if not self.is_crossed.any():
            return None
        return Note(
            "crossing_thresholds",
            f"The thresholds cross in {counted(self.is_crossed.sum(), 'row')}, "
            f"{preview(np.asarray(labels)[self.is_crossed], 5)}, so the model would give them a "
            "negative probability. Their predictions are NaN.",
            FitWarning,
        )

    @cached_property
    def _latent(self) -> tuple[Floats, Floats, Floats]:
        return self.predictors.latent(self.law.values[: self.law.n_fixed])

    @cached_property
    def _by_covariance(self) -> Floats:
        return self.law.variance_gradients(self.predictors) * self.is_averaged

    def _nodes(self) -> Iterator[tuple[float, Floats]]:
        """Yield the weights of standard normal nodes, and the ends there.

        The trapezoid rule converges as fast as Gauss's here, and its step can follow the link.
        """
        thresholds, location, inverse_scale = self._latent
        ends = (thresholds - location[:, None]) * inverse_scale[:, None]
        variances = (self._by_covariance * self.law.values[self.law.n_fixed :]).sum(axis=1)
        spreads = (np.sqrt(np.maximum(variances, 0)) * inverse_scale)[:, None]
        nodes = np.zeros(1)
        if spreads.any():
            n_nodes = min(2 * _LAST_NODE * max(2, spreads.max() / _LATENT_STEP), _MOST_NODES)
            nodes = np.linspace(-_LAST_NODE, _LAST_NODE, int(n_nodes))
        for node, weight in zip(nodes, special.softmax(-(nodes**2) / 2), strict=True):
            yield weight, ends - node * spreads

    @cached_property
    def _densities(self) -> Floats:
        """Return the mean density at each end: alone, and times the end and its own slope."""
        means, link = np.zeros((3, *self._latent[0].shape)), self.law.link
        for weight, ends in self._nodes():
            density = weight * np.exp(link.log_pdf(ends))
            means += [density, density * ends, density * link.slope(ends)]
        return means

    def _fall_from_peak(self, k: int, of_both_ends: tuple[Floats, Floats], z: float) -> Floats:
        """Return the second-order fall of a middle class's probability, over the location's margin.

        At its peak the probability has no slope, so the delta method misses that it can but fall.
        """
        (error, degrees), (density, _, slope) = of_both_ends, self._densities[:, :, k - 1 : k + 1]
        margin = student_quantile(z, degrees) * error / density.sum(axis=1).clip(1e-100)
        return np.maximum(slope[:, 0] - slope[:, 1], 0) * margin**2 / 2
