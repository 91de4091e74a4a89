"""A regression that predicts, and needs no training case for that."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ordinalstats._inputs import check_choice, check_integer
from ordinalstats._notes import announce
from ordinalstats._results import FrozenDict
from ordinalstats._typing import Mask, NanPolicy
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import critical_value
from ordinalstats.fitting._api import (
    Encoder,
    PortableTerms,
    Predictors,
    Table,
    to_portable,
    with_gaps,
)
from ordinalstats.regression._class_law import ClassLaw
from ordinalstats.regression._coefficients import Coefficients
from ordinalstats.regression._docstrings import shared_docs
from ordinalstats.regression._equation import Equation
from ordinalstats.regression._prediction import Prediction
from ordinalstats.regression._recalibration import recalibrated_fields
from ordinalstats.regression._storage import read_fields, write_model
from ordinalstats.regression._summary import printed_table

Effects: TypeAlias = Literal["average", "conditional", "zero"]


@shared_docs
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RegressionModel(Coefficients):
    """An ordinal regression that predicts, from `regression.load` or from ``recalibrate``.

    A `regression.RegressionFit` and a `PooledRegression` are such models too.

    Attributes
    ----------
    link : str
        The name of the link function.
    intervals : {"auto", "standard"}
        The method of the intervals and tests.
    reference_levels : mapping
        The reference level of each factor, with which its other levels are compared.
    %(record)s

    See Also
    --------
    ordinalstats.regression.fit : Fit a model.
    ordinalstats.validate : Judge its predictions on new cases.

    Examples
    --------
    >>> from ordinalstats import regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> isinstance(model, regression.RegressionModel)
    True
    """

    reference_levels: Mapping[str, Hashable]
    _response: str
    _encoder: Encoder | PortableTerms
    _law: ClassLaw

    @property
    def random_covariance(self) -> Mapping[Hashable, pd.DataFrame]:
        """The covariance matrix of each grouping column's intercept and then its slopes."""
        pairs = zip(self._law.random, self._law.covariances, strict=True)
        return FrozenDict(
            (part.name, pd.DataFrame(matrix, *[["Intercept", *part.slopes]] * 2))
            for part, matrix in pairs
        )

    @property
    def random_sd(self) -> Mapping[Hashable, float]:
        """The standard deviation of each grouping column's intercepts.

        It may be exactly 0. With random slopes, it holds where their terms are 0.
        """
        return FrozenDict((k, float(x.iat[0, 0] ** 0.5)) for k, x in self.random_covariance.items())

    @shared_docs
    def predict(self, new_data: Any = None, *, effects: Effects = "average") -> pd.DataFrame:
        r"""Return each row's class probabilities.

        Parameters
        ----------
        %(new_data, effects)s

        Returns
        -------
        pandas.DataFrame
            A row for each row of the data and a column for each class, as `validate` takes them.

        Raises
        ------
        %(prediction_errors, conditional_error)s

        Warns
        -----
        %(crossing_warning)s

        Notes
        -----
        The probability of class :math:`k` is :math:`P(Y \le k) - P(Y \le k - 1)` under the fitted
        model. "average" takes its mean over a normal shift, whose variance is that of the sum of
        the row's random effects.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.predict({"drug": ["yes"]}).round(3)
             1      2      3
        0  0.5  0.333  0.167
        """
        prediction, index, complete = self._prediction(new_data, effects)
        return pd.DataFrame(with_gaps(prediction.probabilities, complete), index, self._classes)

    @shared_docs
    def predict_interval(
        self,
        new_data: Any = None,
        alpha: float = 0.05,
        *,
        effects: Literal["average", "zero"] = "average",
    ) -> pd.DataFrame:
        r"""Return each row's class probabilities with their confidence intervals.

        Parameters
        ----------
        %(new_data, alpha)s
        effects : {"average", "zero"}, default "average"
            Whether to integrate over any random effects, as for a new group, or to set them to
            0, as for a median group. A single group's conditional probabilities have no interval.

        Returns
        -------
        pandas.DataFrame
            Indexed by row and class, with the columns ``estimate``, ``standard_error``, ``low``,
            ``high`` and ``df``. All but the first are NaN for a row that depends on a parameter
            without a standard error.

        Raises
        ------
        %(prediction_errors)s

        Warns
        -----
        %(crossing_warning)s

        Notes
        -----
        The standard error :math:`\mathrm{se}` of a probability :math:`p` comes from the delta
        method. It and the quantile :math:`t` are corrected for few cases, clusters or groups, like
        those of the parameters' default intervals. The limits are found on the log-odds scale:

        .. math::

            \log \frac{p}{1 - p} \pm \frac{t \, \mathrm{se}}{p (1 - p)}.

        Near its peak a middle class's probability has no slope, so the delta method misses that it
        can only fall. Its default lower limit therefore also allows for the curvature. With a
        penalty, the interval is that of the unpenalised fit, extended to hold the estimate.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.predict_interval({"drug": ["yes"]}).round(3)
                   estimate  standard_error    low   high   df
        row class
        0   1         0.500           0.063  0.379  0.621  inf
            2         0.333           0.047  0.248  0.431  inf
            3         0.167           0.042  0.100  0.265  inf
        """
        check_choice("effects", effects, ("average", "zero"))
        self.conf_int(alpha)  # Checks alpha.
        prediction, index, complete = self._prediction(new_data, effects)
        limits = prediction.intervals(critical_value(1 - alpha), self.intervals)
        figures = with_gaps(np.dstack([prediction.probabilities, limits]), complete).reshape(-1, 5)
        rows = index.to_flat_index().repeat(len(self.order))
        classes = pd.CategoricalIndex(
            np.tile(self._classes, len(index)), self._classes, ordered=True
        )
        labels = pd.MultiIndex.from_arrays([rows, classes], names=[index.name or "row", "class"])
        return pd.DataFrame(figures, labels, ["estimate", "standard_error", "low", "high", "df"])

    @shared_docs
    def score_samples(self, new_data: Any = None, *, effects: Effects = "average") -> pd.Series:
        r"""Return a score for each row that rises with the classes.

        Parameters
        ----------
        %(new_data, effects)s

        Returns
        -------
        pandas.Series
            The scores, as `vus` takes them.

        Raises
        ------
        %(prediction_errors, conditional_error)s

        Warns
        -----
        %(crossing_warning)s

        Notes
        -----
        The score is the linear predictor :math:`x^\top \beta`, plus any offset and, for
        "conditional", the row's random effects. With nominal or scale effects, or averaged over
        random slopes, that alone does not order the rows. The score is then the expected class,
        :math:`\sum_{k=1}^K k P(Y = k)`.

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> model.score_samples({"drug": ["no", "yes"]}).round(3).tolist()
        [0.0, -1.609]
        """
        prediction, index, complete = self._prediction(new_data, effects)
        return pd.Series(with_gaps(prediction.scores(), complete), index, name="score")

    @shared_docs
    def recalibrate(
        self,
        data: Any,
        *,
        slope: bool = True,
        counts: Any = None,
        sample_weight: Any = None,
        cluster: Any = None,
        strata: Any = None,
        nan_policy: NanPolicy = "raise",
    ) -> "RegressionModel":
        r"""Adjust the model to a new population, keeping the order in which it ranks cases.

        Parameters
        ----------
        data : DataFrame or mapping
            Cases from that population, with the model's columns and its response.
        slope : bool, default True
            Whether all coefficients are also multiplied by one factor. If false, the thresholds
            alone are fitted, which suits a small sample.
        %(case_columns)s

        Returns
        -------
        RegressionModel
            The new model, without random effects. Its intervals are for the probability among cases
            that the old model scores alike, and so take the old coefficients as given.

        Raises
        ------
        %(sample_errors)s
        InputError
            If the model has nominal or scale terms, or cannot predict for a row.
        DegenerateDataError
            If the old model's scores are all equal, separate the classes, or run against them.

        Notes
        -----
        With the old coefficients :math:`\beta` and any offset :math:`o`, the new thresholds
        :math:`\alpha_k` and the slope :math:`b` are fitted by maximum likelihood in

        .. math::

            P(Y \le k) = F(\alpha_k - b \, x^\top \beta - o).

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> updated = model.recalibrate(data, counts=[30, 20, 10, 40, 15, 5])
        >>> updated.predict({"drug": ["yes"]}).round(3)
               1      2      3
        0  0.668  0.244  0.087
        """
        design = {"sample_weight": sample_weight, "cluster": cluster, "strata": strata}
        fields = recalibrated_fields(self, data, slope, nan_policy, {"counts": counts, **design})
        return RegressionModel(**fields)

    @shared_docs
    def equation(self, digits: int = 6) -> str:
        """Write the model out, so that a reader can predict from it by hand or in any language.

        Parameters
        ----------
        digits : int, default 6
            The number of significant digits. Fewer can move the predictions far, most of all for
            a variable far from 0, such as a year.

        Returns
        -------
        str
            The lines to print. A spline is written as a polynomial between each two of its knots.

        Raises
        ------
        %(portable_error)s

        Examples
        --------
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> print(model.equation(3))
        pain has the classes 1 < 2 < 3
        P(pain <= 1) = F(-1.61 - eta)
        P(pain <= 2) = F(-eta)
        F(t) = 1 / (1 + exp(-t))
        eta = -1.61 * [drug = yes]
        A condition in square brackets is 1 if it holds, and else 0.
        """
        digits = check_integer("digits", digits, 1)
        return Equation(self._portable, self._law, digits).text(
            self._response, self.order, self.link
        )

    @shared_docs
    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a small JSON file that holds no case and no code.

        The file has the terms with their levels and knots, the estimates and their covariance, the
        class sizes and the notes. A pickle of a fit, by contrast, holds every training row.

        Parameters
        ----------
        path : str or path
            The file to write. One that exists is replaced.

        Raises
        ------
        %(portable_error)s
        DegenerateDataError
            If the fit did not converge, or separates the classes.

        See Also
        --------
        ordinalstats.regression.load : Read it back.

        Examples
        --------
        >>> import tempfile
        >>> from ordinalstats import regression
        >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
        >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/model.json")
        ...     print(regression.load(f"{folder}/model.json").params.round(3).to_dict())
        {'drug[T.yes]': -1.609, '1|2': -1.609, '2|3': 0.0}
        """
        write_model(self, path)

    @property
    def _portable(self) -> PortableTerms:
        if isinstance(self._encoder, PortableTerms):
            return self._encoder
        return to_portable(self._encoder, sum(self.class_counts.values()))

    @property
    def _classes(self) -> pd.Index:
        return pd.Index(self.order, tupleize_cols=False)

    def _prediction(self, new_data: Any, effects: str) -> tuple[Prediction, pd.Index, Mask]:
        """Predict for the complete rows. Return also the labels of all, and which are complete."""
        check_choice("effects", effects, get_args(Effects))
        table = None if new_data is None else Table(new_data, "new_data")
        predictors, index, complete = self._rows_of(table, is_conditional=effects == "conditional")
        prediction = Prediction(self._law, predictors, effects == "average")
        announce([prediction.crossing_note(index[complete])])
        return prediction, index, complete

    def _rows_of(
        self, table: Table | None, *, is_conditional: bool
    ) -> tuple[Predictors, pd.Index, Mask]:
        if table is None:
            raise InputError("This model has no rows of its own. Pass new_data.")
        if is_conditional and self._law.random:
            raise InputError('This model keeps no group\'s own effects. Use effects="average".')
        return self._encoded(table, table.complete_rows(self._encoder.names))

    def _encoded(self, table: Table, complete: Mask) -> tuple[Predictors, pd.Index, Mask]:
        predictors = self._encoder.encode(table, complete)
        self._law.require_estimable(predictors, table.row_labels[complete])
        return predictors, table.row_labels, complete

    def _details(self) -> dict[str, object]:
        references = ", ".join(f"{name} = {x}" for name, x in self.reference_levels.items())
        return ({"reference levels": references} if references else {}) | super()._details()

    def _tables(self, alpha: float = 0.05) -> list[list[list[str]]]:
        return [*super()._tables(alpha), *self._random_tables()]

    def _random_tables(self) -> list[list[list[str]]]:
        tables = []
        for name, matrix in self.random_covariance.items():
            deviations = np.sqrt(np.diag(matrix))
            scales = np.outer(deviations, deviations)
            below = np.tri(len(matrix), k=-1, dtype=bool) & (scales > 0)
            correlations = np.divide(matrix.to_numpy(), scales, np.nan * scales, where=below)
            frame = pd.DataFrame(np.column_stack([deviations, correlations[:, :-1]]), matrix.index)
            headings = ["standard deviation", *(f"correlation with {x}" for x in matrix.index[:-1])]
            tables.append(printed_table(frame, dict(enumerate(headings)), f"random: {name}"))
        return tables


def load(path: str | PathLike[str]) -> RegressionModel:
    """Read a model that `regression.RegressionModel.save` wrote.

    The file is data. Its terms are applied by a fixed list of transforms, and nothing in it is run
    as code, so a stranger's file is safe to load.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    RegressionModel
        The model, which predicts with intervals and can be recalibrated.

    Raises
    ------
    InputError
        If the file is no saved model, is damaged, or is from a later version of the format.

    See Also
    --------
    ordinalstats.regression.RegressionModel.save : Write the file.

    Notes
    -----
    The predictions are those of the model that was saved, and their standard errors follow from its
    covariance matrix. Where its intervals were Student's, a probability's degrees of freedom are a
    weighted harmonic mean of the parameters' own, so its limits can differ a little.

    Examples
    --------
    >>> import tempfile
    >>> from ordinalstats import regression
    >>> data = {"pain": [1, 2, 3] * 2, "drug": ["no"] * 3 + ["yes"] * 3}
    >>> model = regression.fit("pain ~ drug", data, counts=[10, 20, 30, 30, 20, 10])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(f"{folder}/model.json")
    ...     loaded = regression.load(f"{folder}/model.json")
    >>> loaded.predict_interval({"drug": ["yes"]}).round(3)
               estimate  standard_error    low   high   df
    row class
    0   1         0.500           0.063  0.379  0.621  inf
        2         0.333           0.047  0.248  0.431  inf
        3         0.167           0.042  0.100  0.265  inf
    """
    return RegressionModel(**read_fields(path))
