"""
A three-class marker study
==========================

Three markers are measured in people with no, mild or severe disease. Which one orders them best,
where should its cut-points lie, and how accurate will those be in new patients? This example ends
with the tables and figures of a manuscript. The data are simulated.
"""

# %%
# The data
# --------
# There is one row for each person. With your own study, start from ``pd.read_csv``, or from
# `tables.read_table` for a file from Excel, Stata, SPSS or SAS.

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import ordinalstats as ost

rng = np.random.default_rng(4)
severity = np.repeat([0, 1, 2], [90, 70, 50])
order = ["none", "mild", "severe"]
study = pd.DataFrame(
    {
        "stage": np.array(order)[severity],
        "tau": rng.lognormal(3 + 0.6 * severity, 0.35).round(1),
        "memory": rng.normal(28 - 3 * severity, 2.5).round(),
        "glucose": rng.normal(5.5 + 0.1 * severity, 0.8).round(1),
    }
)
study.groupby("stage").median().loc[order]

# %%
# Decide two things before you look at any result: the order of the classes, and which markers fall
# as the disease advances. The package never takes either from the data.

directions = {"tau": "increasing", "memory": "decreasing", "glucose": "increasing"}

# %%
# How well does each marker order the classes?
# --------------------------------------------
# The volume under the ROC surface (VUS) is the probability that three people, one from each class,
# are put in the right order. A useless marker has 1/6.

estimates = {
    name: ost.vus(study["stage"], study[name], order=order, direction=direction)
    for name, direction in directions.items()
}
volumes = pd.concat({name: each.to_frame() for name, each in estimates.items()}).droplevel(1)
volumes.round(3)

# %%
# Tau and memory are far above chance, which the line marks. Glucose is barely above it.

ax = ost.plot.forest(estimates)

# %%
# Is one marker better than another?
# ----------------------------------
# The markers were measured on the same people, and `compare` allows for that. Its adjusted p-values
# allow for the three comparisons, by Holm's method.

comparison = ost.compare(study["stage"], study[list(directions)], order=order, direction=directions)
print(comparison)

# %%
# A closer look at the best marker
# --------------------------------
# The surface shows all the true class fractions that two cut-points can give together. The curves
# show each pair of classes on its own.

roc = ost.roc_surface(study["stage"], study["tau"], order=order)
figure = plt.figure(figsize=(10, 4.4), layout="constrained")
ost.plot.surface(roc, ax=figure.add_subplot(1, 2, 1, projection="3d"))
ax = ost.plot.pairwise_curves(roc, ax=figure.add_subplot(1, 2, 2))

# %%
# Cut-points suit a marker if each rise in it makes the higher classes more likely. `mlr_test` looks
# for evidence against that, and finds none here.

print(ost.mlr_test(study["stage"], study["tau"], order=order, rng=0))

# %%
# Cut-points, and their accuracy in new patients
# ----------------------------------------------
# By default the cut-points give the largest sum of the three true class fractions.

chosen = ost.cutpoints(study["stage"], study["tau"], order=order)
print(chosen)

# %%
# The bootstrap gives them confidence intervals.

print(chosen.bootstrap(rng=0))

# %%
# Cut-points do better on the people who chose them than on new ones, so the table of accuracy is
# corrected for that optimism. This study fixed its class sizes, so predictive values need the
# prevalences of the clinic where the test will be used.

accuracy = chosen.accuracy(prevalences=[0.7, 0.2, 0.1], rng=0)
accuracy.boundaries.round(2)

# %%
# The files for the manuscript
# ----------------------------
# Every table above is a DataFrame, which ``to_csv`` saves. Or let `report.analyse` run the whole
# analysis. It writes a page to read, and exports every table, each figure at a journal's column
# width, the captions, and a Methods paragraph.

folder = Path(tempfile.mkdtemp())  # Name a folder of your own here.
report = ost.report.analyse(
    study,
    "stage",
    list(directions),
    order=order,
    decreasing=["memory"],
    prevalences=[0.7, 0.2, 0.1],
    details=1,  # How many of the best markers get a full section.
)
report.write_html(folder / "report.html")
report.export(folder / "manuscript", figure_format="pdf")
print(*sorted(path.name for path in (folder / "manuscript").iterdir()), sep="\n")

# %%
# The :doc:`guide to analysing a study </studies/guide>` does the same with one command.

# sphinx_gallery_thumbnail_number = 2
