"""The files that a command with a page is to write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import click

from ordinalstats.cli._options import source_path
from ordinalstats.cli._process import warnings_as_notes
from ordinalstats.errors import InputError
from ordinalstats.report._api import require_writable, write_files, write_folder

_OF_FIGURES = {"figure_format": "kind", "dpi": "dpi", "column_width": "column_width"}


@dataclass(frozen=True)
class Outputs:
    """A page, and perhaps a folder of exports."""

    page: Path
    folder: Path | None
    figures: dict[str, Any]
    source: Path

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """Refuse places that cannot be written, before anything is computed."""
        folder, source = given["export"], source_path(given["file"])
        chosen = [name for name in _OF_FIGURES if given[name] is not None]
        if chosen and not folder:
            raise InputError(f"--{chosen[0].replace('_', '-')} needs --export FOLDER.")
        require_writable([given["output"], *([folder / "results.json"] if folder else [])], source)
        if folder and given["output"].resolve() in (folder.resolve(), *folder.resolve().parents):
            raise InputError("The page cannot be written where the export's folder is to be.")
        return cls(
            given["output"], folder, {_OF_FIGURES[name]: given[name] for name in chosen}, source
        )

    def write(self, document: Any, *, interactive: bool = False) -> str:
        """Write all of them or none, and say what was done."""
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
            click.echo(f"Removed {len(removed)} unchanged file(s) of an earlier export.", err=True)
        return f"Wrote {self.page} and {len(written)} files in {self.folder}"
