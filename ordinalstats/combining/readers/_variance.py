"""The variance of a contrast of means over readers: docs/designs/readers.md."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ordinalstats._typing import Floats, Indices, Mask


class ContrastVariance(NamedTuple):
    """What the readers' spread shows of a variance, and what the cases that they share hide."""

    between: float
    shared: float  # It can come out negative, and then counts as 0.
    reader_degrees: float
    case_degrees: float

    @property
    def total(self) -> float:
        """Return the variance."""
        return self.between + max(self.shared, 0)

    @property
    def degrees_of_freedom(self) -> float:
        """Return Satterthwaite's, which are Hillis's where the cases' are infinite."""
        if not self.total:
            return self.reader_degrees
        share = self.between / self.total
        scarcity = share**2 / self.reader_degrees + (1 - share) ** 2 / self.case_degrees
        return 1 / scarcity if scarcity > 1e-15 else np.inf


@dataclass(frozen=True, kw_only=True, eq=False)
class Panel:
    """The estimates of the readers, each under a test, and their covariance over cases."""

    values: Floats
    covariance: Floats
    readers: Indices
    tests: Indices
    case_degrees: float
    are_readers_fixed: bool

    @cached_property
    def n_readers(self) -> Indices:
        """Return the number of readers under each test."""
        return np.bincount(self.tests)

    @property
    def means(self) -> Floats:
        """Return each test's mean over its readers."""
        return np.bincount(self.tests, self.values) / self.n_readers

    @property
    def is_pooled(self) -> bool:
        """Tell whether three or more tests have the same random readers, and so one variance."""
        is_crossed = (self.n_readers == self.readers.max() + 1).all()
        return bool(is_crossed and len(self.n_readers) > 2 and not self.are_readers_fixed)

    def variance(self, by_test: Floats) -> ContrastVariance:
        """Return the variance of a weighted sum of the tests' means."""
        weights, deviations = self.linear_forms(by_test)
        total = float(weights @ self.covariance @ weights)
        if not deviations.any():
            return ContrastVariance(0.0, total, np.inf, self.case_degrees)
        overlaps, found = deviations @ deviations.T, deviations @ self.values
        return ContrastVariance(
            between=float(found @ found) * bool(abs(found).max() > 1e-14 * abs(self.values).max()),
            shared=total - float((deviations @ self.covariance * deviations).sum()),
            reader_degrees=float(np.trace(overlaps) ** 2 / (overlaps**2).sum()),
            case_degrees=self.case_degrees,
        )

    def of_pairs(self) -> list[ContrastVariance]:
        """Return the variance of each difference of two tests, on its own."""
        return [self.variance(a - b) for a, b in combinations(np.eye(len(self.n_readers)), 2)]

    def of_any_pair(self) -> ContrastVariance:
        """Return the variance that the differences share in the analysis of variance."""
        between, shared, degrees, case_degrees = np.mean(self.of_pairs(), axis=0)
        return ContrastVariance(between, shared, degrees * (len(self.n_readers) - 1), case_degrees)

    def linear_forms(self, by_test: Floats) -> tuple[Floats, Floats]:
        """Return the weights of the estimates in a sum, and in each reader's deviation from it."""
        weights = (by_test / self.n_readers)[self.tests]
        deviations = np.zeros((self.readers.max() + 1, len(weights)))
        if not self.are_readers_fixed:
            np.add.at(deviations, self.readers, weights[:, None] * self._residuals)
        return weights, deviations

    def components(self) -> dict[str, float]:
        """Return Obuchowski and Rockette's, by moments. Those that the design hides are NaN."""
        residuals, in_panel = self._residuals, self.n_readers[self.tests] > 1
        found = residuals @ self.values
        excess = np.outer(found, found) - residuals @ self.covariance @ residuals.T
        reader, test = (x[:, None] == x for x in (self.readers, self.tests))
        among = np.outer(in_panel, in_panel) | ~in_panel.any()

        def mean(values: Floats, where: Mask) -> float:
            return float(values[where & among].mean()) if (where & among).any() else np.nan

        whole, lasting = mean(excess, reader & test), mean(excess, reader & ~test)
        of_readers = {
            "reader": whole if np.isnan(lasting) else lasting,
            "reader_by_test": whole - lasting,
        }
        return {
            **(dict.fromkeys(of_readers, np.nan) if self.are_readers_fixed else of_readers),
            "error": mean(self.covariance, reader & test),
            "cov1": mean(self.covariance, reader & ~test),
            "cov2": mean(self.covariance, ~reader & test),
            "cov3": mean(self.covariance, ~reader & ~test),
        }

    @cached_property
    def _residuals(self) -> Floats:
        """Return the matrix that takes each test's mean out, and keeps the variance unbiased."""
        n = self.n_readers[self.tests]
        centring = np.eye(len(n)) - (self.tests[:, None] == self.tests) / n
        return centring * np.sqrt(n / np.maximum(n - 1, 1))
