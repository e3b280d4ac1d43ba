"""How sure a fit's weights are, and how fits compare."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.special import chdtrc

from graphot.analysis.optimum import NUDGE, Objective, Prior
from graphot.analysis.prediction import predict
from graphot.compiled.speaker import Speaker
from graphot.graph.tabular import Tabular
from graphot.learning.run import RunRecord
from graphot.model.errors import GraphotError, SettingsError

Z_95 = 1.959963984540054
AT_BOUND = 1e-6
FLAT, UNCURVED = 1e-7, 1e-10


class Estimate(NamedTuple):
    """A weight with its standard error and its 95% interval, and the test of leaving it out."""

    constraint: str
    weight: float
    se: float | None = None
    low: float | None = None
    high: float | None = None
    chi_square: float | None = None
    p: float | None = None


@dataclass(frozen=True, repr=False)
class Estimates(Tabular[Estimate]):
    """A row for each weight of a fit, and for each shift of its scales."""

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        kept = [at for at in range(len(Estimate._fields)) if at < 2 or any(row[at] is not None for row in self.rows)]
        return [Estimate._fields[at] for at in kept], [[row[at] for at in kept] for row in self.rows]


def _hessian(likelihood: Objective, counts: np.ndarray, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Of minus the log-likelihood, in these units. A step is made smaller while it changes the costs by much."""
    rows = np.zeros((len(weights), len(weights)))
    for at in np.flatnonzero(units).tolist():
        step, nudge = NUDGE, units * (np.arange(len(weights)) == at)
        while True:
            below, above = (likelihood(weights + sign * step * nudge, counts)[1] for sign in (-1, 1))
            rows[at] = (below - above) * units / (2 * step)
            if (spread := math.sqrt(abs(rows[at, at]) / counts.sum())) * step <= 10 * NUDGE:
                break
            step = NUDGE / spread
    return (rows + rows.T) / 2


def standard_errors(
    likelihood: Objective, counts: np.ndarray, prior: Prior, weights: np.ndarray, units: np.ndarray
) -> list[float | None]:
    """From the curvature of the posterior, in the directions that no bound or fixed ranking blocks.

    A weight has none if it is at a bound, or if it can move without any change in the posterior. A change of one of
    its `units` moves a cost by about one.
    """
    is_free = (weights - prior.lows >= AT_BOUND) & (prior.highs - weights >= AT_BOUND)
    curved = _hessian(likelihood, counts, weights, units * is_free) + np.diag((units / prior.sds) ** 2)
    # With a curvature of one along each weight, flatness does not depend on the size of anyone's marks.
    is_curved = (curved.diagonal() > UNCURVED * counts.sum()) | np.isfinite(prior.sds)
    widths = np.divide(1, np.sqrt(np.abs(curved.diagonal())), out=np.zeros(len(weights)), where=is_free & is_curved)
    axes, (higher, lower) = np.diag(widths * units), prior.fixed.T
    tied = (axes[higher] - axes[lower])[weights[higher] - weights[lower] < 1e-4]
    basis = null_space(np.vstack([np.diag(widths == 0), tied]).astype(float))
    curvatures, directions = np.linalg.eigh(basis.T @ (curved * np.outer(widths, widths)) @ basis)
    loadings, is_flat = (basis @ directions) ** 2, curvatures <= FLAT
    variances = loadings[:, ~is_flat] @ (1 / curvatures[~is_flat]) * (widths * units) ** 2
    is_known = (loadings[:, is_flat].sum(axis=1) < 1e-6) & (loadings.sum(axis=1) > 1e-12)
    return [math.sqrt(own) if known else None for own, known in zip(variances, is_known, strict=True)]


def estimate(name: str, weight: float, se: float | None, least: float, gain: float | None) -> Estimate:
    """`gain` is what the log-likelihood would lose without it."""
    interval = (None, None) if se is None else (max(weight - Z_95 * se, least), weight + Z_95 * se)
    return Estimate(name, weight, se, *interval, *((None, None) if gain is None else ratio_test(gain, 1)))


def ratio_test(gain: float, freedom: int) -> tuple[float, float]:
    return max(2 * gain, 0.0), float(chdtrc(freedom, max(2 * gain, 0.0)))


def criteria(log_likelihood: float, free: int, tokens: float) -> dict[str, float | None]:
    aic = 2 * free - 2 * log_likelihood
    aicc = aic + 2 * free * (free + 1) / (tokens - free - 1) if tokens > free + 1 else None
    return {"aic": aic, "aicc": aicc, "bic": free * math.log(tokens) - 2 * log_likelihood}


def estimates_of(run: RunRecord) -> Estimates:
    weights = ({"constraint": name, "weight": own} for name, own in run.ranking().weights.items())
    return Estimates([Estimate(**own) for own in run.result.details.get("estimates") or weights])


def fit_comparison(runs: Sequence[RunRecord]) -> list[dict[str, Any]]:
    """Each fit is tested against the largest other one that is nested in it."""
    numbers = [run.number or position for position, run in enumerate(runs, 1)]
    data = [
        ({(*d.forms.values(),): round(d.count, 6) for d in run.result.data}, run.settings.direction) for run in runs
    ]
    if other := next((number for number, own in zip(numbers, data, strict=True) if own != data[0]), None):
        raise SettingsError(
            f"Fits {numbers[0]} and {other} are of different data, so their likelihoods cannot be compared."
        )
    rows: list[dict[str, Any]] = []
    for number, run in zip(numbers, runs, strict=True):
        own = run.result.details
        rows.append(
            {"run": number, "name": run.name, "grammar": run.grammar.name}
            | {key: own[key] for key in ("parameters", "log_likelihood")}
            | criteria(own["log_likelihood"], own["parameters"], own["tokens"])
        )
    for key in ("aic", "aicc", "bic"):
        least = min((row[key] for row in rows if row[key] is not None), default=0)
        support = [None if row[key] is None else math.exp((least - row[key]) / 2) for row in rows]
        for row, share in zip(rows, support, strict=True):
            row[f"{key}_weight"] = None if share is None else share / sum(filter(None, support))
    ordered = sorted(zip(rows, runs, strict=True), key=lambda own: (-own[0]["parameters"], -own[0]["log_likelihood"]))
    for row, run in zip(rows, runs, strict=True):
        nested = (own for own, other in ordered if own["parameters"] < row["parameters"] and _is_nested(other, run))
        row |= dict.fromkeys(("against", "chi_square", "df", "p"))
        if smaller := next(nested, None):
            freedom = row["parameters"] - smaller["parameters"]
            chi_square, p = ratio_test(row["log_likelihood"] - smaller["log_likelihood"], freedom)
            row |= {"against": smaller["run"], "chi_square": chi_square, "df": freedom, "p": p}
    return rows


def _is_nested(small: RunRecord, large: RunRecord) -> bool:
    """Names are not enough: the larger model, given the smaller one's weights, must give the same likelihood."""
    inner, outer = small.ranking(), large.ranking()
    names = [{own.constraint for own in estimates_of(run)} for run in (small, large)]
    if not names[0] <= names[1] or (
        inner.values.min(initial=0) < 0 and not large.result.details["options"]["negative"]
    ):
        return False
    values = np.where(outer.plasticities == 0, outer.values, [inner.weights.get(name, 0.0) for name in outer.names])
    try:
        speaker = Speaker(large.grammar, replace(outer, values=values, scales=inner.scales))
        found = predict(speaker, small.fitted_rows()).log_likelihood
    except GraphotError:
        return False
    return large.settings.direction == "both" or math.isclose(
        found, small.result.details["log_likelihood"], abs_tol=1e-6
    )
