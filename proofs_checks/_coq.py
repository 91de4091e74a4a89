"""Compiling a Coq library in a scratch folder, and auditing what its theorems rest on."""

import re
import shutil
import subprocess
from pathlib import Path

from proofs_checks._theorems import SOURCES, Library, theorems_of, without_comments

_LOAD_PATH = ("-Q", ".", "OrdinalStats")
_UNPROVED = re.compile(r"\b(?:Admitted|admit|Axioms?|Parameters?|Conjecture|native_compute)\b")


class CoqError(Exception):
    """Coq rejected a file, or the audit did."""


def is_installed(library: Library) -> bool:
    """Tell whether this machine has what the library needs."""
    if not (shutil.which("coqc") and shutil.which("coqdep") and shutil.which("coqtop")):
        return False
    script = f"Require {library.foundation}."
    tried = subprocess.run(["coqtop", "-quiet"], input=script.encode(), capture_output=True)
    return b"Error" not in tried.stdout + tried.stderr


class Build:
    """A library compiled afresh, so that no file from an earlier run can stand in for a proof."""

    def __init__(self, library: Library, folder: Path, sources: Path = SOURCES) -> None:
        self._library, self._folder = library, folder
        self._theorems = theorems_of(library, sources)
        files = [path.relative_to(sources) for path in (sources / library.name).rglob("*.v")]
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sources / file, folder / file)
        for name in self._call("coqdep", "-sort", *sorted(map(Path.as_posix, files))).split():
            self._call("coqc", name)

    def run(self, script: str) -> str:
        """Return what Coq prints for a script that may use the library."""
        (self._folder / "Script.v").write_text(script, encoding="utf-8")
        return self._call("coqc", "Script.v")

    def audit(self) -> list[str]:
        """Return the axioms in use. Refuse any other, and a theorem that is absent or unused."""
        examples = f"OrdinalStats.{self._library.name}.Examples"
        names = [f"{theorem.module}.{theorem.name}" for theorem in self._theorems]
        names += [f"{examples}.{name}" for name in self._examples(examples)]
        modules = " ".join(sorted({name.rpartition(".")[0] for name in names}))
        # One term that mentions them all is walked once, and imports nothing, so names print whole.
        term = "".join(f"let _ := @{name} in\n" for name in names)
        printed = self.run(
            f"Require {modules}.\nDefinition all := {term} I.\nPrint Assumptions all."
        )
        lines = set(printed.splitlines()) - {"Axioms:", "Closed under the global context"}
        axioms = sorted({line.split()[0] for line in lines if line[:1].strip()})
        if foreign := [axiom for axiom in axioms if axiom not in self._library.axioms]:
            raise CoqError(f"assumed and not proved: {', '.join(foreign)}")
        # Lemmas that no theorem uses, such as those on fractions, must be proved too.
        for path in (self._folder / self._library.name).rglob("*.v"):
            if found := _UNPROVED.search(without_comments(path)):
                raise CoqError(f"{path.name} has {found[0]}")
        stated = {theorem.claim for theorem in self._theorems if theorem.file == "Theorems"}
        if absent := sorted(self._library.scopes.keys() - stated):
            raise CoqError(f"no theorem states {', '.join(absent)}")
        return axioms

    def _examples(self, module: str) -> list[str]:
        """Return the examples' names, once each theorem is found in its example's proof term."""
        text = without_comments(self._folder / self._library.name / "Examples.v")
        names = re.findall(r"^Example (\w+)", text, re.MULTILINE)
        needed = [theorem.name for theorem in self._theorems if theorem.file == "Theorems"]
        script = "".join(
            f"Print {module}.{name}_example.\n" for name in needed if f"{name}_example" in names
        )
        printed = self.run(f"Require {module}.\nSet Printing Depth 1000.\n{script}")
        _, *parts = re.split(r"^Examples\.(\w+)_example =", printed, flags=re.MULTILINE)
        terms = dict(zip(parts[::2], parts[1::2], strict=True))
        for name in needed:
            if not re.search(rf"\bTheorems\.{name}\b", terms.get(name, "")):
                raise CoqError(f"no example applies {name}, so it could be vacuous")
        return names

    def _call(self, program: str, *arguments: str) -> str:
        command = [program, *_LOAD_PATH, *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise CoqError(f"{program} failed: {done.stderr.strip()[-1500:]}")
        return done.stdout
