"""From a request to its lattice."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial

from graphot.engine.lattice import CycleError, Lattice
from graphot.gen.composer import Composer, UnboundedError
from graphot.gen.diagnosis import no_path
from graphot.gen.flat import FlatCompiler
from graphot.gen.seeds import seeds_for
from graphot.gen.stages import blaming
from graphot.gen.unbuilt import Unbuilt
from graphot.model.data import Request
from graphot.model.errors import LimitError, NoPathError, SettingsError
from graphot.model.spec import Spec

MANY_REQUESTS = 100
"""For more than these, it pays to compose large transducers in advance."""

FEW_ARCS = 1_000
MANY_ARCS = 5_000
FEW_PAIRS = 5


class Compiler(Composer):
    def lattice(self, request: Request) -> Lattice:
        first = self._at_once(request).given[0][0]
        with self._blaming(request):
            halves = [self.upper(request)] if first > request.top else []
            halves += [self.lower(request)] if first < request.bottom or not halves else []
        if not all(halves):
            raise self._no_path(request)
        return Lattice.chained([self.finite(half) for half in halves])

    def candidates(self, request: Request) -> Lattice | Unbuilt:
        """The lattice, unless it is large and the request goes downwards."""
        if self._at_once(request).given[0][0] > request.top or self.spec.schedule.is_serial(request.bottom):
            return self.lattice(request)
        whole = partial(self.lattice, request)
        try:
            if not self.is_large(request):
                return whole()
        except UnboundedError:
            raise
        except LimitError as error:
            whole = partial(_refuse, error)
        try:
            with self._blaming(request):
                unbuilt = Unbuilt(self, request, whole)
        except CycleError:
            return whole()
        if not unbuilt.has_path():
            raise self._no_path(request)
        return unbuilt

    def _at_once(self, request: Request) -> Request:
        if request.symbols is None and self.spec.schedule.derives(request.top, request.bottom):
            raise SettingsError(
                f"This needs all candidates side by side, but {self.spec.name} derives a form in steps, from the input "
                "on. With `strata` parallel it is evaluated at once."
            )
        return request

    def is_large(self, request: Request) -> bool:
        """Whether GEN alone makes many arcs. Small transducers are not even tried.

        Each pair of segments that a base and its copy have can double the lattice.
        """
        levels = range(request.top + 1, request.bottom + 1)
        judges = [stage for level in levels for stage in self.cascade.judges(level)]
        if sum(stage.chained and not stage.telling for stage in judges) > FEW_PAIRS:
            return True
        steps = [stage for level in range(request.top, request.bottom) for stage in self.cascade.steps(level + 1)]
        if sum(len(stage.machine or ()) for stage in steps) <= FEW_ARCS:
            return False
        with self._blaming(request):
            return len(self.through(self.start(request), steps, MANY_ARCS)) > MANY_ARCS

    def _blaming(self, request: Request) -> AbstractContextManager[None]:
        first, text = request.given[0]
        shown = self.spec.levels[first].bracketed(text if len(text) < 80 else f"{text[:60]}…")
        return blaming(None, f"There are too many candidates for {shown}.")

    def _no_path(self, request: Request) -> NoPathError:
        return no_path(Composer(self.spec, seeds_for(self.spec, [request])), request)


def _refuse(error: LimitError) -> Lattice:
    raise error


def compiler_for(spec: Spec, requests: Sequence[Request]) -> Compiler | FlatCompiler:
    return (
        FlatCompiler(spec)
        if spec.tableaus
        else Compiler(spec, seeds_for(spec, requests), len(requests) > MANY_REQUESTS)
    )
