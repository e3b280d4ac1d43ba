"""Gives the names in patterns their meaning: segments, classes, feature bundles and α-variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import reduce
from itertools import product
from math import prod
from operator import and_
from typing import Any

from lark import Token, Tree

from graphot.model import limits
from graphot.model.errors import LimitError, suggestion
from graphot.model.inventory import longest_match
from graphot.model.levels import Level
from graphot.model.symbols import (
    AFFIX_ROLES,
    ANY_SEGMENT,
    BRACKET_ROLES,
    EDGE,
    EMPTY,
    END_ROLES,
    FOOT_ROLES,
    MORPHEME_ROLES,
    POSITIONS,
    STRESS_ROLES,
    UNSYLLABIFIED,
    Chain,
    Either,
    Kind,
    Maybe,
    Pattern,
    SymbolClass,
)
from graphot.rules.lines import Line, text_of

ROLES = (*POSITIONS, UNSYLLABIFIED, *END_ROLES, *FOOT_ROLES, *STRESS_ROLES, *MORPHEME_ROLES)
BUILT_IN = {
    "segment": ANY_SEGMENT,
    "phrase-edge": SymbolClass.of(EDGE.text),
    "unstressed": SymbolClass((Kind(lacking=("stressed",)),)),
    **{role: SymbolClass((Kind(having=(role,)),)) for role in ROLES},
    **{role: SymbolClass((Kind(("(", ")"), (role,)),)) for role in BRACKET_ROLES},
}
CATEGORIES = ("phrase", "word", "syllable", "morpheme")
_MINUS = "-−–"
_SIGN = re.compile("[-−–+]|[-−–]?[αβγδ]")
_VALUE = re.compile(r"([-−–]?)([αβγδ])(.+)|([-+0−–])(.+)|(.+)=(.+)")


@dataclass(frozen=True)
class Scope:
    """What the names on one line mean. `variables` gives α, β, γ and δ their values."""

    level: Level
    classes: dict[str, SymbolClass]
    line: Line
    variables: dict[str, str] = field(default_factory=dict)

    def assignments(self, *trees: Any) -> Iterator[Scope]:
        """One scope for each way to give values to the variables in these trees."""
        ranges: dict[str, list[str]] = {}
        for bundle in (found for tree in trees if isinstance(tree, Tree) for found in tree.find_data("bundle")):
            for token in conditions(bundle):
                if (match := _VALUE.fullmatch(token)) and match[2] and token not in self.classes:
                    ranges.setdefault(match[2], sorted(set(self.feature(match[3], token).values())))
        if prod(map(len, ranges.values())) * len(self.line.code) > limits.RULE_EXPANSIONS:
            raise LimitError("These variables have too many combinations of values.", self.line.place)
        for values in product(*ranges.values()):
            yield replace(self, variables=dict(zip(ranges, values, strict=True)))

    def feature(self, name: str, token: Token) -> dict[str, str]:
        features = self.level.inventory.features
        if name not in features:
            hint = suggestion(name, features) if features else " Add a 'features' chart, or 'features from ipa'."
            raise self.line.error(f"There is no feature '{name}'.{hint}", token)
        return features[name]

    def pattern(self, tree: Any) -> Pattern:
        return Chain() if tree is None else Chain(tuple(self.items(tree)))

    def items(self, tree: Any) -> list[Pattern]:
        """The parts of a pattern, one after the other."""
        if isinstance(tree, Token):
            return list(self._word(tree))
        if tree.data == "pattern":
            if sum(part.data in ("optional", "repeat") for part in tree.iter_subtrees()) > limits.OPTIONAL_PARTS:
                raise LimitError(
                    f"A pattern has at most {limits.OPTIONAL_PARTS} optional or repeated parts.", self.line.place
                )
            return [item for child in tree.children for item in self.items(child)]
        if tree.data == "bundle":
            return [self._bundle(tree)]
        if tree.data == "optional":
            return [Maybe(self.pattern(tree.children[0]))]
        if tree.data == "repeat":
            *others, last = self.items(tree.children[0]) or [Chain()]
            return [*others, Maybe(last, repeated=True)]
        options = [self.items(option) for option in (tree.children if tree.children[1:] else tree.children[0].children)]
        if all(len(option) == 1 and isinstance(option[0], SymbolClass) for option in options):
            return [SymbolClass.union(option[0] for option in options)]  # type: ignore[misc]
        return [Either(tuple(Chain(tuple(option)) for option in options))]

    def string(self, tree: Any) -> tuple[SymbolClass, ...]:
        """A pattern of a fixed length."""
        items = self.items(tree)
        if not all(isinstance(item, SymbolClass) for item in items):
            raise self.line.error("Only segments and classes can stand here, with no optional or repeated parts.", tree)
        return tuple(items)  # type: ignore[arg-type]

    def one(self, tree: Any) -> SymbolClass:
        """A single class; any segment if none is written."""
        classes = (ANY_SEGMENT,) if tree is None else self.string(tree)
        if len(classes) != 1:
            raise self.line.error("One class should stand here. Write {a b} for either of two segments.", tree)
        return classes[0]

    def within(self, what: Any, where: Any) -> SymbolClass:
        """A class in a position, as in `C in root`. Either may be left out."""
        return reduce(and_, [self.one(tree) for tree in (what, where) if tree is not None] or [ANY_SEGMENT])

    def features_in(self, names: Any, where: Any) -> tuple[SymbolClass, tuple[str, ...]]:
        """The segments and features that `voice, place in C` speaks of. A class in their place means all features."""
        tokens = names.children if names else []
        known = {*self.level.inventory.features, *(tier.name for tier in self.level.inventory.tiers)}
        if len(tokens) == 1 and tokens[0] in self.classes and tokens[0] not in known:
            return self.within(tokens[0], where), ()
        for token in (token for token in tokens if token not in known):
            self.feature(token, token)
        return self.one(where), tuple(dict.fromkeys(map(str, tokens)))

    def _word(self, token: Token) -> Iterator[SymbolClass]:
        text, spellings = text_of(token), self.level.inventory.literals
        classes = {} if token.type == "QUOTED" else self.classes
        if text in classes and (
            self.level.kind == "segments" or text not in AFFIX_ROLES or classes[text] != BUILT_IN[text]
        ):
            yield classes[text]
        elif self.level.kind != "segments":
            yield from () if text == EMPTY else (_literal(self.level.canonical(text) if text not in "+#" else text),)
        else:
            names = (name for name in classes if name not in BUILT_IN)
            pieces = [text] if text in spellings else longest_match([*spellings, *names, EMPTY]).findall(text)
            if token.type != "QUOTED" and len(pieces) > 3:
                self._check_not_a_name(token, pieces[0] in classes)
            for piece in pieces:
                if piece in classes:
                    yield classes[piece]
                elif piece in spellings:
                    yield _literal(*spellings[piece])
                elif piece not in (EMPTY, "Ø", "0", " "):
                    hint = " Put a space before the colon." if piece == ":" else suggestion(text, self.classes)
                    if text in CATEGORIES:
                        hint = " It is a category, for 'align' and 'anchor'. A pattern has the boundaries + # and ."
                    what = f"'{text}' is" if piece == text else f"'{text}' is not a class, and '{piece}' is"
                    raise self.line.error(f"{what} not a known segment or class.{hint}", token)

    def _check_not_a_name(self, token: Token, after_class: bool) -> None:
        """A mistaken name must not pass for a string of segments, as 'Coda' would for C o d a."""
        names = {name.lower(): name for name in self.classes}
        names = {feature.lower(): f"[+{feature}]" for feature in self.level.inventory.features} | names
        near = get_close_matches(token.lower(), names, 1, 0.85)
        if near or (after_class and re.fullmatch("[A-Z][a-z]+", token)):
            hint = f" Did you mean '{names[near[0]]}'?" if near else suggestion(token, self.classes)
            raise self.line.error(f"There is no class '{token}'.{hint} If it spells segments, space them out.", token)

    def _bundle(self, tree: Tree[Token]) -> SymbolClass:
        first, *rest = conditions(tree)
        known = (*self.classes, *self.level.inventory.literals)
        if first.type == "QUOTED" or not first.startswith("^") or first in known or not (first[1:] or rest):
            return reduce(and_, map(self._condition, (first, *rest)))
        found = reduce(and_, map(self._condition, [first.update(value=first[1:]), *rest] if first[1:] else rest))
        if found.roles:
            raise self.line.error("^ goes before features and classes, and not before roles.", first)
        segments = self.level.inventory.segments
        return SymbolClass.of(*(segment for segment in segments if segment not in found.texts(segments)))

    def values(self, token: Token) -> tuple[str, set[str | None]] | None:
        """The feature that a part of a bundle is about, and the values that it allows."""
        features = self.level.inventory.features
        owners = [name for name, values in features.items() if token in values.values()]
        if len(owners) == 1 and token.type != "QUOTED" and token[1:] and token not in self.classes:
            return owners[0], {str(token)}
        match = _VALUE.fullmatch(token)
        if (
            not match
            or token.type == "QUOTED"
            or token in self.classes
            or (match[5] in self.classes and match[5] not in features)
        ):
            return None
        name = match[3] or match[5] or match[6]
        present: set[str | None] = set(self.feature(name, token).values())
        if match[2]:
            if match[2] not in self.variables:
                raise self.line.error("A variable cannot stand here.", token)
            value = self.variables[match[2]]
            return name, present - {value} if match[1] else {value}
        value = match[7] or match[4].replace("−", "-").replace("–", "-")
        if value not in {*present, "+", "-", "0"}:
            raise self.line.error(
                f"No segment has the value '{value}' for {name}.{suggestion(value, map(str, present))}", token
            )
        return name, {None if value == "0" else value}

    def _condition(self, token: Token) -> SymbolClass:
        segments = self.level.inventory.segments
        if found := self.values(token):
            values = self.level.inventory.features[found[0]]
            return SymbolClass.of(*(segment for segment in segments if values.get(segment) in found[1]))
        if token[0] in _MINUS and token[1:] in self.classes:
            excluded = self.classes[token[1:]]
            if excluded.roles and excluded == SymbolClass.having(*(r for kind in excluded.kinds for r in kind.having)):
                return SymbolClass((Kind(lacking=tuple(sorted(excluded.roles))),))
            if excluded.roles:
                raise self.line.error("A minus sign goes before a role, or before a class that has no roles.", token)
            members = excluded.texts(segments)
            return SymbolClass.of(*(segment for segment in segments if segment not in members))
        if token[0] == "+" and token[1:] in self.classes:
            return self.classes[token[1:]]
        if token in self.level.inventory.features and token not in self.classes:
            raise self.line.error(f"A feature needs a value: +{token} or -{token}.", token)
        return self.one(token)


def _literal(text: str, roles: tuple[str, ...] = ()) -> SymbolClass:
    """The edges of a form count as word and syllable boundaries."""
    return SymbolClass((Kind((text, EDGE.text) if text in ("#", ".") else (text,), roles),))


def conditions(bundle: Any) -> list[Token]:
    """The parts of a bundle, where a sign or a variable may stand apart from its feature, as in [α back]."""
    tokens: list[Token] = []
    for token in bundle.children:
        apart = tokens and _SIGN.fullmatch(tokens[-1]) and token.type == "WORD"
        tokens.append(tokens[-1].update(value=tokens.pop() + token) if apart else token)
    return tokens
