"""Recognising a file's format, and reading it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from os import PathLike
from typing import IO, Any

from ordinalstats._inputs import check_choice, check_integer
from ordinalstats._notes import Note
from ordinalstats.errors import InputError
from ordinalstats.tables._grid import (
    MAX_COLUMNS,
    Grid,
    Request,
    fold,
    reader,
    require_size,
    unreadable,
)
from ordinalstats.tables._saved_design import note_filter, one_imputation, require_design
from ordinalstats.tables._source import load
from ordinalstats.tables._summaries import without_summaries
from ordinalstats.tables._table import Table


@dataclass(frozen=True)
class _Format:
    name: str
    signature: bytes
    reader: str  # A module of _formats, and any argument for it.
    options: Collection[str] = ("encoding", "decimal")


_FORMATS = (
    _Format(
        "spreadsheet",
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
        "workbook",
        ("sheet", "header_row", "decimal", "encoding"),
    ),
    _Format("Parquet", rb"PAR1[\x00-\x1f]", "parquet"),
    _Format("SPSS", rb"\$FL[23]", "labelled sav"),
    _Format("SPSS portable", rb"(?s).{400,500}SPSSPORT[A-Z]\d", "labelled por", ("decimal",)),
    _Format("Stata", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", "labelled dta"),
    _Format("SAS", rb"\0{12}\xc2\xea\x81\x60", "labelled sas7bdat"),
    _Format("SAS transport", rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\*", "labelled xport"),
    _Format("ARFF", rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@relation\s", "arff"),
    _Format("text", b"", "text", ("encoding", "separator", "decimal", "header_row")),
)


def read_table(
    source: str | PathLike[str] | IO[Any],
    *,
    columns: Collection[str] = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    missing: Collection[str] = (),
    as_is: Collection[str] = (),
    imputation: int | None = None,
) -> Table:
    r"""Read a table from delimited text, Excel, OpenDocument, Stata, SPSS, SAS, Parquet or ARFF.

    The format is recognised from the content, and the file may be gzipped or be the one table in a
    zip archive. Whatever you do not state, such as the separator or the header's row, is decided
    from the file and recorded in `Table.notes`. Whatever is ambiguous is refused.

    Parameters
    ----------
    source : path or file object
        The file's path, or an open file.
    columns : collection of str, optional
        Names of columns that you will use. They help to find the sheet, the separator and the
        header. The other columns are still read. If the file was saved with a weight, clusters or
        strata, name each here and pass it to the analysis, or else name it in ``as_is``.
    sheet : str or int, optional
        A workbook's sheet, by its name or by its number from 1.
    encoding : str, optional
        The encoding of the text in the file, such as "cp1250". It overrides what the file declares.
    separator : str, optional
        The separator of delimited text: one character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark of numbers that are stored as text.
    header_row : int, optional
        The number of the header's row, from 1, in a workbook or in delimited text.
    missing : collection of str, optional
        Further values or value labels that mean missing. "-999" applies to every column, and
        "age=-999" to that column alone.
    as_is : collection of str, optional
        Columns to take as they are where they would be refused as doubtful: their -999 is a real
        value, say, or their saved weight is not to be applied. "*" stands for all.
    imputation : int, optional
        Which of a file's stacked imputations to read; 0 is the data before imputation. Combine the
        results of the others with `pool`.

    Returns
    -------
    Table
        The table. Its columns are interpreted only when you ask for them.

    Raises
    ------
    InputError
        If the file cannot be read, is ambiguous or has no rows; if it has over 1 GiB when unpacked,
        or over 20,000 columns; if it has stacked imputations or a saved weight of which you have
        said nothing; if an argument does not apply to its format; or if its format needs the
        ``files`` extra and that is not installed.

    See Also
    --------
    ordinalstats.tables.Table : Get the columns as classes, numbers or text.
    ordinalstats.report.analyse : Analyse a study's table.

    Notes
    -----
    Messages name the command line's options, such as ``--header-row``. Those are the arguments of
    the same names here. :doc:`/studies/files` explains how files are read. The finer rules follow.

    **Codes for missing.** A number looks like a code if it is 7, 8 or 9; -1 to -9; or, with either
    sign, 95 to 99, nines with any last digit (998, 9999), nines with decimals (999.9), or a
    repeated 6, 7 or 8 (77, 8888). It is doubted if the gap between it and the other values is too
    empty for the numbers of cases on either side. Rows count as often as their frequencies say, and
    rows of weight 0 do not count. These are doubted too:

    - -9 as the only negative value of a measurement, or another repeated negative code if the
      measurement has decimals;
    - -1, -2 and so on beside another such code, if the scale goes twice as far above 0;
    - -1 beside classes from 0 to 2 or more, if it has under half the cases of the average class;
    - 999 or 9999, of either sign, that is far more frequent than the measurements around it;
    - a code that alone lacks a label at the end of a labelled scale, or that has a label among
      measurements.

    Doses such as 1, 3 and 9, symmetric scales such as -3, 0 and 3, and values that you list in an
    order are not doubted. A code that only rows of weight 0 have as their cluster or stratum counts
    as missing.

    **Summary rows** are sought by words such as "Mean" or "SD", in the first four columns and in
    those that you name. **A saved design** that would change nothing, such as a weight of 1
    throughout, is not refused.

    **Readers.** Text is read by pandas, in the encoding that chardet finds. The other formats use
    openpyxl (xlsx), xlrd (xls), python-calamine (xlsb), odfdo (ods), pyreadstat and pyarrow. The
    memory for a workbook depends on the number of cells stored, but for xlsb on the rectangle that
    encloses them.

    Examples
    --------
    This file has semicolons, decimal commas, and a label written in two ways.

    >>> import io
    >>> from ordinalstats.tables import read_table
    >>> table = read_table(io.StringIO("Stage;Marker\nmild;1,5\nMILD;n/a\nNone;1.234,5"))
    >>> table.numbers("marker").tolist()
    [1.5, nan, 1234.5]
    >>> table.labels("stage", order=["None", "mild"]).tolist()
    ['mild', 'mild', 'None']
    """
    if decimal is not None:
        check_choice("decimal", decimal, ".,")
    if header_row is not None:
        check_integer("header_row", header_row, 1)
    if imputation is not None:
        check_integer("imputation", imputation, 0)
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, TypeError):
            raise InputError(f"There is no encoding {encoding!r}.") from None
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(
            f'separator must be one plain character, "tab" or "space"; not {separator!r}.'
        )
    columns, missing, as_is = (
        [names] if isinstance(names, str) else list(names) for names in (columns, missing, as_is)
    )
    request = Request(
        expected=columns,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header_row=header_row,
    )
    notes: list[Note] = []
    grid = _read(load(source, notes), request)
    grid.notes[:0] = notes
    require_size("columns", len(grid.names), MAX_COLUMNS)
    if grid.rows.empty:
        raise InputError("The table has a header but no rows.")
    wanted = set(map(fold, columns))
    needed = [j for j, name in enumerate(grid.names) if fold(name) in wanted]
    grid = without_summaries(replace(grid, as_is=set(map(fold, as_is)), needed=needed))
    grid = one_imputation(grid, imputation)
    require_design(grid, columns)
    note_filter(grid)
    return Table(grid, decimal, missing)


def _read(raw: bytes, request: Request) -> Grid:
    kind = next(kind for kind in _FORMATS if re.match(kind.signature, raw))
    for name, value in vars(request).items():
        if value is not None and name not in ("expected", *kind.options):
            raise InputError(
                f"--{name.replace('_', '-')} does not apply to this {kind.name} file. Leave it out."
            )
    module, *arguments = kind.reader.split()
    try:
        return reader(f"{module}:read")(raw, request, *arguments)
    except InputError:
        raise
    except Exception as error:  # Each library has its own classes for a damaged file.
        raise unreadable(f"The file looks like a {kind.name} file, but", error) from error
