"""The GEN and the constraints that a user gives, and the rule file that adds a lexicon and a ranking to them."""

from collections.abc import Iterator, Mapping, Sequence

from graphot.compiled.grammar import CompiledGrammar
from graphot.discovery.findings import grammar_of
from graphot.discovery.writing import data_lines, lexicon_lines
from graphot.formats.rule_file import block, order_text
from graphot.model.data import Datum
from graphot.model.errors import SettingsError
from graphot.model.files import Files
from graphot.rules.extension import merged
from graphot.rules.lines import Statement

# What a discovery finds anew, and what speaks of inputs that are no meanings.
_REPLACED = {
    "rank",
    "start_at",
    "start_from",
    "lexicon",
    "data",
    "data_wanted",
    "expect",
    "inputs",
    "inputs_of",
    "restore",
}
_OF_LEARNING = {"extends", "apriori", "schedule", "settings"}


class GivenRules:
    """`phonology` is the grammar from its underlying forms down, with nothing ranked but what it fixes."""

    def __init__(self, grammar: CompiledGrammar) -> None:
        spec = grammar.written
        if spec.tableaus or spec.levels[spec.lexical_level].kind != "segments" or spec.levels[-1].kind != "segments":
            raise SettingsError(f"{spec.name} needs a GEN that leads from underlying segments to those that are heard.")
        if spec.lexical_level == spec.last:
            raise SettingsError(f"{spec.name} has no GEN below its lexicon.")
        self.name, self._lines = spec.name, kept_lines(grammar)
        self.phonology = grammar_of("\n".join(self._lines), self.name)

    def text(self, title: str, lexicon: Mapping[str, str], ranking: Sequence[str], data: Sequence[Datum]) -> str:
        first, names = self.phonology.levels[0], {own.name.lower() for own in self.phonology.levels}
        top = next(name for name in ("Meaning", "Morphemes", "Meanings") if name.lower() not in names)
        lines = [
            f"% {title}",
            f"level {top} “_” of names",
            *self._lines,
            *block(f"gen {top} => {first.name}", ["look up"]),
        ]
        entries = lexicon_lines({morpheme: [morph] for morpheme, morph in lexicon.items()}, first.spaced)
        return "\n".join([*lines, *ranking, *block("lexicon", entries), *data_lines(data), ""])


def kept_lines(grammar: CompiledGrammar) -> list[str]:
    """Its statements below any lexicon, and those of the files that it extends, less what is to be found anew."""
    spec = grammar.written
    above = {level.name.lower() for level in spec.levels[: spec.lexical_level]}
    statements = merged(grammar.file, Files(grammar.files.contents, sealed=True, reading=grammar.files.reading))

    def is_kept(statement: Statement) -> bool:
        if statement.kind in ("level", "gen", "constraints"):
            return str(statement.parts[0]).lower() not in above
        return statement.kind not in {*_REPLACED, *_OF_LEARNING}

    rule_files = {own.line.place.file for own in statements}
    apriori = [own for own in spec.fixed if own.place and own.place.file not in rule_files]
    lines = [line for statement in statements if is_kept(statement) for line in _lines_of(statement)]
    return lines + [f"fix {order_text(own.tiers)}" for own in apriori]


def _lines_of(statement: Statement) -> Iterator[str]:
    yield from [""] if statement.body else []
    yield from (line.place.text.rstrip() for line in (statement.line, *statement.body))
