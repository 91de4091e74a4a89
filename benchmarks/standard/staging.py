"""What a staging paper reports: boundary AUCs, bands, grey zones, graders and sites."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import integrate, special, stats

import ordinalstats as ost
from benchmarks._questions import RESAMPLES, Interval, Setting, Z
from benchmarks.standard._tables import interval, test
from benchmarks.standard.accuracy import NORMAL, rates_of, true_values
from benchmarks.standard.ranking import Study, step_of, true_surface

BAND = {"min_specificity": 0.8, "max_specificity": 0.9}


@dataclass(frozen=True)
class Staging(Study):
    """A cohort whose stages are equally likely, with the boundary in the middle."""

    def cohort(self, rng):
        y, noise, given = self.draw(rng)
        return rng.integers(self.n_classes, size=len(y)), noise, given

    @property
    def sides(self):
        return np.split(np.arange(self.n_classes), [self.n_classes // 2])

    def boundary_auc(self, step, shares):
        lower, upper = self.sides
        aucs = special.ndtr(step * np.subtract.outer(upper, lower) / 2**0.5)
        return np.average(aucs, weights=np.outer(shares[upper], shares[lower]))

    def areas(self, rng):
        (y, noise, given), steps = self.cohort(rng), step_of(np.array(self.aucs))
        scores, boundary = steps[:, None] * y + noise, self.n_classes // 2
        first, second = (ost.vus(y, x, **given) for x in scores)
        even, stated = np.ones(self.n_classes), 0.5 ** np.arange(self.n_classes)
        one, other = (self.boundary_auc(step, even) for step in steps)
        areas = {"a": first.boundary_auc(boundary), "b": second.boundary_auc(boundary)}
        yield interval("Boundary AUC", one, areas["a"])
        found = first.boundary_auc(boundary, prevalences=stated / stated.sum())
        yield interval("At stated prevalences", self.boundary_auc(steps[0], stated), found)
        gap = ost.compare_paired(areas).difference("a", "b")
        yield interval("Difference at the boundary", one - other, gap)
        yield interval(
            "Partial AUC in a band", band_area(steps[0]), first.partial_auc(0, 1, **BAND)
        )
        kappas, truths = {}, []
        for j, (x, step) in enumerate(zip(scores, steps, strict=True)):
            cuts = step * (np.arange(self.n_classes - 1) + 0.5)
            table = ost.accuracy(y, cuts.searchsorted(x), **given)
            kappas[j] = table.estimate("weighted_kappa")
            truths.append(
                true_values(rates_of(NORMAL, step, cuts), even / even.sum())["weighted_kappa"]
            )
        gap = ost.compare_paired(kappas).difference(0, 1)
        yield interval("Difference of kappas", truths[0] - truths[1], gap)
        yield test("Difference of kappas", False, gap, 0)
        yield test("Difference of kappas", True, gap, truths[0] - truths[1])

    def zone(self, rng):
        """The true values are the population's at the thresholds that the sample chose."""
        (y, noise, given), step = self.cohort(rng), step_of(self.aucs[0])
        zone = ost.vus(y, step * y + noise[0], **given).grey_zone(
            boundary=self.n_classes // 2, n_resamples=RESAMPLES, rng=rng
        )
        edges = np.r_[-np.inf, zone.thresholds, np.inf] - step * np.arange(self.n_classes)[:, None]
        cells = np.diff(special.ndtr(edges)) / self.n_classes
        well, sick = (cells[side].sum(axis=0) for side in self.sides)
        with np.errstate(invalid="ignore"):
            truths = {
                ("Share undecided", "undecided"): well[1] + sick[1],
                ("Rates with a floor", "rule_out_sensitivity"): 1 - sick[0] / sick.sum(),
                ("Rates with a floor", "rule_in_specificity"): 1 - well[2] / well.sum(),
                ("The other rates", "rule_out_specificity"): well[0] / well.sum(),
                ("The other rates", "rule_in_sensitivity"): sick[2] / sick.sum(),
                ("Predictive values", "rule_out_npv"): well[0] / (well + sick)[0],
                ("Predictive values", "rule_in_ppv"): sick[2] / (well + sick)[2],
                ("Accuracy outside", "decided_accuracy"): (well[0] + sick[2]) / cells[:, ::2].sum(),
            }
        for (kind, name), truth in truths.items():
            fit = zone._estimates.fits[name]
            other = fit.standard_limits(Z) if fit.standard_limits else [fit.value] * 2
            yield Interval(
                kind, name, *np.round([truth, fit.value, *fit.default_limits(Z), *other], 12)
            )

    def __str__(self):
        return super().__str__().replace(" and None", "")


