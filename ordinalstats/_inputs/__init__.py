"""Input checks: the one place that decides class order, direction and missing values."""
