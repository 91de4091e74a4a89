"""How well a fit is known: covariances that hold in small samples, and intervals."""
