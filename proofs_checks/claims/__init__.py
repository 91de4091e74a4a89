"""The claims and their checks, one topic in each module."""
