"""Puts the statements of a rule file together into a Spec."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import PurePath
from typing import Any

from graphot import formats
from graphot.formats import companions
from graphot.formats.listing import rounded_marks
from graphot.model import limits
from graphot.model.constraints import Constraint, Home, matcher, sounds_faithful
from graphot.model.errors import DataError, GraphotError, LimitError, Place, RuleError, SettingsError, suggestion
from graphot.model.files import BUNDLED, Files
from graphot.model.levels import Level, find_level
from graphot.model.schedule import in_ranking
from graphot.model.selection import check_groups, declared, select
from graphot.model.settings import Settings
from graphot.model.spec import Assignment, Expectation, Order, Spec
from graphot.model.steps import Step
from graphot.model.symbols import MORPHEME_BREAK, WORD_BREAK, SymbolClass
from graphot.model.tiers import Tier
from graphot.rules import examples
from graphot.rules.constraints import Scale, read_constraints
from graphot.rules.extension import merged, on_base
from graphot.rules.formulas import formula
from graphot.rules.inventory import aliases_in, morpheme_classes, read_inventory
from graphot.rules.levels import read_continuum, read_levels
from graphot.rules.lexicon import read_lexicon
from graphot.rules.lines import RANKED_APART, Line, Statement, order_of, text_of, tokens_in
from graphot.rules.patterns import BUILT_IN, Scope
from graphot.rules.schedule import read_schedule
from graphot.rules.steps import is_serial, read_steps, rule_scale
from graphot.rules.structure import nuclei_of, with_structure
from graphot.rules.tiers import declared_tier, tier_classes, with_bearers


def load_spec(file: str, files: Files) -> Spec:
    """The grammar in a rule file or in another program's file."""
    return formats.read_grammar(files, file) or Loader(file, files).spec()


