"""The headline tables of docs/evidence, each derived from the CSV files of the settings."""

import csv
import re
from pathlib import Path
from statistics import median
from typing import NamedTuple

TABLES = Path(__file__).resolve().parent.parent / "docs/evidence/tables"


def read(name):
    with (TABLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def has_role(heading, role):
    """Say whether a column is headed by the role, alone or before a colon."""
    return heading == role or heading.startswith(f"{role}: ")


def cells(rows, role):
    return [x for row in rows for heading, x in row.items() if x and has_role(heading, role)]


class Line(NamedTuple):
    """One row of a headline. It sums up those rows of a file in which a pattern is found."""

    label: str
    file: str
    pattern: str = ""
    column: str = ""  # For `Ranges` alone.

    def link(self):
        return f"[{self.label}](tables/{self.file}.csv)"

    def rows(self):
        return [row for row in read(self.file) if re.search(self.pattern, ",".join(row.values()))]


class Headline:
    def __init__(self, *lines):
        self.lines = [Line(*line) for line in lines]
        self.files = {line.file for line in self.lines}


class Rates(Headline):
    """The worst coverage and level in each line's rows, beside another method's."""

    def table(self):
        rows = [self.row(line) for line in self.lines]
        header = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        return header, [[row[heading] for heading in header] for row in rows]

    @staticmethod
    def row(line):
        rows = line.rows()

        def worst(choose, role):
            return choose(cells(rows, role), key=float, default="")

        other = "Wald" if any(x.startswith("Wald ") for x in rows[0]) else "Standard"
        ratios = [float(x) for x in cells(rows, "Width ratio")]
        losses = [
            float(row[f"{other} power"]) - float(row["Power"])
            for row in rows
            if row.get(f"{other} power")
        ]
        beside = {
            "Its coverage": worst(min, f"{other} coverage"),
            "Its level": worst(max, f"{other} level"),
            "Width ratio": f"{median(ratios):.2f}" if ratios else "",
            "Power lost": f"{max(0, *losses):.2f}" if losses else "",
        }
        return {
            "Simulation": line.link(),
            "Coverage": worst(min, "Coverage"),
            "Level": worst(max, "Level"),
            "Misses": str(len(cells(rows, "Missed"))),
            "Beside": other if any(beside.values()) else "",
            **beside,
        }


class Ranges(Headline):
    """The lowest and the highest value of a column in each line's rows."""

    def table(self):
        found = [sorted(cells(line.rows(), line.column), key=float) for line in self.lines]
        rows = [[line.link(), x[0], x[-1]] for line, x in zip(self.lines, found, strict=True)]
        return ["Figure", "Lowest", "Highest"], rows


class Verdicts(Headline):
    """The lowest and the highest rate of each verdict, beside the level that it states."""

    def table(self):
        found = {}
        for line in self.lines:
            for row in line.rows():
                key = line.link(), row["Verdict"], row["Stated level"]
                found.setdefault(key, []).append(row["Rate"])
        rows = [[*key, min(x, key=float), max(x, key=float)] for key, x in found.items()]
        return ["Page", "Verdict", "Stated level", "Lowest rate", "Highest rate"], rows


class Excerpt(NamedTuple):
    """Some columns of a file, in the rows in which a pattern is found."""

    file: str
    columns: list
    pattern: str = ""

    @property
    def files(self):
        return {self.file}

    def table(self):
        rows = Line("", self.file, self.pattern).rows()
        return self.columns, [[row[heading] for heading in self.columns] for row in rows]


HEADLINES = {
    "intervals": Rates(
        ("Independent cases", "coverage-auto"),
        ("Hard cases", "hard-coverage"),
        ("Their other measures", "measure-coverage"),
        ("Reversed markers", "reversed-coverage"),
        ("Test against chance", "chance-level"),
        ("Ordinary studies", "standard-plain-ordinary"),
        ("With weights or clusters", "standard-designs-ordinary"),
        ("Two phases, heavy ties", "standard-ranking-hard"),
    ),
    "interval-methods": Excerpt(
        "coverage", ["Interval (208 settings)", "Worst coverage", "Mean width ratio"], '^"'
    ),
    "comparisons": Rates(
        ("Regular settings", "compare-coverage", "^Regular"),
        ("All settings", "compare-coverage", "^All"),
        ("Power", "compare-power"),
        ("Any two estimates", "questions-paired"),
        ("Their tests", "questions-paired-tests"),
    ),
    "partial-measures": Rates(("Partial AUC and VUS", "partial-coverage")),
    "accuracy": Rates(
        ("Ordinary studies", "standard-accuracy-ordinary"),
        ("Hard studies", "standard-accuracy-hard"),
        ("Chosen cut-points", "standard-chosen-hard"),
        ("Paired sensitivities", "standard-paired-ordinary"),
        ("Few discordant cases", "standard-paired-hard"),
        ("Exact sums", "discordant-coverage"),
    ),
    "cutpoints": Rates(
        ("All settings", "cutpoint-settings"),
        ("Ordinary studies", "standard-resampled-ordinary", "Thresholds"),
    ),
    "cutpoint-bias": Excerpt(
        "cutpoint-summary", ["Group", "Bias of sample fractions", "Bias when corrected"]
    ),
    "regions": Rates(
        ("Default region and bands", "region-coverage"),
        ("Bands in ordinary studies", "standard-resampled-ordinary", "Bands"),
        ("Region at given thresholds", "joint-coverage"),
        ("Smoothed and finite-sample regions", "region-methods"),
    ),
    "staging": Rates(
        ("Ordinary studies", "standard-staging-ordinary"),
        ("Small classes", "standard-staging-hard"),
        ("Grey zones", "standard-zones"),
    ),
    "questions": Rates(
        ("Unverified cases", "questions-corrected"),
        ("Their tests", "questions-corrected-tests"),
        ("Normal model", "questions-normal"),
        ("Its tests", "questions-normal-tests"),
        ("Given covariates", "questions-covariates"),
        ("Their tests", "questions-covariates-tests"),
        ("Unverified, with covariates", "questions-both"),
        ("Their tests", "questions-both-tests"),
    ),
    "cpa": Rates(("Intervals", "cpa"), ("Two markers", "cpa-tests")),
    "screening": Ranges(
        ("Default p-values: rate ÷ level", "screen-levels", "", "Ratio"),
        ("The same in hard settings", "screen-hard-levels", "", "Ratio"),
        ("Permutation p-values: rate ÷ level", "screen-permutation-levels", "", "Ratio"),
        ("False discovery rate, default", "screen-fdr", "default", "False discovery rate"),
        ("The same by permutation", "screen-fdr", "permutation", "False discovery rate"),
        ("Coverage with a chosen direction", "screen-coverage", "", "Coverage"),
    ),
    "screening-speed": Ranges(
        ("Seconds", "screen-speed", "", "Time, s"),
        ("Time ÷ `kruskal`'s", "screen-speed", "", "÷ kruskal"),
        ("Peak memory ÷ the matrix", "screen-speed", "", "Peak memory ÷ matrix"),
        ("Microseconds a marker, for 2,000 to 200,000", "screen-growth", "", "Time for each, µs"),
    ),
    "mlr-test": Ranges(
        ("Level", "mlr-level", "", "Level"),
        ("Power", "mlr-power", "", "Power"),
    ),
    "trinormal": Rates(
        ("VUS and partial VUS", "trinormal-coverage"),
        ("Cut-points", "trinormal-cutpoints"),
        ("Differences", "trinormal-differences"),
        ("Tests of one or two markers", "trinormal-levels"),
        ("Tests of three or five", "trinormal-omnibus"),
    ),
    "planning": Ranges(
        ("Power: one marker or two", "planning-accuracy", "", "Simulated power"),
        ("Power: margins", "planning-margins", "", "Simulated power"),
        ("Power: reader studies", "planning-readers", "", "Simulated power"),
    ),
    "surveys": Rates(
        ("Ordinary surveys", "standard-surveys-ordinary"),
        ("Few, uneven or heavy units", "standard-surveys-hard"),
        ("C-index, sensitivity, coefficient", "standard-surveys-others"),
        ("Trinormal and corrected VUS", "standard-surveys-models"),
        ("A predictor of clusters", "standard-surveys-terms"),
    ),
    "verification": Rates(
        ("VUS, four corrections", "verification-coverage"),
        ("Accuracy and differences", "verification-other-coverage"),
        ("Cut-points", "verification-cutpoints"),
        ("Wrong models", "verification-bias"),
    ),
    "covariates": Rates(
        ("VUS", "covariate-coverage"),
        ("Cut-points", "covariate-cutpoints"),
        ("Test of change", "covariate-change"),
        ("A confounded marker", "covariate-confounded"),
    ),
    "subgroups": Rates(
        ("Equal groups", "subgroup-coverage"),
        ("Ordinary studies", "standard-subgroups-ordinary"),
        ("Six small groups", "standard-subgroups-hard"),
        ("Many sites", "standard-sites"),
    ),
    "readers": Rates(
        ("Crossed studies", "standard-readers-crossed"),
        ("Other designs and measures", "standard-readers-designs"),
    ),
    "imputation": Rates(
        ("Estimates", "pooling-coverage"),
        ("Tables", "questions-pooled"),
        ("Test of subgroups", "questions-pooled-tests"),
    ),
    "regression": Rates(
        ("30 clusters", "regression-coverage"),
        ("Profile likelihood", "regression-profile"),
        ("Nominal and scale effects", "regression-unequal-odds"),
        ("Ordinary studies", "standard-regression-ordinary"),
        ("A sparse factor", "standard-terms-hard"),
        ("Uneven clusters", "standard-clusters-hard"),
        ("Random slopes", "standard-random-slopes"),
    ),
    "ordinal-logistic": Rates(
        ("Parameters", "ordinal-coverage"),
        ("Default test of proportional odds", "ordinal-levels"),
        ("Brant's test, ordinary", "standard-brant-ordinary"),
        ("Brant's test, hard", "standard-brant-hard"),
    ),
    "regression-speed": Ranges(
        ("Time of R's ordinal ÷ ours, 10⁵ rows", "regression-speed", "rows", "Ratio"),
        ("The same with random effects, on soup", "regression-speed", "soup", "Ratio"),
        ("Time of `OrderedModel` ÷ `OrdinalLogistic`'s", "ordinal-speed", "", "Ratio"),
        ("Seconds for 10⁶ rows in 10⁵ groups", "regression-growth", "", "10⁶ rows, s"),
    ),
    "effects": Rates(
        ("Standardised effects", "standard-effects"),
        ("Prediction models", "standard-prediction"),
        ("Internal validation", "standard-internal"),
    ),
    "validation": Rates(
        ("Discrimination", "validation-coverage"),
        ("Its differences", "validation-differences"),
        ("Calibration intercept and curve", "calibration-coverage"),
        ("Risks of 0 or 1", "certain-risk-coverage"),
        ("Other measures, ordinary", "standard-validation-ordinary"),
        ("Other measures, hard", "standard-validation-hard"),
        ("Scaled scores, ICI, joint test", "standard-joint-calibration"),
    ),
    "verdicts": Verdicts(
        ("validate", "verdicts-validate"),
        ("screen", "verdicts-screen"),
        ("report", "verdicts-report"),
        ("Reader study", "verdicts-readers"),
    ),
    "validating-learners": Rates(
        ("Cross-validated VUS and its differences", "cross-validation"),
        ("Equal learners", "equal-learners"),
    ),
    "learners": Excerpt(
        "real-vus",
        ["Learner", "CTG", "CTG, GROUPED", "ESL", "LEV", "SWD"],
        "^(Cumul|Ordinal|RankRLS, G|VUS|TreeRank, ag)|hgb class|random forest",
    ),
    "regrets": Excerpt(
        "regrets",
        ["Learner", "gaussian_square: mean", "nine_cells: mean"],
        "^(Cumul|Ordinal|RankRLS, G|VUS|TreeRank, ag)",
    ),
    "transfer": Excerpt("transfer-real", ["Error", "10 cases", "100 cases", "1000 cases"], "0-1"),
    "constants": Ranges(
        ("Constants known to be sharp", "constants-sharp", "", "Best less 1"),
        ("Others that cannot be lowered", "constants-others", "^CRV", "Best less 1"),
        ("Printed bounds that are not sharp", "constants-others", "^NA", "Best less 1"),
        ("Sides in floats", "constants-floats", "", "Best less 1"),
    ),
    "stray-codes": Ranges(
        ("No code, 30 rows", "stray-codes", "^(?!.*with)", "Refused: 30 rows, %"),
        ("No code, 100 rows", "stray-codes", "^(?!.*with)", "Refused: 100 rows, %"),
        ("A code, 30 rows", "stray-codes", "with", "Refused: 30 rows, %"),
        ("A code, 100 rows", "stray-codes", "with", "Refused: 100 rows, %"),
    ),
    "speed": Ranges(
        ("Bootstrap: SciPy's time ÷ ours", "bootstrap-speed", "", "÷ ordinalstats"),
        ("Exact VUS: nested `quad` ÷ ours", "model-speed", "^quad", "Ratio"),
        (
            "`calibrate`: scikit-learn's time ÷ ours",
            "calibration-speed",
            "",
            "IsotonicRegression ÷ it",
        ),
        ("`reader_study` ÷ `roc_auc_score`", "reader-speed", "", "÷ roc_auc_score"),
        ("`ordinalstats vus` ÷ reading with pandas", "file-speed", "", "Ratio"),
        ("Seconds to write a page", "report-speed", "", "CPU, s"),
    ),
}
