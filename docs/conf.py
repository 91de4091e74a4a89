"""Build the manual with ``sphinx-build -W docs build/manual``."""

import ordinalstats

project, release = "ordinalstats", ordinalstats.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_show_copyright = "furo", False
myst_heading_anchors = 3
default_role = "code"
napoleon_custom_sections = [("Attributes", "params_style")]  # Entries may name several.
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,float,Exception,Warning,BaseException",
}


def _hide_result_fields(app, what, name, obj, options, signature, returns):
    """Results are never constructed by users, so their private fields are no signature."""
    return ("", None) if what == "class" and hasattr(obj, "__dataclass_fields__") else None


def _hide_scikit_learn_plumbing(app, what, name, obj, skip, options):
    return True if name.endswith("_request") or name == "get_metadata_routing" else None


def setup(app):
    """Register the two filters."""
    app.connect("autodoc-process-signature", _hide_result_fields)
    app.connect("autodoc-skip-member", _hide_scikit_learn_plumbing)
