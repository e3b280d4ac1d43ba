"""A batch MaxEnt fit, as a run with one learner."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import compress

import numpy as np

from graphot import formats
from graphot.analysis.maxent import AnyLikelihood, DerivedLikelihood, Likelihood, Masses
from graphot.analysis.optimum import Optimum, Prior, optimum
from graphot.analysis.solve.evidence import Evidence
from graphot.compiled.data import parse_request
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import schedule_under, starting_ranking
from graphot.compiled.trained import ranking_with
from graphot.engine.noise import generator
from graphot.engine.ranking import Ranking
from graphot.learning.distance import Questions
from graphot.learning.population import cores
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.data import Datum, inputs_of
from graphot.model.errors import SettingsError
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


@dataclass(frozen=True)
class FitOptions:
    sd: float
    mean: float
    negative: bool
    folds: int
    restarts: int | None
    iterations: int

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
    prior, counts = _prior(start, options, selected), np.array([datum.count for datum in grammar.data])
    if counts.max() <= 1 and (counts % 1).any() and math.isfinite(options.sd):
        message = (
            "The counts are proportions, so each input weighs as one token against the prior. Give tokens if known."
        )
        logging.getLogger("graphot").warning(message)
    with ThreadPoolExecutor(jobs or cores()) as pool:
        likelihood = Likelihood(evidence, pool) if evidence else DerivedLikelihood(compiled, start)
        folds, found = _folds(grammar.data, likelihood.inputs, options.folds, settings.seed), list[Optimum]()
        restarts = _restarts(likelihood) if options.restarts is None else options.restarts
        induced = grammar.written.lexicon.induce
        options, fits = replace(options, restarts=restarts), ((0 if induced else options.folds) + 1) * (restarts + 1)
        spreads = RESTART_SPREAD * generator(settings.seed, 1).random((restarts, len(prior.means)))
        starts = [prior.means, *(prior.means + spreads)]

        def best(counts: np.ndarray) -> Optimum:
            for weights in starts:
                found.append(optimum(likelihood, counts, prior, weights, options.iterations, report))
            return min(found[-len(starts) :], key=lambda fitted: round(fitted.loss, 6))

        def report(share: float) -> None:
            progress((len(found) + share) / fits)

        fitted = best(counts)
        logs = likelihood.logs(fitted.weights)
        held = logs.copy()
        for fold in range(options.folds):
            if induced:
                held[folds == fold] = _apart(grammar, folds == fold, replace(options, folds=0), own, jobs, settings)
            else:
                held[folds == fold] = likelihood.logs(best(counts * (folds != fold)).weights)[folds == fold]
        paths, produced = likelihood.outcome(replace(start, values=fitted.weights))
    if not all(each.converged for each in found):
        logging.getLogger("graphot").warning(
            "The fit was still improving after %s iterations. Allow it more with `iterations`.", options.iterations
        )
    free, tokens = int((prior.lows < prior.highs).sum()), float(counts.sum())
    figures, questions = _figures(logs, counts), Questions.of(compiled.agenda, counts)
    distance = questions.exact_distance(np.exp(logs)) if questions.vary else figures["error"]
    details: dict[str, object] = {
        **figures,
        "distance": distance,
        "aic": 2 * free - 2 * figures["log_likelihood"],
        "bic": free * math.log(tokens) - 2 * figures["log_likelihood"],
        "parameters": free,
        "tokens": tokens,
        "iterations": fitted.iterations,
        "converged": fitted.converged,
        "cross_validation": _figures(held, counts) if options.folds else None,
        "probabilities": np.exp(logs[:, 0]).tolist(),
        # JSON has no infinity, so a missing prior has no standard deviation.
        "options": asdict(options)
        | {"sd": _finite(options.sd), "priors": {n: [m, _finite(s)] for n, (m, s) in own.items()}},
    }
    learner = Learner(
        1,
        fitted.weights,
        figures["error"],
        success=(distance if settings.criterion == "distance" else figures["error"]) < settings.success,
        distance=distance,
        held_out_error=_figures(held, counts)["error"] if options.folds else None,
        paths=paths,
        produced=produced,
    )
    start = replace(start, values=prior.means.clip(prior.lows, prior.highs))
    return RunRecord(grammar, Result("fit", settings.changed(steps=0), start, grammar.data, (), [learner], details))


def refit(run: RunRecord) -> RunRecord:
    """The same fit again, from its stored options. A prior without a spread is stored as None."""
    stored = dict(run.result.details["options"])
    priors = {name: (mean, sd or math.inf) for name, (mean, sd) in stored.pop("priors").items()}
    options = FitOptions(stored.pop("sd") or math.inf, **stored)
    return fit(run.grammar, options, priors, False, None, lambda _: None, run.settings)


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
