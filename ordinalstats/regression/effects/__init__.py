"""What a fit says of a change in a predictor, as ordinary estimates."""
