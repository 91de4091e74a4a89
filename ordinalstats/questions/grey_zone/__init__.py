"""A rule-out and a rule-in threshold, with undecided cases between them."""
