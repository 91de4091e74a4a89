"""The process around a command: its streams, its garbage collector and its failures."""

import gc
import os
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import TextIOWrapper
from typing import Any

import click

from ordinalstats._notes import notes_in
from ordinalstats.errors import InputError, OrdinalStatsWarning

_PATIENCE = 3  # Seconds of silence before a line of progress.


class _Mistake(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Commands that end in a message and never in a traceback, and leave the process as it was."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Run with fewer collections, and with streams that can print any name."""
        with ExitStack() as restore:
            # Most objects are modules' and never become garbage, so searching them is wasted time.
            restore.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(200_000)
            if isinstance(stream := sys.stdout, TextIOWrapper):
                restore.callback(_restore_errors, stream, stream.errors)
                stream.reconfigure(errors="backslashreplace")
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn a mistake or a full disk into one message."""
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Mistake(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            _discard_output()
            raise _Mistake(
                f"{error.filename or 'Cannot write the results'}: {error.strerror}."
            ) from None


def progress(steps: Sequence[Any], what: str) -> Iterable[Any]:
    """Show a bar in a terminal, and elsewhere a line now and then, once the work takes a while."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        yield from tqdm(steps, what, leave=False, delay=0.5)
        return
    last = time.monotonic()
    for done, step in enumerate(steps):
        if time.monotonic() - last > _PATIENCE:
            click.echo(f"{what}: {done} of {len(steps)}", err=True)
            last = time.monotonic()
        yield step


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Print each distinct warning once, as a note."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OrdinalStatsWarning)
        yield
    for note in {note.code: note for note in notes_in(caught)}.values():
        click.echo(f"Note: {note.text('command_line')}", err=True)


def _restore_errors(stream: TextIOWrapper, errors: str | None) -> None:
    with suppress(OSError, ValueError):
        stream.reconfigure(errors=errors)


def _discard_output() -> None:
    """Python would try again at exit to write what is left, and complain a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
