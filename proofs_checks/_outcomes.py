"""Running checks, and judging them together with their controls."""

from dataclasses import dataclass

from proofs_checks._registry import Check, Claim
from proofs_checks._run import RefutedError, Run


@dataclass(frozen=True)
class Outcome:
    """What happened to a check and to its control; ``failure`` is None if all went as it should."""

    check: Check
    failure: str | None
    control_refuted: bool


def judge(check: Check, *, thorough: bool = False) -> Outcome:
    """Run a check on its claim and on its control."""
    error, control_error = (
        _attempt(check, Run(control=flag, thorough=thorough)) for flag in (False, True)
    )
    is_refuted, failure = isinstance(control_error, RefutedError), None
    if error is not None:
        failure = f"{type(error).__name__}: {error}"
    elif not is_refuted:
        failure = f"its negative control was not refuted ({control_error or 'it passed'})"
    return Outcome(check, failure, is_refuted)


def judge_claim(claim: Claim, *, thorough: bool = False) -> list[Outcome]:
    """Run all checks of a claim."""
    return [judge(check, thorough=thorough) for check in claim.checks]


def _attempt(check: Check, run: Run) -> Exception | None:
    try:
        check.function(run)
    except Exception as error:  # A crash fails its claim, and the other claims still run.
        return error
    return None if run.conclusions else RuntimeError("the check compared nothing")
