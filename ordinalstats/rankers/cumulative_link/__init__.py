"""The cumulative-link model of ordinal regression."""
