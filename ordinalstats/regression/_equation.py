"""A model written out for people."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from ordinalstats import _display
from ordinalstats._typing import Floats
from ordinalstats.fitting._api import Part, PortableTerms, Predictors, tree_text
from ordinalstats.regression._class_law import ClassLaw

_LINKS = {
    "logit": "1 / (1 + exp(-t))",
    "probit": "the standard normal distribution function at t",
    "cloglog": "1 - exp(-exp(t))",
    "loglog": "exp(-exp(-t))",
    "cauchit": "1/2 + arctan(t) / pi",
}
Summand = tuple[float, str]  # A coefficient, and what it multiplies.


@dataclass(eq=False)
class Equation:
    """It writes the sums, and meanwhile gathers the definitions of their splines."""

    terms: PortableTerms
    law: ClassLaw
    digits: int
    _splines: list[list[str]] = field(default_factory=list)

    def text(self, response: str, order: Sequence[Hashable], link: str) -> str:
        """Return all lines."""
        law, none = (
            self.law,
            {part: np.empty((0, self.terms.width(part))) for part in self.terms.terms},
        )
        cuts, slopes, scales = Predictors.of(**none).split(law.values[: law.n_fixed])
        lines = [f"{response} has the classes {' < '.join(_display.class_names(order))}"]
        for label, cut in zip(_display.class_names(order), cuts, strict=False):
            own = self._sum([(cut[0], ""), *self._summands("nominal", cut[1:]), (-1, "eta")])
            lines.append(
                f"P({response} <= {label}) = F({f'({own}) / s' if law.has_scale else own})"
            )
        lines.append(f"F(t) = {_LINKS[link]}")
        random = [(1.0, f"u({part.name})") for part in law.random]
        lines.append(f"eta = {self._sum([*self._summands('location', slopes), *random], '    ')}")
        if law.has_scale:
            lines.append(f"s = exp({self._sum(self._summands('scale', scales))})")
        for part, matrix in zip(law.random, law.covariances, strict=True):
            effects = " + ".join(["u0", *(f"u{j} * {x}" for j, x in enumerate(part.slopes, 1))])
            rows = "; ".join(", ".join(map(self._number, row)) for row in matrix)
            lines.append(f"u({part.name}) = {effects}, normal with mean 0 and covariance ({rows})")
        lines += [line for spline in self._splines for line in spline]
        if any("[" in line for line in lines):
            lines.append("A condition in square brackets is 1 if it holds, and else 0.")
        return "\n".join(lines)

    def _summands(self, part: Part, coefficients: Floats) -> list[Summand]:
        found, start, factors = [], 0, self.terms.factors
        for term in self.terms.terms[part]:
            widths = list(map(self.terms.width_of, term))
            own = coefficients[start : (start := start + int(np.prod(widths)))]
            own = own.reshape(widths, order="F")  # The first factor varies fastest.
            # One spline takes up the coefficients, and so becomes one curve.
            spline = next((a for a, j in enumerate(term) if "knots" in factors[j]), None)
            others = [a for a in range(len(term)) if a != spline]
            own = own if spline is None else np.moveaxis(own, spline, -1)
            for at in product(*(range(widths[a]) for a in others)):
                texts = [self._column(term[a], k) for a, k in zip(others, at, strict=True)]
                if spline is not None:
                    texts.append(self._curve(factors[term[spline]], own[at]))
                found.append((own[at] if spline is None else 1.0, " * ".join(texts)))
        return [*found, *((1.0, self._column(j, 0)) for j in self.terms.offsets[part])]

    def _column(self, index: int, k: int) -> str:
        factor = self.terms.factors[index]
        if "knots" in factor:
            return self._curve(factor, np.eye(self.terms.width_of(index))[k])
        of = tree_text(factor["of"])
        if "levels" not in factor:
            return of
        pairs = zip(factor["coding"], factor["levels"], strict=True)
        parts = [(row[k], f"[{of} = {_display.score(level)}]") for row, level in pairs if row[k]]
        return self._sum(parts) if [x for x, _ in parts] == [1] else f"({self._sum(parts)})"

    def _curve(self, factor: Mapping[str, Any], weights: Floats) -> str:
        x = tree_text(factor["of"])
        name = f"f{len(self._splines) + 1}({x})"
        given, pieces = np.array(factor["knots"]), np.array(factor["pieces"]) @ weights
        # A knot needs its digits for its distance from the others, however far it is from 0.
        extra = (
            np.ceil(np.log10(np.abs(given).max() / np.diff(given).min())) if given[1:].size else 6
        )
        knots = [f"{knot:.{self.digits + max(int(extra), 0)}g}" for knot in given]
        ranges = [f"below {knots[0]}", *(f"from {knot}" for knot in knots)]
        lines = []
        for where, origin, piece in zip(ranges, [knots[0], *knots], pieces, strict=True):
            powers = ["", "d", *(f"d^{power}" for power in range(2, len(piece)))]
            distance = f"{x} - {origin}".replace("- -", "+ ")
            lines.append(
                f"    {where}: {self._sum(zip(piece, powers, strict=False))}, d = {distance}"
            )
        if len(knots) == 1:  # One polynomial.
            self._splines.append([f"{name} ={lines[1].partition(':')[2]}"])
        elif factor["extends"]:
            self._splines.append([f"{name} =", *lines])
        else:
            self._splines.append([f"{name}, up to {knots[-1]} =", *lines[1:-1]])
        return name

    def _sum(self, summands: Iterable[Summand], indent: str = "") -> str:
        parts = []
        for value, text in summands:
            size = [] if text and abs(value) == 1 else [self._number(abs(value))]
            if value:
                parts.append(
                    ("- " if value < 0 else "+ ") + " * ".join(filter(None, [*size, text]))
                )
        whole = (f"\n{indent}" if indent else " ").join(parts)
        return whole.replace("- ", "-", 1) if whole.startswith("-") else whole[2:] or "0"

    def _number(self, value: float) -> str:
        return f"{value:.{self.digits}g}"
