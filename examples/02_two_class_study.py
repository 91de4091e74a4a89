"""
A two-class study
=================

With two classes the package does ordinary ROC analysis. This example compares two measurements of
cell nuclei as tests for malignancy, and finds a cut-point that rules it out.

The data are the Wisconsin diagnostic breast cancer data of Wolberg, Street and Mangasarian, which
ship with scikit-learn.
"""

# %%
# The data
# --------
# The negative class comes first in ``order``, and the positive class second.

from sklearn.datasets import load_breast_cancer

import ordinalstats as ost

cancer = load_breast_cancer(as_frame=True)
diagnosis = cancer.target.map(dict(enumerate(cancer.target_names)))
markers = cancer.data[["mean radius", "mean compactness"]]
radius, order = markers["mean radius"], ["benign", "malignant"]
diagnosis.value_counts()

# %%
# The area under the curve
# ------------------------
# For two classes, the VUS is the area under the ROC curve (AUC).

auc = ost.vus(diagnosis, radius, order=order)
print(auc)

# %%
# The default confidence interval keeps its coverage when the AUC is near 1. If a reviewer asks for
# DeLong's, that is the Wald interval.

auc.confidence_interval(method="wald")

# %%
# The band holds for the whole curve at once, and not for each point alone.

ax = ost.plot.bands(ost.curve_bands(diagnosis, radius, order=order, rng=0))

# %%
# Comparing the two markers
# -------------------------
# Both were measured on the same tumours, so the test is paired. For DeLong's test, pass
# ``method="normal"``.

print(ost.compare(diagnosis, markers, order=order))

# %%
# A test that rules malignancy out must be sensitive, so the part of the curve with a sensitivity of
# at least 90% matters most. A perfect marker has a partial AUC of 0.1 there.

print(ost.compare(diagnosis, markers, order=order, measure="partial_auc", min_sensitivity=0.9))

# %%
# Accuracy at a threshold that was stated in advance
# --------------------------------------------------
# Suppose that the protocol calls a radius of 15 or more positive. One tumour has exactly 15, so
# ``on_threshold`` must say which class it gets. Predictive values depend on the prevalence: these
# are for a clinic where one tumour in ten is malignant.

stated = ost.accuracy(
    diagnosis, radius, [15], order=order, on_threshold="higher", prevalences=[0.9, 0.1]
)
print(stated)

# %%
# A cut-point that rules malignancy out
# -------------------------------------
# This is the most specific cut-point whose sensitivity is at least 95%.

rule_out = ost.cutpoints(
    diagnosis, radius, order=order, criterion="constrained", at_least={"malignant": 0.95}
)
print(rule_out)

# %%
# That sensitivity holds for this sample. The next table says what to expect in new patients, and
# its lower confidence limit is the figure to rely on.

rule_out.accuracy(prevalences=[0.9, 0.1], rng=0).boundaries.round(3)

# %%
# Planning the study that confirms it
# -----------------------------------
# How many tumours give that sensitivity a confidence interval about 0.08 wide?

plan = ost.planning.from_accuracy(sensitivity=0.95, prevalence=0.1)
print(plan.size_for_width(0.08))
