"""The options that the commands share."""

import shlex
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TypeAlias

import click

json_option = click.option("--json", "wants_json", is_flag=True, help="Print JSON, not a table.")


Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]
FILE = click.Path(dir_okay=False, path_type=Path)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda f, option: option(f), reversed(options), command)


table_options = _together(
    click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path)),
    click.option("--label", help="The column of classes; needed but for --wide.", metavar="COLUMN"),
    click.option(
        "--order",
        metavar="A,B,C",
        help="Classes from lowest to highest; needed for text labels.",
    ),
    click.option("--counts", help="Frequencies: how often each row occurs.", metavar="COLUMN"),
    click.option("--weight", help="Sampling weights.", metavar="COLUMN"),
    click.option("--cluster", help="Groups of dependent rows, such as patients.", metavar="COLUMN"),
    click.option("--strata", help="The strata of a survey.", metavar="COLUMN"),
    click.option(
        "--replicates",
        metavar="PATTERN",
        help="The columns of a survey's replicate weights, such as 'rep*'; needs --weight.",
    ),
    click.option(
        "--replicate-scale",
        metavar="C",
        help="Their multiplier in the variance, such as 14/15; or one for each, with commas.",
    ),
    click.option(
        "--replicate-df", type=float, help="Their degrees of freedom, if the survey states them."
    ),
    click.option(
        "--replicate-factors", is_flag=True, help="They are factors of --weight, not whole weights."
    ),
    click.option("--confidence-level", default=0.95, show_default=True, help="Of the intervals."),
    click.option(
        "--intervals",
        type=click.Choice(["auto", "standard"]),
        default="auto",
        show_default=True,
        help="The method of intervals and tests: this package's default, or the published ones.",
    ),
    json_option,
    click.option("--sheet", help="A workbook's sheet, by name or by number from 1."),
    click.option("--encoding", help="Of the text in the file, such as cp1250."),
    click.option("--separator", help='Between columns: one character, "tab" or "space".'),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header-row", type=click.IntRange(1), help="The number of the header's row."),
    click.option(
        "--missing",
        multiple=True,
        metavar="[COLUMN=]TEXT",
        help="A further value or label that means missing; repeatable.",
    ),
    click.option(
        "--as-is",
        multiple=True,
        metavar="COLUMN",
        help="Take a doubtful column as it is: its -999 is real, or its saved weight is not to be "
        "applied. Repeatable; '*' stands for all.",
    ),
    click.option(
        "--imputation",
        type=click.IntRange(0),
        help="Which of the file's stacked imputations to read; 0 is the data before imputation.",
    ),
)
marker_options = _together(
    click.option(
        "--score",
        multiple=True,
        help="A marker; repeatable. By default, every other numeric column.",
        metavar="COLUMN",
    ),
    click.option(
        "--wide", is_flag=True, help="Each class has a column of its own, named in --order."
    ),
    click.option(
        "--levels",
        multiple=True,
        metavar="COLUMN=A,B,C",
        help="The order of a text marker's values, or of a factor's levels; repeatable.",
    ),
    click.option(
        "--decreasing",
        multiple=True,
        help="A marker whose smaller values point to later classes; repeatable.",
        metavar="COLUMN",
    ),
    click.option("--all-decreasing", is_flag=True, help="Every marker is decreasing."),
)
analysis_options = _together(
    click.option(
        "--thresholds",
        multiple=True,
        metavar="COLUMN=A,B",
        help="A marker's thresholds, stated in advance; repeatable.",
    ),
    click.option(
        "--on-threshold",
        type=click.Choice(["lower", "higher"]),
        help="The class for a case that sits on a stated threshold.",
    ),
    click.option(
        "--prevalences",
        metavar="P,Q,R",
        help="Of the classes, for predictive values. With two, the positive one's is enough.",
    ),
    click.option(
        "--by", multiple=True, help="Groups to analyse apart; repeatable.", metavar="COLUMN"
    ),
    click.option(
        "--covariate", multiple=True, help="A column to allow for; repeatable.", metavar="COLUMN"
    ),
    click.option(
        "--unverified",
        is_flag=True,
        help="Correct for cases whose label is missing as they were not verified.",
    ),
    click.option("--combine", is_flag=True, help="Also combine the markers by ordinal regression."),
    click.option("--grey-zone", is_flag=True, help="Also choose rule-out and rule-in thresholds."),
    click.option(
        "--margin", type=float, metavar="D", help="Test non-inferiority at this loss of VUS."
    ),
    click.option("--reader", help="In a reader study: who gave the rating.", metavar="COLUMN"),
    click.option("--case", help="In a reader study: the case that was rated.", metavar="COLUMN"),
    click.option("--test", help="In a reader study: the test or modality.", metavar="COLUMN"),
    click.option("--fixed-readers", is_flag=True, help="Draw conclusions on these readers alone."),
    click.option(
        "--details",
        type=click.IntRange(1),
        default=5,
        show_default=True,
        help="How many of the best markers get full sections.",
    ),
    click.option("--n-resamples", type=click.IntRange(199), default=999, show_default=True),
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)


def output_option(default: str) -> Decorator:
    """Add the page's path."""
    return click.option(
        "-o",
        "--output",
        type=FILE,
        default=default,
        show_default=True,
        help="The HTML file to write.",
    )


def page_options(default: str) -> Decorator:
    """Add the page's path and heading, and the export."""
    return _together(
        output_option(default),
        click.option("--title", help="The page's heading."),
        click.option(
            "--export",
            type=click.Path(file_okay=False, path_type=Path),
            help="A folder for CSV, JSON, text and figures.",
        ),
        click.option(
            "--figure-format",
            type=click.Choice(["svg", "pdf", "png"]),
            help="Of the exported figures.  [default: svg]",
        ),
        click.option(
            "--dpi", type=click.IntRange(50, 1200), help="Of the exported figures.  [default: 300]"
        ),
        click.option(
            "--column-width",
            type=click.FloatRange(60, 200),
            metavar="MM",
            help="Of the journal: a panel takes one column, and a composite two.  [default: 85]",
        ),
    )


def source_path(file: Path) -> Path:
    """Return the path that outputs must not replace; standard input may be a redirected file."""
    return Path("/dev/stdin") if str(file) == "-" else file


def command_line() -> str:
    """Return the running command as it could be typed again."""
    context = click.get_current_context()
    words = ["ordinalstats", str(context.command.name)]
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(parameter, click.Argument):
                words.append(str(each))
            elif each is not None and each is not False:
                flag = max(parameter.opts, key=len)
                words += [flag] if each is True else [flag, str(each)]
    return shlex.join(words)
