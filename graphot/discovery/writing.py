"""The rule file of an analysis."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from graphot.discovery.changes import INSERT
from graphot.discovery.constraints import WHOLE_SEGMENTS
from graphot.discovery.freedom import gen_lines
from graphot.discovery.sounds import Sounds
from graphot.discovery.strata import Stratum
from graphot.formats.rule_file import block, datum_text, order_text, word
from graphot.formats.table import quoted, spell_number
from graphot.model.data import Datum
from graphot.model.lexicon import ALONE, Key

LISTED = "Listed"
"""The class of the exceptions that the constraints would otherwise change."""

LISTED_WEIGHT = 100
MOST_DATA = 2_000
"""More would make every command slow to read the file."""


def lexicon_lines(entries: Mapping[str, Sequence[str]], spaced: bool) -> list[str]:
    def key(text: str) -> str:
        return word(text) if text.split()[0] not in ("induce", "keep", "affixes", "add", "...") else quoted(text)

    keys = {text: key(text) for text in entries}
    width = min(max(map(len, keys.values())), 12)
    return [f"{keys[text]:{width}} = {(', ' if spaced else ' ').join(morphs)}" for text, morphs in entries.items()]


def weight_lines(weights: Mapping[str, float]) -> list[str]:
    starts = (f"start {word(name)} = {spell_number(round(weight, 3))}" for name, weight in weights.items())
    return [*block("", starts, ""), *block("settings", ["decision maxent"])]


def data_lines(data: Sequence[Datum]) -> list[str]:
    if len(data) > MOST_DATA:
        return ["", f'data wanted "The {len(data):,} words that it was discovered from are too many to repeat here."']
    return block("data", (datum_text([*datum.forms.values()], datum.count) for datum in data))


@dataclass(frozen=True)
class RuleFile:
    """`exceptions` has the forms of the meanings that are listed whole, some of which must be `shielded`.

    `remarks` has a comment for each process. With `weights`, the strata's rankings are left out.
    """

    title: str
    sounds: Sounds
    lexicon: Mapping[str, Sequence[str]]
    strata: Sequence[Stratum]
    remarks: Sequence[str]
    data: Sequence[Datum] = ()
    exceptions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    shielded: frozenset[str] = frozenset()
    weights: Mapping[str, float] | None = None

    @property
    def stratum_levels(self) -> list[str]:
        return [*(f"Stratum{number}" for number in range(1, len(self.strata))), "SF"]

    def names(self) -> list[dict[str, str]]:
        """For each stratum, what its constraints are called. A name that several have gets the stratum's number."""
        own = [[*stratum.constraints(), *([f"Keep-{LISTED}"] if self.shielded else [])] for stratum in self.strata]
        counts = Counter(name for names in own for name in names)
        return [{n: f"{n}/{number}" if counts[n] > 1 else n for n in names} for number, names in enumerate(own, 1)]

    def text(self) -> str:
        sounds, levels = self.sounds, ["UF", *self.stratum_levels]
        tests = [test for stratum in self.strata[-1:] for own in stratum.markedness().values() for test in own]
        is_overt = sounds.marks_stress or any(piece.strip("{}*") == "+" for test in tests for piece in test.split())
        brackets = dict.fromkeys(levels, "/_/") | {"UF": "|_|"} | ({"Overt": "[_]"} if is_overt else {})
        lines = [f"% {self.title}", "level Meaning “_” of names"]
        lines += [f"level {name} {own}" + (" spaced" if sounds.spaced else "") for name, own in brackets.items()]
        lines += block("", [*sounds.declarations(), *([f"morphemes {self._listed}"] if self.shielded else [])], "")
        lines += block("gen Meaning => UF", ["look up"])
        gens = [gen_lines(stratum.members) for stratum in self.strata] or [[]]
        gens += [[f"must {quoted(old)} -> {new}" for old, new in sounds.stressed().items()]] if is_overt else []
        gens[-1].append("erase +")
        for (above, below), gen in zip(pairwise(brackets), gens, strict=True):
            lines += block(f"gen {above} => {below}", gen)
        for stratum, names, (above, below) in zip(self.strata, self.names(), pairwise(levels), strict=False):
            lines += self._constraints(stratum, names, above, below)
        lines += block("", self._rankings(), "") if self.weights is None else weight_lines(self.weights)
        lines += block("lexicon", lexicon_lines(self.lexicon, sounds.spaced) + self._exceptions())
        return "\n".join([*lines, *data_lines(self.data), ""])

    @property
    def _listed(self) -> str:
        return self.sounds.unused_name(LISTED)

    def _constraints(self, stratum: Stratum, names: Mapping[str, str], above: str, below: str) -> Iterator[str]:
        remarks = dict(zip(stratum.names, self.remarks[stratum.first :], strict=False))
        marked = [(name, test) for name, tests in stratum.markedness().items() for test in tests]
        faithful = list(stratum.faithfulness().items())
        if self.shielded:
            kinds, keep, listed = {own.statement.kind for own in stratum.members}, f"Keep-{LISTED}", self._listed
            tests = {WHOLE_SEGMENTS[own][1] if own in WHOLE_SEGMENTS else "ident" for own in kinds}
            faithful += [(keep, f"{test} in {listed}") for test in sorted(tests)]
            marked += [(keep, f"{{{listed} [-{listed}], [-{listed}] {listed}}}")] if INSERT in kinds else []
        width = min(max(len(word(own)) for own in names.values()), 24)

        def lines(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
            for name, test in pairs:
                yield from [f"% {remarks.pop(name)}"] if name in remarks else []
                yield f"{word(names[name]):{width}} : {test}"

        yield from block(f"constraints on {below}", lines(marked))
        yield from block(f"constraints on {above} => {below}", lines(faithful))

    def tiers(self) -> list[list[list[str]]]:
        """For each stratum, its constraints from the top down."""
        top = [[f"Keep-{LISTED}"]] if self.shielded else []
        pairs = zip(self.strata, self.names(), strict=True)
        return [[[names[name] for name in tier] for tier in (*top, *stratum.tiers)] for stratum, names in pairs]

    def _rankings(self) -> Iterator[str]:
        if len(self.strata) > 1:
            yield "% Each stratum is evaluated before the next, and has a ranking of its own."
            yield f"strata {' >> '.join(f'into {level}' for level in self.stratum_levels)}"
        yield from (f"rank {order_text(tiers)}" for tiers in self.tiers())

    def _exceptions(self) -> list[str]:
        entries = {
            str(Key(meaning, ALONE)): [
                form + (f"{{{self._listed}}}" if meaning in self.shielded else "") for form in forms
            ]
            for meaning, forms in self.exceptions.items()
        }
        return (
            ["% Exceptions, which the grammar does not explain", *lexicon_lines(entries, self.sounds.spaced)]
            if entries
            else []
        )