class Loader:
    def __init__(self, file: str, files: Files) -> None:
        self.file, self.files = file, files
        # Names alone in a block that gives no level. They are at home where they get their marks.
        self.homeless: set[Constraint] = set()
        self.statements = merged(file, files)
        self.base: Spec | None = next((s.parts[0] for s in self.all("base")), None)
        self.inventory = read_inventory(self.statements)
        self.continua = {str(s.parts[0]): read_continuum(s) for s in self.all("continuum")}
        self.levels = read_levels(self.statements, self.inventory, list(self.continua.values()), file)
        stated = {str(s.parts[0]): s for s in self.all("autosegments")}
        if len(stated) > limits.TIERS:
            raise LimitError(f"A grammar has at most {limits.TIERS} tiers.", Place(file))
        tiers = [(declared_tier(statement, self.inventory), statement) for statement in stated.values()]
        self.classes = BUILT_IN | {name: SymbolClass.of(*scale.bins) for name, scale in self.continua.items()}
        self.classes |= morpheme_classes(self.inventory) | tier_classes([tier for tier, _ in tiers])
        for statement in self.all("segment_class"):
            self.classes = self.classes | {str(statement.parts[0]): self._members(statement, statement.parts[1:])}
        self.scales = {str(statement.parts[0]): self._scale(statement) for statement in self.all("scale")}
        self.classes = {name: SymbolClass.union(scale.values()) for name, scale in self.scales.items()} | self.classes
        self.hierarchies: list[list[Constraint]] = []
        self._complete_inventory(tiers)
        for statement in self.all("inputs_of")[-1:]:
            posited = self._members(statement, statement.parts).texts(self.inventory.segments)
            self.levels = (replace(self.levels[0], posited=posited), *self.levels[1:])

    def _complete_inventory(self, tiers: list[tuple[Tier, Statement]]) -> None:
        """With what depends on the classes."""
        nuclei = nuclei_of(self.levels[0], self.classes)
        syllabified = any(line.step.data == "syllabify" for line in self.lines("gen"))
        syllabic = self.inventory.stress and not (syllabified or self.files.sealed or nuclei)
        vowels = self.classes.get("V", nuclei or SymbolClass(())).texts(self.inventory.segments)
        inventory = replace(self.inventory, syllabic_segments=syllabic, vowels=vowels)
        borne = (with_bearers(tier, s, self._members(s, s.parts[2].children), inventory) for tier, s in tiers)
        self.inventory = replace(inventory, tiers=tuple(borne))
        for at, (tier, statement) in enumerate(tiers):
            if any({*tier.values} & {*other.values} or tier.kind == other.kind != "feature" for other, _ in tiers[:at]):
                raise statement.line.error("There is a tier for these already. Give it all its values in one line.")
            spellings = (
                shape.spelling
                for own in self.inventory.tiers[at].shapes.values()
                for shape in own.values()
                if shape.roles
            )
            if clash := next((text for text in spellings if text in self.inventory.segments), None):
                raise statement.line.error(
                    f"'{clash}' is declared as a segment, but this tier makes it. Declare the bare one."
                )
        if not self.base:
            self.levels = tuple(replace(level, inventory=self.inventory) for level in self.levels)
        for statement in self.all("morphemes"):
            for token in tokens_in(statement.parts[1]):
                try:
                    symbols = list(self.inventory.split(token))
                except DataError as error:
                    raise statement.line.error(error.message, token) from None
                if {*symbols} & {MORPHEME_BREAK, WORD_BREAK}:
                    raise statement.line.error("Morphs are listed one by one, without their boundaries.", token)

    def _scale(self, statement: Statement) -> Scale:
        steps = {
            ",".join(map(text_of, tokens_in(step))): self._members(statement, step.children)
            for step in statement.parts[1:]
        }
        for (_, higher), (name, lower) in combinations(steps.items(), 2):
            if not (higher.roles or lower.roles) and (both := (higher & lower).texts()):
                raise statement.line.error(f"'{both[0]}' is on two steps of this scale, the second of which is {name}.")
        return steps

    def all(self, *kinds: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.kind in kinds]

    def _specific_last(self, *kinds: str) -> list[Statement]:
        return sorted(self.all(*kinds), key=lambda statement: bool(statement.within))

    def lines(self, kind: str) -> list[Line]:
        return [line for statement in self.all(kind) for line in statement.body]

    def spec(self) -> Spec:
        levels, derives = self.levels, bool(self.all(*RANKED_APART)) or is_serial(self.lines("gen"))
        constraints = tuple(self._constraints())
        kept = {id(constraint) for constraint in constraints}
        hierarchies = ([constraint for constraint in own if id(constraint) in kept] for own in self.hierarchies)
        fixed = tuple(Order(tuple((c.name,) for c in own), own[0].place) for own in hierarchies if own)
        spec = Spec(
            PurePath(self.file.removeprefix(BUNDLED)).stem,
            levels,
            constraints,
            attributes={str(s.parts[0]): tuple(map(str, s.parts[1:])) for s in self.all("attribute")},
            inputs=tuple(examples.read_inputs(self.lines("inputs"), levels[0])),
            restore=next((int(s.parts[0]) for s in reversed(self.all("restore"))), None),
            ranks=tuple(order_of(s.parts[0], s.line.place, s.within) for s in self.all("rank")),
            fixed=fixed
            + tuple(order_of(s.parts[0], s.line.place, s.within) for s in self.all("fix"))
            + tuple(
                order for s in self.all("apriori") for order in companions.read_apriori(self.files, self._beside(s))
            ),
            strata=next((order_of(s.parts[0], s.line.place) for s in reversed(self.all("strata"))), None),
            starts=tuple(a for s in self._specific_last("start_at", "start_from") for a in self._assignments(s)),
            plasticities=tuple(a for s in self._specific_last("plasticity", "freeze") for a in self._assignments(s)),
            data=tuple(datum for s in self.all("data") for datum in examples.read_data(s, levels, self.files)),
            data_hint=" ".join(text_of(s.parts[0]) for s in self.all("data_wanted")),
            expectations=tuple(e for s in self.all("expect") for e in examples.read_expectations(s, levels, derives)),
            settings=self._settings(),
            classes=self.classes,
            short_names=(self.base.short_names if self.base else {})
            | {alias: name for _, alias, name in aliases_in(self.statements) if name not in self.inventory.segments},
        )
        spec = self._with_tableaus(spec) if self.all("tableau", "base") else self._with_gens(spec)
        self._check_aliases(spec)
        _check_names(spec, [order_of(s.parts[0], s.line.place) for s in self.all("expect") if s.parts[0]], self.files)
        spec = self._without_dropped(spec)
        return spec if spec.tableaus else with_structure(spec, self.files)

    def _check_aliases(self, spec: Spec) -> None:
        names = [constraint.name for constraint in spec.constraints]
        for statement, alias, target in aliases_in(self.statements):
            if target not in (*self.inventory.segments, *names):
                hint = suggestion(target, names)
                raise statement.line.error(f"'{target}' is not a segment or a constraint.{hint}", statement.parts[1])
            if alias in names and alias in spec.short_names:
                raise statement.line.error(f"'{alias}' is a constraint itself, so it cannot be an alias.")

    def _members(self, statement: Statement, members: list[Any]) -> SymbolClass:
        scope = Scope(Level("", kind="segments", inventory=self.inventory), self.classes, statement.line)
        return SymbolClass.union(map(scope.one, members))

    def _level(self, token: Any, line: Line) -> int:
        try:
            return find_level(self.levels, token)
        except SettingsError as error:
            raise line.error(error.message, token) from None

    def _mapping(self, first: Any, second: Any, line: Line) -> int:
        level = self._level(second, line)
        if self._level(first, line) != level - 1:
            raise line.error(f"{second} is not the level that is declared just after {first}.", second)
        return level

    def _constraints(self) -> Iterator[Constraint]:
        """A name that a later file defines again loses its earlier definition; within a file, definitions add up."""
        found: list[Constraint] = []
        defined = 0
        for statement in self.all("constraints"):
            first, second = statement.parts
            level = self._level(first, statement.line) if first else len(self.levels) - 1
            level = self._mapping(first, second, statement.line) if second else level
            for line in statement.body:
                above, below = (Scope(self.levels[max(i, 0)], self.classes, line) for i in (level - 1, level))
                new, is_hierarchy = read_constraints(above, below, level, bool(second) if first else None, self.scales)
                self.hierarchies += [new] if is_hierarchy else []
                if not first:
                    self.homeless.update(constraint for constraint in new if constraint.test is None)
                found += new
                if (defined := defined + sum(c.test is not None for c in new)) > limits.DEFINITIONS:
                    raise LimitError(f"A grammar defines at most {limits.DEFINITIONS:,} constraints.", line.place)
        files = {constraint.name: constraint.place and constraint.place.file for constraint in found}
        return (
            constraint for constraint in found if constraint.place and constraint.place.file == files[constraint.name]
        )

    def _with_gens(self, spec: Spec) -> Spec:
        gens: dict[int, tuple[Step, ...]] = {}
        for statement in self.all("gen"):
            level = self._mapping(statement.parts[0], statement.parts[1], statement.line)
            if level in gens:
                raise statement.line.error(
                    "There is a block for this sub-GEN already, with its levels in another case."
                )
            gens[level] = read_steps(statement.body, self.levels[level - 1], self.levels[level], self.classes)
        lexicon, marking = spec.lexicon, list[Constraint]()
        for level in range(1, len(self.levels)):
            if level not in gens:
                raise RuleError(
                    f"There is no 'gen {self.levels[level - 1].name} => {self.levels[level].name}'.", Place(self.file)
                )
            for step in gens[level]:
                marking += [Constraint(name, Home(level, True), None, place) for name, place in step.marks()]
                if step.looks_up:
                    lexicon = read_lexicon(
                        self.lines("lexicon"), self.levels[level - 1], self.levels[level], self.classes, self.files
                    )
                if step.reads_words and self.levels[level - 1].kind != "words":
                    raise RuleError("This works on a level of words.", step.place)
        if self.all("lexicon") and lexicon is spec.lexicon:
            raise self.all("lexicon")[0].line.error("No sub-GEN uses this lexicon: add 'look up' to one.")
        constraints = self._with_marking(spec, marking)
        spec = replace(
            spec,
            gens=tuple(gens[level] for level in sorted(gens)),
            constraints=constraints,
            lexicon=lexicon,
            rule_scale=rule_scale(self.lines("gen")),
        )
        return replace(spec, schedule=read_schedule(self.statements, spec, self._mapping))

    def _with_marking(self, spec: Spec, marking: list[Constraint]) -> tuple[Constraint, ...]:
        """The declared constraints, and then those that rules and rows give marks to on further levels."""
        firsts = {constraint.name: constraint.home for constraint in reversed(marking)}
        constraints = [
            replace(c, home=firsts.get(c.name, c.home)) if c in self.homeless else c for c in spec.constraints
        ]
        housed = {c.name for c in spec.constraints if c.test is None and c not in self.homeless}
        known = {(constraint.name, constraint.home.level) for constraint in constraints}
        for constraint in marking:
            if constraint.name in spec.short_names:
                message = f"Marks go to a constraint by its full name, which is '{spec.short_names[constraint.name]}'."
                raise RuleError(message, constraint.place)
            if constraint.name not in housed and (constraint.name, constraint.home.level) not in known:
                known.add((constraint.name, constraint.home.level))
                constraints.append(constraint)
        givers = [matcher(name) for name in {*firsts, *(c.name for c in constraints if c.test)}]
        for constraint in (c for c in spec.constraints if c.test is None and c.name not in firsts):
            if constraint.place and not any(giver.fullmatch(constraint.name) for giver in givers):
                message = f"'{constraint.name}' has no definition, and nothing gives it a mark."
                self.files.note(message + suggestion(constraint.name, firsts), constraint.place)
        return tuple(constraints)

    def _with_tableaus(self, spec: Spec) -> Spec:
        places = [s.line.place for s in self.all("gen")] + [c.place for c in spec.constraints if c.test and c.place]
        for statement in self.all(*RANKED_APART, "add"):
            raise statement.line.error("A derivation needs a 'gen' block, since each winner is an input again.")
        if places:
            raise RuleError(
                "A file with tableaus lists its candidates and marks, so it has no 'gen' or definitions.", places[0]
            )
        inherited = self.base.constraints if self.base else ()
        homes = {c.name: c.home for c in (*inherited, *spec.constraints) if c not in self.homeless}
        listed = [constraint.name for constraint in (*inherited, *spec.constraints)]
        tableaus, names, winners = examples.read_tableaus(self.all("tableau"), self.levels, listed, spec.short_names)
        shorts = {name: short for short, name in spec.short_names.items()}
        homes = {name: homes.get(name, Home(spec.last, sounds_faithful(name, shorts.get(name, "")))) for name in names}
        outputs: dict[str, tuple[str, ...]] = {}
        for datum in winners:
            outputs[datum.input] = (*outputs.get(datum.input, ()), datum.output)
        expected = {
            d.input: Expectation(d.input, outputs[d.input], "", d.place) for d in winners if spec.ranks or spec.starts
        }
        spec = replace(
            spec,
            tableaus=tableaus,
            constraints=tuple(map(Constraint, homes, homes.values(), strict=True)),
            data=spec.data or (*(self.base.data if self.base else ()), *winners),
            expectations=(*spec.expectations, *expected.values()),
        )
        spec = on_base(spec, self.base) if self.base else spec
        assert spec.tableaus is not None
        marks = rounded_marks(spec.tableaus.violations, Place(self.file), self.files)
        return replace(spec, tableaus=replace(spec.tableaus, violations=marks))

    def _without_dropped(self, spec: Spec) -> Spec:
        """What is dropped gives no marks, but may still be named in an inherited ranking."""
        dropped: list[str] = []
        for statement in self.all("drop"):
            for target in map(text_of, statement.parts[0].children):
                _check_group(spec, target, statement.line.place, self.files)
                if spec.schedule.parted(target)[1]:
                    raise statement.line.error("All strata have the same constraints. Rank it low in this one.")
                chosen = select(spec, target, declared(spec), statement.line.place)
                dropped += [target, *(spec.schedule.parted(name)[0] for name in chosen)]
        return replace(spec, dropped=tuple(dict.fromkeys(dropped)))

    def _assignments(self, statement: Statement) -> Iterator[Assignment]:
        line, first = statement.line, statement.parts[0]
        if statement.kind == "freeze":
            yield from (
                Assignment(in_ranking(text_of(name), statement.within), 0.0, line.place) for name in first.children
            )
        elif statement.kind == "start_from":
            values = formats.read_values(self.files, self._beside(statement))
            yield from (Assignment(name, value, line.place) for name, value in values.items())
        else:
            value = formula(statement.parts[1], text_of(first), line)
            yield Assignment(in_ranking(text_of(first), statement.within), value, line.place)

    def _beside(self, statement: Statement) -> str:
        return self.files.beside(statement.line.place.file, text_of(statement.parts[0]))

    def _settings(self) -> Settings:
        settings = self.base.settings if self.base else Settings()
        settings = settings.changed(gap=companions.GAP if self.all("apriori") else None)
        for statement in self.all("schedule")[-1:]:
            settings = settings.changed(schedule=companions.read_schedule(self.files, self._beside(statement)))
        for line in self.lines("settings"):
            name, value = line.parse("setting").children
            try:
                settings = settings.changed(**{str(name): str(value)})
            except GraphotError as error:
                raise line.error(error.message, name) from None
        return settings


def _check_group(spec: Spec, target: str, place: Place | None, files: Files) -> None:
    try:
        check_groups(spec, [target], place)
    except RuleError as error:
        files.refuse(error)


def _check_names(spec: Spec, orders: list[Order], files: Files) -> None:
    homes = declared(spec)
    for order in (*orders, *spec.ranks, *spec.fixed, *filter(None, [spec.strata])):
        for target in (target for tier in order.tiers for target in tier):
            select(spec, target, homes, order.place)
            _check_group(spec, target, order.place, files)
    for assignment in (*spec.starts, *spec.plasticities):
        select(spec, assignment.target, homes, assignment.place)
        _check_group(spec, assignment.target, assignment.place, files)
