"""Decides, from a sample, whether a data set's lattices are kept or built on demand, or cannot fit at all."""

from collections.abc import Sequence
from typing import Literal

from graphot.engine.lattice import Lattice
from graphot.engine.packing import Pack
from graphot.gen.compiler import Compiler
from graphot.gen.composer import UnboundedError
from graphot.gen.diagnosis import widest
from graphot.gen.flat import FlatCompiler
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import GraphotError, LimitError
from graphot.model.memory import installed_bytes

SAMPLE = 6
FEW_BYTES = 30_000_000
WORTH_SEARCHING = 3_000

Need = Literal["all", "best", "unbounded"]
"""Which rivals a decision can fall on: any, the best under any weights, or the best under positive ones."""


def need_of(decision: str) -> Need:
    """For a learner, whose weights may end up anywhere that her decision mechanism allows."""
    return "all" if decision.endswith("maxent") else "best" if decision in ("hg", "linear-ot") else "unbounded"


def sample_of(requests: Sequence[Request]) -> list[Request]:
    """From the shortest forms to the longest, in even steps."""
    ordered, count = sorted(requests, key=lambda request: len(request.given[0][1])), min(SAMPLE, len(requests))
    return [ordered[(2 * step + 1) * len(ordered) // (2 * count)] for step in range(count)]


def bytes_of(lattice: Lattice) -> int:
    return sum(array.nbytes for array in Pack.of(lattice)) + 4 * len(lattice)


def defers(compiler: Compiler, attempts: Sequence[Request], need: Need) -> bool:
    """Whether these requests, which go downwards from one form, are best built on demand.

    A search finds the best paths of a large lattice sooner than elimination does. Where all are needed,
    it saves only memory.
    """
    sample, total, arcs = sample_of(attempts), 0.0, 0.0
    for request in reversed(sample):
        try:
            lattice = compiler.lattice(request)
        except UnboundedError:
            return False
        except LimitError:
            return True
        except GraphotError:
            continue  # It is reported when its datum is compiled.
        total, arcs = total + bytes_of(lattice) * len(attempts) / len(sample), arcs + len(lattice) / len(sample)
        if total > limits.STORED_BYTES or (total > FEW_BYTES and arcs > WORTH_SEARCHING and need != "all"):
            return True
    return False


def check_size(compiler: Compiler | FlatCompiler, requests: Sequence[Request], size: float) -> None:
    """Refuse data whose lattices are estimated to take so many bytes."""
    if size > (room := min(limits.DATA_BYTES, 0.8 * installed_bytes())):
        top, bottom = requests[0][:2]
        raise LimitError(
            f"The lattices of these {len(requests):,} data would take about {size / 1e9:,.1f} GB, and there is room "
            f"for {room / 1e9:.1f}. Use fewer data, or give their forms on more levels. {limits.NARROW}",
            widest(compiler, top, bottom) if isinstance(compiler, Compiler) else None,
        )
