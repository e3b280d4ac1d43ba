"""Decides, from a sample, whether a data set's lattices are kept or built on demand, or cannot fit at all."""

from collections.abc import Sequence

from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.gen.compiler import Compiler
from graphot.model import limits
from graphot.model.constraints import FIELD
from graphot.model.data import Request
from graphot.model.errors import GraphotError, LimitError

SAMPLE = 6
QUICK_BYTES = 200_000_000
"""Past this, lattices take longer to compile than learners who need only the best paths take to build those."""


def sample_of(requests: Sequence[Request]) -> list[Request]:
    """From the shortest forms to the longest, in even steps."""
    ordered, count = sorted(requests, key=lambda request: len(request.given[0][1])), min(SAMPLE, len(requests))
    return [ordered[(2 * step + 1) * len(ordered) // (2 * count)] for step in range(count)]


def bytes_of(lattice: Lattice) -> int:
    return sum(array.nbytes for array in Pack.of(lattice)) + 4 * len(lattice)


def defers(compiler: Compiler, attempts: Sequence[Request], draws_all: bool) -> bool:
    """Whether these requests, which go downwards from one form, are best built on demand.

    That saves no time for a learner who `draws_all` paths. With a family, it would bring in members that no input meets.
    """
    patient = draws_all or any(FIELD.search(constraint.name) for constraint in compiler.spec.constraints)
    room, sample, total = limits.STORED_BYTES if patient else QUICK_BYTES, sample_of(attempts), 0.0
    for request in reversed(sample):
        try:
            if not patient and compiler.is_large(request):
                return True
            total += bytes_of(compiler.lattice(request)) * len(attempts) / len(sample)
        except LimitError:
            return True
        except GraphotError:
            continue  # It is reported when its datum is compiled.
        if total > room:
            return True
    return False
