"""Every inequality of both papers, on the user's own model and rule."""

from ordinalstats._inputs import check_integer, check_proportion
from ordinalstats._typing import Seed
from ordinalstats.bounds._inequality import Audit, Inequality
from ordinalstats.bounds._joint import JointLaw
from ordinalstats.bounds._ranking_audit import ranking_findings
from ordinalstats.bounds._transfer_audit import transfer_findings
from ordinalstats.models._api import Model, Rule, require_model


def audit(
    model: Model,
    rule: Rule,
    *,
    cost: float = 0.5,
    alpha: float = 0.5,
    gamma: float = 0.5,
    exponent: float = 0.5,
    n: int | None = None,
    delta: float = 0.05,
    rng: Seed = 0,
) -> Audit:
    """Evaluate both sides of every inequality that applies, and say why the others do not.

    CRV-P11 and CRV-P12 set the rule against each pair's likelihood ratio; CRV-T3 takes it as the
    median of its own copies; CRV-P13 as an estimate of E[Y | x]; NA-T1, NA-T2 and NA-L11 as a
    probability. Outside finite spaces, Kendall distances and mean absolute errors come from
    quasi-Monte Carlo, and support, atoms and range are judged on those same points.

    Parameters
    ----------
    model : Model
    rule : callable or array_like
        As in `Model.surface`.
    cost : float
        Of a false positive, for the second paper's bounds.
    alpha, gamma : float
        The point of the surface, for CRV-P5.
    exponent : float
        Of the noise condition, for CRV-P12.
    n : int, optional
        If given, a sample of this size is drawn for NA-T6 and NA-T16, which may each fail with
        chance ``delta``.
    delta : float
    rng : int or numpy.random.Generator
        For that sample, and for quasi-Monte Carlo.

    Returns
    -------
    Audit

    Examples
    --------
    >>> from ordinalstats.models import Gaussian
    >>> found = audit(Gaussian([[0, 0], [1, 1]], 1), [1, 0])
    >>> found.holds, round(found["NA-T4"].lhs, 4), round(found["NA-T4 sharper"].rhs, 4)
    (True, 0.0344, 0.1007)
    """
    require_model(model)
    shares = {"cost": cost, "alpha": alpha, "gamma": gamma, "exponent": exponent, "delta": delta}
    cost, alpha, gamma, exponent, delta = (check_proportion(*item) for item in shares.items())
    size = None if n is None else check_integer("n", n, 2)
    joint, surface = JointLaw(model, rule, rng), model.surface(rule, rng=rng)
    findings = [
        *ranking_findings(joint, surface, alpha, gamma, exponent),
        *transfer_findings(joint, surface, cost, size, delta, rng),
    ]
    return Audit(
        inequalities=tuple(found for found in findings if isinstance(found, Inequality)),
        not_applicable=dict(found for found in findings if isinstance(found, tuple)),
    )
