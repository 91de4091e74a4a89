r"""
A theorist's derivation
=======================

A test is often judged by the AUCs of its neighbouring classes. How much do those say about the VUS?
This example derives the relation for one family, checks it numerically, and then asks whether it
holds in general. It then finds the best constant of a bound, and measures what assuming an order
costs. The search for counterexamples needs the ``proofs`` extra.
"""

# %%
# A formula for one family
# ------------------------
# Let three classes be exponential, each with a mean :math:`r > 1` times that of the class below.
# Writing :math:`r = 1 + d` with a positive :math:`d` tells SymPy the order of the classes.

from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import sympy

import ordinalstats as ost
from proofs_checks import find_counterexample, sharp_constant

d, A = sympy.symbols("d A", positive=True)
family = ost.symbolic.exponential([(1 + d) ** 2, 1 + d, 1])  # These are the rates.
print("VUS:", sympy.factor(family.vus))
print("AUCs:", sympy.factor(family.auc(1, 2)), "and", sympy.factor(family.auc(2, 3)))

# %%
# Both neighbouring AUCs are equal. Call them :math:`A`, and eliminate :math:`d`.

(step,) = sympy.solve(family.auc(1, 2) - A, d)
vus = sympy.factor(family.vus.subs(d, step))
print(sympy.latex(vus))

# %%
# So in this family
#
# .. math:: \mathrm{VUS} = \frac{A^3}{A^2 - A + 1},
#
# which runs from 1/6 at :math:`A = 1/2` to 1 at :math:`A = 1`.
#
# A numerical check
# -----------------
# The numerical models share no code with the formulas. For :math:`r = 3`, the AUCs are 3/4.

model = ost.models.ExponentialFamily.exponential([9, 3, 1])
exact = vus.subs(A, sympy.Rational(3, 4))
print(f"formula {exact} = {float(exact):.12f}, quadrature {model.optimal_vus():.12f}")

# %%
# The model also gives the exact standard deviation of a sample's VUS, here with 20 cases in each
# class. A simulation agrees.

rng = np.random.default_rng(0)
samples = (model.sample([20, 20, 20], rng) for _ in range(2000))
estimates = [ost.vus_score(y, model.optimal_score(X)) for X, y in samples]
print(f"exact {model.vus_variance([20, 20, 20]) ** 0.5:.3f}, simulated {np.std(estimates):.3f}")

# %%
# Is it a general law?
# --------------------
# In this family the VUS lies between two simple functions of the AUCs :math:`A_{12}` and
# :math:`A_{23}`: it is at least :math:`A_{12} + A_{23} - 1`, and at most :math:`A_{12} A_{23}`.

print(sympy.factor(vus - (2 * A - 1)), "and", sympy.factor(A**2 - vus), "are not negative")

areas = np.linspace(0.5, 1, 101)
_, ax = plt.subplots(figsize=(5.5, 4), layout="constrained")
ax.plot(areas, sympy.lambdify(A, vus)(areas), label="VUS of exponential classes")
ax.plot(areas, areas**2, "--", label="$A^2$")
ax.plot(areas, 2 * areas - 1, ":", label="$2A - 1$")
ax.set(xlabel="AUC of neighbouring classes, $A$", ylabel="VUS")
legend = ax.legend()

# %%
# Do those bounds hold for every score? `find_counterexample` tries finite models and scoring rules,
# with ties and zeros. It takes a function that says whether the conjecture holds for one of them.


def at_least_the_sum(model, rule):
    roc = model.surface(rule)
    return roc.vus >= roc.auc(1, 2) + roc.auc(2, 3) - 1


def at_most_the_product(model, rule):
    roc = model.surface(rule)
    return roc.vus <= roc.auc(1, 2) * roc.auc(2, 3)


for conjecture in (at_least_the_sum, at_most_the_product):
    found = find_counterexample(conjecture, mlr=False, n_examples=500, rng=0)
    print(conjecture.__name__, "is refuted" if found else "survives")

