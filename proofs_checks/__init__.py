"""Machine checks of the claims of both papers. Run ``python -m proofs_checks``.

The command and its JSON are the interface; the modules are not.
"""
