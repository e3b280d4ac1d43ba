"""The segments and features that a rule file declares."""

import re
from collections.abc import Iterator, Sequence

from lark import Token

from graphot.model import limits
from graphot.model.errors import LimitError
from graphot.model.inventory import STRESS_MARKS, Inventory
from graphot.model.symbols import BOUNDARIES, EMPTY, MORPHEME_CLASS, MORPHEME_ROLES, SYLLABIC, SymbolClass
from graphot.rules.ipa import Description, chart_of, describe
from graphot.rules.lines import Statement, text_of, tokens_in
from graphot.rules.patterns import BUILT_IN
from graphot.rules.steps import is_serial
from graphot.rules.tiers import TIER_CLASSES

Chart = dict[str, dict[str, str]]
"""For each feature, the segments that have a value for it. '0' is no value."""


def read_inventory(statements: Sequence[Statement]) -> Inventory:
    chart: Chart = {}
    segments = _segments(statements, chart)
    ipa = next((statement for statement in reversed(statements) if _is_ipa(statement)), None)
    from_ipa = _described(segments, {s for values in chart.values() for s in values}, ipa) if ipa else {}
    features = _features(chart_of(from_ipa) if ipa else {}, chart)
    steps = [line.step for statement in statements if statement.kind == "gen" for line in statement.body]
    aliases, stated = _aliases(statements, segments), any(statement.kind == "spelling" for statement in statements)
    stress = stated or any(step.data == "foot" for step in steps)
    charted = {segment: tuple(name for name in chart if segment in chart[name]) for segment in segments}
    definitions = (line.code for s in statements if s.kind == "constraints" for line in s.body)
    return Inventory(
        segments,
        aliases,
        features,
        stress,
        from_ipa,
        charted,
        ipa=stated or _types_ipa(statements, "".join((*segments, *aliases)), stress),
        morphemes=_morphemes(statements),
        reduplicants=_reduplicants(statements),
        strays=any(
            is_serial(statement.body)
            and line.step.data == "syllabify"
            and "freely" not in (line.step.children[2] or "")
            for statement in statements
            if statement.kind == "gen"
            for line in statement.body
        ),
        bases=any(re.search(r"between\s+base\s+and\s+word", code) for code in definitions),
    )


def _types_ipa(statements: Sequence[Statement], declared: str, stress: bool) -> bool:
    """Whether the file's forms have marks of stress or of a syllabic consonant, and no digits for stress."""
    blocks = (s for s in statements if s.kind in ("expect", "data", "inputs", "lexicon", "gen"))
    typed = "\n".join(line.code.partition(" :")[0] for statement in blocks for line in statement.body)
    marks = (SYLLABIC[1:], *(STRESS_MARKS if stress else ()))
    return any(mark in typed and mark not in declared for mark in marks) and not re.search(r"[^\W\d][12]", typed)


def _morphemes(statements: Sequence[Statement]) -> dict[str, tuple[str, ...]]:
    listed: dict[str, tuple[str, ...]] = {}
    for name, morphs in (statement.parts for statement in statements if statement.kind == "morphemes"):
        listed[str(name)] = (*listed.get(name, ()), *map(str, tokens_in(morphs)))
    return listed


def _reduplicants(statements: Sequence[Statement]) -> tuple[str, ...]:
    steps = (line.step for statement in statements if statement.kind == "gen" for line in statement.body)
    return tuple(dict.fromkeys(str(name) for step in steps if step.data == "copy" for name in tokens_in(step)))


def morpheme_classes(inventory: Inventory) -> dict[str, SymbolClass]:
    names = [
        *inventory.morphemes,
        *inventory.reduplicants,
        *(("reduplicant", "base") if inventory.reduplicants else ()),
    ]
    return {name: SymbolClass.having(MORPHEME_CLASS + name) for name in names if name not in MORPHEME_ROLES}


def _is_ipa(statement: Statement) -> bool:
    return statement.kind == "features" and [part.lower() for part in statement.parts] == ["from", "ipa"]


