"""Analysing a study, and writing out the results."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ordinalstats import _display
from ordinalstats._docstrings import shared_docs as common
from ordinalstats._inputs import ReplicateWeights, is_name, looked_up, named_columns, preview
from ordinalstats._results import Printable, Printout
from ordinalstats._typing import Order
from ordinalstats.errors import InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.report._build import build, build_readers
from ordinalstats.report._choices import Choices
from ordinalstats.report._data import StudyData
from ordinalstats.report._document import Document
from ordinalstats.report._doubts import require_one_imputation, stray_code_refusals, with_missing
from ordinalstats.report._drawing import FigureOptions
from ordinalstats.report._files import write_files
from ordinalstats.report._folder import write_folder
from ordinalstats.roc._api import OnThreshold
from ordinalstats.tables import Table

shared_docs = common.extended(
    interactive="""
        interactive : bool, default False
            Whether to add ROC surfaces that can be turned in the browser. This needs three classes,
            and the ``interactive`` extra.
        """
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report(Printable):
    """The analysis of a study, ready to be written as a page, as tables or as figures.

    `report.analyse` returns it. Each file that it writes is written whole or not at all.

    See Also
    --------
    ordinalstats.report.analyse : Analyse a study.

    Examples
    --------
    The data are simulated from three normal classes.

    >>> import json
    >>> import ordinalstats as ost
    >>> X, y = ost.models.Gaussian([0, 1, 2], 1).sample(90, rng=0)
    >>> found = ost.report.analyse({"stage": y, "x": X[:, 0]}, "stage", ["x"])
    >>> found.to_frame()[["name", "n", "vus", "low", "high"]].round(2)
      name   n   vus   low  high
    0    x  90  0.46  0.33   0.6
    >>> json.loads(found.to_json())["order"]
    [1, 2, 3]
    >>> found.to_html().splitlines()[0]
    '<!doctype html>'
    >>> found.write_html("report.html")
    """

    _document: Document
    _rows: Sequence[Mapping[str, Any]]  # Of the markers, or of a reader study's tests.
    _left_out: Sequence[str]

    def to_frame(self) -> pd.DataFrame:
        """Return the main results, with a row for each marker.

        Returns
        -------
        pandas.DataFrame
            The columns are name, direction, n, n_dropped, vus, standard_error, low, high, pvalue,
            chance and confidence_level. The p-value is for the two-sided test against the chance
            level, and is not adjusted. Then come the size of each class, as "n A", and the AUC of
            each adjacent pair of classes, as "auc A vs B". The last column, interval_method, names
            the method of the interval and the p-value.

            A reader study has a row for each test, with the columns test, vus, low, high,
            standard_error and interval_method.
        """
        return pd.DataFrame(self._rows)

    def to_json(self) -> str:
        """Return all the results as JSON.

        Returns
        -------
        str
            Strict JSON, with the keys that :doc:`/studies/command-line` lists for the ``report``
            command. Undefined values are null, and infinite ones are "Infinity" or "-Infinity".
        """
        return self._document.to_json()

    @shared_docs
    def to_html(self, *, interactive: bool = False) -> str:
        """Return the report as one HTML page, which needs no other file and no network.

        Parameters
        ----------
        %(interactive)s

        Returns
        -------
        str
            The page.

        Raises
        ------
        InputError
            If ``interactive`` is true, but there are not three classes or plotly is not installed.
        """
        return self._document.to_html(interactive=interactive)

    @shared_docs
    def write_html(self, path: str | PathLike[str], *, interactive: bool = False) -> None:
        """Write the report as one HTML page, which needs no other file and no network.

        Parameters
        ----------
        path : str or path
            The file to write. An existing file is replaced, and missing folders are made.
        %(interactive)s

        Raises
        ------
        InputError
            If the file cannot be written, or if ``interactive`` is true but there are not three
            classes or plotly is not installed.
        """
        write_files({Path(path): self.to_html(interactive=interactive).encode()}, None)

    def export(
        self,
        folder: str | PathLike[str],
        *,
        figure_format: str = "svg",
        dpi: int = 300,
        column_width: float = 85,
    ) -> list[Path]:
        """Write the tables, figures and text for a paper into a folder.

        The folder gets each table as CSV, the figures, their captions, the Methods text, all the
        results as JSON, and a list of checksums. In a CSV file, text that a spreadsheet would take
        for a formula gets a leading apostrophe.

        An earlier export's files are replaced, and those left over are removed, so that old
        results never pass for new ones. Figures of the same results in another format stay.

        Parameters
        ----------
        folder : str or path
            The folder to write into. It is made if it does not exist.
        figure_format : {"svg", "pdf", "png"}, default "svg"
            The format of the figures. Text in SVG and PDF stays editable.
        dpi : int, default 300
            The resolution of a PNG, and of the parts of an SVG or PDF that are too fine for lines.
            It may be from 50 to 1200.
        column_width : float, default 85
            The width of the journal's column, from 60 to 200 mm. A single panel is one column wide,
            and a composite figure or a forest plot is two.

        Returns
        -------
        list of pathlib.Path
            The files that were written.

        Raises
        ------
        InputError
            If an option is out of range, if a file cannot be written, or if a file to be replaced
            or removed may have been edited. The folder is then left as it was.

        Warns
        -----
        FontWarning
            If a name has characters for which no font is found.

        Examples
        --------
        >>> from ordinalstats.report import analyse
        >>> found = analyse({"stage": [1, 2] * 10, "x": range(20)}, "stage", ["x"])
        >>> found.export("for-the-paper", figure_format="pdf")[0].name
        'markers.csv'
        """
        files = self._document.exports(FigureOptions(figure_format, dpi, column_width))
        return write_folder(Path(folder), files, {}, None)[0]

    def _printout(self) -> Printout:
        measure = _display.measure_name(self._document.order)
        volumes = {
            str(row.get("test", row.get("name"))): f"{measure} {_display.number(row['vus'])}"
            for row in self._rows
        }
        title = f"{self._document.title} (write it with write_html)"
        return Printout(title, volumes, notes=self._left_out)


@shared_docs
def analyse(
    data: Any,
    label: str,
    scores: Sequence[str],
    *,
    order: Order = None,
    decreasing: Collection[str] = (),
    counts: str | None = None,
    sample_weight: str | ReplicateWeights | None = None,
    cluster: str | None = None,
    strata: str | None = None,
    missing: Mapping[str, Any] | None = None,
    as_is: Collection[str] = (),
    thresholds: Mapping[str, Any] | None = None,
    on_threshold: OnThreshold = None,
    prevalences: Any = None,
    by: Sequence[str] = (),
    covariates: Sequence[str] = (),
    unverified: bool = False,
    combine: bool = False,
    grey_zone: bool = False,
    margin: float | None = None,
    reader: str | None = None,
    case: str | None = None,
    test: str | None = None,
    fixed_readers: bool = False,
    details: int = 5,
    confidence_level: float = 0.95,
    intervals: Intervals = "auto",
    n_resamples: int = 999,
    rng: int = 0,
    title: str | None = None,
) -> Report:
    """Analyse the markers of a study, as the command ``ordinalstats report`` does.

    Each marker gets its VUS with a confidence interval, a test against the chance level, and its
    best cut-points with their accuracy. Several markers are also compared with each other. The
    arguments add further analyses.

    Each marker uses the rows that are complete for it, and the dropped rows are counted. A
    marker or an analysis that the data cannot support is left out, and the report says why.
    Cautions appear in the report, in place of warnings.

    Parameters
    ----------
    data : pandas.DataFrame or mapping
        The study's columns, by name. For a `Table`, pass ``table.to_frame()``.
    label : str
        The column of true classes.
    scores : sequence of str
        The columns of the markers, at most 200. For more, use `screen`.
    %(order)s
    decreasing : collection of str, optional
        The markers whose smaller values point to higher classes.
    counts : str, optional
        A column of frequencies: how many cases each row stands for.
    sample_weight : str or ReplicateWeights, optional
        A column of sampling weights. They add no cases, so their scale changes nothing. Replicate
        weights must name their columns. They cannot be resampled, so chosen cut-points get no
        intervals or accuracy, there are no bands, and ``grey_zone`` is refused.
    cluster : str, optional
        A column that labels groups of dependent cases, such as patients or centres.
    strata : str, optional
        A column that labels a survey's strata.
    missing : mapping, optional
        The values that mean missing, by column, such as ``{"age": [-999]}``.
    as_is : collection of str, optional
        Columns to take as they are, although a value looks like a code for missing, or the name
        like that of stacked imputations.
    thresholds : mapping, optional
        The K - 1 thresholds that were stated in advance, in class order, by the marker's name. The
        report gives their accuracy.
    on_threshold : {"lower", "higher"}, optional
        Which class a case gets if its score equals one of those thresholds. It must be given if
        any score does.
    prevalences : array_like of shape (K,) or mapping, optional
        The prevalence of each class, for the predictive values. By default the sample's are used.
        They do not move the cut-points. With two classes too, give both.
    by : sequence of str, optional
        Columns of groups. Each adds the VUS within its groups, and a test of heterogeneity.
    covariates : sequence of str, optional
        Columns to adjust the VUS for. They are also predictors for ``combine``, and terms of the
        correction for ``unverified``. A categorical column's levels keep their order.
    unverified : bool, default False
        Whether a missing label marks a case whose class was not verified. If so, every estimate has
        the same correction for verification bias, which holds all markers and covariates and uses
        the rows that are complete for them. It cannot go with ``combine``.
    combine : bool, default False
        Whether to combine the markers by ordinal logistic regression, and cross-validate it.
    grey_zone : bool, default False
        Whether to choose, at each boundary, a threshold that rules out with a sensitivity of 90%
        and one that rules in with a specificity of 90%.
    margin : float, optional
        The loss of VUS that would not matter. It adds tests of non-inferiority between the markers,
        or between a reader study's tests.
    reader, case, test : str, optional
        The columns that say who gave a rating, to which case, and under which test. They make the
        report that of a `reader_study`, whose ratings are the one column in ``scores``. With one
        test, leave ``test`` out.
    fixed_readers : bool, default False
        Whether the results of a reader study are to hold for its own readers alone.
    details : int, default 5
        How many of the best markers get full sections on the page.
    %(confidence_level)s
    intervals : {"auto", "standard"}, default "auto"
        "standard" takes the intervals and p-values from published methods, which the Methods text
        names and cites. Either way, a conclusion on which the two disagree is shown by both. See
        :doc:`/studies/standard-methods`.
    n_resamples : int, default 999
        The number of resamples for confidence regions, cut-points and the test of the likelihood
        ratio order. It must be at least 199.
    rng : int, default 0
        The seed of all random draws. It cannot be a generator, because the report prints it.
    title : str, optional
        The page's heading. By default it names the column of classes.

    Returns
    -------
    Report
        The results. Nothing is written until you call `Report.write_html` or `Report.export`.

    Raises
    ------
    ClassOrderError
        If the order of the classes is unknown, or disagrees with the labels.
    InputError
        If a column does not exist, if arguments conflict or are out of range, or if a score equals
        a stated threshold and ``on_threshold`` is not given. Also if no marker can be analysed, if
        the rows are stacked imputations, or if a column other than a marker has what looks like an
        undeclared code for missing.

    See Also
    --------
    ordinalstats.tables.read_table : Read the data from a file.
    ordinalstats.vus : The estimate for one marker.
    ordinalstats.accuracy : The analysis that ``thresholds`` adds.
    ordinalstats.subgroups : The analysis that ``by`` adds.
    ordinalstats.covariates.fit : The analysis that ``covariates`` adds.
    ordinalstats.verification.fit : The correction that ``unverified`` makes.

    Examples
    --------
    The data are simulated, with one strong marker and one weak one.

    >>> import numpy as np
    >>> import ordinalstats as ost
    >>> rng, stage = np.random.default_rng(0), np.repeat([1, 2, 3], 30)
    >>> data = {"stage": stage, "strong": rng.normal(1.5 * stage), "weak": rng.normal(stage / 2)}
    >>> found = ost.report.analyse(data, "stage", ["strong", "weak"])
    >>> found.to_frame()[["name", "vus", "low", "high"]].round(2)
         name   vus   low  high
    0  strong  0.77  0.65  0.86
    1    weak  0.32  0.21  0.44
    >>> found.write_html("report.html")
    """
    if isinstance(data, Table):
        raise InputError("data is a Table. Pass table.to_frame(), or a mapping of its columns.")
    columns = named_columns(data, "data")
    scores, decreasing, by, covariates, as_is = (
        [names] if isinstance(names, str) else list(names)
        for names in (scores, decreasing, by, covariates, as_is)
    )
    roles: dict[str, Any] = {
        "counts": counts,
        "sample_weight": sample_weight,
        "cluster": cluster,
        "strata": strata,
    }
    replicates = sample_weight if isinstance(sample_weight, ReplicateWeights) else None
    if replicates:
        roles["sample_weight"] = replicates.weights
    design = {key: name for key, name in roles.items() if name is not None}
    readings = {"reader": reader, "case": case, "test": test}
    named = design | {key: name for key, name in readings.items() if name is not None}
    if not isinstance(missing, Mapping | None):
        raise InputError(f"missing must map columns to their codes, not {missing!r:.60}.")
    for name in [label, *scores, *by, *covariates, *named.values(), *as_is, *(missing or ())]:
        if not isinstance(name, str | int) or name not in columns:
            raise InputError(
                f"data has no column {name!r:.60}. Its columns are {preview(columns, 30)}."
            )
    if not isinstance(thresholds, Mapping | None):
        raise InputError(
            f"thresholds must map markers to their thresholds, not {thresholds!r:.60}."
        )
    for argument, markers in (("decreasing", decreasing), ("thresholds", thresholds or ())):
        if unknown := [name for name in markers if name not in scores]:
            raise InputError(
                f"{argument} names {preview(unknown)}, not among the scores {preview(scores)}."
            )
    require_one_imputation(columns, as_is)
    columns |= {name: with_missing(columns[name], name, x) for name, x in (missing or {}).items()}
    parts: dict[str, Any] = dict.fromkeys([*scores, *by, *covariates], "measurement")
    parts |= {label: "class"} if order is None else {}
    refusals = stray_code_refusals(columns, parts, design, as_is)
    usable = [name for name in scores if name not in refusals]
    for name, refusal in refusals.items():
        if not usable or name in [label, *by, *covariates, *design.values()]:
            raise refusal

    thresholds = {
        k: x.tolist() if hasattr(x, "tolist") else x for k, x in (thresholds or {}).items()
    }

    def copies(names: Sequence[str]) -> dict[str, Any]:
        """Some results wait until they are asked for, when the caller's data may have changed."""
        return {str(name): copy(columns[name]) for name in names}

    weights = {"sample_weight": _with_columns(replicates, columns)} if replicates else {}
    study = StudyData(
        label=str(label),
        labels=copy(columns[label]),
        markers=copies(usable),
        left_out={str(name): str(refusal) for name, refusal in refusals.items()},
        order=order,
        decreasing=list(map(str, decreasing)),
        thresholds={str(name): x for name, x in thresholds.items()},
        design={key: copy(columns[name]) for key, name in design.items()} | weights,
        design_names=named,
        readings={key: copy(columns[name]) for key, name in named.items() if key in readings},
        groups=copies(by),
        covariates=copies(covariates),
        has_unverified=unverified,
    )
    settings: dict[str, Any] = {
        "combine": combine,
        "confidence_level": confidence_level,
        "intervals": intervals,
        "n_resamples": n_resamples,
        "details": details,
    }
    stated: dict[str, Any] = {"on_threshold": on_threshold, "prevalences": _plain(prevalences)}
    stated |= {"grey_zone": grey_zone, "margin": _plain(margin), "fixed_readers": fixed_readers}
    further = {
        "missing": missing,
        "as_is": as_is,
        "thresholds": thresholds,
        **stated,
        "by": by,
        "covariates": covariates,
        "unverified": unverified,
    }
    given: dict[str, Any] = {"order": None if order is None else list(order)}
    given |= {"decreasing": decreasing, **named}
    given |= {key: value for key, value in further.items() if value} | settings | {"rng": rng}
    texts = {key: repr(value) for key, value in given.items()}
    texts |= {"sample_weight": _as_typed(replicates)} if replicates else {}
    listed = ", ".join(f"{key}={text}" for key, text in texts.items())
    command = f"ordinalstats.report.analyse(data, {label!r}, {scores!r}, {listed})"
    choices = Choices(**settings, **stated, seed=rng)
    if study.readings:
        document, readers = build_readers(study, choices, title=title, command=command)
        return Report(_document=document, _rows=readers.rows, _left_out=study.left_out_notes)
    document, analysed = build(study, choices, title=title, command=command)
    rows = [summary.flat_record for summary in analysed.summaries.values()]
    return Report(_document=document, _rows=rows, _left_out=analysed.data.left_out_notes)


def _with_columns(weights: ReplicateWeights, columns: Mapping[Any, Any]) -> ReplicateWeights:
    """Put copies of the columns in place of their names."""
    names = weights.replicates
    if not (isinstance(names, list | tuple | pd.Index) and all(map(is_name, names))):
        raise InputError("A report needs the replicates as a list of the names of their columns.")
    found: ReplicateWeights = deepcopy(looked_up(columns, sample_weight=weights)["sample_weight"])
    return found


def _as_typed(weights: ReplicateWeights) -> str:
    options = {key: _plain(value) for key, value in vars(weights).items()}
    return f"ordinalstats.ReplicateWeights({', '.join(f'{k}={x!r}' for k, x in options.items())})"


def _plain(values: Any) -> Any:
    """Return arrays and Series as what can be typed again."""
    if isinstance(values, pd.Series):
        return values.to_dict()
    return values.tolist() if hasattr(values, "tolist") else values
