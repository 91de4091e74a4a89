"""The noise condition, and a bounded density as a way to meet it."""

import numpy as np
import sympy
import z3
from scipy import integrate, optimize, stats

from ordinalstats.models import Univariate
from proofs_checks._exact import Finite
from proofs_checks._registry import Claim, Grade, Verdict
from proofs_checks._regret_tools import rising
from proofs_checks._run import Run

A2 = Claim(
    id="CRV-A2",
    title="The noise condition",
    statement="Let z(x) be the chance of class k + 1 at x, given that the class is k or k + 1. For "
    "each k, z(X) has no atoms, and the mean of |z(X) - z(x)|^(-a) is at most c for all x.",
    hypotheses="An exponent a strictly between 0 and 1, and a finite c. No finite model meets it.",
    verdict=Verdict.DEFINITION,
)


def _largest_moment(a: float, *, given_pair: bool) -> float:
    """Return c for the first two of the densities 2 (1 - x), 1 and 2x, with equal priors."""

    # Here z = 1 / (3 - 2x), so |z(x) - z(t)| = 2 |x - t| / ((3 - 2x) (3 - 2t)).
    def moment(t: float) -> float:
        def smooth(x: float) -> float:
            density = (3 - 2 * x) / 2 if given_pair else 1
            return float(density * ((3 - 2 * x) * (3 - 2 * t) / 2) ** a)

        sides = [(0, t, (0, -a)), (t, 1, (-a, 0))]
        return float(
            sum(integrate.quad(smooth, u, v, weight="alg", wvar=w)[0] for u, v, w in sides)
        )

    return float(-optimize.minimize_scalar(lambda t: -moment(t), bounds=(0, 1)).fun)


@A2.check(
    Grade.NUMERICAL,
    "`noise_condition` finds the least c to three digits, against quadrature on densities "
    "2 (1 - x), 1 and 2x, and finds none on a finite model.",
    control="It makes no difference whether X is drawn from the two classes or from all.",
)
def _least_constant(run: Run) -> None:
    model = Univariate([stats.triang(0), stats.uniform(), stats.triang(1)])
    # The second pair mirrors the first, and so has the same constant.
    for lower, a, given_pair in [(1, 0.5, True), (1, 0.25, False), (2, 0.75, False)]:
        found = model.noise_condition(lower, exponent=a, given_pair=given_pair)
        expected = _largest_moment(a, given_pair=run.pick(given_pair, control=False))
        run.close(found.constant / expected, 1, lower, a, tolerance=1e-3)
        run.require(found.holds, found)
    finite = Finite.of([[3, 1], [1, 3]]).library.noise_condition(1, exponent=0.5)
    run.require(not finite.holds, finite)


P10 = Claim(
    id="CRV-P10",
    title="A bounded density limits the noise",
    statement="The noise condition CRV-A2 holds for every exponent a between 0 and 1.",
    hypotheses="Each pair's posterior z(X) has a density bounded by B.",
    verdict=Verdict.HOLDS,
    sharper="One can take c = (2B)^a / (1 - a), which a uniform z(X) attains.",
)


@P10.check(
    Grade.PROVED,
    "Moving mass to within 1 / (2B) of the centre never lowers the moment (z3, all reals), and the "
    "density B on that interval has the moment (2B)^a / (1 - a) (SymPy, all a and B).",
    control="The constant B^a / (1 - a).",
    unchecked_step="The kernel |t|^(-a) falls with |t|. Integrate the inequality over t: its right "
    "side vanishes, as both densities have mass 1.",
)
def _bathtub(run: Run) -> None:
    density, most, kernel, at_edge = z3.Reals("density most kernel at_edge")
    for packed, side in [(most, kernel >= at_edge), (0, kernel <= at_edge)]:
        excess = density - packed
        run.prove([*rising(0, density, most), side], excess * kernel <= excess * at_edge)
    # The exponent is written 1 - b, so that SymPy knows the integral to converge.
    b, t, bound = sympy.symbols("b t B", positive=True)
    moment = 2 * bound * sympy.integrate(t ** (b - 1), (t, 0, 1 / (2 * bound)))
    run.identity(moment, (run.pick(2, control=1) * bound) ** (1 - b) / b)


@P10.check(
    Grade.NUMERICAL,
    "`noise_condition` finds B and this constant, attained by a uniform posterior and not reached "
    "by another.",
    control="The constant B^a / (1 - a).",
    is_whole=False,
)
def _uniform_attains(run: Run) -> None:
    laws = [stats.triang(0), stats.triang(1)]
    for a in (0.2, 0.8):
        found = Univariate(laws).noise_condition(1, exponent=a)
        expected = run.pick(2, control=1) ** a / (1 - a)
        ratios = np.array([found.constant, found.constant_from_density]) / expected
        run.close([*ratios, found.density_bound], 1, a, tolerance=2e-3)
    # With a uniform class between them, z = 1 / (3 - 2x) has the density 1 / (2 z^2) from 1/3 up.
    found = Univariate([laws[0], stats.uniform(), laws[1]]).noise_condition(1, exponent=0.5)
    run.close(found.density_bound, 9 / 2, tolerance=2e-2)
    run.require(found.constant < found.constant_from_density, found)
