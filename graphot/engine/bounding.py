"""Harmonic bounding among the rows of a tableau."""

import numpy as np

from graphot.engine.jit import kernel

RIVALS = 256


def unbounded_rows(marks: np.ndarray) -> np.ndarray:
    """Whether each row is kept. One is dropped if a row has nowhere more marks than it, and somewhere fewer.

    Only the rows with the fewest marks are tried as such rivals, so that the time stays linear.
    """
    totals, kept = marks.sum(axis=1, dtype=np.int64), np.ones(len(marks), bool)
    _sift(np.ascontiguousarray(marks), totals, np.argsort(totals, kind="stable"), np.empty(RIVALS, np.int64), kept)
    return kept


@kernel
def _sift(marks: np.ndarray, totals: np.ndarray, order: np.ndarray, rivals: np.ndarray, kept: np.ndarray) -> None:
    count = 0
    for row in order:
        for rival in rivals[:count]:
            column = 0
            while column < marks.shape[1] and marks[rival, column] <= marks[row, column]:
                column += 1
            if column == marks.shape[1] and totals[rival] < totals[row]:
                kept[row] = False
                break
        if kept[row] and count < len(rivals):
            rivals[count] = row
            count += 1