@cache
def band_area(step):
    return integrate.quad(lambda p: special.ndtr(step - special.ndtri(p)), *BAND.values())[0]


@dataclass(frozen=True)
class Sites:
    """Each site's AUC of neighbouring classes has normal log-odds. Its size is log-normal."""

    n_sites: int
    size: int  # Of a class, at the median site.
    auc: float
    spread: float  # Of the log-odds.
    n_classes: int = 2

    def volumes(self, deviates):
        aucs = special.expit(special.logit(self.auc) + self.spread * deviates)
        return aucs if self.n_classes == 2 else np.interp(aucs, *volume_table(self.n_classes))

    def run(self, rng):
        deviates = rng.normal(size=self.n_sites + 1)
        sizes = np.ceil(self.size * rng.lognormal(0, 0.5, self.n_sites)).astype(int) + 2
        site = np.repeat(range(self.n_sites), self.n_classes * sizes)
        y, steps = (
            np.arange(len(site)) % self.n_classes,
            step_of(replace(self, n_classes=2).volumes(deviates)),
        )
        groups = ost.subgroups(y, rng.normal(steps[site] * y), site)
        own, other = (replace(groups, intervals=x).random_effects() for x in ("auto", "standard"))
        volumes = self.volumes(stats.norm.ppf((np.arange(2000) + 0.5) / 2000))
        logits, new = special.logit(volumes), self.volumes(deviates[-1])
        truths = {"auto": [volumes.mean(), volumes.std(), new]}
        truths["standard"] = [special.expit(logits.mean()), logits.std(), new]
        rows, others = own.to_frame().to_numpy(), other.to_frame()[["low", "high"]].to_numpy()
        for j, kind in enumerate(["Mean", "SD between sites", "A new site"]):
            # The standard method has targets of its own, so its limits are moved to the default's.
            truth, target = round(truths["auto"][j], 9), round(truths[other.intervals][j], 9)
            limits = others[j] + truth - target
            if j == 1:
                slope = 1 if other.intervals == "auto" else volumes.mean() * (1 - volumes.mean())
                limits = others[j] * (truth / target if target else slope)
            yield Interval(kind, "", truth, rows[j, 0], *rows[j, 2:], *limits)

    def __str__(self):
        sizes = f"{self.n_sites} sites, {self.n_classes} classes of {self.size}"
        return f"{sizes}, AUC {self.auc}, spread {self.spread}"


@cache
def volume_table(n_classes):
    aucs = np.linspace(0.3, 0.998, 200)
    return aucs, [float(true_surface(n_classes, step_of(auc)).vus) for auc in aucs]


AREAS = [
    Staging(4, 50, (0.7, 0.64)),
    Staging(5, 50, (0.72, 0.66), 0.8),
    Staging(3, 100, (0.8, 0.74), 0, 20),
]
SMALL = [Staging(4, 15, (0.9, 0.8)), Staging(2, 25, (0.9, 0.75))]
ZONES = [
    Staging(2, 100, (0.8, None)),
    Staging(2, 25, (0.85, None)),
    Staging(2, 100, (0.96, None)),
    Staging(4, 50, (0.7, None), 0.8),
    Staging(3, 100, (0.8, None), 0, 20),
]
SITES = [
    Sites(5, 100, 0.8, 0.3),
    Sites(10, 50, 0.8, 0),
    Sites(10, 50, 0.8, 0.3),
    Sites(10, 200, 0.9, 0.5),
    Sites(30, 20, 0.85, 0.3),
    Sites(30, 100, 0.8, 0.15),
    Sites(15, 40, 0.8, 0.4, 3),
]
TABLES = {
    "staging-ordinary": [Setting(str(each), each.areas, 1000) for each in AREAS],
    "staging-hard": [Setting(str(each), each.areas, 1000) for each in SMALL],
    "zones": [Setting(str(each), each.zone, 1000) for each in ZONES],
    "sites": [Setting(str(each), each.run, 1000) for each in SITES],
}