def _segments(statements: Sequence[Statement], chart: Chart) -> tuple[str, ...]:
    """The segments in the order of their first mention. The file's own feature values are added to `chart`."""
    named = ("segment_class", "continuum", "morphemes", "autosegments")
    classes = {*BUILT_IN, *_reduplicants(statements), *(str(s.parts[0]) for s in statements if s.kind in named)}
    for statement in (s for s in statements if s.kind == "autosegments"):
        classes |= {token.partition("=")[0] for token in statement.parts[1].children} | {*TIER_CLASSES}
    segments: dict[str, None] = {}
    defined: set[str] = set()
    for statement in statements:
        if statement.kind == "segments":
            segments |= dict.fromkeys(_listed(statement.parts, statement))
        elif statement.kind == "segment_class":
            # 'class L = L' declares a segment; once there is a class L, it extends that.
            name, *members = statement.parts
            own = {name} - defined
            tokens = [m for m in members if isinstance(m, Token) and (m in own or m not in classes)]
            segments |= dict.fromkeys(_listed(tokens, statement))
            defined.add(name)
        elif _is_ipa(statement):
            if statement.body:
                raise statement.body[0].error("Values of your own go in a chart, under a 'features' line of their own.")
        elif statement.kind == "features":
            segments |= dict.fromkeys(_read_chart(statement, chart))
        if len(segments) > limits.SEGMENTS:
            raise LimitError(f"A grammar has at most {limits.SEGMENTS:,} segments.", statement.line.place)
    return tuple(segment for segment in segments if segment not in (*BOUNDARIES, EMPTY, ""))


def _features(table: Chart, own: Chart) -> Chart:
    """The IPA's values with the file's own over them, and without the zeros."""
    for name, values in own.items():
        # A feature that is only ever + is privative: to lack it is to have the other value.
        privative = name not in table and {*values.values()} - {"0"} == {"+"}
        table[name] = table.get(name, {}) | {s: "-" if privative and v == "0" else v for s, v in values.items()}
    return {name: {s: value for s, value in values.items() if value != "0"} for name, values in table.items()}


def _listed(tokens: Sequence[Token], statement: Statement) -> list[str]:
    if tokens and tokens[0][0] + tokens[-1][-1] in ("{}", "[]", "//") and tokens[0][0] not in tokens:
        raise statement.line.error("Segments are listed without brackets, with spaces between them.", tokens[0])
    return list(map(text_of, tokens))


def aliases_in(statements: Sequence[Statement]) -> Iterator[tuple[Statement, str, str]]:
    """Each `alias` line, with the other name and what it stands for: a segment or a constraint."""
    for statement in (s for s in statements if s.kind == "alias"):
        alias, target = statement.parts
        yield statement, text_of(alias), text_of(target)


def _aliases(statements: Sequence[Statement], segments: Sequence[str]) -> dict[str, str]:
    aliases = {}
    for statement, alias, segment in aliases_in(statements):
        if segment not in segments:
            continue
        if alias in segments or alias in BOUNDARIES:
            raise statement.line.error(
                f"'{alias}' is a segment or boundary itself, so it cannot be an alias.", statement.parts[0]
            )
        aliases[alias] = segment
    return aliases


def _read_chart(statement: Statement, chart: Chart) -> list[str]:
    names, rows = [name.rstrip(",") for name in statement.parts], {}
    if not statement.body or len({*names}) < len(names):
        raise statement.line.error(
            "A chart names each feature once, and has an indented line for each segment. Or write 'features from ipa'."
        )
    for line in statement.body:
        segment, *values = line.code.replace("−", "-").replace("–", "-").split()
        if len(values) != len(names):
            raise line.error(
                f"The chart has {len(names)} features, but '{segment}' has {len(values)} values. Write 0 for none."
            )
        if segment in rows:
            raise line.error(f"'{segment}' is in this chart twice.")
        rows[segment] = line
        for name, value in zip(names, values, strict=True):
            chart.setdefault(name, {})[segment] = value
    for name in names:
        odd = [segment for segment in rows if chart[name][segment] not in ("+", "-", "0")]
        if odd and {"+", "-"} & {*chart[name].values()}:
            raise rows[odd[0]].error(f"The values of {name} are +, - and 0, so '{chart[name][odd[0]]}' cannot be one.")
    return list(rows)


def _described(segments: Sequence[str], charted: set[str], statement: Statement) -> dict[str, Description]:
    descriptions = {segment: describe(segment) for segment in segments}
    for segment in segments:
        if not descriptions[segment] and segment not in charted:
            statement.line.refuse(f"'{segment}' is not one IPA segment. Give its features in a chart.")
    return {segment: words for segment, words in descriptions.items() if words}
