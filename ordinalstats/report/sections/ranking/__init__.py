"""The sections on how well markers rank the classes, alone and against each other."""
