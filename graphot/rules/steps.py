"""Reads the lines of a `gen` block. Each kind of line in syntax.lark has a reader here, under its name there."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from lark import Token

from graphot.gen.operators.copying import Copy
from graphot.gen.operators.editing import Edit, Erase
from graphot.gen.operators.listing import ListedMappings
from graphot.gen.operators.morphemes import MoveAffix
from graphot.gen.operators.morphology import Agree, Linearize, LookUp
from graphot.gen.operators.prosody import Foot, Syllabify
from graphot.gen.operators.rewriting import Rewrite
from graphot.model import limits
from graphot.model.errors import DataError, LimitError, RuleError, suggestion
from graphot.model.levels import Level
from graphot.model.marks import DECIMALS, exact, finest_scale, scale_of
from graphot.model.steps import Marks, Step
from graphot.model.symbols import (
    ANY_SEGMENT,
    BOUNDARIES,
    Chain,
    Maybe,
    Pattern,
    Symbol,
    SymbolClass,
    classes_in,
    is_of_morphemes,
)
from graphot.rules.changes import read_rules
from graphot.rules.lines import Line, text_of, tokens_in
from graphot.rules.patterns import ROLES, Scope
from graphot.rules.tiers import tier_step

ROOM_FOR_SUMS = 100
_FRACTION = re.compile(r'(?P<count>-?\d{0,7}\.\d+)\s+(?P<name>"[^"]+"|[^"]+)')
_NUMBER_FIRST = re.compile(r"[-+−]?(?:[.,]?\d[\d.,/]*(?:[eE][-+]?\d+)?|[¼½¾⅓⅔])\s*[x×*]?\s+\S")
_ERASABLE = (*BOUNDARIES, "secondary", "stressed")

Reader = Callable[[list[Any], "Sides"], Step | None]
READERS: dict[str, Reader] = {}


class Sides(NamedTuple):
    """What the names in a line mean in the forms that it `reads` and `writes`, and the level `above` its sub-GEN.

    That is `serial` if it makes one change at a time.
    """

    line: Line
    reads: Scope
    writes: Scope
    above: Level
    serial: bool


def is_serial(lines: Sequence[Line]) -> bool:
    return any(line.step.data == "serially" for line in lines)


def reads(kind: str) -> Callable[[Reader], Reader]:
    return lambda reader: READERS.setdefault(kind, reader)


def read_steps(lines: Sequence[Line], above: Level, below: Level, classes: dict[str, SymbolClass]) -> tuple[Step, ...]:
    """Neighbouring lines of one kind make one step, unless `then` parts them. Only the first reads the upper level.

    Those that have their own turn make one step of each kind, wherever they stand.
    """
    steps: list[Step] = []
    apart: list[Step] = []
    joinable, changes, serial = False, 0, is_serial(lines)
    for line in (line for line in lines if line.step.data != "serially"):
        first = not steps or (joinable and len(steps) == 1 and isinstance(steps[0], Rewrite))
        scopes = Scope(above if first else below, classes, line), Scope(below, classes, line)
        step = READERS[line.step.data](line.step.children, Sides(line, *scopes, above, serial))
        if step and step.has_own_turn:
            apart = [known.joined(step) or known for known in apart] + [step][any(k.joined(step) for k in apart) :]
            continue
        if step and (changes := changes + step.size) > (most := 2 * limits.RULE_EXPANSIONS):
            raise LimitError(f"The rules of this sub-GEN stand for more than {most:,} changes.", line.place)
        if step and joinable and (joined := steps[-1].joined(step)):
            steps[-1] = joined
        elif step:
            steps.append(step)
        joinable = step is not None
        if len(steps) > limits.GEN_STEPS:
            raise LimitError(f"A sub-GEN has at most {limits.GEN_STEPS} steps.", line.place)
    for step in steps:
        if isinstance(step, Rewrite) and not (step.rules or step.deduced):
            raise Line(step.place.text, step.place).error("Rules should follow this line.")
    cut = max((at + 1 for at, step in enumerate(steps) if step.rewrites_whole), default=0)
    for step in apart:
        if step.reads_forms and (cut or above.kind != "segments"):
            raise RuleError("This needs the morphemes of a level of segments. Put it in the next sub-GEN.", step.place)
    return *steps[:cut], *apart, *steps[cut:]


def rule_scale(lines: Sequence[Line]) -> int:
    """The parts of a mark that the rules and rows of some sub-GENs need."""
    marks = [
        (abs(times), line)
        for line in lines
        for own in line.step.find_data("marks")
        for _, times in read_marks(own, line)
    ]
    scale = scale_of(times for times, _ in marks)
    if (
        too_many := next((line for times, line in marks if scale > finest_scale(max(times, 1) * ROOM_FOR_SUMS)), None)
        if scale > 1
        else None
    ):
        raise LimitError("The rules' marks have too many digits together. Round them.", too_many.place)
    return scale


def read_marks(tree: Any, line: Line) -> Marks:
    marks: dict[str, float] = {}
    for times, label in (mark.children for mark in (tree.children if tree else ())):
        name, count = text_of(label), float(times or 1)
        fraction = not times and label.type != "QUOTED" and line.files.reading.fractions and _FRACTION.fullmatch(name)
        if fraction:
            name, count = fraction["name"].strip('"'), float(fraction["count"])
            if exact(count) != count:
                raise line.error(f"A number of marks has at most {DECIMALS} decimals.", label)
        elif label.type != "QUOTED" and _NUMBER_FIRST.match(name):
            line.refuse("Marks are counted as in 2 or 0.5. If this is all a name, put it in quotes.", label)
        marks[name] = exact(marks.get(name, 0) + count)
        if abs(marks[name]) > limits.MARKS:
            raise LimitError(f"That is past the limit of {limits.MARKS:,} marks.", line.place.pointing_at(label))
    return tuple(marks.items())


def canonical(level: Level, token: Any, line: Line, spelled: Callable[[Level, str], str] = Level.canonical) -> str:
    try:
        return spelled(level, text_of(token))
    except DataError as error:
        arrow = "->" in token or "→" in token
        raise line.error("Forms are joined by '=>'." if arrow else error.message, token) from None
    except LimitError as error:
        raise LimitError(error.message, line.place) from None


@reads("listed")
def _listed(parts: list[Any], sides: Sides) -> Step:
    (_, source, *results, marks), line = parts, sides.line
    if sides.above.kind == "segments" and source.startswith(("may ", "must ")):
        raise RuleError(
            "A rule's arrow is '->'. '=>' joins whole forms.", line.place.pointing_at("⇒" if "⇒" in line.code else "=>")
        )
    if len(results) != 1:
        raise line.error("A listed mapping has one form on each side of '=>'.")
    forms = canonical(sides.above, source, line), canonical(sides.writes.level, results[0], line)
    return ListedMappings(line.place, ((*forms, read_marks(marks, line), line.place),))


@reads("rule")
def _rule(parts: list[Any], sides: Sides) -> Step:
    return Rewrite(
        sides.line.place, read_rules(parts[:4], read_marks(parts[4], sides.line), sides.reads, sides.writes.level)
    )


reads("deduced")(lambda parts, sides: Rewrite(sides.line.place, deduced=True))
reads("anchors")(lambda parts, sides: Rewrite(sides.line.place, (), _among(parts, BOUNDARIES, sides.line)))
reads("erase")(lambda parts, sides: Erase(sides.line.place, _among(parts, _ERASABLE, sides.line)))
reads("agree")(lambda parts, sides: Agree(sides.line.place, null=not parts[0]))
reads("linearize")(lambda parts, sides: Linearize(sides.line.place))
reads("look_up")(lambda parts, sides: LookUp(sides.line.place))
reads("then")(lambda parts, sides: None)
reads("swap")(lambda parts, sides: Edit(sides.line.place, swap=_chosen(parts[1], sides)))
reads("split")(lambda parts, sides: Edit(sides.line.place, split=_chosen(parts[1], sides)))


@reads("change")
def _change(parts: list[Any], sides: Sides) -> Step:
    scope, features = _free(sides).features_in(*parts[1:])
    if tier := next((tier for tier in sides.writes.level.inventory.tiers if tier.name in features), None):
        raise sides.line.error(
            f"The tier {tier.name} changes by 'may spread', 'link', 'unlink', 'insert' and 'delete'."
        )
    return Edit(sides.line.place, changes=((scope, features),), singly=sides.serial)


@reads("delete")
def _delete(parts: list[Any], sides: Sides) -> Step:
    return _on_tier(parts[1], sides, "delete") or Edit(sides.line.place, delete=_chosen(parts[1], sides))


@reads("fuse")
def _fuse(parts: list[Any], sides: Sides) -> Step:
    return _on_tier(parts[1], sides, "fuse") or Edit(sides.line.place, fuse=_chosen(parts[1], sides))


@reads("insert")
def _insert(parts: list[Any], sides: Sides) -> Step:
    if step := _on_tier(parts[1], sides, "insert"):
        if parts[2]:
            raise sides.line.error("One autosegment may be inserted for each bearer, so this takes no bound.", parts[2])
        return step
    chosen = _chosen(parts[1], sides)
    if chosen.roles - {*ROLES}:
        raise sides.line.error("A segment is inserted bare. 'may insert' on a tier gives it autosegments.", parts[1])
    if not 1 <= (bound := int(parts[2] or 1)) <= limits.INSERTIONS:
        raise sides.line.error(f"The bound is from 1 to {limits.INSERTIONS} segments in each gap.", parts[2])
    return Edit(sides.line.place, insert=chosen.texts(sides.writes.level.inventory.segments), per_gap=bound)


def _on_tier(tree: Any, sides: Sides, change: str) -> Step | None:
    """A bundle here is a class of segments, even if it names a value that is on a tier."""
    bare = tree and all(isinstance(part, Token) for part in tree.children)
    return tier_step(tree, _free(sides), change) if bare else None


@reads("associate")
def _associate(parts: list[Any], sides: Sides) -> Step:
    _, verb, what, direction = parts
    if direction and verb != "spread":
        raise sides.line.error("Only spreading has a direction.", direction)
    ways = [way for way in ("leftwards", "rightwards") if way.startswith(direction or "")]
    if not (step := tier_step(what, _free(sides), *(ways if verb == "spread" else [str(verb)]))):
        message = f"'{verb}' takes a tier or its autosegments, as a line such as 'tier tone = H L on V' declares them."
        raise sides.line.error(message, what)
    return step


@reads("move")
def _move(parts: list[Any], sides: Sides) -> Step:
    if not is_of_morphemes(scope := _chosen(parts[1], sides)):
        message = "'move' takes a class of morphemes, such as prefix or one that a 'morphemes' line lists."
        raise sides.line.error(message, parts[1])
    return MoveAffix(sides.line.place, scope)


@reads("copy")
def _copy(parts: list[Any], sides: Sides) -> Step:
    if clash := next((name for name in parts[0].children if name in sides.writes.level.inventory.spellings), None):
        raise sides.line.error(f"'{clash}' is a segment. Name the reduplicant otherwise, as in 'copy RED'.", clash)
    return Copy(sides.line.place)


def _free(sides: Sides) -> Scope:
    """The scope of a free change, once it is seen to be one."""
    line, (mood, *words) = sides.line, tokens_in(sides.line.step)
    if mood == "must" or {sides.reads.level.kind, sides.writes.level.kind} != {"segments"}:
        verb = line.code.split()[1]
        raise line.error(f"'{verb}' is a free choice among segments: it takes 'may', on a level of segments.")
    if colon := next((word for word in words if word.startswith(":")), None):
        raise line.error("Free changes take no marks here: constraints such as 'Max : max' count them.", colon)
    return sides.writes


def _chosen(tree: Any, sides: Sides) -> SymbolClass:
    scope, line = _free(sides), sides.line
    chosen = ANY_SEGMENT if tree is None else SymbolClass.union(c for part in tree.children for c in scope.string(part))
    texts = chosen.texts(scope.level.inventory.segments)
    if not texts or any(Symbol(text).is_boundary for text in texts):
        raise line.error(f"'{line.step.data}' takes one or more segments. A rule can change boundaries.", tree)
    return chosen


def _among(tokens: list[Any], allowed: Sequence[str], line: Line) -> tuple[str, ...]:
    for token in tokens:
        if token not in allowed:
            raise line.error(f"Only {' '.join(allowed)} can stand here.{suggestion(token, allowed)}", token)
    return tuple(map(str, tokens))


@reads("foot")
def _foot(parts: list[Any], sides: Sides) -> Step:
    digits = "12" if not parts[0] else "2" if "main" in parts[0] else "1"
    return Foot(sides.line.place, digits, **_manner(parts[1], sides))


def _manner(token: Any, sides: Sides) -> dict[str, bool]:
    if token and not sides.serial:
        raise sides.line.error("This is for a sub-GEN that has the line 'one change at a time'.", token)
    return {"gradual": sides.serial and "freely" not in (token or ""), "removal": "removal" not in (token or "")}


@reads("syllabify")
def _syllabify(parts: list[Any], sides: Sides) -> Step:
    template, maximal, scope = parts[0], bool(parts[1]), sides.writes
    items = scope.items(template)
    required = [(index, item) for index, item in enumerate(items) if isinstance(item, SymbolClass)]
    vowels = scope.classes.get("V", SymbolClass.of("V"))
    nuclei = required if len(required) == 1 else [(index, item) for index, item in required if item == vowels]
    if len(nuclei) != 1:
        raise scope.line.error(
            "The nucleus is the template's only obligatory part, or else the class V, once.", template
        )
    ((at, nucleus),) = nuclei
    segments = scope.level.inventory.segments

    def prolongs(item: Pattern) -> bool:
        texts = {text for found in classes_in(item) for text in found.texts(segments)}
        return isinstance(item, Maybe) and texts <= {*nucleus.texts(segments)} < {*segments}

    offglides = tuple(takewhile(prolongs, items[at + 1 :]))
    onset, coda = Chain(tuple(items[:at])), Chain(tuple(items[at + 1 + len(offglides) :]))
    return Syllabify(scope.line.place, onset, nucleus, coda, maximal, Chain(offglides), **_manner(parts[2], sides))
