"""Differences between estimates."""
