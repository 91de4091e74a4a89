"""The pictures of the README and the guides."""

import matplotlib.pyplot as plt
import numpy as np
from statsmodels.datasets import anes96

import ordinalstats as ost
from benchmarks import _publish


def survey():
    data, order = anes96.load_pandas().data, ["Democrat", "Independent", "Republican"]
    party = np.array(order)[np.digitize(data["PID"], [2, 5])]
    roc = ost.roc_surface(party, data["selfLR"], order=order)
    figure = plt.figure(figsize=(10, 4.4), layout="constrained")
    ost.plot.surface(roc, ax=figure.add_subplot(1, 2, 1, projection="3d"))
    ost.plot.pairwise_curves(roc, ax=figure.add_subplot(1, 2, 2))
    return figure


if __name__ == "__main__":
    for draw in [survey]:
        _publish.figure(draw.__name__, draw())
