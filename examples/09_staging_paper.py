"""
A staging paper
===============

A scan and two blood scores are compared with the stage of fibrosis on biopsy, in twelve hospitals.
This example makes the tables and figures of the paper. The data are simulated.
"""

# %%
# The data
# --------

import numpy as np
import pandas as pd

import ordinalstats as ost

rng, stages = np.random.default_rng(7), ["F0-1", "F2", "F3", "F4"]
severity, site = rng.choice(4, 1200, p=[0.4, 0.25, 0.2, 0.15]), rng.integers(12, size=1200)
build = rng.normal(size=1200)
study = pd.DataFrame(
    {
        "stage": pd.Categorical.from_codes(severity, stages, ordered=True),
        "hospital": np.array(list("ABCDEFGHIJKL"))[site],
        "scan": rng.lognormal(1.7 + rng.normal(0.36, 0.08, 12)[site] * severity, 0.38).round(1),
        "panel": rng.lognormal(0.3 * severity + 0.35 * build, 0.3).round(2),
        "index": rng.lognormal(0.28 * severity + 0.35 * build, 0.3).round(2),
    }
)
names = ["scan", "panel", "index"]
results = {name: ost.vus("stage", name, data=study) for name in names}
study["stage"].value_counts(sort=False)

# %%
# Table 1: the AUC at each boundary
# ---------------------------------
# Each holds for this study's mix of stages, which the table above gives.

areas = {(b, name): results[name].boundary_auc(b).to_frame() for b in stages[1:] for name in names}
pd.concat(areas).droplevel(2)[["estimate", "low", "high"]].round(3)

# %%
# The main question is advanced fibrosis, F3 or worse. The scan beats both blood scores.


def advanced(result):
    """Return the AUC for F3 or worse."""
    return result.boundary_auc("F3")


comparison = ost.compare("stage", names, data=study, measure=advanced)
print(comparison)

# %%
# The index is cheaper than the panel. The protocol calls it non-inferior if its AUC is less than
# 0.05 lower, at a one-sided 2.5%. These data do not show that.

print(comparison.difference("index", "panel").pvalue_against(-0.05, alternative="greater"))

# %%
# Table 2: ruling out and ruling in
# ---------------------------------
# The thresholds are chosen here, so the table is corrected for optimism.

zone = results["scan"].grey_zone(boundary="F3", rng=0)
print(zone)

# %%
# Figure 1
# --------

ax = ost.plot.roc_curves(results, boundary="F3", cutpoints={"scan": zone})

# %%
# The blood scores at their published thresholds
# ----------------------------------------------
# Their sensitivities are compared on the same patients, from those on whom they disagree.

published = {"panel": (1.3, 2.7), "index": (1.25, 2.5)}
sensitivities = {
    name: results[name]
    .grey_zone(thresholds=pair, on_threshold=("higher", "lower"), boundary="F3")
    .estimate("rule_out_sensitivity")
    for name, pair in published.items()
}
ost.compare_paired(sensitivities).pairs.round(3)

# %%
# Figure 2: would it work in another hospital?
# --------------------------------------------
# The last row is the range in which a new hospital's true AUC is expected to lie.

summary = results["scan"].by("hospital").random_effects(advanced)
summary.to_frame().round(3)

# %%

ax = ost.plot.forest(summary, reference=None)
