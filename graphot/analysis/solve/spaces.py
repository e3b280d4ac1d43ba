"""Picks the space that a decision mechanism calls for."""

from graphot.analysis.solve.demotion import Rankings
from graphot.analysis.solve.space import Space
from graphot.engine.ranking import Ranking


def space_of(start: Ranking) -> Space:
    if start.decision == "ot":
        return Rankings(start)
    from graphot.analysis.solve.weighting import Weightings  # It needs scipy, which is slow to import.

    return Weightings(start)
