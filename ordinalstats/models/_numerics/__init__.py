"""Laws on the line, the laws of scores derived from them, and their integrals."""
