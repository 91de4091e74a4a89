import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats.errors import InputError

Y = np.repeat([0, 1, 2], 40)
X = np.random.default_rng(0).normal(Y)


def shaded_area(collection):
    x, y = collection.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_shading_lies_between_the_limits():
    rates = np.linspace(0, 1, 2000)
    region, bands = (
        f(Y, X, n_resamples=99, rng=0) for f in (ost.confidence_region, ost.curve_bands)
    )
    (shade,) = ost.plot.region(region, gamma=0.3).collections
    width = region.upper(rates, 0.3) - region.lower(rates, 0.3)
    assert shaded_area(shade) == pytest.approx(width.mean(), abs=0.002)
    (shade,) = ost.plot.bands(bands, pairs=[(0, 2)]).collections
    width = bands.upper((0, 2), rates) - bands.lower((0, 2), rates)
    assert shaded_area(shade) == pytest.approx(width.mean(), abs=0.002)


def test_bars_span_the_joint_limits():
    result = ost.operating_region(Y, X, [0.5, 1.5])
    bars = np.array(ost.plot.operating_region(result).collections[0].get_segments())
    assert bars[:, :, 0] == pytest.approx(np.c_[result.low, result.high])


@pytest.mark.parametrize("name", ["region", "bands", "operating_region"])
def test_other_results_are_refused(name):
    with pytest.raises(InputError, match="This plot needs"):
        getattr(ost.plot, name)(ost.roc_surface(Y, X))
