from dataclasses import replace

import numpy as np
import pytest

import ordinalstats as ost
from ordinalstats.errors import InputError
from ordinalstats.models import Gaussian

Y = np.repeat([0, 1, 2, 3], [30, 50, 20, 40])


def scores(seed):
    return np.random.default_rng(seed).normal(Y)


@pytest.mark.parametrize("digits", [0, 9])
def test_contains_agrees_with_a_grid(digits):
    rates, verdicts = (np.arange(5000) + 0.5) / 5000, []
    for seed in range(25):
        bands = ost.curve_bands(Y, scores(seed).round(digits), method="finite-sample")
        bands = replace(bands, margins=bands.margins * 0.55)
        other = ost.roc_surface(Y, scores(seed + 50).round(digits))
        heights = {pair: other.curve(*pair).height(rates) for pair in bands.pairs}
        verdicts.append(bands.contains(other))
        assert verdicts[-1] == all(
            ((bands.lower(pair, rates) <= h) & (h <= bands.upper(pair, rates))).all()
            for pair, h in heights.items()
        )
    assert 3 < sum(verdicts) < 22


def test_hold_the_true_curves_and_not_false_ones():
    truth, false = (Gaussian(gap * np.arange(4), np.ones(4)).surface(np.ravel) for gap in (1, 0.1))
    results = [ost.curve_bands(Y, scores(seed), n_resamples=99, rng=seed) for seed in range(60)]
    assert sum(r.contains(truth) for r in results) >= 54
    assert not any(r.contains(false) for r in results)


def test_frame_and_pairs():
    bands = ost.curve_bands(Y, scores(0), pairs="adjacent", rng=0)
    frame = bands.to_frame()
    assert len(frame) == 3 * 101
    assert frame.true_positive_rate.between(frame.low, frame.high).all()
    with pytest.raises(InputError, match="pair must be one of"):
        bands.lower((0, 2), 0.5)
    with pytest.raises(InputError, match="pairs must"):
        ost.curve_bands(Y, scores(0), pairs="some")
