"""Derivations: the engine is called in a loop, and each winner is the next input."""
