"""How well each marker ranks the classes, and whether its order is sound."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ordinalstats._display import counted, is_significant
from ordinalstats._notes import Note
from ordinalstats.analyses._api import MLRTest, mlr_test
from ordinalstats.report._attempt import attempt, noting
from ordinalstats.report._blocks import Block, Cautions, Cell, Fold, Picture, Table, Text
from ordinalstats.report._inference import BOTH, Verdict, holm, on_volumes, standing
from ordinalstats.report._section import Section
from ordinalstats.report._study import Study
from ordinalstats.report._summary import document
from ordinalstats.report._words import (
    cases_in_words,
    cases_used,
    estimate,
    estimate_of,
    highest,
    in_full,
    listed,
    meaning_of_vus,
    p_is,
    pvalue,
    with_intervals,
)
from ordinalstats.report.sections._forest import forest

_MOST_DRAWN = 20
_ROUNDING = 1e-10  # Equal AUCs, summed in different orders, differ by less.
_COULD_BE_THE_BEST = {  # If they were read another way.
    "reversed_score": "The scores of {names} run against the classes: see Ranking.",
    "order_fails": "The order test fails for {names}, so reordered scores could rank better.",
}


class Ranking(Section):
    """Every marker's VUS, its adjacent AUCs and its test of the order."""

    key, title = "ranking", "How well each marker ranks the classes"

    def __init__(self, study: Study) -> None:
        self._study = study
        self._notes = {name: list(study.summaries[name].cautions) for name in study.ranked}
        self._tests = {
            n: self._test_order(n) for n in study.progress(study.ranked, "Testing the order")
        }
        self._rows = {name: self._record(name) for name in study.summaries}

    def answer(self) -> Iterator[Block]:
        """Say which markers are best, and how sure that is."""
        study, measure = self._study, self._study.measure
        best, *others = study.ranked
        volume = in_full(estimate_of(self._rows[best], "vus"), study.choices.confidence_level)
        has = highest(measure, len(study.ranked), "markers")
        cases = cases_in_words(study.summaries[best].result._source.sample.cases)
        yield Text(
            f"{meaning_of_vus(study.order)} {self._against_chance()} The estimate is from {cases}.",
            lead=f"{best} has {has} {volume}.",
        )
        adjusted = holm({name: test.pvalue for name, test in self._tests.items() if test})
        bearing = {k: self._bearing_on_the_answer(k, adjusted.get(k, 1)) for k in study.ranked}
        yield study.named_cautions({best: bearing[best]})
        for code, finding in _COULD_BE_THE_BEST.items():
            notes = {k: [n for n in bearing[k] if n.code == code] for k in others}
            names = [name for name, own in notes.items() if own]
            if names[1:]:
                yield Cautions([finding.format(names=listed(names, most=3))])
            else:
                yield study.named_cautions(notes)

    def page(self) -> Iterator[Block]:
        """Return the table and the forest plot, and then the pairs of neighbours."""
        yield self._table()
        yield self._study.named_cautions({name: self._cautions(name) for name in self._notes})
        if len(self._rows) > 1:
            yield self._picture(_MOST_DRAWN)
        if len(self._study.order) > 2:
            yield Fold("Which classes are hardest to tell apart", [self._adjacent_table()])

    def exports(self) -> Iterator[Block]:
        """Return the page's tables, and a forest plot of every marker."""
        yield from (self._table(), self._picture(len(self._rows)))
        if len(self._study.order) > 2:
            yield self._adjacent_table()

    def methods(self) -> Iterator[str]:
        """Describe the estimate, its interval and the test."""
        study = self._study
        if len(study.order) == 2:
            yield (
                "Discrimination was measured by the area under the empirical ROC curve (AUC), with "
                f"{study.classes[1]} as the positive class and ties counted as one half."
            )
        else:
            yield (
                "Ranking was measured by the volume under the ROC surface (VUS; Clémençon, "
                "Robbiano and Vayatis, 2013): the probability that one case from each class is "
                "scored in class order, with ties broken at random in expectation."
            )
        yield "The class order and each marker's direction were declared, not estimated."
        if any(row["low"] is not None for row in self._rows.values()):
            yield from on_volumes(
                study.data, len(study.order), study.level, study.choices.intervals
            )
            yield "Two-sided p-values against chance invert the intervals."
            if len(self._rows) > 1:
                yield (
                    "The count of markers that beat chance has Holm's adjustment, and the tabled "
                    "p-values have none."
                )
        if any(row.get("delong_low") is not None for row in self._rows.values()):
            yield "DeLong's symmetric intervals are given beside them."
        if any(self._tests.values()):
            yield (
                "Likelihood-ratio order was tested by a multiscale rank scan with "
                f"{study.choices.n_resamples} permutations."
                + " A failure is in the summary if it holds after Holm's adjustment."
                * (len(self._rows) > 1)
                + " That test is this package's own, and has no standard form." * study.is_standard
            )

    def verdicts(self) -> Iterator[Verdict]:
        """Return each marker's test against chance."""
        study = self._study
        adjusted = {method: study.adjusted_pvalues(method) for method in BOTH}
        for name in study.ranked:
            verdict = study.summaries[name].verdict
            by_method = {
                method: {**figures, "adjusted_pvalue": adjusted[method].get(name)}
                for method, figures in verdict.by_method.items()
            }
            yield replace(verdict, by_method=by_method)

    def add_to(self, record: dict[str, Any]) -> None:
        """Add the keys of the vus command, and the test of the order."""
        study = self._study
        record |= document(list(study.summaries.values()))
        record |= {"n_resamples": study.choices.n_resamples, "notes": []}
        record |= {"comparison": None, "combination": None}  # Unless their sections follow.
        for marker in record["markers"]:
            test, keys = self._tests[name := marker["name"]], ("pvalue", "pair", "score_range")
            marker["mlr_test"] = test and {key: getattr(test, key) for key in keys}
            marker["notes"] = study.data.worded(self._notes[name], name)
            marker |= {key: x for key, x in self._rows[name].items() if key.startswith("delong")}

    def _cautions(self, name: str) -> list[Note]:
        """Leave out the count of dropped cases, which the table has."""
        return [note for note in self._notes[name] if note.code != "cases_dropped"]

    def _bearing_on_the_answer(self, name: str, order_pvalue: float) -> list[Note]:
        """Keep a reversal or a failed order test if the number of markers does not explain it."""
        study, summary = self._study, self._study.summaries[name]
        notes = [
            x for x in self._cautions(name) if x in summary.cautions or x.code == "order_fails"
        ]
        if any(note.code == "reversed_score" for note in notes):
            outer = noting(partial(summary.result.auc, study.order[0], study.order[-1]), []).pvalue
            is_shown = name == study.ranked[0] or is_significant((outer or 0) * len(study.ranked))
            unsaid = {"order_fails"} if is_shown else {"order_fails", "reversed_score"}
        else:
            unsaid = set() if is_significant(order_pvalue) else {"order_fails"}
        return [note for note in notes if note.code not in unsaid]

    def _test_order(self, name: str) -> MLRTest | None:
        study, notes = self._study, self._notes[name]
        if not study.data.is_simple:
            return None
        job = partial(mlr_test, **study.data.arguments(name), **study.resampling)
        test = attempt("The test of the order is", job, notes)
        if test and is_significant(test.pvalue) and test.pair and test._written_range:
            (lower, upper), (start, stop) = test.pair, test._written_range
            finding = (
                "A more extreme score does not always point to a later class "
                f"({p_is(test.pvalue)}): between {start} and {stop}, the ratio of {upper} to "
                f"{lower} moves the wrong way. The {study.measure} stands, but a reordering of "
                "these scores could rank better, and simple thresholds may mislead."
            )
            notes.append(Note("order_fails", finding))
        return test

    def _record(self, name: str) -> dict[str, Any]:
        study, test = self._study, self._tests[name]
        summary = study.summaries[name]
        row = summary.flat_record
        if study.data.has_unverified:
            row["n_unverified"] = summary.result.n_unverified
        if len(study.order) == 2 and study.data.is_simple:
            job = partial(
                summary.result.confidence_interval, summary.confidence_level, method="wald"
            )
            found = attempt("", job, []) if summary.result.standard_error else None
            row |= {"delong_low": found and found.low, "delong_high": found and found.high}
        row["order_test_pvalue"] = test and test.pvalue
        row["interval_method"] = row.pop("interval_method")  # The last column.
        return row

    def _against_chance(self) -> str:
        study = self._study
        if len(self._rows) == 1:
            (summary,) = study.summaries.values()
            return f"This marker {standing(summary.result, summary.figures['pvalue'])}."
        if all(row["pvalue"] is None for row in self._rows.values()):
            return "The data are too few for a test against chance."
        better = len(study.better_than_chance)
        worse = len(study.apart_from_chance) - better
        count = counted(better, "marker", "do") if better else "none is shown to do"
        if better == len(self._rows):
            count = "both do" if better == 2 else "all do"
        rest = f", and {counted(worse, '', 'do')} worse" * bool(worse)
        return f"Allowing for their number, {count} better than chance{rest}."

    def _table(self) -> Table:
        study, rows = self._study, [self._rows[name] for name in self._study.ranked]
        all_fall = all(row["direction"] == "decreasing" for row in rows)
        links = {name: study.anchor(name) for name in study.best_few}
        columns: dict[str, list[Any]] = {
            "Marker": [Cell(name, link=links.get(name, "")) for name in study.ranked],
            f"{study.measure} ({study.level} CI)": [estimate_of(row, "vus") for row in rows],
            "p against chance": [pvalue(row["pvalue"]) for row in rows],
            "Cases": [cases_used(r["n"] + r.get("n_unverified", 0), r["n_dropped"]) for r in rows],
        }
        if "delong_low" in rows[0]:
            columns["DeLong's interval"] = [
                estimate(r["vus"], r["delong_low"], r["delong_high"]).aside or "none" for r in rows
            ]
        if any(remarks := [self._remarks(name, all_fall) for name in study.ranked]):
            columns["Remarks"] = remarks
        caption = f"The chance level is {rows[0]['chance']:.2g}."
        caption += " The highest of several estimates tends to be too high." * (len(rows) > 1)
        caption += " Smaller values point to later classes." if all_fall else ""
        if "delong_low" in rows[0]:
            caption += (
                " The p-value belongs to the first interval, and not to DeLong's symmetric one."
            )
        if any(self._tests.values()):
            caption += (
                " The order test asks whether a more extreme score always points to a later class. "
                "Passing it is no proof: small studies miss departures in the tails."
            )
        else:
            caption += (
                " Whether a more extreme score always points to a later class was not tested."
            )
        return Table.of_columns("markers", list(self._rows.values()), caption, columns)

    def _remarks(self, name: str, all_fall: bool) -> str:
        codes = {note.code for note in self._cautions(name)}
        remarks = {
            "lower in later classes": name in self._study.data.decreasing and not all_fall,
            "order test fails": "order_fails" in codes,
            "caution": codes - {"order_fails"},
        }
        return "; ".join(remark for remark, applies in remarks.items() if applies)

    def _picture(self, most: int) -> Picture:
        study, rows = self._study, [self._rows[name] for name in self._study.ranked[:most]]
        which = "each marker" if len(rows) == len(self._rows) else f"the best {most} markers"
        caption = f"The {study.measure} of {which}{with_intervals(rows, study.level)}"
        return Picture("forest", [forest(rows, "name", "vus", caption, study.order)])

    def _adjacent_table(self) -> Table:
        study, records, cells = self._study, [], []
        pairs = [f"{a} vs {b}" for a, b in zip(study.classes, study.classes[1:], strict=False)]
        for name in study.ranked:
            summary, rows = study.summaries[name], []
            for (lower, upper), auc in summary.adjacent_aucs.items():
                found = attempt("", partial(summary.result.auc, lower, upper), [])
                limits = study.interval_of(found) if found else {"low": None, "high": None}
                rows.append(
                    {**study.identify(name), "lower": lower, "upper": upper, "auc": auc, **limits}
                )
            least = min(row["auc"] for row in rows) + _ROUNDING
            weakest = (pair for pair, row in zip(pairs, rows, strict=True) if row["auc"] <= least)
            cells.append([name, *(estimate_of(row, "auc") for row in rows), "; ".join(weakest)])
            records += rows
        caption = (
            f"The AUC of each pair of neighbouring classes ({study.level} CI): the probability "
            "that a case of each is put in the right order, which is 0.5 for a useless marker. "
            "The weakest boundary has the lowest estimate, which may not differ significantly "
            "from the others."
        )
        header = ["Marker", *pairs, "Weakest boundary"]
        return Table(
            name="adjacent_aucs", records=records, caption=caption, header=header, cells=cells
        )
