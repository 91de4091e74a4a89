r"""
Checking the papers
===================

The package implements Clémençon, Robbiano and Vayatis (2013) on ranking ordered classes, and
Narasimhan and Agarwal (2013) on turning a ranking into decisions. This example reruns the checks of
two of their statements, and then evaluates their inequalities on a model of our own. It needs the
``proofs`` extra.
"""

# %%
# Rerun the checks of a statement
# -------------------------------
# The main bound of the first paper says that a rule's VUS regret is at most the sum of its AUC
# regrets on neighbouring classes (:claim:`CRV-T2`). A *regret* is the distance from the best
# possible value. In a terminal, the command is ``python -m proofs_checks CRV-T2``; with no tag it
# checks every claim.

import subprocess
import sys
import textwrap

import matplotlib.pyplot as plt
import numpy as np

import ordinalstats as ost


def check(tag):
    command = [sys.executable, "-X", "utf8", "-m", "proofs_checks", tag]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    for line in done.stdout.splitlines():
        print(textwrap.fill(line, 88, subsequent_indent=" " * 8))


check("CRV-T2")

# %%
# Each check comes with a negative control: a nearby false statement that the same code must refute.
#
# A few lesser statements do not hold as we read them. One says that a median of rules that are each
# optimal for one pair of classes is optimal for all (:claim:`CRV-P3`). Its checks recompute a
# counterexample, and test the form that is true.

check("CRV-P3")

# %%
# Evaluate the inequalities on your own model
# -------------------------------------------
# Take three normal classes in the plane, whose means lie on a line. Their likelihood ratios are
# monotone, so one rule is best for all classes at once, as the bounds assume.

model = ost.models.Gaussian([[0, 0], [1, 1], [2, 2]], 1)
print(model.check_mlr())

# %%
# The best rule adds the two coordinates. `bounds.audit` evaluates both sides of every inequality
# for a worse one, which uses the first coordinate alone.

print(ost.bounds.audit(model, [1, 0]))

# %%
# The second paper is about two classes, so its inequalities need a model with two.

print(ost.bounds.audit(ost.models.Gaussian([[0, 0], [1, 1]], 1), [1, 0]))

# %%
# How tight is the main bound?
# ----------------------------
# Turn the rule away from the best direction, and follow both sides of the inequality.

angles = np.linspace(0, 90, 19)
best, regrets, bounds = model.optimal_surface(), [], []
for angle in np.radians(45 + angles):
    roc = model.surface([np.cos(angle), np.sin(angle)])
    regrets.append(best.vus - roc.vus)
    bounds.append(sum(best.auc(k, k + 1) - roc.auc(k, k + 1) for k in (1, 2)))

_, ax = plt.subplots(figsize=(5.5, 4), layout="constrained")
ax.plot(angles, bounds, "--", label="Bound: the sum of the AUC regrets")
ax.plot(angles, regrets, label="VUS regret")
ax.set(xlabel="Angle from the best rule, in degrees", ylabel="Regret")
legend = ax.legend()

# %%
# The :doc:`page of claims </papers/claims>` has the verdict on every statement of both papers, and
# their seven theorems are also :doc:`proved in Coq </papers/coq>`.
