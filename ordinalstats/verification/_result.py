"""A marker's corrected VUS, and how it depends on what the correction assumes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from ordinalstats import _display
from ordinalstats._analysis import records_analysis
from ordinalstats._inputs import as_finite, check_choice, preview
from ordinalstats._notes import announce, records
from ordinalstats._typing import Floats
from ordinalstats.analyses._api import VUSEstimate, answer, estimate_vus
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals, estimate_frame
from ordinalstats.questions._api import Volume
from ordinalstats.sources.corrected._api import CorrectedSource, Correction
from ordinalstats.verification._docstrings import shared_docs

_LARGEST_ODDS_RATIO = 1e12


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class VerificationFit(VUSEstimate):
    """A VUS corrected for verification bias, as `verification.fit` returns it.

    It answers every question of a `VUSEstimate` from the corrected distributions. Where negative
    weights would make a class's distribution function decrease, its surface, partial measures and
    cut-points take the nearest non-decreasing one. The "percentile" and "bca" intervals refit the
    models on each resample. Its class counts are of the verified cases.

    Attributes
    ----------
    estimate : float
        The corrected VUS.
    standard_error : float or None
        The standard error, which allows for fitting the models. It is None if the estimate rests on
        a model with separation, or a class has only one verified case or cluster; a note says so.
    variance : str
        How the standard error was found, which is "delta method".
    chance : float
        The VUS of a useless marker, 1/K!.
    direction : {"increasing", "decreasing"}
        Whether larger or smaller scores were declared to point to higher classes.
    %(record)s

    See Also
    --------
    ordinalstats.verification.fit : Make one. It gives the formula of each estimator.
    ordinalstats.verification.compare : Compare the corrected VUS of several markers.

    Examples
    --------
    >>> from ordinalstats import verification
    >>> y, score = [0, 1, None, 0, 1], [0, 0, 0, 1, 1]
    >>> result = verification.fit(y, score, counts=[18, 2, 80, 20, 30])
    >>> round(result.estimate, 3), round(result.complete_case.estimate, 3)
    (0.782, 0.706)
    """

    @property
    def method(self) -> str:
        """The estimator: "doubly-robust", "full-imputation", "mean-score" or "weighting"."""
        return self._correction.study.method

    @property
    def n_unverified(self) -> int:
        """The number of cases used whose class is unknown."""
        return self._correction.n_unverified

    @property
    def odds_ratios(self) -> Mapping[Hashable, float] | None:
        """Each class's assumed odds ratio of verification, against the lowest class.

        It is None if verification is assumed not to depend on the class.
        """
        ratios = self._correction.odds_ratios
        return None if ratios is None else dict(zip(self.order, ratios.tolist(), strict=True))

    @cached_property
    @records_analysis
    def complete_case(self) -> VUSEstimate:
        """The uncorrected VUS of the verified cases alone, as `vus` gives it."""
        return estimate_vus(self._source.sample.take(self._correction.study.is_verified))

    @property
    def prevalences(self) -> Floats:
        """The estimated prevalence of each class among all cases, verified or not."""
        return self._source.laws.sizes / self._source.laws.sizes.sum()

    @property
    def model_checks(self) -> pd.DataFrame:
        """The p-values for lack of fit of each model (columns) to each marker and covariate (rows).

        Each is a score test for adding the variable's rank and its square, or its levels if they
        are few. It is NaN, or has no row, where the model has those terms already.
        """
        return pd.DataFrame(self._correction.checks, dtype=float)

    @records_analysis
    def assuming(self, odds_ratio: float | Mapping[Any, float]) -> "VerificationFit":
        r"""Correct again, supposing that verification also depends on the class itself.

        The data cannot tell how strongly it does, so you state that. Whatever the method, the
        result then rests on the class model.

        Parameters
        ----------
        odds_ratio : float or mapping
            The odds ratio of verification for each class against the one below it, among cases
            alike in every term. Above 1, higher classes are verified more often. A mapping gives
            each class's factor on the odds, by its label.

        Returns
        -------
        VerificationFit
            The whole fit under that assumption.

        Raises
        ------
        InputError
            If the probabilities of verification were given as known, a ratio is not positive, or
            two classes' odds differ by a factor above 1e12.

        Notes
        -----
        Let :math:`r_k` be the factor for class :math:`k`; one ratio :math:`r` gives
        :math:`r_k = r^{k-1}`. The fitted models describe what was seen, and stay as they are: they
        give case :math:`i` the class probabilities :math:`p_{ik}` if it is verified, and the
        probability :math:`\pi_i` of verification. By Bayes' rule, its class probabilities if it is
        not verified, and its probability of verification if it is of class :math:`k`, satisfy

        .. math::

            q_{ik} = \frac{p_{ik} / r_k}{\sum_j p_{ij} / r_j}, \qquad
            \frac{1 - \pi_{ik}}{\pi_{ik}} = \frac{1 - \pi_i}{\pi_i} \, \frac{q_{ik}}{p_{ik}}.

        In the weights of `verification.fit`, :math:`q_{ik}` replaces :math:`p_{ik}`, except that
        full imputation keeps :math:`p_{ik}` for the verified cases. A verified case of class
        :math:`y_i` has :math:`\pi_{i y_i}` in place of :math:`\pi_i`, in its weights for all the
        classes.

        Examples
        --------
        >>> from ordinalstats import verification
        >>> y, score = [0, 1, None, 0, 1], [0, 0, 0, 1, 1]
        >>> result = verification.fit(y, score, counts=[18, 2, 80, 20, 30])
        >>> round(result.assuming(3).estimate, 3)
        0.843
        """
        if self._correction.study.known_probabilities is not None:
            raise InputError(
                "verification_probability says that the probabilities of verification are known, "
                "so they cannot depend on the class too. Fit again without it."
            )
        correction = self._correction.assuming(_as_odds_ratios(odds_ratio, self.order))
        source = CorrectedSource.of(correction, self._corrected.marker)
        result = answer(VerificationFit, Volume(), source)
        announce(note for note in records(result.notes) if note not in records(self.notes))
        return result

    @shared_docs
    def sensitivity_analysis(
        self,
        odds_ratios: Sequence[float] = (0.25, 0.5, 1, 2, 4),
        *,
        confidence_level: float = 0.95,
        intervals: Intervals = "auto",
    ) -> pd.DataFrame:
        """Show how the VUS would move if verification depended on the class itself.

        Parameters
        ----------
        odds_ratios : sequence of float, default (0.25, 0.5, 1, 2, 4)
            The odds ratios of verification to suppose, for each class against the one below it,
            among cases alike in every term. At 1 the class is missing at random.
            `verification.VerificationFit.assuming` gives the formula.
        %(confidence_level, intervals)s

        Returns
        -------
        pandas.DataFrame
            Indexed by odds_ratio, with the columns estimate, standard_error, low and high. The last
            three are NaN where there is no standard error.

        Raises
        ------
        InputError
            If the probabilities of verification were given as known, or an argument is invalid.

        Examples
        --------
        >>> from ordinalstats import verification
        >>> y, score = [0, 1, None, 0, 1], [0, 0, 0, 1, 1]
        >>> result = verification.fit(y, score, counts=[18, 2, 80, 20, 30])
        >>> result.sensitivity_analysis([0.5, 1, 2]).round(3)
                    estimate  standard_error    low   high
        odds_ratio
        0.5            0.721           0.085  0.455  0.902
        1.0            0.782           0.073  0.542  0.926
        2.0            0.825           0.057  0.636  0.935
        """
        check_choice("intervals", intervals, get_args(Intervals))
        ratios = as_finite("odds_ratios", odds_ratios).reshape(-1)
        fits = [self.assuming(ratio)._fit for ratio in ratios]
        index = pd.Index(ratios, name="odds_ratio")
        return estimate_frame(fits, index, confidence_level, intervals)

    @property
    def _corrected(self) -> CorrectedSource:
        assert isinstance(self._source, CorrectedSource)
        return self._source

    @property
    def _correction(self) -> Correction:
        return self._corrected.correction

    def _details(self) -> dict[str, object]:
        correction, details = self._correction, self._correction.description
        study = correction.study
        if correction.class_model:
            details["class model"] = ", ".join(study.class_terms.names) or "no terms"
        if correction.verification_model:
            details["verification model"] = ", ".join(study.verification_terms.names) or "no terms"
        elif study.known_probabilities is not None:
            details["verification"] = "known probabilities"
        naive = (
            f"{_display.measure_name(self.order)} {_display.number(self.complete_case.estimate)}"
        )
        return {**details, **super()._details(), "verified cases alone": naive}


def _as_odds_ratios(given: Any, order: Sequence[Hashable]) -> Floats:
    if isinstance(given, Mapping) and set(given) != set(order):
        raise InputError(f"odds_ratio must have each of {preview(order)}, not {preview(given)}.")
    is_step = not isinstance(given, Mapping)
    ratios = as_finite("odds_ratio", given if is_step else [given[label] for label in order])
    if (is_step and ratios.ndim) or (ratios <= 0).any():
        raise InputError(f"odds_ratio must be one positive number, or one by class; not {given!r}.")
    logs = np.log(ratios) * (np.arange(len(order)) if is_step else 1)
    if np.ptp(logs) > np.log(_LARGEST_ODDS_RATIO):
        raise InputError(f"No two classes' odds may differ by more than {_LARGEST_ODDS_RATIO:g}.")
    return np.exp(logs - logs[0])
