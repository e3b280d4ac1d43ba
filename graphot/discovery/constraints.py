"""The markedness constraint that drives a process, and the faithfulness constraints that stand against it."""

from collections.abc import Iterator

from graphot.discovery.changes import AGREE, DELETE, INSERT, SWAP
from graphot.discovery.classes import bits, members_of
from graphot.discovery.patterns import Sides, covering, name_of, pattern_text, with_conditions, with_first
from graphot.discovery.statements import Statement
from graphot.model.grouping import grouped

WHOLE_SEGMENTS = {INSERT: ("Dep", "dep"), DELETE: ("Max", "max"), SWAP: ("Linearity", "linearity")}
IN_MORPHEMES = {"Root": "in root", "Affix": "in affix"}
AT_EDGES = {"Initial": "at the start of morpheme", "Final": "at the end of morpheme"}


def markedness_name(statement: Statement) -> str:
    if statement.kind == AGREE:
        return f"Agree({statement.topic})" if statement.topic else "Agree"
    if any(slot.same for slots in statement.sides.values() for slot in slots):
        return "*Geminate"
    return name_of(statement.views, markedness(statement, False)[0])


def markedness(statement: Statement, exact: bool) -> list[str]:
    """The lines of its definition. Unless it is `exact`, it may also mark what the process leaves alone."""
    views, is_vowel = statement.views, statement.major_class == statement.classes.vowels
    if statement.kind == AGREE and statement.features and not statement.is_place and not exact:
        focus = _focus_text(statement, statement.focus, 0)
        return [
            pattern_text(views, statement.with_source(f"-α{name}"), with_conditions(focus, f"α{name}"), is_vowel)
            for name in statement.features
        ]
    others = (
        statement.classes.everything if exact else statement.focus | (0 if statement.kind == SWAP else statement.made)
    )
    return [
        pattern_text(views, sides, _focus_text(statement, focus, others & ~focus), is_vowel, exact)
        for focus, sides in _cases(statement)
    ]


def _focus_text(statement: Statement, members: int, others: int) -> str:
    if statement.kind == INSERT:
        return ""
    others |= statement.spared | statement.classes.everything & ~statement.major_class
    return statement.in_role(covering(statement.views, members, others))


def _cases(statement: Statement) -> Iterator[tuple[int, Sides]]:
    """The foci and contexts that together make up where it applies."""
    cases = [(statement.focus, statement.sides)]
    if statement.kind == AGREE:
        by_source = grouped(statement.results, lambda pair: pair[1])
        groups = grouped(by_source, lambda source: bits(old for old, _ in by_source[source]))
        cases = [(olds, with_first(statement.sides, statement.source, bits(own))) for olds, own in groups.items()]
    for focus, sides in cases:
        alike = [side for side, slots in sides.items() if slots and slots[0].same]
        for members in [1 << at for at in members_of(focus)] if alike else [focus]:
            if all(sides[side][0].members & members for side in alike):
                yield members, sides | {side: with_first(sides, side, members)[side] for side in alike}


def faithfulness(statement: Statement) -> tuple[str, str]:
    """The name and the definition of the constraint against its change."""
    if statement.kind in WHOLE_SEGMENTS:
        return WHOLE_SEGMENTS[statement.kind]
    return (
        (f"Ident({statement.topic})", f"ident {', '.join(statement.features)}")
        if statement.topic
        else ("Ident", "ident")
    )


def narrower(statement: Statement, at_edges: bool) -> dict[str, str]:
    """Faithfulness constraints that may keep the change in its place, from the most usual down."""
    (name, test), classes = faithfulness(statement), statement.classes
    if statement.kind == INSERT:
        found = {"Dep-Root": "dep in root", "Dep-Edge": "dep in [-root]"}
        return found | ({"Contiguity": "output contiguity in morpheme"} if at_edges else {})
    sets = [classes.vowels, classes.consonants, classes.having("sonorant", "-"), classes.having("nasal", "-")]
    sets += [slot.members & classes.everything for slots in statement.sides.values() for slot in slots[:1]]
    sets += [classes.having(own, value) for own in statement.features[:1] for value in "+-"]
    sets += [statement.focus, statement.made]
    texts = (classes.text(own) for own in sets if own in classes.numbers and own != classes.everything)
    places = IN_MORPHEMES | (AT_EDGES if at_edges and statement.kind != SWAP else {})
    places |= {own: f"in {own}" for own in texts}
    plain = {"Ident": "ident"} if name.startswith("Ident(") else {}
    plain |= {"No-Skipping": "input contiguity in morpheme"} if at_edges and statement.kind == DELETE else {}
    return plain | {f"{name}-{where}": f"{test} {own}" for where, own in places.items()}
