"""A folder of exports, which must never mix two runs, nor lose a file of the user's."""

import json
import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ordinalstats._inputs import preview
from ordinalstats.errors import InputError
from ordinalstats.report._files import change_files, drafts_in, require_writable

CHECKSUMS = "files.sha256"
_RESULTS = "results.json"
_IN_EVERY_EXPORT = {_RESULTS, "methods.txt", "captions.txt"}
_FIGURES = (".svg", ".pdf", ".png")


class _Checksum(NamedTuple):
    digest: str
    name: str


def write_folder(
    folder: Path, files: Mapping[str, bytes], others: Mapping[Path, bytes], source: Path | None
) -> tuple[list[Path], list[Path]]:
    """Write an export and other files with it. Return the export's paths, and those removed.

    A file is removed or replaced if its checksum shows it to be an earlier export's, unchanged.
    Else nothing is written. Figures of the same results in another format stay.

    While the files are being changed, the checksums list both the old and the new ones. So after
    a kill at any point, the next run can still tell them from the user's.
    """
    listing, contents = folder / CHECKSUMS, {folder / name: new for name, new in files.items()}
    require_writable([*contents, listing, *others], source)
    try:
        earlier = _read_checksums(listing)
        left_over = _left_over(folder, earlier, [*contents, listing, *others], source)
        kept = _same_figures(folder, earlier, files) & set(left_over)
        stale = [path for path in left_over if path not in kept]
        current = [_Checksum(sha256(new).hexdigest(), name) for name, new in files.items()]
        edited = _not_among([*earlier, *current], [*stale, *contents])
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. If another program has it open, "
            "close it and run again."
        ) from None
    if listing.exists() and not earlier:
        edited.insert(0, CHECKSUMS)
    if edited:
        raise InputError(
            f"{folder} holds {preview(edited)}, which this export would have to replace or "
            "remove. They were edited, or are not known to be an earlier export's. Move them, or "
            "export to a new folder."
        )
    require_writable(stale, source)
    changes = [
        (listing, _as_text([*earlier, *current])),
        *((path, None) for path in stale),
        *contents.items(),
        *others.items(),
        (listing, _as_text([*current, *(old for old in earlier if folder / old.name in kept)])),
    ]
    change_files(changes, leftovers=drafts_in(folder))
    return [*contents, listing], stale


def _read_checksums(path: Path) -> list[_Checksum]:
    """Return an export's checksums; none if the file is absent, or is not as an export wrote it."""
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    found = [_Checksum(*x) for x in re.findall(r"^([0-9a-f]{64})  (.+)$", text, re.MULTILINE)]
    is_an_exports = {checksum.name for checksum in found} >= _IN_EVERY_EXPORT
    return found if is_an_exports and _as_text(found).decode().split() == text.split() else []


def _as_text(checksums: Iterable[_Checksum]) -> bytes:
    return "".join(f"{digest}  {name}\n" for digest, name in checksums).encode()


def _left_over(
    folder: Path, earlier: list[_Checksum], outputs: list[Path], source: Path | None
) -> list[Path]:
    """Return the earlier export's files that this run neither writes nor reads."""
    names = {checksum.name for checksum in earlier}
    in_use = {path.resolve() for path in [*outputs, *filter(None, [source])]}
    listed = [path for path in sorted(folder.glob("*")) if path.name in names]
    return [path for path in listed if path.is_file() and path.resolve() not in in_use]


def _same_figures(folder: Path, earlier: list[_Checksum], files: Mapping[str, bytes]) -> set[Path]:
    """Return the paths of these figures in every format, if the folder has the same results."""
    names = [checksum.name for checksum in earlier]
    was_finished = names.count(_RESULTS) == 1  # Else its figures may be those of either run.
    if not (was_finished and _has_same_results(folder / _RESULTS, files[_RESULTS])):
        return set()
    return {(folder / name).with_suffix(suffix) for name in files for suffix in _FIGURES}


def _has_same_results(path: Path, new: bytes) -> bool:
    try:
        before, now = ({**json.loads(text), "command": None} for text in (path.read_bytes(), new))
    except (FileNotFoundError, TypeError, ValueError):
        return False
    return bool(before == now)


def _not_among(checksums: list[_Checksum], paths: list[Path]) -> list[str]:
    """Return the names of the files that exist, and match none of the checksums."""
    known = {(digest, name.casefold()) for digest, name in checksums}  # As Windows and macOS do.
    return [
        path.name
        for path in filter(Path.is_file, paths)
        if (sha256(path.read_bytes()).hexdigest(), path.name.casefold()) not in known
    ]
