"""The command ``python -m proofs_checks``."""

import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from io import TextIOWrapper
from typing import TYPE_CHECKING, Any

import click

from proofs_checks._page import manual_page
from proofs_checks._registry import Claim, all_claims
from proofs_checks._theorems import LIBRARIES, Library, theorems_of

if TYPE_CHECKING:
    from proofs_checks._formal import Rerun
    from proofs_checks._outcomes import Outcome

_TEXTS = ("statement", "hypotheses", "reading", "finding", "correction", "sharper", "rederived")


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("ids", nargs=-1)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON, not a table.")
@click.option("--thorough", is_flag=True, help="Search more cases, and larger ones.")
@click.option("--formal", is_flag=True, help="Compile the Coq proofs too, in a few minutes.")
@click.option("--page", is_flag=True, help="Print the manual's page of claims, and run nothing.")
def main(ids: tuple[str, ...], wants_json: bool, thorough: bool, formal: bool, page: bool) -> None:
    """Check the claims of both papers, or in detail those named, such as CRV-P7 or NA.

    The exit status is 1 if a check or a Coq proof fails, or a negative control is not refuted.
    """
    if isinstance(sys.stdout, TextIOWrapper):  # A console may lack the symbols of the statements.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from proofs_checks._outcomes import judge_claim
    except ModuleNotFoundError as error:
        raise click.UsageError(
            f'{error.name} is missing. From a clone: pip install ".[proofs]"'
        ) from None
    claims = _select(all_claims(), ids)
    if page:
        click.echo(manual_page(claims).encode(), nl=False)  # A file's content, so always UTF-8.
        return
    used = {theorem.library for claim in claims for theorem in claim.theorems}
    libraries = [library for library in LIBRARIES if library in used]
    reruns = _rerun(libraries, thorough) if formal else {}
    records = []
    if not wants_json:
        click.echo(_row("claim", "about", "verdict", "checks", "evidence"))
    for claim in claims:
        records.append(_record(claim, judge_claim(claim, thorough=thorough), reruns))
        if not wants_json:
            click.echo(_describe(records[-1], in_detail=bool(ids)))
    failed = [record["id"] for record in records if not record["passed"]]
    coq = [_library_record(library, reruns.get(library)) for library in libraries]
    click.echo(
        json.dumps({"passed": not failed, "claims": records, "coq": coq}, indent=2)
        if wants_json
        else _summary(records, coq)
    )
    if failed:
        click.echo(f"FAILED: {', '.join(failed)}", err=True)
        sys.exit(1)


def _rerun(libraries: list[Library], thorough: bool) -> "dict[Library, Rerun]":
    from proofs_checks._coq import is_installed
    from proofs_checks._formal import rerun

    if missing := [library for library in libraries if not is_installed(library)]:
        raise click.UsageError(
            f"The proofs for {' and for '.join(library.covers for library in missing)} cannot be "
            f"rerun here. On Debian 12: apt-get install {missing[-1].packages}. The other checks "
            "run without --formal."
        )
    doing = "Compiling the Coq proofs..." if libraries else "No Coq theorem covers these claims."
    click.echo(doing, err=True)
    with ThreadPoolExecutor() as pool:
        reruns = pool.map(lambda library: rerun(library, thorough=thorough), libraries)
        return dict(zip(libraries, reruns, strict=True))


def _select(claims: dict[str, Claim], ids: tuple[str, ...]) -> list[Claim]:
    chosen = {}
    for name in map(str.upper, ids):
        found = {
            key: c
            for key, c in claims.items()
            if key == name or key.startswith((f"{name}-", f"{name}."))
        }
        # CRV-P6.2 names a part of the claim CRV-P6, which is checked as one.
        found = found or {
            key: c for key, c in claims.items() if key == name.partition(".")[0] == "CRV-P6"
        }
        if not found:
            near = get_close_matches(name, claims) or ["CRV-P7", "NA-T4"]
            raise click.UsageError(f"There is no claim {name}. Try {', '.join(near)}.")
        chosen.update(found)
    return list((chosen or claims).values())


