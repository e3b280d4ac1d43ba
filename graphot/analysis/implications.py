"""T-orders (Anttila and Andrus 2006): which mappings bring which others with them in every language of a typology."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from graphot.graph.tabular import Tabular
from graphot.model.text import counted, some

if TYPE_CHECKING:
    from graphot.draw.figure import Figure

Mapping = tuple[str, str]


class Implication(NamedTuple):
    """Each language that maps the first input to the first output maps the second input to the second."""

    if_input: str
    if_output: str
    then_input: str
    then_output: str


@dataclass(frozen=True, repr=False)
class Implications(Tabular[Implication]):
    """All of them, also those that follow from two others. The `universal` mappings are in every language."""

    universal: Sequence[Mapping] = ()

    @classmethod
    def of(cls, languages: Sequence[Sequence[Mapping]]) -> Implications:
        """From each language's mappings.

        >>> graphot.Implications.of([[("a", "a"), ("b", "b")], [("a", "x"), ("b", "b")]]).universal
        [('b', 'b')]
        """
        having: dict[Mapping, int] = {}
        for number, language in enumerate(languages):
            for mapping in language:
                having[mapping] = having.get(mapping, 0) | 1 << number
        inputs = {text: at for at, text in enumerate(dict.fromkeys(text for text, _ in having))}
        universal = [mapping for mapping, own in having.items() if own.bit_count() == len(languages)]
        order = sorted(having.keys() - universal, key=lambda mapping: (inputs[mapping[0]], mapping[1]))
        pairs = ((one, other) for one in order for other in order if one != other and not having[one] & ~having[other])
        return cls([Implication(*one, *other) for one, other in pairs], universal)

    def _cells(self) -> tuple[Sequence[str], Sequence[Sequence[object]]]:
        return Implication._fields, self.rows

    def _remarks(self) -> list[str]:
        always = some([f"{text} → {output}" for text, output in self.universal])
        return [f"{counted(len(self.rows), 'implication')}.", *([f"In every language: {always}"] if always else [])]

    def draw(self) -> Figure:
        """Mappings that imply one another share a box, and an arrow that follows from two others is left out.

        >>> graphot.load("syllables").typology().implications().draw().save("t-order.dot")
        """
        from graphot.draw.hasse import t_order

        return t_order([(f"{row[0]} → {row[1]}", f"{row[2]} → {row[3]}") for row in self.rows])
