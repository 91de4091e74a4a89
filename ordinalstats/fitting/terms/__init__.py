"""From formulas and tables to the numbers that a model is fitted to.

formulaic splits a formula into a tree, and supplies splines, contrasts and the rule for which
factors lose a level. It is never shown a user's table or names, as it tells things apart by text.
"""
