"""The files that a command with a page is to write."""

from typing import Any

import click

from ordinalstats._display import counted
from ordinalstats.cli._options import source_path
from ordinalstats.cli._process import warnings_as_notes
from ordinalstats.errors import InputError
from ordinalstats.report._api import require_writable, write_files, write_folder

_OF_FIGURES = ("figure_format", "dpi", "column_width")


class Outputs:
    """A page, and perhaps a folder of exports."""

    def __init__(self, given: dict[str, Any]) -> None:
        """Refuse places that cannot be written, before anything is computed."""
        page, folder = given["output"], given["export"]
        self.page, self.folder, self.source = page, folder, source_path(given["file"])
        self.figures = {name: given[name] for name in _OF_FIGURES if given[name] is not None}
        if self.figures and not folder:
            flag = next(iter(self.figures)).replace("_", "-")
            raise InputError(f"--{flag} needs --export FOLDER.")
        require_writable([page, *([folder / "results.json"] if folder else [])], self.source)
        if folder and page.resolve() in (folder.resolve(), *folder.resolve().parents):
            raise InputError("The page cannot be written where the export's folder is to be.")

    def write(self, document: Any, *, interactive: bool = False) -> str:
        """Write the page and the export together or not at all, and say what was done."""
        from ordinalstats.report._api import FigureOptions

        with warnings_as_notes():
            html = document.to_html(interactive=interactive)
            # The page quotes the command, whose file names need not be valid text.
            page = {self.page: html.encode(errors="backslashreplace")}
            files = document.exports(FigureOptions(**self.figures)) if self.folder else {}
        if not self.folder:
            write_files(page, self.source)
            return f"Wrote {self.page}"
        written, removed = write_folder(self.folder, files, page, self.source)
        if removed:
            click.echo(
                f"Removed {counted(len(removed), 'unchanged file')} of an earlier export.", err=True
            )
        return f"Wrote {self.page} and {len(written)} files in {self.folder}"
