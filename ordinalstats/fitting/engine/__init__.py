"""The cumulative-link likelihood, and its maximum without random effects."""
