"""Finds a lexicon and a grammar for a language's words. docs/discovery.md has the method."""
