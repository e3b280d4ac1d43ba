"""Richness of the base: the forms that a grammar gives for some input, whatever its lexicon has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from typing import NamedTuple

from graphot.compiled.planning import need_of
from graphot.compiled.speaker import Speaker
from graphot.derivation.branching import Branching
from graphot.engine.costs import best_first
from graphot.gen.seeds import is_closed
from graphot.graph.paths import distinct_forms, read_paths
from graphot.graph.tabular import Tabular
from graphot.learning.run import RunRecord
from graphot.model import limits
from graphot.model.data import Request
from graphot.model.errors import GraphotError, LimitError, NoPathError, SettingsError
from graphot.model.symbols import MORPHEME_BREAK, WORD_BREAK, Symbol
from graphot.model.text import counted

MOST_INPUTS, LONGER_INPUTS, FEW_INPUTS = 200_000, 2_000, 2_000
MOST_TRIED, SOME_TRIED, RESTORED = 2_000, 100, 1
AT_A_TIME, FEW_CANDIDATES = 250, 5_000


class Verdict(NamedTuple):
    """A form is `allowed` if some `input` gives it. That is None if none did of those `tried`, and there are more."""

    form: str
    allowed: bool | None
    input: str | None
    tried: int


@dataclass(frozen=True, repr=False)
class Allowed(Tabular[Verdict]):
    """A verdict on each of some forms; or all the forms of up to `length` segments that the inputs of up to
    `input_length` give."""

    length: int | None = None
    input_length: int | None = None

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        if self.length:
            return ("form", "input"), [(row.form, row.input) for row in self.rows]
        return Verdict._fields, self.rows

    def _shown(self, most: int | None) -> tuple[Sequence[str], list[list[str]], list[str]]:
        headings, rows, remarks = super()._shown(most)
        for cells, row in zip(() if self.length else rows, self.rows, strict=False):
            cells[1] = {True: "yes", False: "no", None: "not found"}[row.allowed]
        return headings, rows, remarks

    def _remarks(self) -> list[str]:
        if self.length:
            inputs = f"all inputs of up to {self.input_length}" if self.input_length else "the listed inputs"
            return [f"{counted(len(self.rows), 'form')} of up to {counted(self.length, 'segment')}, from {inputs}."]
        is_open = any(row.allowed is None for row in self.rows)
        return ["Where a form is not found, it has more possible inputs than were tried."] if is_open else []


class _Base:
    """The inputs are on the first level of segments, so that no lexicon limits them."""

    def __init__(self, speaker: Speaker) -> None:
        speaker.grammar.check_levels()
        decision = speaker.settings.decision.replace("maxent", "hg")
        self.speaker = Speaker(speaker.grammar, speaker.values, **speaker.changes | {"decision": decision, "noise": 0})
        self.spec = spec = self.speaker.grammar.written
        tops = [at for at, level in enumerate(spec.levels[:-1]) if level.kind == "segments"]
        if not (spec.tableaus or (tops and spec.levels[-1].kind == "segments")):
            raise SettingsError("Richness of the base needs a level of segments for inputs, and one for outputs.")
        self.top, self.last = 0 if spec.tableaus else tops[0], spec.levels[-1]

    def outputs(self, texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        """Once an input has had few candidates, those that can win are listed for many inputs together."""
        if self.spec.tableaus:
            yield from ((text, [path.forms[-1] for path in self.speaker.evaluate(text).winners]) for text in texts)
            return
        ranker, waiting = self.speaker.ranker(self.spec.last), iter(texts)
        deriver, unbounded = ranker.deriver, need_of(self.speaker.settings.decision) == "unbounded"
        unbounded |= ranker.whole.decision == "hg" and bool((ranker.whole.values > 0).all())
        lists = False
        while batch := list(islice(waiting, AT_A_TIME if lists else 1)):
            states, tables = [deriver.start(self.top, text) for text in batch], None
            try:
                tables = deriver.tables(states, unbounded) if lists else None
            except LimitError:
                lists = False
            for at, (text, state) in enumerate(zip(batch, states, strict=True)):
                ends = []
                if not tables:
                    with suppress(NoPathError):
                        branching = Branching(ranker, state)
                        ends, lists = (
                            list(branching.ends),
                            branching.candidates <= FEW_CANDIDATES and not self.spec.schedule,
                        )
                elif table := tables[at]:
                    best = (
                        ranker.ranking(state, table.lattice).winners(table.lattice)
                        if len(table.lattice) > 1
                        else table.lattice
                    )
                    ends = [
                        deriver.move_by(state, best.tags.row(row), best.legend).following for row in range(len(best))
                    ]
                yield text, list(map(deriver.spelled, ends))

    def strings(self, length: int) -> Iterator[str]:
        level = self.spec.levels[self.top]
        return map(level.spell, product(map(Symbol, level.alphabet), repeat=length))

    def count(self, length: int) -> int:
        return sum(len(self.spec.levels[self.top].alphabet) ** own for own in range(1, length + 1))

    def size(self, form: str) -> int:
        return len(form) if self.spec.tableaus else sum(not symbol.is_boundary for symbol in self.last.read(form))

    def sources(self, form: str) -> tuple[list[str], bool]:
        """Inputs that have the form among their candidates, the closest first; and whether those are all."""
        spec, grammar, level = self.spec, self.speaker.grammar, self.spec.levels[self.top]
        if spec.tableaus:
            return list(dict.fromkeys(forms[0] for forms in spec.tableaus.forms if forms[-1] == form)), True
        if is_closed(spec) or {MORPHEME_BREAK, WORD_BREAK} & {*self.last.read(form)}:
            return [], False
        request, lexicon = (
            Request.of(self.top, spec.last, {spec.last: form}),
            replace(grammar.spec.lexicon, induce=False),
        )
        schedule = replace(spec.schedule, parallel=True) if spec.schedule else spec.schedule
        for restore in (None, RESTORED):
            free = grammar.changed(
                inputs=(), data=(), further_inputs=(), lexicon=lexicon, schedule=schedule, restore=restore
            )
            try:
                lattice = free.lattice(request)
            except NoPathError:
                return [], not spec.schedule
            except LimitError:
                continue
            with suppress(LimitError):
                forms = distinct_forms(lattice, self.top, SOME_TRIED if restore else MOST_TRIED)
                return list(map(level.spell, forms)), not (restore or spec.schedule)
            ranking = Speaker(free, strata="parallel", noise=0, decision="hg").ranking(lattice)
            paths = read_paths(lattice, islice(best_first(lattice, ranking), SOME_TRIED), spec.levels)
            return list(dict.fromkeys(path.forms[0] for path in paths)), False
        return [], False

    def verdict(self, form: str) -> Verdict:
        form, tried, is_whole = self.last.canonical(form), set[str](), False

        def inputs() -> Iterator[str]:
            nonlocal is_whole
            others, is_whole = self.sources(form)
            yield from (text for text in others if text not in tried)

        own = []
        with suppress(GraphotError):
            own = [] if self.spec.tableaus else [self.spec.levels[self.top].canonical(self.last.unparsed(form))]
        for text, outputs in chain(self.outputs(own), self.outputs(inputs())):
            tried.add(text)
            if any(self.last.given_as(output, [form]) == form for output in outputs):
                return Verdict(form, True, text, len(tried))
        return Verdict(form, False if is_whole else None, None, len(tried))

    def up_to(self, length: int, longer: bool = True) -> Allowed:
        """Where inputs lose segments, and they are few, those with one more are tried too."""
        found: dict[str, str] = {}

        def add(texts: Iterable[str], size: int) -> bool:
            pairs = [(form, text, self.size(form)) for text, forms in self.outputs(texts) for form in forms]
            found.update(
                (form, text)
                for form, text, own in pairs
                if 0 < own <= length and (form not in found or (own == size and self.last.unparsed(form) == text))
            )
            return any(own < size for *_, own in pairs)

        if self.spec.tableaus:
            add(self.spec.inputs_from("listed"), -1)
            return Allowed([Verdict(form, True, text, 1) for form, text in found.items()], length)
        if length > limits.FORM_SYMBOLS or self.count(length) > MOST_INPUTS:
            raise LimitError(f"There are over {MOST_INPUTS:,} inputs of up to that `length`. Ask for shorter forms.")
        shrinks, longest = [add(self.strings(size), size) for size in range(1, length + 1)], length
        if longer and any(shrinks) and self.count(length + 1) <= LONGER_INPUTS:
            add(self.strings(longest := length + 1), longest)
        rows = [Verdict(form, True, found[form], 1) for form in sorted(found, key=self.size)]
        return Allowed(rows, length, longest)


def allowed(speaker: Speaker, forms: Iterable[str] | None, length: int | None) -> Allowed:
    forms = [forms] if isinstance(forms, str) else list(forms or ())
    if bool(forms) == (length is not None):
        raise SettingsError("Name some forms, or else a `length`.")
    limits.check_count("length", length)
    base = _Base(speaker)
    return Allowed(list(map(base.verdict, forms))) if length is None else base.up_to(length)


class Generosity(NamedTuple):
    """Of the `strings` of up to `length` segments, so many are `heard`, and a learner allows so many `others`."""

    length: int
    strings: int
    heard: int
    others: int


def generosity(run: RunRecord) -> Generosity | None:
    """For the first learner of a run on forms alone that leave their inputs open, if there are few short strings."""
    data, spec = run.result.data, run.grammar.written
    if not run.learners or spec.tableaus or spec.levels[0].kind != "segments" or any(datum.input for datum in data):
        return None
    with suppress(GraphotError):  # A run's results are shown whether or not this can be worked out.
        return _generosity(run)
    return None


def _generosity(run: RunRecord) -> Generosity | None:
    data, spec, tasks = run.result.data, run.grammar.written, run.compiled_data().agenda.table
    if not (tasks["end"] - tasks["first"] > 1).any() or spec.levels[-1].kind != "segments":
        return None
    base = _Base(Speaker(run.grammar, run.ranking(run.learners[0].number)))
    lengths = range(max(base.size(datum.output) for datum in data), 0, -1)
    length = next(own for own in lengths if own == 1 or base.count(own) <= FEW_INPUTS)
    heard = {base.last.unparsed(datum.output) for datum in data if base.size(datum.output) <= length}
    forms = {base.last.unparsed(row.form) for row in base.up_to(length, False)}
    return Generosity(length, base.count(length), len(heard), len(forms - heard))
