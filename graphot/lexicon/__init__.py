"""Lexicons that are induced from data, and rules that are deduced from a lexicon."""
