"""Checked input: markers, the classes that were verified, and the terms of the two models."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ordinalstats._display import counted
from ordinalstats._inputs import (
    Cases,
    Column,
    Sample,
    as_cases,
    as_column,
    as_floats,
    check_choice,
    encode_scores,
    mention,
    preview,
)
from ordinalstats._notes import Note
from ordinalstats._typing import Direction, Floats, Indices, Mask
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.fitting._api import Encoder, Side, Table, TwoSides, covariate_columns
from ordinalstats.sources.corrected._distinct import MAX_CLASSES

Method: TypeAlias = Literal["full-imputation", "mean-score", "weighting", "doubly-robust"]
WEIGHTED = ("weighting", "doubly-robust")  # These use the chance of verification.


@dataclass(frozen=True, eq=False)
class Terms:
    """The columns of one model, without its intercept."""

    encoder: Encoder
    part: Literal["location", "scale"]  # Where the encoder holds them.

    @property
    def names(self) -> list[str]:
        """Return the names of the columns."""
        return self.encoder.terms[self.part].names

    def orthonormal(self, weights: Floats) -> Floats:
        """Return the columns with an intercept, in shape (q, n), to fit the weighted rows."""
        basis = self.encoder.basis(self.part, weights)
        matrix = getattr(self.encoder.training, self.part)
        if (is_unlike := basis.is_unlike(matrix)).any():
            names = np.array(self.names)[~basis.kept][is_unlike.any(axis=0)]
            cause = self.encoder.absent_levels(weights > 0) or f"the {mention('term', names)}"
            raise DegenerateDataError(
                f"The verified cases say nothing of {cause}, so the class model cannot predict the "
                "others. Merge rare levels, or leave those cases out of the study."
            )
        return basis.with_intercept(matrix)


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """All that a correction is made from."""

    cases: Cases
    samples: Mapping[Hashable, Sample]
    method: Method
    known_probabilities: Floats | None
    encoder: Encoder
    notes: list[Note]  # On terms that add nothing to the others.

    @property
    def class_terms(self) -> Terms:
        """Return the columns of the class model."""
        return Terms(self.encoder, "location")

    @property
    def verification_terms(self) -> Terms:
        """Return the columns of the verification model."""
        return Terms(self.encoder, "scale")

    @property
    def is_verified(self) -> Mask:
        """Mark the rows whose class is known."""
        return self.cases.codes < len(self.cases.order)

    def take(self, rows: Indices) -> "Study":
        """Keep some of the rows."""
        encoder, known = self.encoder.take(rows), self.known_probabilities
        cases = self.cases.take(rows)
        return replace(
            self,
            cases=cases,
            samples={k: Sample(cases, x.keys[rows], x.scale) for k, x in self.samples.items()},
            known_probabilities=None if known is None else known[rows],
            encoder=encoder,
        )


def read_study(
    y_true: Any,
    markers: Mapping[Hashable, tuple[Column, Direction]],
    *,
    covariates: Any,
    context: Mapping[str, Any] | None,
    method: Method = "doubly-robust",
    class_terms: str | None = None,
    verification_terms: str | None = None,
    verification_probability: Any = None,
    needed: Sequence[Column] = (),
    transformed: Callable[[Sample], Sample] | None = None,
    **options: Any,
) -> Study:
    """Check the input. Formulas call each marker by its key; ``options`` are for `as_cases`.

    Rows must also be complete in the columns ``needed`` by a model of the marker, which may
    also have ``transformed`` it for the default terms.
    """
    check_choice("method", method, get_args(Method))
    is_known = verification_probability is not None
    uses_class, uses_verification = method != "weighting", method in WEIGHTED and not is_known
    given = covariate_columns(covariates)
    unused = {
        "class_terms": class_terms is not None and not uses_class,
        "verification_terms": verification_terms is not None and not uses_verification,
        "verification_probability": is_known and method not in WEIGHTED,
        "covariates": bool(given) and not (uses_class or uses_verification or needed),
    }
    if names := [name for name, is_unused in unused.items() if is_unused]:
        known = " with verification_probability" if is_known and method in WEIGHTED else ""
        raise InputError(f'method="{method}"{known} has no use for {preview(names)}.')
    own = list(map(str, markers))
    is_written = class_terms is not None or verification_terms is not None
    if taken := [name for name in given if name in own]:
        if is_written:
            raise InputError(
                f"covariates has the {mention('column', taken)}, which is what the formulas call "
                "a marker. Markers are terms already: leave it out, or rename it."
            )
        own = [f"{name} (marker)" if name in taken else name for name in own]
    default = [*own, *given]
    by_verification = Side(
        "verification_terms", verification_terms, default if uses_verification else []
    )
    sides = TwoSides.read(
        # Weighting needs a class model for its sensitivity analysis alone, on the same terms.
        Side("class_terms", class_terms, default) if uses_class else by_verification,
        by_verification,
        [*own, *given],
        context,
    )
    table = Table({**dict.fromkeys(own), **given}, "covariates")
    columns = [table.column(name) for name in sides.names if name not in own]
    chances = [as_column(verification_probability, "verification_probability")] if is_known else []
    scores = [column for column, _ in markers.values()]
    checked = {column.name: column for column in (*needed, *columns)}.values()
    cases, keep = as_cases(
        as_column(y_true, "y_true"), [*scores, *checked, *chances], keeps_unverified=True, **options
    )
    if len(cases.order) > MAX_CLASSES:
        raise InputError(
            f"There are {len(cases.order)} classes, and the limit with unverified cases is "
            f"{MAX_CLASSES}. Merge neighbouring classes."
        )
    samples = {
        name: _sample(cases, column.select(keep), direction)
        for name, (column, direction) in markers.items()
    }
    for name, sample, column in zip(own, samples.values(), scores, strict=True):
        if name in sides.names:
            term = transformed(sample) if transformed and not is_written else sample
            columns.append(_as_term(name, term, keep, column, is_written=is_written))
    encoder, notes = sides.learn(table, columns, keep, cases)
    return Study(
        cases=cases,
        samples=samples,
        method=method,
        known_probabilities=_known_probabilities(chances[0].select(keep), cases)
        if is_known
        else None,
        encoder=encoder,
        notes=notes,
    )


def _sample(cases: Cases, column: Column, direction: Direction) -> Sample:
    keys, scale = encode_scores(column, direction)
    return Sample(cases, keys.copy(), scale)  # The keys may be the caller's array.


def _as_term(name: str, sample: Sample, keep: Mask, given: Column, *, is_written: bool) -> Column:
    """Return a marker's own values, or the positions of its categories, for all given rows."""
    if is_written and given.ordered and all(isinstance(x, Real) for x in given.categories or ()):
        return Column(name, given.decoded(), ~keep)  # In I(score > 3), the 3 is a category.
    scale, values = sample.scale, np.zeros(len(keep))
    values[keep] = scale.sign * sample.keys if scale.categorical else scale.to_scores(sample.keys)
    return Column(name, values, ~keep)


def _known_probabilities(column: Column, cases: Cases) -> Floats:
    chances = as_floats(column.name, column.decoded()).copy()
    if (is_wrong := ~((chances > 0) & (chances <= 1))).any():
        raise InputError(
            f"{column.name} must be above 0 and at most 1 for every case, verified or not, but "
            f"has {preview(chances[is_wrong], 3)}. Weights cannot stand for cases that had no "
            'chance of verification; method="mean-score" extrapolates to them.'
        )
    if n_wrong := ((chances == 1) & (cases.codes == len(cases.order))).sum():
        raise InputError(
            f"{counted(n_wrong, 'row', 'have')} a {column.name} of 1 and yet no class, so the "
            "stated design is not what happened. Give the proportions that were verified, or "
            "leave it out."
        )
    return chances
