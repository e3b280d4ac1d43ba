"""A grammar made ready for use: its lattices, its compiled data and its rankings."""
