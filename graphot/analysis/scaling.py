"""The likelihood of data whose weights shift with some of their columns."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from graphot.analysis.maxent import AnyLikelihood
from graphot.model.constraints import Home
from graphot.model.errors import SettingsError
from graphot.model.scales import Scale
from graphot.model.selection import select
from graphot.model.spec import Spec


class ScaledLikelihood:
    """Its parameters are the weights and then the shifts, which have these `names`. It takes counts for `rows`, each of
    which is of one of the `data`. Rows with the same shifts are evaluated together. A change of a shift by one of
    its `units` moves no weight by more than one."""

    def __init__(self, plain: AnyLikelihood, spec: Spec, homes: Mapping[str, Home], texts: Sequence[str]) -> None:
        self._plain, self.compiled, self._size, self._count = plain, plain.compiled, len(homes), len(spec.data)
        self._scales = list(map(Scale.read, texts))
        if twice := next((own for at, own in enumerate(self._scales) if own in self._scales[:at]), None):
            raise SettingsError(f"'{twice.target}' is scaled by {twice.column} twice.")
        self.rows = [part for datum in spec.data for part in datum.parts or [datum] if part.count]
        self.data = np.repeat(np.arange(len(spec.data)), [sum(p.count > 0 for p in d.parts or [d]) for d in spec.data])
        groups: dict[tuple[tuple[str, float], ...], list[int]] = {}
        for number, row in enumerate(self.rows):
            groups.setdefault(tuple(scale.value_of(row) for scale in self._scales), []).append(number)
        self._values = [list(dict.fromkeys(own[at][0] for own in groups)) for at in range(len(texts))]
        self._shifts = [
            (at, value) for at, own in enumerate(self._scales) for value in self._values[at][not own.numeric :]
        ]
        self.names = [self._scales[at].name(value) for at, value in self._shifts]
        chosen = [np.isin(list(homes), select(spec, scale.target, homes)) for scale in self._scales]
        if idle := next((scale for scale, own in zip(self._scales, chosen, strict=True) if not own.any()), None):
            raise SettingsError(f"The data meet no constraint of '{idle.target}', so there is none to scale.")
        self._members = np.array([chosen[at] for at, _ in self._shifts], float).reshape(-1, len(homes))
        self._groups = [
            (np.array([own[at][1] * (own[at][0] == value) for at, value in self._shifts]), np.array(rows))
            for own, rows in groups.items()
        ]
        largest = np.abs([times for times, _ in self._groups]).max(axis=0)
        self.units = 1 / np.where(largest, largest, 1)

    def _parts(self, parameters: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each group: how many times it has each shift, its rows, and its weights."""
        for times, rows in self._groups:
            yield times, rows, parameters[: self._size] + (times * parameters[self._size :]) @ self._members

    def _counts(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.bincount(self.data[rows], counts[rows], self._count)

    def __call__(self, parameters: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 0.0, np.zeros(len(parameters))
        for times, rows, weights in self._parts(parameters):
            if counts[rows].any():
                own, rise = self._plain(weights, self._counts(rows, counts))
                total, gradient = total + own, gradient + np.append(rise, times * (self._members @ rise))
        return total, gradient

    def logs(self, parameters: np.ndarray) -> np.ndarray:
        parts = [self._plain.logs(weights)[self.data[rows]] for _, rows, weights in self._parts(parameters)]
        return np.concatenate(parts)[np.argsort(np.concatenate([rows for _, rows in self._groups]))]

    def curvature(self, parameters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        own = self._plain.curvature(parameters[: self._size], self._counts(np.arange(len(counts)), counts))
        shares = sum(times**2 * counts[rows].sum() for times, rows in self._groups) / counts.sum()
        return np.append(own, shares * (self._members @ own))

    def fitted(self, parameters: np.ndarray) -> list[Scale]:
        shifts = dict(zip(self._shifts, parameters[self._size :].tolist(), strict=True))
        return [
            scale._replace(shifts={value: shifts.get((at, value), 0.0) for value in self._values[at]})
            for at, scale in enumerate(self._scales)
        ]
