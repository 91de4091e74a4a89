"""The machinery that a check uses: SymPy, z3, Hypothesis and plain comparison."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import sympy
import z3
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

# z3's own count of work, not a clock, so that a slow machine reaches the same verdicts.
_RESOURCE_LIMIT = 30_000_000


class RefutedError(Exception):
    """The statement under test is false, as the message shows."""


class UndecidedError(Exception):
    """The machinery reached no verdict. This is neither a proof nor a refutation."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """One execution of a check: on its claim, or on its negative control."""

    control: bool
    thorough: bool = False
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(2013))
    conclusions: list[None] = field(default_factory=list)  # One for each comparison that was made.

    def pick(self, true: T, *, control: T) -> T:
        """Return the claim's ingredient, or the control's false one."""
        return control if self.control else true

    def size(self, default: T, *, thorough: T) -> T:
        """Return how far to search."""
        return thorough if self.thorough else default

    def require(self, condition: Any, *details: object) -> None:
        """Refute the statement unless the condition is true."""
        self.conclusions.append(None)
        if not condition:
            raise RefutedError(" ".join(map(str, details)) or "a required condition is false")

    def close(self, found: Any, expected: Any, *details: object, tolerance: float = 1e-11) -> None:
        """Refute the statement unless floats agree to an absolute tolerance."""
        gap = np.abs(np.asarray(found, dtype=float) - np.asarray(expected, dtype=float))
        self.require((gap <= tolerance).all(), found, "differs from", expected, *details)

    def identity(self, left: Any, right: Any) -> None:
        """Prove that two SymPy expressions are equal, or refute it at rational values."""
        gap = sympy.sympify(left - right)
        if sympy.cancel(sympy.together(sympy.expand(gap))) != 0 and sympy.simplify(gap) != 0:
            symbols = sorted(gap.free_symbols, key=str)
            point = {s: sympy.Rational(i + 2, 2 * i + 7) for i, s in enumerate(symbols)}
            value = gap.subs(point).evalf(30)
            if not (value.is_finite and abs(value) > 1e-20):
                raise UndecidedError(f"SymPy could not reduce {gap} to 0")
            raise RefutedError(f"the sides differ by {value:.6g} at {point}")
        self.conclusions.append(None)

    def prove(self, hypotheses: Iterable[Any], goal: Any) -> None:
        """Prove with z3 that the hypotheses, which must be satisfiable, imply the goal."""
        assumed = list(hypotheses)
        if self._solve(assumed) is None:
            raise UndecidedError("the hypotheses contradict each other, so they prove nothing")
        counterexample = self._solve([*assumed, z3.Not(goal)])
        self.require(counterexample is None, "z3 found", counterexample)

    def for_all(
        self, cases: SearchStrategy[T], test: Callable[[T], None], *, count: int = 150
    ) -> None:
        """Run a test on generated cases, ten times as many when thorough."""
        options = settings(
            max_examples=count * self.size(1, thorough=10),
            deadline=None,
            database=None,
            phases=[Phase.generate] if self.control else [Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )

        def each(case: T) -> None:
            test(case)

        seed(2013)(options(given(cases)(each)))()

    def _solve(self, formulas: list[Any]) -> Any:
        """Return a model, or None if there is provably none."""
        context = z3.Context()  # A fresh one, so that earlier checks cannot sway the search.
        solver = z3.Solver(ctx=context)
        solver.set("rlimit", _RESOURCE_LIMIT * self.size(1, thorough=10))
        solver.add(z3.And(*formulas, z3.BoolVal(True)).translate(context))
        outcome = solver.check()
        if outcome == z3.unknown:
            raise UndecidedError(f"z3 gave up: {solver.reason_unknown()}")
        return solver.model() if outcome == z3.sat else None
