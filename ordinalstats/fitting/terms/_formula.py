"""A formula's text as terms. Whatever it says is in those terms, or is refused."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.algos import tokenize
from formulaic.parser.types import ASTNode, Token

from ordinalstats.errors import InputError
from ordinalstats.fitting.terms._expression import Factor
from ordinalstats.fitting.terms._levels import MAX_COLUMNS
from ordinalstats.fitting.terms._syntax import QUOTED, read_expression

Product: TypeAlias = tuple[Factor, ...]  # One term.


@dataclass(frozen=True)
class Formula:
    """A right-hand side without its intercept, for which the thresholds stand."""

    terms: tuple[Product, ...] = ()
    # Factors of which one must have levels, as the data will show; each with its refusal.
    need_levels: tuple[tuple[Product, str], ...] = ()

    @classmethod
    def of_columns(cls, names: Iterable[str]) -> Self:
        """Make a term of each column. A name is never read as a formula, which is code."""
        return cls(tuple((Factor.of_column(name),) for name in names))

    @property
    def factors(self) -> list[Factor]:
        """Return the distinct factors of the terms."""
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    @property
    def columns(self) -> list[str]:
        """Return the names of the columns that the terms use."""
        return list(dict.fromkeys(name for factor in self.factors for name in factor.columns))


def parse_formula(
    text: Any, columns: Container[str], context: Mapping[str, Any]
) -> tuple[str, Formula]:
    """Return the name of the response, and the right-hand side."""
    reader = _Reader("formula", columns, context)
    tree = _syntax_tree(text, "formula")
    if _symbol(tree) == "~" and len(tree.args) == 2:
        left, right = tree.args
        if isinstance(left, Token) and left.kind is not Token.Kind.VALUE:
            ((response,),) = reader.terms(left)
            if response.is_column:
                return response.columns[0], reader.formula(right)
    raise InputError(
        f'formula must have one column before "~" and its terms after, as in "rating ~ dose + '
        f'site"; not {text!r}.'
    )


def parse_terms(
    text: Any, argument: str, columns: Container[str], context: Mapping[str, Any]
) -> Formula:
    """Return a right-hand side that was given alone, with or without its tilde."""
    tree = None if text is None else _syntax_tree(text, argument)
    if _symbol(tree) == "~":
        if len(tree.args) > 1:  # type: ignore[union-attr]
            raise InputError(f'{argument} must be terms alone, as in "dose + site"; not {text!r}.')
        (tree,) = tree.args  # type: ignore[union-attr]
    return Formula() if tree is None else _Reader(argument, columns, context).formula(tree)


@dataclass
class _Reader:
    """Expands a syntax tree into terms, in which the empty product is the intercept."""

    argument: str
    columns: Container[str]
    context: Mapping[str, Any]
    need_levels: list[tuple[Product, str]] = field(default_factory=list)
    numbers: set[str] = field(default_factory=set)

    def formula(self, tree: Any) -> Formula:
        terms = sorted(filter(None, self.terms(tree)), key=len)
        for term in terms:
            if len(term) > 1 and any(factor.is_offset for factor in term):
                raise InputError(f"An offset must stand on its own; not in {_text(term)}.")
        if self.numbers == {"0", "1"} and "1" in self.columns:
            raise InputError(
                f"In {self.argument}, 0 and 1 concern the intercept. For columns write `0` and `1`."
            )
        return Formula(tuple(terms), tuple(self.need_levels))

    def terms(self, node: Any) -> list[Product]:
        if isinstance(node, Token):
            return self._operand(node)
        symbol, operands = _symbol(node), list(node.args)
        if symbol in ("**", "^"):
            return self._interactions(self.terms(operands[0]), operands[1], symbol)
        if symbol == "+":
            return self._distinct(term for each in _summands(node) for term in self.terms(each))
        if symbol not in ("-", "*", ":", "/", "in"):
            raise InputError(f'{self.argument} cannot use "{symbol}" there. {_ARITHMETIC}')
        right = self.terms(operands[-1])
        left = self.terms(operands[0]) if len(operands) > 1 else []
        if symbol == "-":
            return self._without(left, right)
        if not (left and right):
            raise InputError(f'In {self.argument}, "{symbol}" needs a term on each side.')
        if symbol == ":":
            return self._distinct(self._products(left, right))
        if symbol == "*":
            return self._distinct([*left, *right, *self._distinct(self._products(left, right))])
        outer, inner = (left, right) if symbol == "/" else (right, left)
        whole = tuple(dict.fromkeys(factor for term in outer for factor in term))
        refusal = (
            f'In {self.argument}, "/" nests terms within levels, and {_text(whole) or 1} has none. '
            'For a ratio write "I(a / b)", and for numbered levels "C(a) / b".'
        )
        self.need_levels.append((whole, refusal))
        return self._distinct([*outer, *self._products([whole], inner)])

    def _operand(self, token: Any) -> list[Product]:
        if token.kind is Token.Kind.NAME:
            return [(Factor.of_column(token.token),)]
        if token.kind is Token.Kind.PYTHON:
            return [(read_expression(token.token, self.columns, self.context),)]
        if token.token in ("0", "1"):
            self.numbers.add(token.token)
            return [()] * int(token.token)
        raise InputError(
            f"In {self.argument}, {token.token} is not a term. Name each column, between backticks "
            f"if the name is a number or has spaces or signs. {_ARITHMETIC}"
        )

    def _products(self, left: Sequence[Product], right: Sequence[Product]) -> Iterator[Product]:
        for first in left:
            for second in right:
                for twice in set(first) & set(second):
                    refusal = (
                        f"In {self.argument}, {twice.text} interacts with itself, which would "
                        f"add nothing. For its square write I({twice.source}**2)."
                    )
                    self.need_levels.append(((twice,), refusal))
                yield tuple(dict.fromkeys(first + second))

    def _interactions(self, terms: list[Product], power: Any, symbol: str) -> list[Product]:
        """Return the terms with all their interactions, up to a degree."""
        degree = power.token if isinstance(power, Token) and power.kind is Token.Kind.VALUE else ""
        if len(terms) < 2 or not all(terms) or not degree.isdecimal() or not int(degree):
            base = ":".join(factor.source for factor in terms[0]) if terms else "x"
            raise InputError(
                f'In {self.argument}, "{symbol}" is no power: it makes interactions, as in '
                f'"(a + b + c){symbol}2". For a power write I({base}**{degree or 2}).'
            )
        found = terms
        for _ in range(min(int(degree), len(terms)) - 1):
            found = self._distinct(tuple(dict.fromkeys(a + b)) for a in found for b in terms)
        return found

    def _without(self, terms: list[Product], removed: list[Product]) -> list[Product]:
        present, gone = set(map(frozenset, terms)), set(map(frozenset, removed))
        if absent := [term for term in removed if term and frozenset(term) not in present]:
            raise InputError(
                f"A minus removes a term, but {self.argument} has no {_text(absent[0])} before it. "
                'For a difference write "I(a - b)", and to subtract an offset "+ offset(-x)".'
            )
        return [term for term in terms if frozenset(term) not in gone]

    def _distinct(self, terms: Iterable[Product]) -> list[Product]:
        found: dict[frozenset[Factor], Product] = {}
        for term in terms:
            found.setdefault(frozenset(term), term)
            if len(found) > MAX_COLUMNS + 1:
                raise InputError(f"{self.argument} has more than {MAX_COLUMNS} terms, the limit.")
        return list(found.values())


_ARITHMETIC = 'Arithmetic and comparisons go inside I(), as in "I(dose / 2)" or "I(age > 50)".'


def _syntax_tree(text: Any, argument: str) -> Any:
    if not isinstance(text, str):
        raise InputError(f"{argument} must be text, not {text!r:.60}.")
    quoted: list[str] = []

    def hide(match: re.Match[str]) -> str:
        """Put a number between the quotes, as formulaic would read brackets and signs there."""
        quoted.append(match[0])
        return f"{match[0][0]}{len(quoted) - 1}{match[0][0]}"

    hidden = QUOTED.sub(hide, text)
    if re.search(r"\(\s*[01]\s*(\+[^()|]*)?\|", hidden):
        raise InputError(
            f'Leave "(1 | group)" out of {argument}, and pass random=["group"]. For a slope, add '
            'random_slopes={"group": "x"}.'
        )
    try:
        tokens = list(tokenize(hidden))
        for token in tokens:
            if token.kind is Token.Kind.NAME and token.token.isdecimal():
                token.token = quoted[int(token.token)][1:-1]
            else:
                token.token = QUOTED.sub(lambda match: quoted[int(match[0][1:-1])], token.token)
        return DefaultFormulaParser().get_ast_from_tokens(tokens, context={})
    except (FormulaicError, AttributeError) as error:  # The latter for brackets that differ.
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"{argument}={text!r} cannot be read: {cause}. A name with spaces or signs goes "
            f"between backticks. {_ARITHMETIC}"
        ) from None


def _symbol(node: Any) -> str | None:
    return node.operator.symbol if isinstance(node, ASTNode) else None


def _summands(node: Any) -> list[Any]:
    """Return the operands of a long sum, which is too deep to walk by recursion."""
    found = []
    while _symbol(node) == "+":
        node, *later = node.args
        found += later
    return [node, *reversed(found)]


def _text(term: Product) -> str:
    return ":".join(factor.source for factor in term)
