"""What a run leaves behind. These are plain data, which the store can save and load whole."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphot.engine.ranking import Ranking
from graphot.graph.paths import Path
from graphot.model.data import Datum
from graphot.model.settings import Settings


@dataclass(frozen=True)
class Learner:
    """One learner, numbered from 1, at the end of her run. `values` follow the order of the run's constraints.

    A row of `curve` is a number of data seen, her error on the data since the row before, and her error on the
    held-out data (NaN where there is none). `snapshots`, if kept, has her values at each of those moments.
    For each datum, `paths` has her best parse, and `produced` whether she gets it right without noise.
    `distance` is how far her outputs' distribution is from the data's; None if they vary and it was not measured.
    """

    number: int
    values: np.ndarray
    error: float
    success: bool
    steps: int = 0
    held_out_error: float | None = None
    curve: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    snapshots: np.ndarray | None = None
    paths: list[Path] = field(default_factory=list)
    produced: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    distance: float | None = None
    held_out_distance: float | None = None


@dataclass
class Result:
    """A run of some `kind` (learn or fit). It is finished when it has all its learners.

    `start` names the constraints, with their strata and starting values. `data` are what the learners saw, and
    `test` what was kept from them. `details` holds further figures or options, as JSON would.
    """

    kind: str
    settings: Settings
    start: Ranking
    data: tuple[Datum, ...]
    test: tuple[Datum, ...] = ()
    learners: list[Learner] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        return len(self.learners) == self.settings.learners
