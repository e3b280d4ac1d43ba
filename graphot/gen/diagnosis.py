"""Finds the level where a request's last path is lost."""

from collections.abc import Iterator

from graphot.engine.product import INPUT
from graphot.gen.composer import Composer
from graphot.gen.machine import Machine, Move
from graphot.model.data import Request
from graphot.model.errors import NoPathError, Place
from graphot.model.symbols import EDGE


def no_path(composer: Composer, request: Request) -> NoPathError:
    """`composer` is one for this request alone, so that its transducers know only the symbols that it can reach."""
    levels = composer.spec.levels
    lost, reason = _loss(composer, request)
    forms = " and ".join(levels[level].bracketed(text) for level, text in request.given)
    error = NoPathError(f"No path has {forms}. The last one is lost at level {levels[lost].name}: {reason}.")
    error.level = lost
    return error


def _loss(composer: Composer, request: Request) -> tuple[int, str]:
    """Follow the paths down from the first form, and back up from a form that none of them has."""
    levels, given = composer.spec.levels, dict(request.given)
    above, text = request.given[0]

    def makes_no_form(level: int) -> str:
        return f"the sub-GEN {levels[level - 1].name} => {levels[level].name} makes no form"

    if above > request.top and not composer.upper(request):
        if not composer.spelled(above, text).trimmed():
            return above, "the grammar makes no such form there"
        lexical = request.top < composer.spec.lexical_level < above
        hint = ". To perceive an unknown word, stop at a lower level with `until`" if lexical else ""
        return request.top, f"no form there that the grammar knows or allows leads to it{hint}"
    forms = composer.start(request)
    for level in range(above + 1, request.bottom + 1) if forms else ():
        stages = composer.cascade.steps(level)
        if not (made := composer.through(forms, stages)):
            for at, stage in enumerate(stages):
                if stage.refusal and not composer.through(forms, stages[: at + 1]):
                    if composer.through(forms, stages[:at]):
                        return level, stage.refusal
                    break
            unread = {*forms.alphabet()} - {*composer.cascade.transducer(level).alphabet(INPUT)}
            if level == composer.spec.lexical_level and not (lexicon := composer.spec.lexicon).is_plain:
                unread = {symbol for symbol in unread if symbol.spelling not in lexicon.by_name}
            names = " or ".join(sorted((f"'{s.spelling}'" for s in sorted(unread) if not s.is_boundary), key=len)[:3])
            return level, makes_no_form(level) + (f", as it has nothing for {names}" if names else "")
        forms = made.outputs()
        if level in given:
            wanted = composer.spelled(level, given[level], request.shown)
            if not (fitting := forms @ wanted):
                if spelling := _with_boundaries(composer, forms, level, given[level]):
                    hint = f"It makes these segments only with other boundaries, as in {spelling}"
                    return level, f"{makes_no_form(level)} that is {levels[level].bracketed(given[level])}. {hint}"
                lost = _lost_above(composer, wanted, level, above)
                verb = "is" if lost == level else "leads to"
                return lost, f"{makes_no_form(lost)} that {verb} {levels[level].bracketed(given[level])}"
            above, forms = level, fitting
    return above, "the grammar makes no such form there"


def _with_boundaries(composer: Composer, forms: Machine, level: int, text: str) -> str:
    """One of the forms that differs from the text only in its boundaries, if there is one."""
    alphabet, spelled = forms.alphabet(), composer.spec.levels[level]
    wanted = [symbol.spelling for symbol in spelled.read(text) if not symbol.is_boundary] + [EDGE.spelling]
    segments = [symbol for symbol in alphabet if not symbol.is_boundary]

    def moves(at: int) -> Iterator[Move]:
        yield from (((s,), (s,), [], at) for s in alphabet if s.is_boundary)
        yield from (((s,), (s,), [], at + 1) for s in (*segments, EDGE) if s.spelling == wanted[at])

    found = forms @ composer.builder.explore(0, moves)
    return spelled.bracketed(spelled.spell(found.forms(1)[0])) if found else ""


def _lost_above(composer: Composer, forms: Machine, level: int, top: int) -> int:
    """The level whose sub-GEN cannot make any form that leads to these."""
    while level > top + 1:
        for stage in reversed(composer.cascade.steps(level)):
            if forms and stage.machine is not None:
                forms = (forms @ stage.machine.inverse).outputs()
        if not forms:
            break
        level -= 1
    return level


def widest(composer: Composer, top: int, bottom: int) -> Place | None:
    """The line of the step or constraint that has the most arcs for each symbol, and so adds most to a lattice."""
    stages = (stage for level in range(top + 1, bottom + 1) for stage in composer.cascade.apart(level))
    widths = {
        len(stage.machine) / (len(stage.machine.alphabet(INPUT)) + 1): stage.place
        for stage in stages
        if stage.machine and stage.place
    }
    return widths[max(widths)] if widths else None
