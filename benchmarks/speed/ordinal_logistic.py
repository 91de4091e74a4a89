"""Time OrdinalLogistic beside statsmodels' OrderedModel, standard errors included."""

import time

import numpy as np
from statsmodels.miscmodels.ordinal_model import OrderedModel
from threadpoolctl import threadpool_limits

from benchmarks import _publish
from ordinalstats.rankers import OrdinalLogistic


def processor_time(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def main():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 10))
    latent = X @ np.linspace(-1, 1, 10) + rng.logistic(size=len(X))
    y = np.searchsorted([-2.5, -0.8, 0.8, 2.5], latent)

    def theirs():
        return OrderedModel(y, X, distr="logit").fit(method="bfgs", disp=False).bse[:10]

    with threadpool_limits(1):
        ours, errors = processor_time(lambda: OrdinalLogistic().fit(X, y).coef_se_)
        peer, peer_errors = processor_time(theirs)
    gap = np.abs(errors / peer_errors - 1).max()
    _publish.settings(
        "ordinal-speed",
        ["OrdinalLogistic", "OrderedModel, BFGS", "Ratio", "Largest relative gap in errors"],
        [[f"{ours:.2f} s", f"{peer:.1f} s", f"{peer / ours:.0f}", f"{gap:.0e}"]],
    )


if __name__ == "__main__":
    main()
