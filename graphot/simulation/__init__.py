"""Experiments that are made of runs: grids, generations, and what their learners say and hear."""
