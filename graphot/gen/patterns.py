"""Patterns as deterministic automata, for the contexts of rules and for constraints."""

from collections.abc import Sequence

import pynini

from graphot.model import limits
from graphot.model.errors import LimitError, Place
from graphot.model.symbols import (
    ANY_SEGMENT,
    ECHO,
    EDGE,
    FLOATING,
    TRACE,
    Chain,
    Either,
    Maybe,
    Pattern,
    Symbol,
    SymbolClass,
    classes_in,
)

DEAD = -1


class Matcher:
    """Reads symbols and tells when those so far match, or with `anywhere`, end in a match.

    It looks through boundaries that the pattern does not mention, and through segments outside the tier.
    It sees floating autosegments if it mentions them, and a geminate's echo if it mentions dots or onsets.
    """

    def __init__(
        self,
        pattern: Pattern,
        alphabet: Sequence[Symbol],
        place: Place | None,
        anywhere: bool = False,
        tier: SymbolClass = ANY_SEGMENT,
    ) -> None:
        classes = list(dict.fromkeys(classes_in(pattern)))
        mentioned = {text for found in classes for text in found.texts()}
        mentioned |= {"(", ")", EDGE.text} if mentioned & {"(", ")"} else {EDGE.text}
        roles = {role for found in classes for kind in found.kinds for role in kind.having}
        echoing = "." in mentioned or "onset" in roles
        symbols = {s: s.without(TRACE) if echoing and ECHO in s.roles else s for s in (*alphabet, EDGE)}

        def is_visible(symbol: Symbol) -> bool:
            if TRACE in symbol.roles:
                return FLOATING in roles and FLOATING in symbol.roles
            return symbol.text in mentioned if symbol.is_boundary else symbol in tier

        # Symbols that no class tells apart share a label, which keeps the automaton small.
        groups: dict[tuple[bool, ...], int] = {}
        self._labels = {
            symbol: groups.setdefault(tuple(seen in c for c in classes), len(groups) + 1)
            for symbol, seen in symbols.items()
            if is_visible(seen)
        }
        self._members = {c: [label for key, label in groups.items() if key[i]] for i, c in enumerate(classes)}
        fst = self._acceptor(pattern)
        if anywhere:
            fst = _one_of(list(groups.values())).closure().concat(fst)
        fst = pynini.determinize(fst.rmepsilon().connect(), nstate=limits.TRANSDUCER_STATES)
        if fst.num_states() >= limits.TRANSDUCER_STATES:
            raise LimitError(f"This pattern needs more than {limits.TRANSDUCER_STATES:,} transducer states.", place)
        fst.minimize()
        self.start: int = fst.start()
        self.accepting = {state for state in fst.states() if float(fst.final(state)) == 0}
        self._moves = {(state, arc.ilabel): arc.nextstate for state in fst.states() for arc in fst.arcs(state)}

    def __len__(self) -> int:
        return len(self._moves) + 1

    def label(self, symbol: Symbol) -> int | None:
        """The same for symbols that the pattern does not tell apart."""
        return self._labels.get(symbol)

    def sees(self, symbol: Symbol) -> bool:
        return symbol in self._labels

    def after(self, state: int, symbol: Symbol) -> int:
        label = self._labels.get(symbol)
        return state if label is None else self._moves.get((state, label), DEAD)

    def _acceptor(self, pattern: Pattern) -> pynini.Fst:
        if isinstance(pattern, SymbolClass):
            return _one_of(self._members[pattern])
        if isinstance(pattern, Maybe):
            inner = self._acceptor(pattern.part)
            return inner.closure() if pattern.repeated else inner.union(pynini.accep(""))
        if isinstance(pattern, Either):
            return pynini.union(*map(self._acceptor, pattern.parts))
        assert isinstance(pattern, Chain)
        fst = pynini.accep("")
        for part in pattern.parts:
            fst.concat(self._acceptor(part))
        return fst


def _one_of(labels: Sequence[int]) -> pynini.Fst:
    fst = pynini.Fst()
    fst.add_states(2)
    fst.set_start(0).set_final(1)
    for label in labels:
        fst.add_arc(0, pynini.Arc(label, label, 0, 1))
    return fst
