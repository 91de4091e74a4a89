"""
A reader study
==============

Six radiologists rate 150 scans from 1 to 7, once unaided and once with a model's help. Does the
help improve the ordering of benign, indolent and aggressive lesions, and is the model alone as good
as an unaided reader? The data are simulated.
"""

# %%
# The data
# --------
# There is a row for each reading. The model is a test of its own, with one reader and its own
# scale.

import numpy as np
import pandas as pd

import ordinalstats as ost

rng, order = np.random.default_rng(3), ["benign", "indolent", "aggressive"]
aided, reader, case = np.indices((2, 6, 150)).reshape(3, -1)
severity, difficulty = np.arange(150) % 3, rng.normal(0, 0.7, 150)
skill = rng.normal(1.4, 0.2, 6)[reader] + rng.normal(0.35, 0.15, 6)[reader] * aided
impression = rng.normal(2.3 + skill * severity[case] + difficulty[case], 0.8)
by_people = {"mode": np.where(aided, "aided", "unaided"), "rating": impression.round().clip(1, 7)}
by_model = {"mode": "model alone", "rating": rng.normal(1.5 * severity + difficulty, 0.7)}
readings = pd.concat(
    [
        pd.DataFrame({"reader": np.array(list("ABCDEF"))[reader], "scan": case, **by_people}),
        pd.DataFrame({"reader": "model", "scan": range(150), **by_model}),
    ],
    ignore_index=True,
)
readings["lesion"] = pd.Categorical.from_codes(severity[readings["scan"]], order, ordered=True)
readings.head()

# %%
# The main analysis
# -----------------
# The intervals allow for both the readers and the cases being samples.

roles = {"data": readings, "reader": "reader", "case": "scan", "test": "mode"}
study = ost.reader_study("lesion", "rating", **roles)
print(study)

# %%

ax = ost.plot.readers(study)

# %%
# The protocol calls the model non-inferior to an unaided reader if its VUS is less than 0.05 lower.

gap = study.comparison.difference("model alone", "unaided")
print(gap.pvalue_against(-0.05, alternative="greater"))

# %%
# Finding aggressive lesions
# --------------------------
# Any measure can be averaged over the readers. The areas under the average curves are these means.

aggressive = ost.reader_study(
    "lesion", "rating", **roles, measure=lambda result: result.boundary_auc("aggressive")
)
aggressive.comparison.pairs.round(3)

# %%

ax = ost.plot.roc_curves(study, boundary="aggressive")

# %%
# Planning the next study
# -----------------------
# Others will want the variance components, to plan from.

study.variance_components.round(5)

# %%
# These numbers of readers and cases give 80% power for a gain of 0.05 in the VUS.

plans = {
    n_readers: ost.planning.from_readers(study, n_readers, tests=("aided", "unaided"), value=0.05)
    for n_readers in (8, 12, 20)
}
pd.Series({r: plan.size_for_power(0.8).total for r, plan in plans.items()}, name="cases")