# %%
# Both survive, which is no proof, but says that a proof is worth looking for. Break the ties at
# random, and draw scores :math:`S_1, S_2, S_3` from the three classes. The VUS is the probability
# that both :math:`S_1 < S_2` and :math:`S_2 < S_3`, so the lower bound is Bonferroni's inequality.
# Given :math:`S_2`, those events are independent, and the probability of one rises with :math:`S_2`
# as that of the other falls. Their covariance is therefore not positive, which is the upper bound.
#
# A conjecture that fails
# -----------------------
# Is the exponential family the worst case, among models whose two AUCs are equal? In general terms:
# is the best VUS at least the formula's value at the smaller AUC?


def at_least_the_formula(model, rule):
    best = model.optimal_surface()
    least = min(best.auc(1, 2), best.auc(2, 3))
    return best.vus >= least**3 / (least**2 - least + 1)


print(find_counterexample(at_least_the_formula, rng=0))

# %%
# It is not. The printout is code that defines the counterexample again, in exact fractions. One
# that can be checked by hand has a middle class that is an even mixture of the other two. Its AUCs
# are 3/4, like those of the model above, and its VUS meets the lower bound and is less than 27/52.

best = ost.models.Discrete([[1, 0], [Fraction(1, 2)] * 2, [0, 1]]).optimal_surface()
print(best.auc(1, 2), best.auc(2, 3), best.vus)

# %%
# A sharp constant
# ----------------
# If a rule loses little VUS, how much of an AUC can it lose? `sharp_constant` maximises the ratio
# of two sides over finite models and rules. Try the AUC's regret itself, and then its square.


def auc_regret(model, rule):
    return model.optimal_surface().auc(1, 2) - model.surface(rule).auc(1, 2)


def vus_regret(model, rule):
    return model.regret(rule)


linear = sharp_constant(auc_regret, vus_regret, rng=0)
square = sharp_constant(lambda m, r: auc_regret(m, r) ** 2, vus_regret, n_examples=1000, rng=0)
print("no linear bound:", linear.seems_unbounded)
print(f"the square is up to {float(square.value):.3f} times the VUS regret")

# %%
# So no constant serves for the regret itself, and that for its square is at least 2. The witness,
# ``square.model`` and ``square.rule``, is exact. That 2 is enough
# :doc:`is proved </papers/proofs-ranking>`.
#
# What assuming an order costs
# ----------------------------
# Spread the highest of three normal classes out, and no ranking suits all pairs of classes. The
# ideal observer matches three cases to the classes without any order, so no score has a larger
# volume. Beside it are the marker itself, and the expected class, which has the largest CPA.

deviations = np.linspace(1, 4, 7)
spread = [ost.models.Gaussian([0, 1, 2], [1, 1, deviation**2]) for deviation in deviations]
volumes = {
    "Ideal observer": [each.ideal_vus() for each in spread],
    "Expected class": [each.surface(each.regression).vus for each in spread],
    "The marker itself": [each.surface([1]).vus for each in spread],
}

_, ax = plt.subplots(figsize=(5.5, 4), layout="constrained")
for (name, values), style in zip(volumes.items(), ["-", "--", ":"], strict=True):
    ax.plot(deviations, values, style, label=name)
ax.set(xlabel="Standard deviation of the highest class", ylabel="Volume")
legend = ax.legend()

ideal, expected, marker = (values[-1] for values in volumes.values())
print(f"at 4, the marker loses {ideal - marker:.3f} and the expected class {ideal - expected:.3f}")

# %%
# With equal deviations the likelihood ratios are monotone, and an order costs nothing. Otherwise
# the gap to the ideal observer is the most that ranking on one scale can cost. On a small finite
# space, the best ranking can be found, and so the exact cost.

rows = [[3, 1, 2], [2, 3, 1], [1, 2, 3]]
finite = ost.models.Discrete([[Fraction(n, 6) for n in row] for row in rows])
print(finite.ideal_vus(), "against", finite.best_ordering().vus)
