"""Any scipy.stats laws, one for each class."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ordinalstats.errors import InputError
from ordinalstats.models._gaussian import Gaussian
from ordinalstats.models._line import LineModel
from ordinalstats.models._numerics.scipy_laws import ScipyLaw, as_law
from ordinalstats.models._verdicts import MLRCheck


class Univariate(LineModel):
    """One feature with any scipy.stats law in each class. See `Model` for the methods.

    MLR is decided analytically for normal laws, in full for short finite supports, and otherwise
    by a search. The optimal score is x or -x where one of them will do.

    Parameters
    ----------
    distributions : sequence of scipy.stats laws
        Lowest class first. Frozen laws or the newer distribution objects; continuous, discrete
        or some of each.
    priors : array_like of shape (K,), optional
        Equal by default.

    Examples
    --------
    >>> from scipy import stats
    >>> model = Univariate([stats.expon(scale=1), stats.expon(scale=2), stats.expon(scale=4)])
    >>> round(model.optimal_vus() * 21, 10)
    8.0
    """

    def __init__(self, distributions: Sequence[Any], priors: ArrayLike | None = None) -> None:
        if not isinstance(distributions, Sequence):
            raise InputError("distributions must be a list with one scipy.stats law a class.")
        laws = [as_law(law, f"distributions[{k}]") for k, law in enumerate(distributions)]
        super().__init__(laws, priors)

    def _decide_mlr(self) -> MLRCheck:
        normal = [
            law.distribution
            for law in self._laws
            if isinstance(law, ScipyLaw) and law.family in ("norm", "Normal", "StandardNormal")
        ]
        if len(normal) < self.n_classes:
            return super()._decide_mlr()
        variances = [law.var() if hasattr(law, "var") else law.variance() for law in normal]
        return Gaussian([law.mean() for law in normal], variances).check_mlr()
