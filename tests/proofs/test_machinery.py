import json

import pytest
import sympy
import z3
from click.testing import CliRunner
from hypothesis import find, given

import ordinalstats as ost
from proofs_checks import _cases, _run
from proofs_checks.__main__ import main
from proofs_checks._outcomes import judge
from proofs_checks._registry import Check, Grade

X, Y = z3.Reals("x y")


@pytest.mark.parametrize(
    ("function", "failure"),
    [
        (lambda run: run.prove([X > 1], run.pick(1, control=2) < X * X), None),
        (
            lambda run: run.identity(
                sympy.Symbol("a") * run.pick(2, control=3), 2 * sympy.Symbol("a")
            ),
            None,
        ),
        (lambda run: run.prove([X > 1, X < 0], X > 5), "contradict"),
        (lambda run: run.require(True), "control was not refuted"),
        (lambda run: run.require(1 / (not run.control)), "control was not refuted"),
        (lambda run: run.control and run.require(False), "compared nothing"),
        (lambda run: run.close(float("nan"), 0), "differs from"),
    ],
)
def test_a_check_passes_only_on_evidence(function, failure):
    check = Check(
        grade=Grade.EXACT, what="", control="", unchecked_step="", is_whole=True, function=function
    )
    found = judge(check).failure
    assert found is None if failure is None else failure in found


def test_running_out_of_resources_is_no_proof(monkeypatch):
    monkeypatch.setattr(_run, "_RESOURCE_LIMIT", 1)
    with pytest.raises(_run.UndecidedError, match="gave up"):
        _run.Run(control=False).prove([X > Y, Y > 0], X * X * X > Y * Y * Y)


@given(_cases.mlr_models(classes=(2, 5)))
def test_generated_models_have_mlr_in_their_own_order(model):
    assert all(model.mu)
    assert model.is_optimal(model.points)


@pytest.mark.parametrize(
    "feature",
    [
        lambda m: 0 in m.f[0],
        lambda m: len(set(m.eta)) < len(m.eta),
        lambda m: 0 < abs(m.eta[0] - m.eta[1]) < 1e-3,
    ],
)
def test_generators_reach_zeros_ties_and_near_equality(feature):
    assert feature(find(_cases.mlr_models(), feature))


def test_command_selects_claims_and_prints_json():
    result = CliRunner().invoke(main, ["crv-n1", "--json"])
    (claim,) = json.loads(result.stdout)["claims"]
    assert (result.exit_code, claim["id"], claim["verdict"], claim["passed"]) == (
        0,
        "CRV-N1",
        "corrected",
        True,
    )
    assert CliRunner().invoke(main, ["CRV-P99"]).exit_code == 2


def test_a_narrow_console_shows_a_claims_symbols_as_escapes():
    narrow = CliRunner(charset="cp1252").invoke(main, ["CRV-N1"], catch_exceptions=False)
    wide = CliRunner().invoke(main, ["CRV-N1"]).stdout
    assert narrow.stdout_bytes == wide.encode("cp1252", "backslashreplace")
    assert narrow.stdout != wide


def test_the_page_of_claims_is_utf_8_on_any_console():
    narrow = CliRunner(charset="cp1252").invoke(main, ["--page"], catch_exceptions=False)
    assert "η" in narrow.stdout_bytes.decode("utf-8")


def test_a_wrong_library_fails_and_the_claim_is_named(monkeypatch):
    monkeypatch.setattr(ost.ROCSurface, "vus", property(lambda self: 0.25))
    result = CliRunner().invoke(main, ["CRV-P7"])
    assert result.exit_code == 1
    assert "FAILED: CRV-P7" in result.stderr
