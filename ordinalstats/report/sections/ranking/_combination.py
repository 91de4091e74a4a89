"""How well the markers do together, and what each adds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any

from ordinalstats._display import counted, is_significant
from ordinalstats._notes import Note
from ordinalstats.report._attempt import attempt
from ordinalstats.report._blocks import Block, Cautions, Cell, Table, Text
from ordinalstats.report._citations import cite
from ordinalstats.report._inference import Verdict, holm
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._words import estimate_of, listed, p_is, pvalue
from ordinalstats.report.sections.ranking._combination_fit import Combined


class Combination(Section):
    """An ordinal logistic regression on all markers and covariates."""

    key, title = "combined", "The markers combined"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._notes: list[Note] = []
        self._found = found = attempt(
            "The combination is", partial(Combined, study, self._notes), self._notes
        )
        if not found:
            del self._notes[:-1]  # The others concern a fit that is not shown.
        elif found.nonproportional:
            finding = (
                f"The effect of {listed(found.nonproportional)} differs between the classes' "
                "boundaries, so one odds ratio describes it poorly."
            )
            self._notes.append(Note("nonproportional_odds", finding))
        if found and len(found.additions) > 1:
            self._notes += _where_the_tests_differ(found)

    def answer(self) -> Iterator[Block]:
        """Give the cross-validated VUS. The regression's diagnostics do not bear on it."""
        study = self._study
        if found := self._found:
            what = listed(["the markers", *study.data.covariates_beside(study.data.markers)])
            value = estimate_of(found.record, "cross_validated_vus")
            size, own = found.record["n"], study.summaries[study.ranked[0]].record["n"]
            yield Text(
                f"That is from {counted(size, 'case')}." * (size < own),
                lead=f"Combined, {what} reach a cross-validated {study.measure} of {value}.",
            )
        yield self._cautions(study.unsaid(found.on_estimate if found else self._notes))

    def page(self) -> Iterator[Block]:
        """Return the odds ratios, and what each predictor adds."""
        if found := self._found:
            study, record = self._study, found.record
            yield Text(
                f"An ordinal logistic regression has a cross-validated {study.measure} of "
                f"{estimate_of(record, 'cross_validated_vus')}, on "
                f"{counted(record['n'], 'complete case')} ({found.n_dropped:,} dropped). It is "
                f"the mean of {record['n_repeats']} repeats, and moves by about "
                f"{record['seed_error']:.1g} with the seed. The best single marker is flattered "
                f"by having been picked as the best; this figure is not.{_adding(found)}"
            )
            yield Table(name="combination", records=[record])
            meaning = (
                "the factor on the odds of a later class, with the other predictors held fixed"
            )
            yield Table(
                name="odds_ratios",
                records=[{**row, "meaning": meaning} for row in found.coefficients],
                caption=f"An odds ratio is {meaning}. Its p-value is Wald's, and belongs to its "
                "interval.",
                header=["Predictor", "For", f"Odds ratio ({study.level} CI)", "p"],
                cells=[
                    [
                        row["marker"],
                        _step(row),
                        estimate_of(row, "odds_ratio"),
                        pvalue(row["pvalue"]),
                    ]
                    for row in found.coefficients
                ],
            )
            if len(found.additions) > 1:
                yield self._additions(found.additions)
        yield self._cautions(self._notes)

    def methods(self) -> Iterator[str]:
        """Describe the regression and its cross-validation."""
        if found := self._found:
            data = self._study.data
            what = listed(["The markers", *data.covariates_beside(data.markers)], most=100)
            kind = "logistic" if len(self._study.order) == 2 else "proportional-odds logistic"
            errors = "" if data.is_simple else " with standard errors that allow for the design"
            yield (
                f"{what} were combined by {kind} regression{errors}, assessed by "
                f"{found.record['n_repeats']} repeats of stratified five-fold cross-validation"
                f"{' that kept clusters whole' if found.are_clusters_whole else ''}."
            )
            if names := list(dict.fromkeys(row["test"] for row in found.additions if row["test"])):
                how = ", with any corrections for few cases or clusters"
                how = f" {cite('agresti2010')}" if self._study.is_standard else how
                yield (
                    f"Odds ratios have Wald's intervals and p-values{how}. Each predictor was also "
                    f"tested as a whole ({listed(names, 'or')})."
                )
            if self._study.is_standard:
                yield (
                    "The cross-validated estimate has logit limits, and a gain has Wald's, with "
                    "Student's t. Their variance from held-out placement values has this package's "
                    "own allowance for training, which has no standard form."
                )
            if any(row["difference"] is not None for row in found.additions):
                yield (
                    "What a marker adds was measured by leaving it out, on the same folds, in "
                    "five repeats."
                )
            if found.nonproportional is not None:
                yield (
                    "Proportional odds were tested for each predictor, with Bonferroni's "
                    "adjustment."
                )

    def verdicts(self) -> Iterator[Verdict]:
        """Return the tests of the predictors, of their gains, and of the whole."""
        for verdict in self._found.verdicts if self._found else ():
            yield replace(verdict, is_in_opening=False)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the cross-validated VUS, the coefficients, and what each predictor adds."""
        found = self._found
        record["combination"] = found and {
            **found.record,
            "coefficients": found.coefficients,
            "additions": found.additions,
        }
        record["notes"] += self._study.data.worded(self._notes)

    def _cautions(self, notes: list[Note]) -> Cautions:
        study = self._study
        said = study.summaries[study.ranked[0]].cautions
        texts = study.data.worded(note for note in notes if note not in said)
        return Cautions([f"In the combination: {text}" for text in texts])

    def _additions(self, rows: list[dict[str, Any]]) -> Table:
        study = self._study
        caption = (
            "What each predictor adds to all the others, by two different tests. The first tests "
            "its coefficients as a whole, and is the more sensitive guide; no interval belongs to "
            "it. The second goes with the cross-validated gain, found for the best few markers."
        )
        gains = ["" if r["difference"] is None else estimate_of(r, "difference") for r in rows]
        columns = {
            "Predictor": [row["name"] for row in rows],
            "p of its coefficients": [Cell(pvalue(r["pvalue"]), r["test"] or "") for r in rows],
            f"Gain in {study.measure} ({study.level} CI)": gains,
            "p of the gain": [
                "" if r["difference"] is None else pvalue(r["gain_pvalue"]) for r in rows
            ],
        }
        return Table.of_columns("additions", rows, caption, columns)


def _adding(found: Combined) -> str:
    """Name the predictors that add to the others, of those that could be tested."""
    tested = holm({row["name"]: row["pvalue"] for row in found.additions})
    if len(found.additions) < 2 or not tested:
        return ""
    adding = [name for name, pvalue in tested.items() if is_significant(pvalue)]
    verdict = f"{listed(adding)} {'are' if adding[1:] else 'is'}" if adding else "none is"
    return (
        f" Allowing for the {counted(len(tested), 'predictor')} that could be tested, {verdict} "
        "shown to add to all the others."
    )


def _where_the_tests_differ(found: Combined) -> Iterator[Note]:
    """Explain an odds ratio whose interval says otherwise than the test of its predictor."""
    for test in found.additions:
        own = [row["pvalue"] for row in found.coefficients if row["marker"] == test["name"]]
        if len(own) > 1 or test["pvalue"] is None or isnan(own[0] + test["pvalue"]):
            continue
        if is_significant(own[0]) != is_significant(test["pvalue"]):
            finding = (
                f"For {test['name']}, the test of its coefficient ({test['test']}) gives "
                f"{p_is(test['pvalue'])}, and that behind its odds ratio's interval gives "
                f"{p_is(own[0])}. They are different tests, which agree in large samples."
            )
            yield Note("tests_differ", finding)


def _step(row: dict[str, Any]) -> str:
    if row["level"]:
        return f"{row['level']} against {row['reference_level']}"
    return f"one {row['per']} more"
