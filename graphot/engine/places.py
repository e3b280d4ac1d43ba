"""Orders constraints by height. A constraint's place is the number of higher ones, so tied ones share a place."""

import numpy as np

from graphot.engine.jit import inlined, routine, unsigned

FEW = 512


@inlined
def find_places(heights: np.ndarray, count: int, places: np.ndarray, spare: np.ndarray) -> None:
    """For all but very many, comparing every pair beats sorting."""
    if count > FEW:
        _by_sorting(heights, count, places, spare)
    else:
        for one in range(unsigned(count)):
            higher = 0
            for other in range(unsigned(count)):
                higher += heights[other] > heights[one]
            places[one] = higher


@routine
def _by_sorting(heights: np.ndarray, count: int, places: np.ndarray, spare: np.ndarray) -> None:
    """Shell sort and binary search, since numpy's sort allocates."""
    for one in range(count):
        spare[one] = heights[one]
    gap = count
    while gap > 1:
        gap = max(gap * 4 // 9, 1)
        for one in range(gap, count):
            while one >= gap and spare[one - gap] < spare[one]:
                spare[one - gap], spare[one] = spare[one], spare[one - gap]
                one -= gap
    for one in range(count):
        low, high = 0, count
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if spare[middle] > heights[one] else (low, middle)
        places[one] = low
