"""The segments of an input that a segment stands for.

A constraint such as Max is met by any one piece of a split segment, but each piece is judged on its own. So the split
guesses which piece will be the first to meet it, and each piece is held to its part in that guess.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from graphot.model.faith import Duty
from graphot.model.symbols import Symbol


class InputSegment(NamedTuple):
    """If it was split, this is for one `piece`, which has `duties` to some constraints, by their numbers."""

    symbol: Symbol
    piece: int = 0
    duties: tuple[tuple[int, Duty], ...] = ()

    def duty(self, constraint: int) -> Duty:
        return dict(self.duties).get(constraint, "")

    def split(self, pieces: int, constraints: Sequence[int]) -> Iterator[list[InputSegment]]:
        """Its pieces, once for each way to share out the duties."""
        for shares in product(*(_shares(self.duty(constraint), pieces) for constraint in constraints)):
            duties = (zip(constraints, (share[piece] for share in shares), strict=True) for piece in range(pieces))
            yield [
                InputSegment(self.symbol, self.piece * 10 + piece, tuple(duty for duty in own if duty[1]))
                for piece, own in enumerate(duties, 1)
            ]

    def precedes(self, other: InputSegment) -> bool:
        """Whether the other is the next piece of the same segment."""
        return self.symbol == other.symbol and bool(self.piece) and self.piece + 1 == other.piece


Sources = tuple[InputSegment, ...]


def _shares(duty: Duty, pieces: int) -> list[list[Duty]]:
    """If all others fail, the last piece is judged as the whole would have been."""
    if duty in ("fails", "spare"):
        return [[duty] * pieces]
    own: list[Duty] = ["holds" if first < pieces - 1 else duty for first in range(pieces)]
    return [
        ["fails" if at < first else own[at] if at == first else "spare" for at in range(pieces)]
        for first in range(pieces)
    ]


def split(sources: Sources, pieces: int, constraints: Sequence[int]) -> list[list[Sources]]:
    """For each way to share out the duties, the sources of each piece."""
    if pieces < 2:
        return [[sources]]
    ways = product(*(source.split(pieces, constraints) for source in sources))
    return [[tuple(own[piece] for own in way) for piece in range(pieces)] for way in ways]


def fused(sources: Sequence[InputSegment]) -> Sources | None:
    """Two pieces of a segment that fuse are that segment again. Of the ways to share its duties, only one goes on."""
    if len(sources) != 2 or not sources[0].precedes(sources[1]) or sources[0].piece != 1:
        return tuple(sources)
    return (InputSegment(sources[0].symbol),) if all(duty == "holds" for _, duty in sources[0].duties) else None
