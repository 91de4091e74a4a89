"""The densities, posterior probabilities and samples of a model."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordinalstats import _display
from ordinalstats._inputs import (
    MAX_CLASSES,
    as_finite,
    as_generator,
    as_priors,
    check_integer,
    class_positions,
    preview,
)
from ordinalstats._results import Printable, Printout
from ordinalstats._typing import Array, Floats, Indices, Seed
from ordinalstats.errors import InputError
from ordinalstats.models._docstrings import shared_docs


class JointDistribution(Printable):
    """The part of a model that involves no scoring rule."""

    def __init__(self, n_classes: int, n_features: int, priors: ArrayLike | None) -> None:
        if not 2 <= n_classes <= MAX_CLASSES:
            raise InputError(f"A model needs 2 to {MAX_CLASSES} classes, not {n_classes}.")
        self.n_classes, self.n_features = n_classes, n_features
        self.order = tuple(range(1, n_classes + 1))
        equal = np.full(n_classes, 1 / n_classes)
        self.priors: Array = equal if priors is None else as_priors("priors", priors, n_classes)

    @shared_docs
    def log_density(self, X: ArrayLike) -> Floats:
        """Compute the log density of each class.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of shape (n, K)
            The log densities. At an atom, a point with positive probability, they are the logs of
            the classes' probabilities.

        Raises
        ------
        %(points_error)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1], 1).log_density([0]).round(3)
        array([[-0.919, -1.419]])
        """
        return self._log_density(self._points(X))

    @shared_docs
    def density(self, X: ArrayLike) -> Array:
        """Compute the density of each class.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of shape (n, K)
            The densities. At an atom, a point with positive probability, they are the classes'
            probabilities.

        Raises
        ------
        %(points_error)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1], 1).density([0]).round(3)
        array([[0.399, 0.242]])
        """
        return np.exp(self.log_density(X))

    @shared_docs
    def posterior(self, X: ArrayLike) -> Array:
        r"""Compute the probability of each class, given the features.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of shape (n, K)
            The posterior probabilities. Each row sums to 1.

        Raises
        ------
        %(posterior_error)s

        Notes
        -----
        With the priors :math:`\pi_k` and the class densities :math:`f_k`,

        .. math::

            P(Y = k \mid X = x) = \frac{\pi_k f_k(x)}{\sum_j \pi_j f_j(x)}.

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1], 1, priors=[0.25, 0.75]).posterior([0.5])
        array([[0.25, 0.75]])
        """
        logs = self._possible(self._points(X))
        return special.softmax(logs + np.log(self.priors), axis=1)

    @shared_docs
    def regression(self, X: ArrayLike) -> Array:
        r"""Compute the regression function: the expected class, given the features.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of shape (n,)
            The expected class at each point, between 1 and K.

        Raises
        ------
        %(posterior_error)s

        Notes
        -----
        The regression function is

        .. math::

            \eta(x) = \sum_{k=1}^K k \, P(Y = k \mid X = x).

        If any scoring rule is optimal, this one is (:claim:`CRV-P1`).

        References
        ----------
        %(clemencon2013)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1], 1).regression([0.5])
        array([1.5])
        """
        return (self.posterior(X) * self.order).sum(axis=1)

    @shared_docs
    def likelihood_ratio(self, X: ArrayLike, lower: int, upper: int) -> Array:
        """Compute the density of a higher class divided by that of a lower one.

        Parameters
        ----------
        %(points, class_pair)s

        Returns
        -------
        ndarray of shape (n,)
            The ratios. A ratio is infinite where the lower class alone has density 0, and NaN where
            both have.

        Raises
        ------
        %(class_pair_error, points_error)s

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1], 1).likelihood_ratio([0.5], 1, 2)
        array([1.])
        """
        low, high = class_positions(self.order, [lower, upper])
        logs = self._log_likelihoods(self._points(X))
        with np.errstate(over="ignore", invalid="ignore"):
            return np.exp(logs[:, high] - logs[:, low])

    @shared_docs
    def median_class(self, X: ArrayLike) -> Indices:
        r"""Classify each point as its median class, which has the least mean absolute error.

        Parameters
        ----------
        %(points)s

        Returns
        -------
        ndarray of int, of shape (n,)
            The lowest median of the class at each point, from 1 to K.

        Raises
        ------
        %(posterior_error)s

        Notes
        -----
        This is the least :math:`k` with :math:`P(Y \le k \mid X = x) \ge 1/2`. Under monotone
        likelihood ratios it can be found by thresholding the expected class, but in general it
        cannot (:claim:`CRV-X6`).

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> Gaussian([0, 1, 2], 1).median_class([-1, 1, 3]).tolist()
        [1, 2, 3]
        """
        return 1 + (2 * self.posterior(X).cumsum(axis=1) < 1).sum(axis=1)

    @shared_docs
    def sample(self, n: int | Sequence[int], rng: Seed = None) -> tuple[Array, Indices]:
        """Draw independent cases from the model.

        Parameters
        ----------
        n : int or sequence of int
            The number of cases, whose classes are then drawn by the priors. Or a size for each
            class, and the cases then come in class order.
        %(rng)s

        Returns
        -------
        X : ndarray of shape (n, d)
            The features of each case.
        y : ndarray of shape (n,)
            The class of each case, from 1 to K.

        Raises
        ------
        InputError
            If a size is negative or not a whole number, or there is not one for each class.

        Examples
        --------
        >>> from ordinalstats.models import Gaussian
        >>> X, y = Gaussian([0, 1], 1).sample([2, 1], rng=0)
        >>> X.shape, y.tolist()
        ((3, 1), [1, 1, 2])
        """
        generator = as_generator(rng)
        if not isinstance(n, Sequence | np.ndarray):
            size = check_integer("n", n, 0)
            codes = generator.choice(self.n_classes, size, p=self.priors.astype(float))
        elif len(n) == self.n_classes:
            codes = np.repeat(range(self.n_classes), [check_integer("n", size, 0) for size in n])
        else:
            raise InputError(f"n needs a size for each of {self.n_classes} classes, not {len(n)}.")
        sizes = np.bincount(codes, minlength=self.n_classes)
        drawn = np.concatenate([self._draw(k, size, generator) for k, size in enumerate(sizes)])
        X = np.empty_like(drawn)
        X[np.argsort(codes, kind="stable")] = drawn
        return X, codes + 1

    def _printout(self) -> Printout:
        priors = ", ".join(map(_display.number, self.priors))
        fields = {"classes": self.n_classes, "features": self.n_features, "priors": priors}
        return Printout(f"{type(self).__name__.lstrip('_')} model", fields)

    @abstractmethod
    def _log_density(self, X: Array) -> Floats: ...

    @abstractmethod
    def _from_uniform(self, k: int, uniforms: Floats) -> Array:
        """Map points of the unit cube, of shape (n, d), to class k's law."""

    def _log_likelihoods(self, X: Array) -> Floats:
        """Return log densities, up to a term that all classes share at each point."""
        return self._log_density(X)

    def _draw(self, k: int, size: int, rng: np.random.Generator) -> Array:
        return self._from_uniform(k, np.maximum(rng.random((size, self.n_features)), 2.0**-54))

    def _points(self, X: Any) -> Array:
        points = as_finite("X", X)
        if points.ndim < 2 and (self.n_features == 1 or points.size == self.n_features):
            points = points.reshape(-1, self.n_features)
        if points.shape[1:] != (self.n_features,):
            raise InputError(f"X must have shape (n, {self.n_features}), not {points.shape}.")
        return points

    def _possible(self, X: Array) -> Floats:
        logs = self._log_likelihoods(X)
        undefined = ~np.isfinite(logs.max(axis=1))
        if undefined.any():
            raise InputError(
                "Class probabilities are undefined at "
                f"{_display.counted(undefined.sum(), 'point')}, where every density is 0 or one "
                f"is infinite: {preview(X[undefined].tolist(), 3)}."
            )
        return logs
