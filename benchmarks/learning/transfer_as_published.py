"""The experiment of Narasimhan and Agarwal (2013) on real data, with the sizes of its Figure 3.

Usage: python -m benchmarks.learning.transfer_as_published DATA_FOLDER [--write]

The folder holds spambase.csv and internet_ads.csv.gz. Unlike benchmarks.learning.transfer, this
leaves the features as they are, and takes tenths of the second third as the new cases. With
--write, every run's figure also goes to proofs_checks/recorded, where the claims are checked.
"""

import numpy as np

from benchmarks import _publish
from benchmarks.learning.transfer import DATA, load, one_split

PERCENTAGES = range(10, 101, 10)
REPEATS = 10  # The paper mentions one split, which it does not give.


def real(folder):
    rows, series = [], {}
    for name, (file, positive) in DATA.items():
        X, y = load(folder / file, positive)
        sizes = [round(len(y) / 3 * percentage / 100) for percentage in PERCENTAGES]
        runs = np.array([one_split(X, y, sizes, seed) for seed in range(REPEATS)])
        for kind, by_approach in zip(["0-1", "squared"], runs.T, strict=True):
            for approach, by_size in zip(["transfer", "scratch"], by_approach, strict=True):
                keys = [(name, kind, approach, f"{percentage}%") for percentage in PERCENTAGES]
                series |= dict(zip(keys, by_size, strict=True))
                means = (f"{mean:.3f}" for mean in by_size.mean(axis=1))
                rows.append([f"{name}, {kind}, {approach}", *means])
    _publish.settings("published-transfer", ["Error", *(f"{p}%" for p in PERCENTAGES)], rows)
    _publish.record("published-transfer", series)


if __name__ == "__main__":
    if folder := _publish.data_folder():
        real(folder)
