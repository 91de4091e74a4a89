"""The sections on the cases, and on how the study was laid out."""
