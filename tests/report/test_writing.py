"""Outputs that fail, are interrupted or are killed, at each step in turn."""

import errno
import os
import shutil
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from ordinalstats.errors import InputError
from ordinalstats.report._files import write_files
from ordinalstats.report._folder import write_folder

ON_THE_DISK = {
    Path: ["mkdir", "touch", "read_bytes", "write_bytes", "unlink"],
    os: ["replace"],
    shutil: ["copymode", "copystat"],
}
FAILURES = {
    "locked": PermissionError(errno.EACCES, "Access is denied"),
    "full": OSError(errno.ENOSPC, "No space left on device"),
    "ctrl-c": KeyboardInterrupt(),
}
FIGURES = {"old": ["a.svg", "b.svg"], "new": ["b.svg", "c.svg"], "third": ["d.svg"]}


def export(root, run, figures=None):
    names = ["markers.csv", "methods.txt", "captions.txt", *(figures or FIGURES[run])]
    files = {"results.json": f'{{"run": "{run}"}}'.encode()}
    files |= {name: f"{name} of {run}".encode() for name in names}
    write_folder(Path(root, "out"), files, {Path(root, "page.html"): run.encode()}, None)


def two_files(root, run):
    write_files({Path(root, name): run.encode() for name in ("page.html", "out/a.csv")}, None)


def one_file(root, run):
    write_files({Path(root, "a.csv"): run.encode()}, None)


def state(root):
    files = filter(Path.is_file, Path(root).rglob("*"))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def folder_after(root, write, *runs):
    """Return the state of a new folder, with a file of the user's, after these runs."""
    Path(root, "out").mkdir(parents=True)
    Path(root, "out/mine.svg").write_bytes(b"mine")
    for run in runs:
        write(root, run)
    return state(root)


@contextmanager
def around_each_step(call):
    """Call something just before, and just after, everything that touches the disk."""

    def watched(function):
        def step(*args, **kwargs):
            call()
            result = function(*args, **kwargs)
            call()
            return result

        return step

    with pytest.MonkeyPatch.context() as patch:
        for home, names in ON_THE_DISK.items():
            for name in names:
                patch.setattr(home, name, watched(getattr(home, name)))
        yield


def killed_at_each_step(write, root, run):
    """Return a folder for each state that the disk passes through, as a kill would leave it."""
    states, is_looking = [], []

    def look():
        if not is_looking:
            is_looking.append(True)
            states.extend(now for now in [state(root)] if now not in states)
            is_looking.clear()

    with around_each_step(look):
        write(root, run)
    for number, files in enumerate(states):
        Path(f"{root}-{number}", "out").mkdir(parents=True)
        for name, content in files.items():
            Path(f"{root}-{number}", name).write_bytes(content)
    return [f"{root}-{number}" for number in range(len(states))]


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
@pytest.mark.parametrize("earlier", [(), ("old",)], ids=["first", "again"])
@pytest.mark.parametrize("write", [export, two_files, one_file])
def test_a_failure_at_any_step_leaves_one_whole_run(write, earlier, failure):
    new, outcomes = folder_after("new", write, "new"), set()
    for failing in count():
        root, steps = str(failing), count()
        old = folder_after(root, write, *earlier)

        def fail(failing=failing, steps=steps):
            if next(steps) == failing:
                raise failure

        try:
            with around_each_step(fail):
                write(root, "new")
        except (InputError, KeyboardInterrupt):
            assert state(root) in (old, new)
            outcomes.add(state(root) == new)
        else:  # At most a draft could not be deleted.
            assert {k: x for k, x in state(root).items() if not k.endswith(".part")} == new
        write(root, "new")
        assert state(root) == new
        if next(steps) <= failing:
            break
    assert outcomes == {False, True}


@pytest.mark.parametrize("next_run", FIGURES)
@pytest.mark.parametrize("earlier", [(), ("old",)], ids=["first", "again"])
@pytest.mark.parametrize("write", [export, two_files, one_file])
def test_after_a_kill_at_any_step_the_next_run_cleans_up(write, earlier, next_run):
    expected = folder_after("expected", write, next_run)
    folder_after("run", write, *earlier)
    roots = killed_at_each_step(write, "run", "new")
    assert any(name.endswith(".part") for root in roots for name in state(root))
    for root in roots:
        write(root, next_run)
        assert state(root) == expected


