"""
Unverified cases, and adjusting for age
=======================================

Two things often bias a study of a marker. Only the suspicious cases get a biopsy, so the cases with
a known class are not a fair sample. And the marker rises with age, as the disease does, so some of
its accuracy is that of age. This example corrects for both, and then compares subgroups and
markers. The data are simulated, so the results can be held against the truth.
"""

# %%
# The data
# --------
# The marker rises by 1 with each stage, and by 1 with every 10 years of age. The sicker patients
# are older. A high marker and old age both make a biopsy more likely, and without a biopsy the
# stage is missing. A cheaper marker rises by only 0.6 with each stage, and not with age.

import numpy as np
import pandas as pd

import ordinalstats as ost

rng = np.random.default_rng(0)
order = ["benign", "early", "advanced"]
severity = rng.choice(3, 3000, p=[0.5, 0.3, 0.2])
age = rng.normal(55 + 6 * severity, 9).round()
marker = rng.normal(severity + (age - 60) / 10)
had_biopsy = rng.logistic(size=3000) < 0.9 * marker + (age - 60) / 20
stage = pd.Categorical.from_codes(np.where(had_biopsy, severity, -1), order, ordered=True)
clinic = pd.DataFrame({"stage": stage, "marker": marker, "age": age})
clinic["cheap"] = rng.normal(0.6 * severity)
clinic["site"] = rng.choice(["north", "south"], 3000)
clinic["stage"].value_counts(dropna=False, sort=False)

# %%
# Correcting for the unverified cases
# -----------------------------------
# Pass every case, also those with no stage. As ``covariates``, pass whatever else bore on the
# decision to do a biopsy. The default estimator is doubly robust: it is right if either its model
# of the stage or its model of the biopsy is right.

corrected = ost.verification.fit("stage", "marker", data=clinic, covariates=["age"])
print(corrected)

# %%
# The confidence interval is wider than the standard error suggests, and lopsided, because a few
# verified cases with a low marker stand for many unverified ones.
#
# Within a class the marker is normal with variance 1 + 0.9², and the classes lie 1.6 apart, so the
# true VUS is known. The verified cases alone fall short of it.

truth = ost.models.Gaussian([0, 1.6, 3.2], 1 + 0.9**2).optimal_vus()
both = {"Verified cases alone": corrected.complete_case, "Corrected": corrected}
ax = ost.plot.forest(both, reference=truth)
ax = ax.set_title(f"The line is the true VUS, {truth:.3f}")

# %%
# The bias is much larger at a threshold. Few patients with a low marker had a biopsy, so the
# verified cases overstate the sensitivity and understate the specificity.

thresholds = [0.3, 2]
tables = {
    "verified cases alone": corrected.complete_case.accuracy(thresholds),
    "corrected": corrected.accuracy(thresholds),
}
rows = [("early", "sensitivity"), ("early", "specificity")]  # "Early" or worse is positive.
pd.concat({name: table.boundaries.loc[rows] for name, table in tables.items()}).round(2)

# %%
# What if the clinicians knew more than the data show?
# ----------------------------------------------------
# The correction assumes that, among patients with the same marker and age, a biopsy has nothing to
# do with the stage. The data cannot test that. So report how the estimate moves if each stage had
# half, or twice, the odds of a biopsy of the stage below it.

corrected.sensitivity_analysis([0.5, 1, 2]).round(3)

# %%
# Adjusting for age
# -----------------
# The VUS above compares old patients with young ones. The *adjusted* VUS compares patients of the
# same age, so age plays no part in it. With ``unverified=True`` it is corrected as above.

by_age = ost.covariates.fit("stage", "marker", ["age"], data=clinic, unverified=True)
print(by_age)

# %%
# At a given age the classes lie 1 standard deviation apart, so the true adjusted VUS is:

true_adjusted = ost.models.Gaussian([0, 1, 2], 1).optimal_vus()
round(true_adjusted, 4)

# %%
# The marker drifts with age, so its best cut-points do too. Each is named by the class above it.

ax = ost.plot.cutpoints_along(by_age, "age", n_resamples=199, rng=0)

# %%
# Age shifts every class alike in these data, so there is no evidence that the accuracy changes with
# it.

round(by_age.test_change("age").pvalue, 2)

# %%
# Subgroups
# ---------
# The VUS at one age answers every question that a plain VUS does. Here it is found for each site,
# with all the models fitted again there. The sites do not differ in truth.

by_site = by_age.estimate_at(60).by("site")
print(by_site)

# %%
# Would the cheaper marker do?
# ----------------------------
# Both markers were measured on the same patients, so their comparison is paired. The first marker
# bore on the biopsies, so the cheaper one's correction needs it among the covariates. ``terms``
# says that only age is adjusted for.

cheap = ost.covariates.fit(
    "stage", "cheap", ["age", "marker"], data=clinic, terms="age", unverified=True
)
print(ost.compare_paired({"marker": by_age.adjusted, "cheap": cheap.adjusted}))

# %%
# The true difference is:

round(true_adjusted - ost.models.Gaussian([0, 0.6, 1.2], 1).optimal_vus(), 4)

# sphinx_gallery_thumbnail_number = 2
