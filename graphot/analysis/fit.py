"""A batch MaxEnt fit, as a run with one learner."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from graphot import formats
from graphot.analysis.inference import Estimate, criteria, estimate, standard_errors
from graphot.analysis.maxent import AnyLikelihood, DerivedLikelihood, Likelihood, Masses
from graphot.analysis.optimum import Objective, Optimum, Prior, is_costly, optimum
from graphot.analysis.prediction import asked, predict
from graphot.analysis.scaling import ScaledLikelihood
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import parse_request
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import schedule_under, starting_ranking
from graphot.compiled.sources import Data
from graphot.compiled.speaker import Speaker
from graphot.compiled.trained import ranking_with
from graphot.engine.noise import generator
from graphot.engine.ranking import Ranking
from graphot.learning.distance import Questions
from graphot.learning.population import cores
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.data import Datum, inputs_of
from graphot.model.errors import LimitError, SettingsError
from graphot.model.files import Files
from graphot.model.selection import check_groups, select
from graphot.model.settings import Settings

Priors = str | os.PathLike[str] | Mapping[str, tuple[float, float]]
"""A file or a mapping that gives constraints, families or groups a mean and a spread."""

RESTARTS = 4
MOST_RESTARTS = 10_000
CHEAP_ARCS = 200_000
RESTART_SPREAD = 5.0
MOST_WEIGHT = 1e6
MOST_ERRORS = 100
GRID_FOLDS = 5


@dataclass(frozen=True)
class FitOptions:
    sd: float
    mean: float
    negative: bool
    folds: int
    restarts: int | None
    iterations: int
    errors: bool | None = None
    leave_out: bool = False
    scales: Sequence[str] = ()

    def __post_init__(self) -> None:
        _check_prior(self.mean, self.sd, "The prior")
        for name, least in (("folds", 0), ("restarts", 0), ("iterations", 1)):
            limits.check_count(name, getattr(self, name), MOST_RESTARTS if name == "restarts" else limits.COUNT, least)
        if self.folds == 1:
            raise SettingsError("Cross-validation needs at least 2 folds.")


def _check_prior(mean: float, spread: float, what: str) -> None:
    if not (abs(mean) <= MOST_WEIGHT and spread >= 1 / MOST_WEIGHT):
        raise SettingsError(
            f"{what} needs a mean within ±{MOST_WEIGHT:g} and a spread of at least {1 / MOST_WEIGHT:g}, "
            f"not {mean:g} and {spread:g}."
        )


def fit(
    grammar: CompiledGrammar,
    options: FitOptions,
    priors: Priors | None,
    variances: bool,
    jobs: int | None,
    progress: Callable[[float], None],
    settings: Settings,
) -> RunRecord:
    limits.check_count("jobs", jobs, limits.JOBS)
    settings = settings.changed(decision="maxent", learners=1, noise=0, held_out=0)
    grammar = grammar.changed(schedule=schedule_under(grammar.written, settings))
    compiled = grammar.compiled_data(settings.direction)
    evidence = None if compiled.derivations else Evidence(grammar.spec, compiled, settings.direction, grammar.data)
    homes = (evidence or compiled).homes
    start = starting_ranking(grammar.written, settings, homes)
    own = _own_priors(grammar, priors, variances)
    selected = {name: pair for target, pair in own.items() for name in select(grammar.written, target, homes)}
    if options.scales and options.folds and grammar.written.lexicon.induce:
        raise SettingsError("Scales cannot be cross-validated with an induced lexicon. List the lexicon.")
    with ThreadPoolExecutor(jobs or cores()) as pool:
        plain = Likelihood(evidence, pool) if evidence else DerivedLikelihood(compiled, start)
        options = replace(options, restarts=_restarts(plain) if options.restarts is None else options.restarts)
        fitter = _Fitter(grammar, plain, _prior(start, options, selected), options, settings.seed, progress)
        fitted, counts = fitter.best(fitter.counts, fitter.prior), fitter.counts
        logs, weights = fitter.likelihood.logs(fitted.weights), fitted.weights[: len(start.names)]
        held, folds = logs.copy(), _folds(grammar.data, plain.inputs, options.folds, settings.seed)[fitter.data]
        for fold in range(options.folds):
            if grammar.written.lexicon.induce:
                alone = replace(options, folds=0, errors=False, leave_out=False)
                held[folds == fold] = _apart(grammar, folds == fold, alone, own, jobs, settings)
            else:
                rest = fitter.best(counts * (folds != fold), fitter.prior)
                held[folds == fold] = fitter.likelihood.logs(rest.weights)[folds == fold]
        estimates = fitter.estimates(start.names, fitted.weights)
        paths, produced = plain.outcome(replace(start, values=weights))
    if not fitter.converged:
        logging.getLogger("graphot").warning(
            "The fit was still improving after %s iterations. Allow it more with `iterations`.", options.iterations
        )
    prior, tokens = fitter.prior, np.bincount(fitter.data, counts)
    free, figures, questions = (
        int((prior.lows < prior.highs).sum()),
        _figures(logs, counts),
        Questions.of(compiled.agenda, tokens),
    )
    chances = np.column_stack(
        [np.bincount(fitter.data, own * (counts / tokens[fitter.data])) for own in np.exp(logs).T]
    )
    distance = questions.exact_distance(chances) if questions.vary else figures["error"]
    details: dict[str, object] = {
        **figures,
        "distance": distance,
        **criteria(figures["log_likelihood"], free, float(tokens.sum())),
        "parameters": free,
        "tokens": float(tokens.sum()),
        "iterations": fitted.iterations,
        "converged": fitted.converged,
        "cross_validation": _figures(held, counts) if options.folds else None,
        "probabilities": chances[:, 0].tolist(),
        "estimates": [own._asdict() for own in estimates],
        **fitter.scale_details(fitted.weights),
        # JSON has no infinity, so a missing prior has no standard deviation.
        "options": asdict(options)
        | {
            "sd": _finite(options.sd),
            "priors": {n: [m, _finite(s)] for n, (m, s) in own.items()},
            "scales": [*options.scales],
        },
    }
    learner = Learner(
        1,
        weights,
        figures["error"],
        success=(distance if settings.criterion == "distance" else figures["error"]) < settings.success,
        distance=distance,
        held_out_error=_figures(held, counts)["error"] if options.folds else None,
        paths=paths,
        produced=produced,
    )
    start = replace(start, values=prior.means.clip(prior.lows, prior.highs)[: len(weights)])
    return RunRecord(grammar, Result("fit", settings.changed(steps=0), start, grammar.data, (), [learner], details))


class _Fitter:
    """Finds optima for one likelihood. Its `counts` are those of rows, each of which is of one of the `data`."""

    def __init__(
        self,
        grammar: CompiledGrammar,
        plain: AnyLikelihood,
        prior: Prior,
        options: FitOptions,
        seed: int,
        progress: Callable[[float], None],
    ) -> None:
        self._scaled = scaled = (
            ScaledLikelihood(plain, grammar.written, plain.compiled.homes, options.scales) if options.scales else None
        )
        self.likelihood: Objective = scaled or plain
        self.prior = prior.with_shifts(len(scaled.names), options.sd) if scaled else prior
        self.data = scaled.data if scaled else np.arange(len(grammar.data))
        self.counts = np.array([row.count for row in (scaled.rows if scaled else grammar.data)])
        if self.counts.max() <= 1 and (self.counts % 1).any() and math.isfinite(options.sd):
            message = (
                "The counts are proportions, so each input weighs as one token against the prior. Give tokens if known."
            )
            logging.getLogger("graphot").warning(message)
        spreads = RESTART_SPREAD * generator(seed, 1).random((options.restarts or 0, len(self.prior.means)))
        self._options, self._progress, self._starts = (
            options,
            progress,
            [self.prior.means, *(self.prior.means + spreads)],
        )
        fits = 1 + (0 if grammar.written.lexicon.induce else options.folds) + options.leave_out * len(self.prior.means)
        self._tries, self._done, self.converged = fits * len(self._starts), 0, True

    def best(self, counts: np.ndarray, prior: Prior) -> Optimum:
        found = []
        for weights in self._starts:
            found.append(optimum(self.likelihood, counts, prior, weights, self._options.iterations, self._report))
            self._done, self.converged = self._done + 1, self.converged and found[-1].converged
        return min(found, key=lambda fitted: round(fitted.loss, 6))

    def _report(self, share: float) -> None:
        self._progress((self._done + share) / self._tries)

    def estimates(self, names: Sequence[str], weights: np.ndarray) -> list[Estimate]:
        """Standard errors cost a pass over the data for each weight, so large fits have them only on request."""
        likelihood, counts, prior, wanted = self.likelihood, self.counts, self.prior, self._options.errors
        if wanted is None:
            wanted = len(weights) <= MOST_ERRORS and not is_costly(likelihood)
        if wanted and len(weights) > limits.STANDARD_ERRORS:
            raise LimitError(f"Standard errors are worked out for at most {limits.STANDARD_ERRORS:,} weights.")
        units = np.append(np.ones(len(names)), self._scaled.units if self._scaled else [])
        errors = standard_errors(likelihood, counts, prior, weights, units) if wanted else [None] * len(weights)
        gains: list[float | None] = [None] * len(weights)
        for at in np.flatnonzero(prior.lows < prior.highs).tolist() if self._options.leave_out else ():
            without = self.best(counts, prior.without(at)).weights if weights[at] else weights
            gains[at] = likelihood(weights, counts)[0] - likelihood(without, counts)[0]
        names = [*names, *(self._scaled.names if self._scaled else ())]
        return list(map(estimate, names, weights.tolist(), errors, prior.lows.tolist(), gains, strict=True))

    def scale_details(self, weights: np.ndarray) -> dict[str, object]:
        if not (scaled := self._scaled):
            return {}
        rows = [[at, row.count, row.extra] for at, row in zip(scaled.data.tolist(), scaled.rows, strict=True)]
        return {"scales": list(map(list, scaled.fitted(weights))), "rows": rows}


def best_of_grid(
    fitted: Callable[[FitOptions], RunRecord], options: FitOptions, grid: Mapping[str, Any], data: Sequence[Datum]
) -> RunRecord:
    """The fit under the prior whose held-out likelihood is highest."""
    inputs = len({datum.input or datum.output for datum in data})
    options = replace(options, folds=options.folds or max(min(GRID_FOLDS, inputs), 2))
    if unknown := [name for name in grid if name not in ("sd", "mean")]:
        raise SettingsError(f"The grid of a fit has sd and mean, and not '{unknown[0]}'.")
    try:
        sds, means = (
            [float(own) for own in np.ravel(grid.get(name, getattr(options, name)))] for name in ("sd", "mean")
        )
    except TypeError, ValueError:
        raise SettingsError("The grid of a fit has numbers, as in sd=0.1,1,10.") from None
    if not (cells := [replace(options, sd=sd, mean=mean) for mean in means for sd in sds]):
        raise SettingsError("The grid has no values.")
    held = [fitted(replace(own, errors=False, leave_out=False)).result.details["cross_validation"] for own in cells]
    run = fitted(max(zip(cells, held, strict=True), key=lambda own: own[1]["log_likelihood"])[0])
    run.result.details["grid"] = [
        {"mean": c.mean, "sd": _finite(c.sd)} | own for c, own in zip(cells, held, strict=True)
    ]
    return run


def tested(run: RunRecord, data: Data) -> RunRecord:
    """With the figures for some other data among its details."""
    found = predict(*asked(Speaker(run.grammar, run.ranking()), data, None))
    figures = {
        "log_likelihood": _finite(found.log_likelihood),
        "error": found.error,
        "impossible": len(found.impossible),
    }
    for remark in (
        found._remarks() if found.impossible else ["The test data have no counts."] if found.error is None else ()
    ):
        logging.getLogger("graphot").warning("%s", remark)
    run.result.details["test"] = figures | {"tokens": sum(row.count for row in found)}
    return run


def refit(run: RunRecord) -> RunRecord:
    """The same fit again, from its stored options. A prior without a spread is stored as None."""
    stored = dict(run.result.details["options"])
    priors = {name: (mean, sd or math.inf) for name, (mean, sd) in stored.pop("priors").items()}
    options = FitOptions(stored.pop("sd") or math.inf, **stored)
    grammar = run.grammar.using(run.fitted_rows()) if options.scales else run.grammar
    return fit(grammar, options, priors, False, None, lambda _: None, run.settings)


def _restarts(likelihood: AnyLikelihood) -> int:
    """Without hidden structure there is only one maximum."""
    if likelihood.compiled.deferred or len(likelihood.compiled.pack.arcs) > CHEAP_ARCS:
        return 0
    return RESTARTS if likelihood.is_hidden else 0


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _figures(logs: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    error = counts @ -np.expm1(logs).mean(axis=1) / counts.sum()
    possible = np.isfinite(logs).all(axis=1)
    figures = {"log_likelihood": float(counts[possible] @ logs[possible].sum(axis=1)), "error": float(error)}
    return figures if possible.all() else figures | {"pathless": int((~possible).sum())}


def _apart(
    grammar: CompiledGrammar,
    held: np.ndarray,
    options: FitOptions,
    priors: Priors,
    jobs: int | None,
    settings: Settings,
) -> np.ndarray:
    """The log-probabilities of the held-out data, with a lexicon that is induced without them."""
    test = list(compress(grammar.data, held))
    rest = grammar.using(compress(grammar.data, ~held)).changed(further_inputs=inputs_of(test))
    ranking = fit(rest, options, priors, False, jobs, lambda _: None, settings).ranking()
    compiled = rest.compiled_data(settings.direction, test)
    if compiled.derivations:
        whole = ranking_with(rest.written, compiled.homes, ranking, {})
        return DerivedLikelihood(compiled, whole).logs(whole.values)[len(rest.data) :]
    tasks, lattices = compiled.agenda.table[len(rest.data) :], np.arange(len(compiled.pack.log_counts))
    with ThreadPoolExecutor(jobs or cores()) as pool:
        weights = ranking_with(rest.written, compiled.homes, ranking, {}).values
        masses = Masses(compiled, pool)(weights, lattices, np.zeros(len(lattices)))[0]
    logs = (masses[tasks["parse"]] - masses[compiled.agenda.readings["lattice"][tasks["first"]]]).clip(max=0)
    return np.where(tasks["end"] > tasks["first"], logs, -np.inf)


def _own_priors(grammar: CompiledGrammar, priors: Priors | None, variances: bool) -> dict[str, tuple[float, float]]:
    """A mean and a standard deviation for each constraint, family or group that has its own."""
    if priors is None and variances:
        raise SettingsError(
            "`variances` says how to read a file of priors, and there is none. `sd` is never a variance."
        )
    if isinstance(priors, str | os.PathLike):
        priors, variances = (
            formats.read_priors(Files(reading=grammar.files.reading), os.fspath(priors), variances),
            False,
        )
    own: dict[str, tuple[float, float]] = {}
    for target, (mean, spread) in (priors or {}).items():
        _check_prior(mean, spread, f"The prior of '{target}'")
        own[target] = float(mean), math.sqrt(spread) if variances else float(spread)
    check_groups(grammar.written, own, None)
    return own


def _prior(start: Ranking, options: FitOptions, own: Mapping[str, tuple[float, float]]) -> Prior:
    """A constraint without plasticity keeps its starting value, as it does in learning."""
    means, sds = np.array([own.get(name, (options.mean, options.sd)) for name in start.names], float).reshape(-1, 2).T
    frozen = start.plasticities == 0
    lows = np.where(frozen, start.values, -np.inf if options.negative else 0.0)
    return Prior(np.where(frozen, start.values, means), sds, lows, np.where(frozen, start.values, np.inf), start.fixed)


def _folds(data: Sequence[Datum], attempts: list[int], count: int, seed: int) -> np.ndarray:
    """The fold of each datum. All data with one input stay together, or the held-out ones would not be new."""
    ordered = dict.fromkeys(own for _, own in sorted(zip(map(parse_request, data), attempts, strict=True)))
    inputs = {attempt: number for number, attempt in enumerate(ordered)}
    numbers = [inputs[attempt] for attempt in attempts]
    if count > len(inputs):
        raise SettingsError(f"The data have {len(inputs)} inputs, which is too few for {count} folds.")
    return generator(seed).permutation(len(inputs))[numbers] % max(count, 1)
