"""Standard errors, intervals and tests.

The public names are those at the top of the package.
"""
