import io

import numpy as np
import pytest

from ordinalstats.tables import read_table


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["Créatinine", "Hämoglobin", "Größe", "Años", "BMI (kg/m²)", "µg"])
def test_one_accent_among_many_numbers(name, encoding):
    rows = [f"{j % 3},{x:.3f}" for j, x in enumerate(np.random.default_rng(0).normal(size=90))]
    raw = "\n".join([f"y,{name}", *rows]).encode(encoding)
    assert list(read_table(io.BytesIO(raw)).columns) == ["y", name]
