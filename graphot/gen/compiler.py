"""From a request to its lattice."""

from collections.abc import Sequence

from graphot.engine.lattice import Lattice
from graphot.gen.composer import Composer, seeds_for
from graphot.gen.diagnosis import no_path
from graphot.gen.flat import FlatCompiler
from graphot.gen.stages import blaming
from graphot.model.data import Request
from graphot.model.spec import Spec

MANY_REQUESTS = 100
"""For more than these, it pays to compose large transducers in advance."""


class Compiler(Composer):
    def lattice(self, request: Request) -> Lattice:
        first, text = request.given[0]
        shown = self.spec.levels[first].bracketed(text if len(text) < 80 else f"{text[:60]}…")
        with blaming(None, f"There are too many candidates for {shown}."):
            halves = [self.upper(request)] if first > request.top else []
            halves += [self.lower(request)] if first < request.bottom or not halves else []
        if not all(halves):
            raise no_path(Composer(self.spec, seeds_for(self.spec, [request])), request)
        return Lattice.chained([self.finite(half) for half in halves])


def compiler_for(spec: Spec, requests: Sequence[Request]) -> Compiler | FlatCompiler:
    return (
        FlatCompiler(spec)
        if spec.tableaus
        else Compiler(spec, seeds_for(spec, requests), len(requests) > MANY_REQUESTS)
    )