def test_the_run_that_cleans_up_may_be_killed_too():
    expected = folder_after("expected", export, "old")
    folder_after("run", export, "old")
    roots = killed_at_each_step(export, "run", "new")
    mixed = next(root for root in roots if "out/c.svg" in state(root))
    for root in killed_at_each_step(export, mixed, "third"):
        export(root, "old")
        assert state(root) == expected


def test_an_edit_after_a_kill_is_not_lost():
    folder_after("run", export, "old")
    for root in killed_at_each_step(export, "run", "new"):
        Path(root, "out/markers.csv").write_bytes(b"edited")
        with pytest.raises(InputError, match=r"holds \['markers.csv'\]"):
            export(root, "new")
        assert state(root)["out/markers.csv"] == b"edited"


@pytest.mark.parametrize("next_run", ["old", "new"])
def test_a_killed_runs_figure_never_stays_beside_other_results(next_run):
    folder_after("run", export, "old")
    for root in killed_at_each_step(export, "run", "new"):
        export(root, next_run, ["b.pdf"])
        assert state(root).get("out/b.svg") in (None, f"b.svg of {next_run}".encode())


def test_a_failure_that_cannot_be_undone_says_so(monkeypatch):
    expected = folder_after("expected", export, "new")
    folder_after("run", export, "old")
    moves, replace = count(), os.replace

    def unplugged(*paths):
        if next(moves) > 2:
            raise OSError(errno.EIO, "Input/output error")
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", unplugged)
        with pytest.raises(InputError, match="Old and new files are mixed"):
            export("run", "new")
    export("run", "new")
    assert state("run") == expected


@pytest.mark.parametrize(
    "name", ["markers.csv", "results.json", "a.svg", "b.svg", "c.svg", "files.sha256"]
)
def test_an_edited_or_added_file_is_refused_by_name(name):
    folder_after("run", export, "old")
    with Path("run/out", name).open("ab") as file:
        file.write(b"my remark\n")
    before = state("run")
    with pytest.raises(InputError, match=rf"holds \['{name}'"):
        export("run", "new")
    assert state("run") == before


def test_the_users_own_checksums_are_not_taken_for_an_exports():
    folder_after("run", export, "old")
    listed = Path("run/out/files.sha256").read_bytes().splitlines(keepends=True)
    Path("mine/out").mkdir(parents=True)
    shutil.copy("run/out/a.svg", "mine/out")
    Path("mine/out/files.sha256").write_bytes(next(x for x in listed if b"a.svg" in x))
    with pytest.raises(InputError, match=r"holds \['files.sha256'\]"):
        export("mine", "new")


def test_another_runs_draft_beside_a_page_is_left_alone():
    folder_after("run", one_file)
    root = next(r for r in killed_at_each_step(one_file, "run", "new") if len(state(r)) > 1)
    before = state(root)
    write_files({Path(root, "b.csv"): b"b"}, None)
    assert state(root) == before | {"b.csv": b"b"}


# Version 1 of the format, as release 0.1.0 wrote it for files that each hold their own name.
VERSION_1 = """\
2c66cc050891a9c746318b361ffc2a9330c5505f29f1053daf304071f2d24bb2  markers.csv
7c39d6b011c502a43da7133e9b5148959852743cd6b1acf96799bd0508d31f3a  results.json
85c6716b0a0614ca553e158a7e2f1ee89712c706530654045174cb671481f44e  methods.txt
0a8248d594dcdba292f4a36ed690905010276590545f5ff373743afac07c25eb  marker-1-血清.svg
fcbb3b6dee0573276f6c364a27ecd6ff2480d630091e472b9d082b91269d7f97  captions.txt
"""


def test_version_1_of_the_checksums_is_read_and_written():
    files = {name: name.encode() for name in VERSION_1.split()[1::2]}
    folder_after("run", export)
    for name, content in {**files, "files.sha256": VERSION_1.encode()}.items():
        Path("run/out", name).write_bytes(content)
    export("run", "new")
    assert state("run") == folder_after("expected", export, "new")
    write_folder(Path("written"), files, {}, None)
    assert Path("written/files.sha256").read_bytes() == VERSION_1.encode()
