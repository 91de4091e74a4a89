import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ordinalstats as ost
from ordinalstats.cli import main
from ordinalstats.errors import InputError, ReversedScoreWarning
from ordinalstats.report._attempt import noting

Y = np.repeat([1, 2, 3], 20)
X = np.random.default_rng(0).normal(Y)
AWKWARD = ["in counts", "in y_true", "as sample_weight", "Separation: {marker}", "no cases left"]


def test_notes_are_plain_strings_with_codes():
    with pytest.warns(ReversedScoreWarning) as caught:
        notes = pickle.loads(pickle.dumps(ost.vus(Y, -X))).notes
    assert caught[0].filename == __file__
    assert notes == (str(caught[0].message),)
    assert type(notes[0]) is str
    assert notes[0].endswith('pass direction="decreasing".')
    assert notes.codes == ("reversed_score",)


@pytest.mark.parametrize("name", AWKWARD)
def test_advice_names_a_marker_whatever_it_is_called(name):
    table = pd.DataFrame({"stage": Y, name: -X, "other": X})
    found = json.loads(
        ost.report.analyse(table, "stage", [name, "other"], n_resamples=199).to_json()
    )
    assert found["markers"][0]["notes"][0].endswith(f"list {name!r} in decreasing.")
    assert found["notes"][0].startswith(f"{name}: The score runs against")
    assert found["notes"][0].endswith(f"list {name!r} in decreasing.")
    Path("study.csv").write_text(table.to_csv(index=False))
    printed = CliRunner().invoke(main, ["vus", "study.csv", "--label", "stage"]).stderr
    assert f"pass --decreasing '{name}'." in printed


@pytest.mark.parametrize("name", AWKWARD)
def test_refusals_name_columns_whatever_they_are_called(name):
    table = {"stage": Y, name: np.full(60, np.nan), "x": X, "n": np.ones(60), "w": np.full(60, 1.5)}
    with pytest.raises(InputError) as refusal:
        ost.report.analyse(table, "stage", [name], counts="n")
    expected = f"60 of 60 rows have missing values (60 in column {name!r}). No row is left."
    assert str(refusal.value) == expected
    with pytest.raises(InputError, match=r"frequencies in column 'w' must .* as sample_weight"):
        ost.report.analyse(table, "stage", ["x"], counts="w")


def test_a_librarys_deprecation_fails_no_test_and_is_no_note():
    def analysis():
        warnings.warn("going away", FutureWarning, stacklevel=1)
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)

    notes = []
    with warnings.catch_warnings(action="always"):
        noting(analysis, notes)
    assert [note.finding for note in notes] == ["overflow"]
    with warnings.catch_warnings(record=True) as caught, pytest.raises(RuntimeWarning):
        analysis()
    assert [each.category for each in caught] == [FutureWarning]