def _record(
    claim: Claim, outcomes: "list[Outcome]", reruns: "dict[Library, Rerun]"
) -> dict[str, Any]:
    failures = [outcome.failure for outcome in outcomes]
    failures += [reruns[t.library].failure for t in claim.theorems if t.library in reruns]
    has_passed = all(failure is None for failure in failures)
    return {
        **{name: getattr(claim, name) or None for name in ("id", "title", *_TEXTS)},
        "verdict": claim.verdict.value,
        "evidence": claim.evidence if has_passed else "none: a check failed",
        "passed": has_passed,
        "checks": [
            {
                "grade": outcome.check.grade.value,
                "what": outcome.check.what,
                "whole_claim": outcome.check.is_whole,
                "unchecked_step": outcome.check.unchecked_step or None,
                "control": outcome.check.control,
                "control_refuted": outcome.control_refuted,
                "failure": outcome.failure,
            }
            for outcome in outcomes
        ],
        "theorems": [
            {"name": t.name, "file": f"{t.library.name}/{t.file}.v", "rerun": t.library in reruns}
            for t in claim.theorems
        ],
    }


def _library_record(library: Library, rerun: "Rerun | None") -> dict[str, Any]:
    return {
        "covers": library.covers,
        "n_theorems": len(theorems_of(library)),
        "rerun": rerun is not None,
        "axioms": rerun and rerun.axioms,
        "n_values_agreed": rerun and rerun.n_agreed,
        "failure": rerun and rerun.failure,
    }


def _row(claim: str, title: str, verdict: str, checks: str, evidence: str) -> str:
    return f"{claim:<10} {title:<42} {verdict:<23} {checks:<7} {evidence}"


def _describe(record: dict[str, Any], *, in_detail: bool) -> str:
    checks = record["checks"]
    tally = f"{sum(check['failure'] is None for check in checks)}/{len(checks)}"
    lines = [_row(record["id"], record["title"], record["verdict"], tally, record["evidence"])]
    if in_detail:
        lines += [f"    {name}: {record[name]}" for name in _TEXTS if record[name]]
        lines += [f"    - [Coq] {t['name']} in {t['file']}" for t in record["theorems"]]
    for check in checks:
        if in_detail or check["failure"]:
            lines.append(f"    - [{check['grade']}] {check['what']}")
            names_shown = ("unchecked_step", "control", "failure")
            lines += [f"        {n.replace('_', ' ')}: {check[n]}" for n in names_shown if check[n]]
    return "\n".join(lines)


def _describe_library(record: dict[str, Any]) -> str:
    subject = f"Coq, {record['covers']}: {record['n_theorems']} theorems"
    if not record["rerun"]:
        return f"{subject} were not rerun. With Coq installed, add --formal."
    if record["failure"]:
        return f"{subject} FAILED: {record['failure']}"
    lines = [
        f"{subject} compiled, with their examples, and nothing is admitted.",
        f"Axioms, all from its own foundation: {', '.join(record['axioms'])}.",
    ]
    if agreed := record["n_values_agreed"]:
        lines.append(f"ordinalstats agrees with {agreed} values that Coq computed.")
    return "\n    ".join(lines)


def _summary(records: list[dict[str, Any]], coq: list[dict[str, Any]]) -> str:
    checks = [check for record in records for check in record["checks"]]
    verdicts = ", ".join(
        f"{n} {v}" for v, n in Counter(r["verdict"] for r in records).most_common()
    )
    return (
        f"\n{len(records)} claim{'s' * (len(records) > 1)}: {verdicts}.\n"
        f"{sum(check['failure'] is None for check in checks)} of {len(checks)} checks passed, and "
        f"{sum(check['control_refuted'] for check in checks)} negative controls were refuted.\n"
        + "".join(f"{_describe_library(record)}\n" for record in coq)
        + "Name a claim to see its statement, its checks and the steps that no machine checked."
    )


if __name__ == "__main__":
    main(prog_name="python -m proofs_checks")
