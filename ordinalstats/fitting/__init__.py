"""The machinery of regression: likelihoods, their uncertainty and tests, and formulas."""
