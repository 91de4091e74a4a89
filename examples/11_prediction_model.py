"""
A prediction model with missing values
======================================

From a table with gaps to a validated model in a file, and on to another hospital. The model
predicts whether an infection takes a mild, a moderate or a severe course. The data are simulated.
"""

# %%
# The data
# --------
# CRP is missing more often in the young.

import tempfile

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import ordinalstats as ost

rng, order = np.random.default_rng(4), ["mild", "moderate", "severe"]


def admissions(n, shift=0):
    age, smoker = rng.uniform(20, 90, n).round(), rng.integers(2, size=n)
    log_crp, pulse = rng.normal(2.5 + age / 100, 0.8), rng.normal(85, 12, n).round()
    latent = (age - 40) ** 2 / 1000 + 1.1 * log_crp + 0.5 * smoker + shift
    course = pd.cut(rng.logistic(latent), [-np.inf, 4, 6, np.inf], labels=order)
    columns = {"age": age, "smoker": smoker, "log_crp": log_crp, "pulse": pulse}
    return pd.DataFrame({**columns, "course": course})


table = admissions(400)
table.loc[rng.random(400) < 0.45 - table.age / 250, "log_crp"] = np.nan
print(table.isna().sum())

# %%
# Impute, fit and pool
# --------------------
# The imputation must use the outcome, or it would weaken the associations. Take 20 or more
# imputations for a paper.

numbers = pd.get_dummies(table, drop_first=True)
imputers = [IterativeImputer(sample_posterior=True, random_state=seed) for seed in range(3)]
completed = [table.assign(log_crp=each.fit_transform(numbers)[:, 2]) for each in imputers]
formula = "course ~ cr(age, df=3, constraints='center') + log_crp + smoker + pulse"
model = ost.pool([ost.regression.fit(formula, each, penalty="cv") for each in completed])
print(model)

# %%

ax = ost.plot.predicted_probabilities(model, "age")

# %%
# Internal validation
# -------------------
# Each resample is fitted afresh, and so is its penalty. Take the default of 200 for a paper.

print(model.validate_internally(n_resamples=120, rng=0))

# %%
# Hand it over
# ------------
# The equation is for the paper. The file is for colleagues, and holds no patient.

print(model.equation(digits=4))
with tempfile.TemporaryDirectory() as folder:
    model.save(f"{folder}/course.json")
    received = ost.regression.load(f"{folder}/course.json")

# %%
# In another hospital
# -------------------
# Its patients fare worse. The model still ranks them, but its risks are too low.

elsewhere = admissions(600, shift=0.8)
external = ost.validate("course", received.predict(elsewhere), data=elsewhere)
print(external)
ax = ost.plot.calibration(external)

# %%
# So they recalibrate it, and check the result on later patients.

updated, later = received.recalibrate(elsewhere), admissions(600, shift=0.8)
checked = ost.validate("course", updated.predict(later), data=later)
print(checked.calibration_test())
ax = ost.plot.calibration(checked)
