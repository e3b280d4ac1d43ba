"""Exact answers about a grammar. What they need is imported only when one is asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from graphot.analysis.solution import Solution
    from graphot.analysis.typology import Contender, Typology
    from graphot.api.fitting import Fit, Priors
    from graphot.api.grammar import Grammar
    from graphot.api.inputs import Data
    from graphot.api.solving import Analysis

SECONDS = 120.0


class ExactAnswers:
    """The part of Grammar that solves, fits and finds typologies."""

    def solve(
        self,
        all: bool = False,
        *,
        limit: int | None = None,
        commonest: bool = False,
        seconds: float = SECONDS,
        **settings: Any,
    ) -> Solution[Analysis]:
        """An analysis that fits the data, or `all` of them up to a `limit`, or else data that conflict.

        With `decision="positive-hg"` it finds weights, and with `"hg"` they may be negative. With `commonest`, each
        input keeps only its commonest output. The search gives up after so many `seconds` of processor time.
        """
        from graphot.api.solving import solve

        grammar = cast("Grammar", self)
        return solve(grammar.under(**settings), grammar.data, all, limit, commonest, seconds, **settings)

    def solve_each(
        self,
        data: str | os.PathLike[str] | Mapping[str, Data],
        by: str = "language",
        *,
        all: bool = False,
        limit: int | None = None,
        commonest: bool = False,
        seconds: float = SECONDS,
        **settings: Any,
    ) -> dict[str, Solution[Analysis]]:
        """`solve` for several data sets, which share their lattices. A file is divided `by` one of its columns."""
        from graphot.api.solving import data_sets, solve

        grammar = cast("Grammar", self)
        sets = data_sets(grammar, data, by)
        whole = grammar.using([datum for own in sets.values() for datum in own]).under(**settings)
        return {name: solve(whole, own, all, limit, commonest, seconds, **settings) for name, own in sets.items()}

    def typology(
        self, inputs: Iterable[str] | None = None, *, hidden: bool = False, limit: int | None = None, **settings: Any
    ) -> Typology:
        """The languages that some ranking or weighting yields for these inputs; by default the grammar's own.

        Languages differ in their outputs or, if `hidden`, anywhere in their paths.
        """
        from graphot.api.solving import typology

        return typology(cast("Grammar", self).under(**settings), inputs, hidden, limit, **settings)

    def contenders(self, form: str, *, limit: int | None = None, **settings: Any) -> list[Contender]:
        """The candidates of an input that are not harmonically bounded; at most `limit` of them."""
        languages = self.typology([form], hidden=True, limit=limit, **settings)
        return [winner for language in languages for winner in language.winners.values()]

    def fit(
        self,
        *,
        sd: float = 10.0,
        mean: float = 0.0,
        priors: Priors | None = None,
        variances: bool = False,
        negative: bool = False,
        folds: int = 0,
        restarts: int | None = None,
        iterations: int = 1_000,
        jobs: int | None = None,
        progress: Callable[[float], None] = lambda share: None,
        **settings: Any,
    ) -> Fit:
        """The MaxEnt weights that make the data most probable, under a Gaussian prior for each.

        `priors` gives some constraints their own mean and standard deviation (or variance, with `variances`).
        `folds` asks for cross-validation, and `restarts` for further tries from random weights; by default a small
        problem with hidden structure gets a few.
        """
        from graphot.api.fitting import Options, fit

        options = Options(sd, mean, negative, folds, restarts, iterations)
        return fit(cast("Grammar", self), options, priors, variances, jobs, progress, **settings)
