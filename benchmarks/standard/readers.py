"""Reader studies, from a model like Roe and Metz's in which readers differ in their skill."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import special

import ordinalstats as ost
from benchmarks._questions import Interval, Setting, Test
from benchmarks.standard._tables import interval, test
from benchmarks.standard.ranking import GRADES, step_of, true_surface

NODES, WEIGHTS = special.roots_hermitenorm(15)
# The noise of a case, of it under a test, of it with a reader, and of one reading.
NOISE = np.sqrt([0.3, 0.2, 0.2, 0.3])
THRESHOLD = 0.3


def sensitivity(result):
    return result.accuracy(THRESHOLD).estimate("sensitivity")


@dataclass(frozen=True)
class Readers:
    """A reader's step between classes is the test's, plus a lasting part and one for the test."""

    n_classes: int
    aucs: tuple  # Of neighbouring classes, for a typical reader under each test.
    spread: float = 0.15  # The standard deviation of the lasting part. The other has half of it.
    kind: str = ""
    n_readers: int = 5
    size: int = 50

    def analysed(self, rng):
        shape = len(self.aucs), self.n_readers, self.n_classes * self.size
        test, reader, case = np.indices(shape).reshape(3, -1)
        y, given = case % self.n_classes, {}
        step = step_of(np.array(self.aucs))[test] + self.skills(rng)[test, reader]
        if self.kind == "cases nested in readers":
            case = case + shape[2] * reader
        if self.kind == "readers nested in tests":
            reader = reader + shape[1] * test
        if self.kind == "one test on other cases":
            case = case + shape[2] * (test == 0)
        parts = [case, case * shape[0] + test, case * 2 * shape[1] + reader, np.arange(len(y))]
        noise = np.array([rng.normal(size=x.max() + 1)[x] for x in parts])
        if self.kind == "weights and 20 clusters":
            given = {
                "cluster": case % 40 // 2,
                "sample_weight": rng.lognormal(0, 0.5, shape[2])[case],
            }
            shared = rng.normal(size=(3, 20))[[0 * test, 1 + test], given["cluster"]]
            noise[:2] = (noise[:2] + shared) / 2**0.5
        rating = step * y + NOISE @ noise
        table = pd.DataFrame({"y": y, "reader": reader, "case": case, "test": test, **given})
        table["rating"] = np.digitize(rating, GRADES) if self.kind == "five grades" else rating
        if self.kind == "partly paired":
            table = table[(rng.random(len(y)) < 0.7) & (reader != test)]
        if self.kind == "a stand-alone model":
            table = table[(test == 0) | (reader == 0)].assign(reader=lambda x: x.reader - x.test)
        return ost.reader_study(
            "y",
            "rating",
            data=table,
            fixed_readers=self.kind == "fixed readers",
            measure=sensitivity if self.kind == "sensitivity" else "vus",
            **{name: name for name in ["reader", "case", "test", *given]},
        )

    def skills(self, rng):
        shape = len(self.aucs), self.n_readers
        if self.kind == "fixed readers":
            return np.broadcast_to(self.spread * np.linspace(-1, 1, self.n_readers), shape)
        lasting = rng.normal(size=shape if self.kind == "readers nested in tests" else shape[1])
        found = self.spread * (lasting + rng.normal(size=shape) / 2)
        return found * [[1], [0]] if self.kind == "a stand-alone model" else found

    def truth(self, test):
        offsets, weights = self.spread * 1.25**0.5 * NODES, WEIGHTS
        if self.kind == "fixed readers":
            offsets, weights = self.skills(None)[0], None
        if self.kind == "a stand-alone model" and test:
            offsets = 0 * offsets
        steps = step_of(self.aucs[test]) + offsets
        if self.kind == "sensitivity":
            return np.average(special.ndtr(steps - THRESHOLD), weights=weights)
        volumes = [volume(self.n_classes, step, self.kind == "five grades") for step in steps]
        return np.average(volumes, weights=weights)

    def run(self, rng):
        found, true = self.analysed(rng), self.truth(0) - self.truth(1)
        yield interval("Mean", self.truth(0), found.estimates[0])
        gap = found.comparison.difference(0, 1)
        limits = 2 * found.comparison.pairs[["low", "high"]].iloc[0].tolist()
        yield Interval("Difference", "", true, gap.estimate, *limits)
        yield test("Difference", False, gap, 0)
        equal = replace(self, aucs=(self.aucs[0],) * len(self.aucs))
        null = equal.analysed(rng).comparison
        yield test("Difference", True, null.difference(0, 1), equal.truth(0) - equal.truth(1))
        if len(self.aucs) > 2:
            yield Test("All equal", True, null.pvalue, null.pvalue)

    def __str__(self):
        words = [f"{self.n_classes} classes", f"AUC {', '.join(map(str, self.aucs))}"]
        return ", ".join(filter(None, [*words, f"spread {self.spread}", self.kind]))


@cache
def volume(n_classes, step, is_graded):
    return float(true_surface(n_classes, step, is_graded).vus)


def runs_of(*studies):
    return [Setting(str(study), study.run, 1000) for study in studies]


USUAL = (0.85, 0.78)
TABLES = {
    "readers-crossed": runs_of(
        Readers(2, (0.75, 0.68), 0.1),
        Readers(2, USUAL, 0.3),
        Readers(2, (0.96, 0.92), 0.3),
        Readers(2, USUAL, kind="five grades"),
        Readers(3, (0.75, 0.7), 0.1),
        Readers(3, USUAL, 0.3),
        Readers(3, (0.96, 0.93), 0.3),
        Readers(3, USUAL, kind="five grades"),
    ),
    "readers-designs": runs_of(
        Readers(2, USUAL, kind="fixed readers"),
        Readers(2, USUAL, kind="sensitivity"),
        Readers(2, USUAL, kind="cases nested in readers"),
        Readers(3, USUAL, kind="readers nested in tests"),
        Readers(2, USUAL, kind="partly paired"),
        Readers(3, USUAL, kind="a stand-alone model"),
        Readers(2, USUAL, kind="weights and 20 clusters"),
        Readers(2, (*USUAL, 0.8)),
        Readers(2, (*USUAL, 0.8), kind="one test on other cases"),
    ),
}
