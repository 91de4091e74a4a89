"""The sections on rules that turn a marker into calls."""
