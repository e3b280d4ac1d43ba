"""Multi-level constraint grammars: Optimality Theory, Harmonic Grammar and MaxEnt, with hidden structure.

>>> import graphot
>>> print(graphot.load("devoicing").evaluate("bid").winners[0])
|bid| /bit/
"""

from importlib import import_module
from typing import Any

# Names are imported when first used, so that the command line starts without numba, pynini or pandas.
_HOMES = {
    "Report": "analysis.checking",
    "Solution": "analysis.solution",
    "Contender": "analysis.typology",
    "Language": "analysis.typology",
    "Typology": "analysis.typology",
    "WhyNot": "analysis.why_not",
    "categorization": "api.categorization",
    "draw_categorization": "api.categorization",
    "convert": "api.conversion",
    "Experiment": "api.experiment",
    "experiment": "api.experiment",
    "Fit": "api.fitting",
    "iterate": "api.generations",
    "Grammar": "api.grammar",
    "load": "api.grammar",
    "parse": "api.grammar",
    "Loci": "analysis.locus",
    "Lineage": "api.generations",
    "locus": "api.locus",
    "Run": "api.run",
    "Evaluation": "api.shown",
    "Trellis": "api.shown_trellis",
    "Analysis": "api.solving",
    "Store": "api.store",
    "FeatureChart": "rules.chart",
    "Figure": "draw.figure",
    "Tableau": "draw.tableau",
    "Ranking": "engine.ranking",
    "Path": "graph.paths",
    "DataError": "model.errors",
    "GraphotError": "model.errors",
    "LimitError": "model.errors",
    "NoPathError": "model.errors",
    "RuleError": "model.errors",
    "SettingsError": "model.errors",
    "StoreError": "model.errors",
    "Settings": "model.settings",
    "replicate": "studies",
}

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
