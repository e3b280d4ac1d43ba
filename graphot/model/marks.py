"""Marks that are no whole numbers. The engine counts them in whole parts of a mark, so that ties stay exact."""

from collections.abc import Iterable

DECIMALS = 6
MOST_PARTS = 2**24
"""The engine keeps a number of parts in a float of 32 bits."""


def exact(marks: float) -> float:
    """A sum or a difference of marks without its rounding error, and as an int if it is whole."""
    if type(marks) is int:
        return marks
    return int(near) if (near := round(float(marks), DECIMALS)).is_integer() else near


def finest_scale(largest: float) -> int:
    """The most parts that a mark can have, where some constraint gives the `largest` number at once."""
    return next((10**places for places in range(DECIMALS, 0, -1) if largest * 10**places <= MOST_PARTS), 1)


def scale_of(marks: Iterable[float]) -> int:
    """The fewest parts, as a power of ten, that make all these marks whole."""
    fractions = {own for own in marks if own % 1}
    return 10 ** next((at for at in range(DECIMALS) if all(round(own, at) == own for own in fractions)), DECIMALS)
