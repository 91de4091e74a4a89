"""
Validating a prediction model
=============================

A model predicts whether diabetes will progress slowly, moderately or fast. Do its probabilities
tell the classes apart, do they come true, and would acting on them help? This example answers those
questions on patients that the model has not seen, and compares it with a more flexible one.

The data are the diabetes data of Efron, Hastie, Johnstone and Tibshirani, which ship with
scikit-learn. Their measure of progression is cut into three classes here, for the example's sake.
"""

# %%
# The data, and two models
# ------------------------
# The models are fitted to 150 patients, and judged on the other 292.

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

import ordinalstats as ost

X, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X = X[["age", "sex", "bmi", "bp", "s3", "s5"]]
course = pd.cut(progression, [0, 100, 200, np.inf], labels=["slow", "moderate", "fast"])
X_fit, X_new, course_fit, course_new = train_test_split(X, course, train_size=150, random_state=0)

models = {
    "Ordinal logistic": ost.rankers.OrdinalLogistic().fit(X_fit, course_fit),
    "Boosted trees": HistGradientBoostingClassifier(random_state=0).fit(X_fit, course_fit),
}

# %%
# Discrimination and calibration
# ------------------------------
# `validate` takes any model's probabilities, with a column for each class. Name the columns,
# because scikit-learn sorts text labels alphabetically.

validations = {}
for name, model in models.items():
    probabilities = pd.DataFrame(model.predict_proba(X_new), X_new.index, columns=model.classes_)
    validations[name] = ost.validate(course_new, probabilities)
print(validations["Ordinal logistic"])

# %%
# The first four rows measure discrimination, where higher is better. The next three are scores of
# overall error, where lower is better. The rest judge calibration at each boundary: ideally the
# intercept is 0, and the slope and the ratio of observed to expected are 1.
#
# This model ranks the patients fairly well, but it is not well calibrated. Its risks of at least
# moderate progression are too extreme (a slope below 1), and its risks of fast progression are too
# high (an intercept below 0). The curves of a well calibrated model would follow the diagonal.

ax = ost.plot.calibration(validations["Ordinal logistic"])

# %%
# The boosted trees have much lower slopes still, which is the mark of overfitting.

validations["Boosted trees"].calibration.round(2)

# %%
# Which model is better?
# ----------------------
# The differences are paired, since both models were judged on the same patients.

difference = validations["Ordinal logistic"].compare(validations["Boosted trees"])
difference.to_frame().round(3)

# %%
# Would acting on it help?
# ------------------------
# Suppose that patients are treated if their risk of fast progression passes a threshold. A model is
# of use at the thresholds where its net benefit is above that of treating everyone, and that of
# treating nobody.

ax = ost.plot.decision_curves(validations, boundary="fast")

# %%

validations["Ordinal logistic"].net_benefit("fast", [0.2, 0.3, 0.5]).round(3)

# %%
# Without a second sample
# -----------------------
# If you cannot spare cases, cross-validate on all of them. This judges the way of fitting, and not
# one fitted model.

print(ost.rankers.cross_validated_vus(ost.rankers.OrdinalLogistic(), X, course, rng=0))
