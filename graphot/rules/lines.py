"""Cuts a rule file into statements and their indented lines, and parses each line."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from graphot.model import limits
from graphot.model.cache import cache_folder
from graphot.model.errors import LimitError, Place, RuleError, suggestion
from graphot.model.files import Files, normal
from graphot.model.schedule import in_ranking
from graphot.model.spec import Order

BLOCKS = ("features", "gen", "constraints", "tableau", "lexicon", "inputs", "data", "expect", "settings")
RANKED_APART = ("stratum", "cophonology")
"""The statements whose indented lines are statements too, which hold for them alone."""

_STARTS = ["statement", "order", "step", "row", "datum", "constraint", "source", "setting", "pattern"]
_OF_STRATA = {
    "add": "add",
    "rank": "rank",
    "fix": "fix",
    "start_at": "start",
    "plasticity": "plasticity",
    "freeze": "freeze",
}
_CODE = re.compile(r'(?:"[^"]*"|[^%])*')
_BRACKET = re.compile(r'"[^"]*"|[][(){}]')
# What a word processor or a web page leaves in a text, unseen. Joiners are kept: some scripts spell with them.
_UNSEEN = {
    **dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000), " "),
}
_UNQUOTED = re.compile(r'("[^"\n]*")|[^"]+')

# What a terminal is, in words. Keywords and punctuation speak for themselves.
_MEANINGS = {
    "_TO": "'=>'",
    "_ARROW": "'->'",
    "_OVER": "'>>'",
    "_COLON": "' : '",
    "_FROM": "'from'",
    "_IN": "'in'",
    "_ON_TIER": "'on tier'",
    "WORD": "a segment or a class",
    "MEMBER": "a segment",
    "SEGMENT": "a segment",
    "_AND": "'and'",
    "_WITH": "'with'",
    "BETWEEN": "'between base and reduplicant' (or word)",
    "_AT_MOST": "', at most'",
    "DOMAIN": "'in one segment' (or syllable, or word)",
    **dict.fromkeys(("FORM", "SOURCE"), "a form"),
    "REST": "a morph or a name",
    "VALUE": "a value",
    "SIDE": "'left' or 'right'",
    "KIND": "'segments', 'names', 'words' or 'wholes'",
    "CYCLIC": "'cyclic'",
    "NO_STRESS": "'without secondary stress' (or main)",
    "MANNER": "'freely' or 'without removal'",
    "BRACKETS": "brackets such as /_/",
    "RELATION": "a comparison",
    "$END": "the end of the line",
    **dict.fromkeys(("LABEL", "TITLE", "CONJUNCT", "ITEM", "NAME", "MORPHEME"), "a name"),
    **dict.fromkeys(("COUNT", "NUMBER", "UNSIGNED"), "a number"),
}
_TYPICAL = (
    (
        "step",
        r"^(?!may|must).*(->|→)",
        "A rule begins with 'may' if it is optional and with 'must' if it is obligatory.",
    ),
    ("step", r"^(link|unlink|spread|fuse|split|move)\b", "This is a free choice, so the line begins with 'may'."),
    ("step", r"^(may|must) (copy|redupl)|^redupl", "Name the reduplicant as it is typed in forms: 'copy RED'."),
    ("statement", r"^tier\b", "A tier names its autosegments and their bearers: 'tier tone = H L on V'."),
    ("step", r"^(serial|gradual|one (change|step|op))", "A serial sub-GEN has the line 'one change at a time'."),
    ("statement", r"^one change", "This line belongs in a 'gen' block, and is indented."),
    (
        "statement",
        r"^(stratum|cophonology)\b",
        "This takes one name, as in 'stratum Stem' or 'stratum Stem cyclic'. Its 'rank' lines are indented below it.",
    ),
    ("statement", r"^scale\b", "A scale has its steps from the top down: 'scale Sonority = a > i u > m n'."),
    (
        "constraint",
        r":\s*anchor\b",
        "An anchor names an edge: 'anchor left', or 'anchor root right with syllable right'.",
    ),
    (
        "step",
        r"^may (change|delete|insert|swap|fuse|split|spread|link|unlink)\b.*/",
        "For a change in a context, write a rule: 'may t -> ∅ / _ #'.",
    ),
    ("step", r"^(may|must)\s*(->|→)", "Write ∅ for nothing."),
    ("step", r"(->|→)[^:]*/[^_]*$", "A rule's context needs a '_' where the change happens."),
    ("step", r"(->|→)\s*($|/|:)", "Write ∅ for nothing."),
    ("step", r"^(may|must)\b[^:]*( > |=>|⇒)", "A rule's arrow is '->'."),
    ("constraint", r":\s*\*", "A definition is the pattern that earns a mark, without a '*' before it."),
    ("statement", r"^(gen|constraints)\b.*(->|→)", "Levels are joined by '=>'."),
    ("statement", r"^(#|//|;)", "A comment begins with '%'."),
    ("statement", r"^(may|must)\b", "A rule belongs in a 'gen' block, and is indented."),
    ("statement", r"^(start|plasticity)\b[^=]*\S=", "Put spaces around the '='."),
)


@cache
def _parser() -> Lark:
    parts = ((files("graphot.rules") / name).read_text("utf-8") for name in ("syntax.lark", "lexicon.lark"))
    folder = cache_folder("syntax")
    return Lark("\n".join(parts), parser="lalr", start=_STARTS, cache=str(folder / "parser") if folder else False)


@dataclass(frozen=True)
class Line:
    """`code` is the line without its comment, and with its indentation, so that columns are those of the file."""

    code: str
    place: Place
    files: Files = field(default_factory=Files, compare=False)

    def parse(self, start: str) -> Any:
        depth = 0
        for found in _BRACKET.findall(self.code) if start in ("step", "constraint", "statement", "pattern") else ():
            depth = max(depth + (found in "([{") - (found in ")]}"), 0)
            if depth > limits.NESTING:
                raise LimitError(f"Brackets are nested more than {limits.NESTING} deep.", self.place)
        try:
            return _parser().parse(self.code, start=start)
        except UnexpectedInput as error:
            raise self._explained(error, start) from None

    @cached_property
    def step(self) -> Any:
        """The line parsed as one of a `gen` block."""
        return self.parse("step")

    def error(self, message: str, at: Any = None) -> RuleError:
        """An error with its caret under a token, or under the first token of a tree."""
        while at is not None and not isinstance(at, Token):
            at = next((child for child in at.children if child is not None), None)
        return RuleError(message, self.place._replace(column=(at is not None and at.column) or self._indent + 1))

    def refuse(self, message: str, at: Any = None) -> None:
        """Raise `error`, unless the line is a stored one."""
        self.files.refuse(self.error(message, at))

    def note(self, message: str) -> None:
        self.files.note(message, self.place)

    @property
    def _indent(self) -> int:
        return len(self.code) - len(self.code.lstrip())

    def _explained(self, error: UnexpectedInput, start: str) -> RuleError:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        column = len(self.code) + 1 if ended else error.column
        expected: Iterable[str] = error.allowed if isinstance(error, UnexpectedCharacters) else error.accepts or ()  # type: ignore[attr-defined]
        literal = {t.name: t.pattern.value for t in _parser().terminals if t.pattern.type == "str"}
        options = sorted(
            {_MEANINGS.get(name) or f"'{literal[name]}'" for name in expected if name in _MEANINGS | literal}
        )
        found = (self.code[column - 1 :].split() or [""])[0]
        hint = suggestion(found, [literal[name] for name in expected if literal.get(name, "").isalpha()])
        code = self.code.strip()[:500]
        typical = (text for where, sign, text in _TYPICAL if where == start and re.search(sign, code))
        wanted = " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
        unclosed = [pair for pair in ("()", "[]", "{}") if code.count(pair[0]) > code.count(pair[1])]
        if start == "statement" and column == self._indent + 1:
            advice = "It is indented, but no block is open." if self._indent else "The lines of a block are indented."
            general = f"'{found}' does not begin a statement.{hint or ' ' + advice}"
        elif found[:1] == '"' and code.count('"') % 2:
            general = "This quotation mark is never closed."
        elif unclosed and unclosed[0][1] in {literal.get(name) for name in expected}:
            general = f"A '{unclosed[0][0]}' has no '{unclosed[0][1]}'."
        elif ended:
            general = f"The line stops short: it needs {wanted}."
        else:
            general = f"'{found}' does not fit here.{hint or f' There should be {wanted}.'}"
        return RuleError(next(typical, general), self.place._replace(column=column))


@dataclass
class Statement:
    kind: str
    parts: list[Any]
    line: Line
    body: list[Line] = field(default_factory=list)
    within: str = ""
    """The stratum or cophonology whose block it is in."""


def statements(files: Files, file: str) -> list[Statement]:
    found: list[Statement] = []
    block = ""
    text = _UNQUOTED.sub(lambda match: match[1] or match[0].translate(_UNSEEN), files.text(file))
    for number, written in enumerate(textwrap.dedent(text).split("\n"), 1):
        place = Place(file, number, 0, written)
        if len(written) > limits.LINE_LENGTH:
            raise LimitError(f"The line is past the limit of {limits.LINE_LENGTH:,} characters.", place)
        line = Line(_CODE.match(written)[0].rstrip(), place, files)  # type: ignore[index]
        if not line.code:
            continue
        if line.code[0].isspace() and found and found[-1].kind in BLOCKS:
            found[-1].body.append(line)
        else:
            within = block if line.code[0].isspace() else ""
            if within and ">>" in line.code and line.code.split()[0] not in ("rank", "fix", "strata", "expect"):
                raise line.error(f"A ranking for {within} begins with 'rank'.")
            tree = line.parse("statement")
            if within and tree.data not in _OF_STRATA:
                raise line.error(
                    f"GEN and the constraints are stated once. Only {', '.join(_OF_STRATA.values())} can stand here."
                )
            found.append(Statement(str(tree.data), tree.children, line, within=within))
            block = str(tree.children[0]) if tree.data in RANKED_APART else within
    return found


def text_of(token: Token) -> str:
    return token[1:-1].replace('""', '"') if token.type == "QUOTED" else str(token).strip()


def tokens_in(*parts: Any) -> list[Token]:
    return list(Tree("", list(parts)).scan_values(lambda value: value is not None))


def order_of(tree: Any, place: Place | None, within: str = "") -> Order:
    tiers = (tuple(in_ranking(text_of(name), within) for name in tier.children) for tier in tree.children)
    return Order(tuple(tiers), place)


def read_order(text: str, source: str) -> Order:
    """An order such as `A >> B, C` that was given outside a rule file."""
    line = Line(normal(text).strip(), Place(source, 0, 0, normal(text).strip()))
    return order_of(line.parse("order"), line.place)
