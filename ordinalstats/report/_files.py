"""Writing files together: all of them whole, or none."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile

from ordinalstats.errors import InputError

_HALF_A_DRAFTS_NAME = "[0-9a-f]" * 16


def require_writable(paths: Sequence[Path], source: Path | None) -> None:
    """Refuse to write over the input or a folder, without the right, or twice to one place."""
    for path in paths:
        try:
            _require_place(path, source)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        except UnicodeEncodeError as error:
            raise InputError(
                f"Cannot write {path}: file names here are in {error.encoding}, which lacks its "
                "letters. Set the environment variable PYTHONUTF8 to 1, and run again."
            ) from None
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path.")


def _require_place(path: Path, source: Path | None) -> None:
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the input file, and will not be written over.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not path.is_file():
        return
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: a file stands where its folder should be.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")
    TemporaryFile(dir=folder).close()


def write_files(contents: Mapping[Path, bytes], source: Path | None) -> None:
    """Write all the files or none, and never over the source."""
    require_writable(list(contents), source)
    change_files(list(contents.items()))


def change_files(
    changes: Sequence[tuple[Path, bytes | None]], leftovers: Iterable[Path] = ()
) -> None:
    """Give each path its content in turn, or remove it for None. On any failure, undo it all.

    Whatever takes room on the disk is written first, as hidden drafts: each new file, and a copy of
    each old one. No draft is ever the only copy of a file. So those that a killed run left for
    these paths are deleted at the end, with the other ``leftovers``.
    """
    drafts: list[Path] = list(leftovers)
    steps: list[_Step] = []
    begun: list[_Step] = []
    try:
        for position, (path, content) in enumerate(changes, 1):
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is not None and path.exists() and not path.is_file():
                path.write_bytes(content)  # A pipe or device cannot be replaced.
                continue
            place = path if content is None else path.resolve()
            drafts += drafts_in(place.parent, _tag(place))
            step = _Step(place, None if content is None else _draft(place, content, drafts))
            if place.exists() and position < len(changes):  # The last change is never undone.
                step.old = _draft(place, place.read_bytes(), drafts)
                shutil.copystat(place, step.old)
            steps.append(step)
        for step in steps:
            path = step.path
            begun.append(step)
            step.take()
        _discard(drafts)
    except BaseException as error:
        try:
            if begun and not (begun[-1] is steps[-1] and begun[-1].is_taken()):
                _undo(begun)
        finally:
            _discard(drafts)
        if isinstance(error, OSError):
            is_locked = isinstance(error, PermissionError)
            advice = " If another program has it open, close it and run again." * is_locked
            raise InputError(f"Cannot write {path}: {error.strerror}.{advice}") from None
        raise


def drafts_in(folder: Path, tag: str = _HALF_A_DRAFTS_NAME) -> list[Path]:
    """Return the drafts in a folder: all of them, or those of the file with this tag."""
    return list(folder.glob(f".{tag}{_HALF_A_DRAFTS_NAME}.part"))


@dataclass
class _Step:
    """A file, with the drafts of its new and old contents; None where it is absent."""

    path: Path
    new: Path | None
    old: Path | None = None

    def take(self) -> None:
        _put(self.new, self.path)

    def is_taken(self) -> bool:
        """Ask the disk, since Ctrl-C can come between a move and any record of it."""
        return not (self.new or self.path).exists()


def _undo(begun: Sequence[_Step]) -> None:
    for step in reversed([*begun[:-1], *filter(_Step.is_taken, begun[-1:])]):
        try:
            _put(step.old, step.path)
        except OSError as error:
            raise InputError(
                f"The writing failed, and {step.path} cannot be put back: {error.strerror}. "
                "Old and new files are mixed. Run again before you use them."
            ) from None


def _put(draft: Path | None, path: Path) -> None:
    if draft is None:
        path.unlink(missing_ok=True)
    else:
        os.replace(draft, path)


def _tag(path: Path) -> str:
    """Return a short stand-in for a file's name, which may be too long to add to."""
    return sha256(os.fsencode(path.name)).hexdigest()[:16]


def _draft(path: Path, content: bytes, drafts: list[Path]) -> Path:
    """Return a new hidden file beside the path. It joins ``drafts`` before it exists."""
    draft = path.with_name(f".{_tag(path)}{token_hex(8)}.part")
    drafts.append(draft)
    draft.touch()
    if path.exists():  # Before the content, which others may have no right to read.
        shutil.copymode(path, draft)
    draft.write_bytes(content)
    return draft


def _discard(drafts: Iterable[Path]) -> None:
    for draft in drafts:
        with suppress(OSError):  # It has been moved, or the next run will try again.
            draft.unlink()
