"""Tests that compare fits."""
