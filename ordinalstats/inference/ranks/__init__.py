"""Estimates from the ranks of a marker: the VUS and its relatives."""
