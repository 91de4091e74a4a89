"""What this subpackage offers the other ones."""

from ordinalstats.fitting.engine._basis import Basis, Span, whiten
from ordinalstats.fitting.engine._diagnosis import diagnose, empty_levels_note
from ordinalstats.fitting.engine._fit import LinkFit, case_weights, fit_link
from ordinalstats.fitting.engine._likelihood import inverse_root
from ordinalstats.fitting.engine._links import LINKS, Link
from ordinalstats.fitting.engine._predictors import PARTS, Part, Predictors
from ordinalstats.fitting.hypotheses._brant import brant_tests
from ordinalstats.fitting.hypotheses._nested import (
    NO_FIT,
    Test,
    nested_test,
    no_test_note,
    restrictions,
)
from ordinalstats.fitting.hypotheses._proportional_odds import free_each_term
from ordinalstats.fitting.hypotheses._terms import Term, columns_of, with_and_without
from ordinalstats.fitting.hypotheses._test_result import ProportionalOddsTest
from ordinalstats.fitting.mixed._fit import MixedFit, fit_mixed
from ordinalstats.fitting.mixed._random_terms import RandomTerms
from ordinalstats.fitting.mixed._search import POINTS
from ordinalstats.fitting.terms._covariates import Side, TwoSides, covariate_columns
from ordinalstats.fitting.terms._encoder import Encoder
from ordinalstats.fitting.terms._expression import Factor
from ordinalstats.fitting.terms._factors import LearntFactor
from ordinalstats.fitting.terms._formula import Formula, parse_formula, parse_terms
from ordinalstats.fitting.terms._grid import rows_along, weighted_quantiles
from ordinalstats.fitting.terms._groups import (
    Groups,
    as_entries,
    as_slopes,
    check_groups,
    group_notes,
)
from ordinalstats.fitting.terms._portable import PortableTerms, as_plain, tree_text
from ordinalstats.fitting.terms._table import Table, kind_of, with_gaps
from ordinalstats.fitting.terms._tangents import tangents_of
from ordinalstats.fitting.terms._terms import ModelColumn
from ordinalstats.fitting.terms._translation import to_portable
from ordinalstats.fitting.uncertainty._errors import Errors, textbook_errors, usual_covariance
from ordinalstats.fitting.uncertainty._jackknife import Expansion, jackknife
from ordinalstats.fitting.uncertainty._penalty import fit_penalised
from ordinalstats.fitting.uncertainty._profile import coefficient_limits, deviation_limits
from ordinalstats.fitting.uncertainty._wald import (
    WaldInference,
    standard_inference,
    wald_inference,
)
