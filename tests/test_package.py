import subprocess
import sys

import pytest

import ordinalstats as ost


def test_scoring_loads_numpy_alone():
    program = (
        "import sys, ordinalstats; ordinalstats.vus_score([0, 1], [0, 1]);"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "pandas", "sklearn", "statsmodels", "matplotlib", "click"}


def test_every_public_name_loads():
    assert all(getattr(ost, name) is not None for name in ost.__all__)
    with pytest.raises(AttributeError, match="vuss"):
        _ = ost.vuss
