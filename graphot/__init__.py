"""Multi-level constraint grammars: Optimality Theory, Harmonic Grammar and MaxEnt, with hidden structure.

>>> import graphot
>>> print(graphot.load("devoicing").evaluate("bid").winners[0])
|bid| /bit/
"""

from importlib import import_module
from typing import Any

# Names are imported when first used, so that the command line starts without numba, pynini or pandas.
# Type checkers read __init__.pyi, which has the same names.
_MODULES = {
    "analysis.check": "Report",
    "analysis.dominance": "Dominance",
    "analysis.implications": "Implications",
    "analysis.inference": "Estimates",
    "analysis.locus": "Loci",
    "analysis.prediction": "Prediction",
    "analysis.richness": "Allowed",
    "analysis.solve.analysis": "Analysis",
    "analysis.solve.arguments": "Arguments",
    "analysis.solve.solution": "Solution",
    "analysis.typology": "Contender Language Typology",
    "analysis.why_not": "WhyNot",
    "analysis.word_scores": "WordScores",
    "api.conversion": "convert",
    "api.discovery": "discover discover_each",
    "api.experiments": "Experiment Lineage experiment iterate",
    "api.grammar": "Grammar load parse",
    "api.run": "Discovery Fit Run categorization draw_categorization locus",
    "api.store": "Store",
    "derivation.result": "Derivation StepTableaus",
    "draw.figure": "Figure",
    "draw.trellis": "Trellis",
    "engine.ranking": "Ranking",
    "graph.evaluation": "Evaluation",
    "graph.paths": "Path",
    "graph.tableau": "Tableau",
    "model.errors": "DataError EndlessError GraphotError LimitError NoPathError RuleError SettingsError StoreError",
    "model.settings": "Settings",
    "rules.chart": "FeatureChart",
    "studies": "replicate",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphot' has no attribute '{name}'")
    return getattr(import_module(f"graphot.{_HOMES[name]}"), name)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext graphot` adds the cell magic `%%grammar`."""
    import_module("graphot.api.magic").register(shell)


def __dir__() -> list[str]:
    return __all__
