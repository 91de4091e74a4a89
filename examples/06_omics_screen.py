"""
An omics screen
===============

The expression of 5,000 genes is measured in 90 tumours of three grades. Which genes rise or fall
with the grade? This example screens them all, holds the false discovery rate at 5%, and confirms
the best in new tumours. The data are simulated: the first 40 genes follow the grade, and the rest
are noise.
"""

# %%
# The data
# --------
# The table has a row for each tumour and a column for each gene. If your file has a row for each
# gene, transpose it first. One value in a hundred is missing.

import numpy as np
import pandas as pd

import ordinalstats as ost

rng = np.random.default_rng(0)
genes = [f"gene {number}" for number in range(1, 5001)]
effects = np.zeros(len(genes))
effects[:40] = rng.uniform(0.5, 1.1, 40) * rng.choice([-1, 1], 40)


def measure(n_per_grade):
    grade = np.repeat([1, 2, 3], n_per_grade)
    values = rng.lognormal(np.outer(grade, effects))
    values[rng.random(values.shape) < 0.01] = np.nan
    return grade, pd.DataFrame(values, columns=genes)


grade, expression = measure(30)

# %%
# The screen
# ----------
# Ranks alone matter, so the values need no transformation. ``direction="either"`` lets each gene
# rise or fall, and pays for that choice in its p-value and confidence interval. Missing values are
# dropped gene by gene.

screen = ost.screen(grade, expression, direction="either", nan_policy="omit")
print(screen)

# %%
# The discoveries
# ---------------
# These are the genes whose p-values stay below 0.05 after Benjamini and Hochberg's adjustment. In a
# simulation we can count how many are real.

found = screen.discoveries(0.05)
n_real = found.index.isin(genes[:40]).sum()
print(f"{len(found)} discoveries, of which {n_real} are real")

# %%

ax = ost.plot.forest(screen, top=15)

# %%
# ``screen.to_frame()`` has the row of every gene, for a supplement. If most of your values are
# tied, as with counts that are mostly 0, pass ``n_permutations``; the :doc:`page on screening
# </studies/screening>` says why.
#
# Confirming the best genes
# -------------------------
# The best of 5,000 estimates are partly the luckiest, so they tend to be too high. Estimate them
# again in new tumours, in the directions that the screen found.

best = screen.top(10)
new_grade, new_expression = measure(60)
again = ost.screen(
    new_grade, new_expression[best.index], direction=best["direction"].to_dict(), nan_policy="omit"
)
table = again.to_frame()[["direction", "vus", "low", "high"]]
table.assign(vus_in_screen=best["vus"]).round(3)

# %%
# On average they have fallen. The new estimates are the ones to publish.

print(f"Mean VUS: {best['vus'].mean():.3f} in the screen, {table['vus'].mean():.3f} in new tumours")
