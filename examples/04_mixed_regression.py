"""
A mixed ordinal regression
==========================

In a trial, 120 patients rate their pain at four visits. Does the drug lower the pain, and does its
effect grow with time? A patient's ratings are alike, so the model gives each patient a random
intercept. The data are simulated.
"""

# %%
# The data
# --------
# There is one row for each rating. The response is an ordered categorical, which declares the order
# of the classes. In truth the log-odds of more pain fall by 0.05 a week on placebo and by 0.25 a
# week on the drug, and the patients' intercepts have a standard deviation of 1.2.

import numpy as np
import pandas as pd

import ordinalstats as ost

rng = np.random.default_rng(0)
patients = pd.DataFrame(
    {
        "patient": range(120),
        "arm": pd.Categorical(["placebo", "drug"] * 60, categories=["placebo", "drug"]),
        "age": rng.uniform(30, 80, 120).round(),
    }
)
trial = patients.merge(pd.DataFrame({"week": [0, 2, 4, 8]}), how="cross")
latent = (
    0.03 * (trial["age"] - 55)
    - trial["week"] * np.where(trial["arm"] == "drug", 0.25, 0.05)
    + rng.normal(0, 1.2, 120)[trial["patient"]]
    + rng.logistic(size=len(trial))
)
levels = ["none", "mild", "moderate", "severe"]
trial["pain"] = pd.cut(latent, [-np.inf, -2.2, -0.6, 1, np.inf], labels=levels)
pd.crosstab([trial["arm"], trial["week"]], trial["pain"])

# %%
# The model
# ---------
# A positive coefficient points to more pain. The first category of ``arm``, placebo, is the
# reference. In R's ordinal package, this model is ``clmm(pain ~ arm * week + age + (1 |
# patient))``.

model = ost.regression.fit("pain ~ arm * week + age", trial, random=["patient"])
print(model.summary())

# %%
# The interaction answers the question. Its odds ratio is the factor by which each week on the drug
# multiplies a patient's odds of more pain, beyond what a week on placebo does. The intra-class
# correlation (ICC) is the part of the unexplained variance that lies between patients.

ax = ost.plot.odds_ratios(model)

# %%
# Testing the terms, and the model's assumption
# ---------------------------------------------
# `term_tests` tests each whole term by the likelihood ratio.

model.term_tests().round(4)

# %%
# The model gives each term the same effect at every threshold. If this test rejected that for a
# term, you would move the term from the formula to ``nominal=``. An interaction takes the terms
# inside it along, as in ``nominal="arm * week"``.

model.proportional_odds_test().to_frame().round(3)

# %%
# Is a straight line in time enough? `regression.anova` compares the model with one that has a
# separate effect for each visit.

by_visit = ost.regression.fit("pain ~ arm * C(week) + age", trial, random=["patient"])
ost.regression.anova(model, by_visit).round(3)

# %%
# Probabilities, which are easier to read
# ---------------------------------------
# Predictions are averaged over patients by default, as is right for a new patient. These are for a
# 55-year-old at week 8.

new = pd.DataFrame({"arm": ["placebo", "drug"], "week": 8, "age": 55}, index=["placebo", "drug"])
model.predict_interval(new).round(2)

# %%

ax = ost.plot.predicted_probabilities(model, "week", at={"arm": "drug", "age": 55})

# %%
# The table for the paper
# -----------------------
# These odds ratios compare a patient with themselves, or with a patient who has the same intercept.
# For effects that are averaged over patients, pass ``cluster="patient"`` in place of ``random``.

model.odds_ratios().round(3)

# sphinx_gallery_thumbnail_number = 2
