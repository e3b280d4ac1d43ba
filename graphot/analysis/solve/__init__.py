"""The rankings and weightings that fit a data set, found by exact search."""
