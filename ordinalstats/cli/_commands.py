"""The commands. Each loads its libraries when it runs, so that none waits for another's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import ordinalstats
from ordinalstats.cli import _options
from ordinalstats.cli._options import command_line, source_path
from ordinalstats.cli._outputs import Outputs
from ordinalstats.cli._printing import print_notes, print_screen, print_summaries
from ordinalstats.cli._process import Commands, progress
from ordinalstats.errors import InputError
from ordinalstats.report._api import (
    Choices,
    StudyData,
    as_csv,
    require_writable,
    summarise,
    write_files,
)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ordinalstats.__version__, prog_name="ordinalstats")
def main() -> None:
    """Judge scores that should rank ordered classes, by the volume under the ROC surface (VUS)."""


@main.command()
@_options.table_options
@_options.marker_options
@click.option(
    "--csv", "csv_path", type=_options.FILE, help="Also write the results to this CSV file."
)
def vus(csv_path: Path | None, wants_json: bool, **given: Any) -> None:
    """Estimate each marker's VUS, with a confidence interval.

    FILE is delimited text, Excel, Stata, SPSS, SAS, Parquet or ARFF; - is standard input. Rows
    that lack the label or a marker are dropped for that marker, and counted.
    """
    source = source_path(given["file"])
    require_writable([csv_path] if csv_path else [], source)
    from ordinalstats.cli._study import read_study

    data, summaries = read_study(given).analysed(
        lambda own: summarise(own, given["confidence_level"], given["intervals"], progress)
    )
    if csv_path:
        write_files({csv_path: as_csv([s.flat_record for s in summaries])}, source)
    print_summaries(summaries, wants_json, data.left_out)
    print_notes(data.left_out_notes)


@main.command()
@_options.table_options
@_options.marker_options
@_options.analysis_options
@_options.seed_option
@_options.page_options("report.html")
@click.option("--interactive", is_flag=True, help="Add surfaces that can be turned; needs plotly.")
def report(**given: Any) -> None:
    """Write a whole study report as one HTML file.

    FILE is read as by the vus command, whose table is printed too.
    """
    outputs = Outputs(given)
    from ordinalstats.cli._study import read_prevalences, read_study
    from ordinalstats.report._api import build, build_readers

    prevalences = read_prevalences(given["prevalences"])
    data = read_study(given)
    passed = ["confidence_level", "intervals", "n_resamples", "seed", "combine", "on_threshold"]
    passed += ["details", "grey_zone", "margin", "fixed_readers"]
    choices = Choices(**{name: given[name] for name in passed}, prevalences=prevalences)
    title = given["title"]
    if given["wide"] and not title:
        title = f"Ranking {', '.join(data.labels.cat.categories.map(str))}"
    if data.readings:
        if given["interactive"]:
            raise InputError("A reader study cannot go with --interactive: it has no one surface.")
        document, section = build_readers(data, choices, title=title, command=command_line())
        written = outputs.write(document)
        click.echo(document.to_json() if given["wants_json"] else section.printed())
        print_notes([*section.notes, *data.left_out_notes])
        click.echo(written, err=True)
        return
    document, study = build(
        data,
        choices,
        title=title,
        command=command_line(),
        progress=progress,
        interactive=given["interactive"],
    )
    written = outputs.write(document, interactive=given["interactive"])
    if given["wants_json"]:
        click.echo(document.to_json())
    else:
        print_summaries(list(study.summaries.values()), wants_json=False)
    print_notes(study.data.left_out_notes)
    click.echo(written, err=True)


@main.command()
@_options.table_options
@_options.marker_options
@click.option(
    "--either-direction",
    is_flag=True,
    help="Let the data choose each marker's direction, and pay for that.",
)
@click.option(
    "--adjust",
    type=click.Choice(["fdr_bh", "fdr_by", "holm", "bonferroni", "none"]),
    default="fdr_bh",
    show_default=True,
    help="How the p-values allow for the number of markers.",
)
@click.option(
    "--n-permutations", type=click.IntRange(19), help="Take the p-values from permutations."
)
@click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="How many markers to show."
)
@_options.seed_option
@_options.page_options("screen.html")
def screen(**given: Any) -> None:
    """Test thousands of markers, allowing for their number, and write a page of the best.

    FILE is read as by the vus command. The JSON and the export have every marker.
    """
    outputs = Outputs(given)
    options = {
        name: given[name] for name in ("adjust", "n_permutations", "confidence_level", "intervals")
    }
    if given["either_direction"]:
        if given["decreasing"] or given["all_decreasing"]:
            raise InputError("--either-direction cannot go with declared directions. Choose one.")
        options["direction"] = "either"
    from ordinalstats.cli._study import read_study
    from ordinalstats.report._api import build_screen

    data = read_study(given)
    options |= {"rng": given["seed"], "title": given["title"], "command": command_line()}
    document, section = build_screen(data, given["top"], **options)
    written = outputs.write(document)
    if given["wants_json"]:
        click.echo(document.to_json())
    else:
        print_screen(section.verdict(), section.listed, section.measure, given["confidence_level"])
    print_notes([*section.notes, *section.remarks(), *data.left_out_notes])
    click.echo(written, err=True)


@main.command()
@_options.table_options
@click.option(
    "--probability",
    multiple=True,
    required=True,
    metavar="COLUMN",
    help="A class's predicted probability: one for each class, from the lowest. With two "
    "classes, the higher one's is enough.",
)
@_options.page_options("validation.html")
def validate(**given: Any) -> None:
    """Judge a model's predicted probabilities, on cases that it was not fitted to.

    FILE is read as by the vus command. The page has discrimination, calibration and net benefit.
    """
    outputs = Outputs(given)
    from ordinalstats.cli._study import read_predictions
    from ordinalstats.report._api import build_validation

    data = read_predictions(given)
    document, section = build_validation(
        data,
        given["confidence_level"],
        given["intervals"],
        title=given["title"],
        command=command_line(),
    )
    written = outputs.write(document)
    click.echo(document.to_json() if given["wants_json"] else str(replace(section.found, notes=())))
    print_notes(section.notes)
    click.echo(written, err=True)


@main.command()
@_options.json_option
@_options.output_option("ordinalstats-demo.html")
def demo(wants_json: bool, output: Path) -> None:
    """Analyse real survey data and write its report, with no download."""
    require_writable([output], None)
    from statsmodels.datasets import anes96

    from ordinalstats.report._api import build

    survey, order = anes96.load_pandas().data, ["Democrat", "Independent", "Republican"]
    party = [order[(code >= 2) + (code >= 5)] for code in survey["PID"]]
    about = [
        "1996 American National Election Study (public domain, shipped with statsmodels).",
        "How well does self-placement from left to right (selfLR) rank party identification?",
    ]
    click.echo("\n".join([*about, ""]), err=True)
    markers = {"selfLR": survey["selfLR"]}
    data = StudyData(label="party", labels=party, markers=markers, order=order, reading=about)
    document, study = build(data, Choices(), title=None, command="ordinalstats demo")
    print_summaries(list(study.summaries.values()), wants_json)
    write_files({output: document.to_html().encode()}, None)
    click.echo(f"\nWrote {output}", err=True)
