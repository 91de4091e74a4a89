"""ROC quantities as functions of K score distributions.

The public names are those at the top of the package.
"""
