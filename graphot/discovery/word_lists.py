"""From a list of words to a grammar of one level."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count

import numpy as np

from graphot.analysis.phonotactics import segments_of, tables_of
from graphot.compiled.grammar import CompiledGrammar
from graphot.compiled.ranking import starting_ranking
from graphot.discovery.classes import Classes, bits
from graphot.discovery.contexts import Views
from graphot.discovery.findings import KIND, Findings, grammar_of, settings_of
from graphot.discovery.gaps import SHORT, GapFinder
from graphot.discovery.given_rules import kept_lines
from graphot.discovery.patterns import name_of
from graphot.discovery.sounds import Chart, Sounds
from graphot.discovery.windows import Model, Run
from graphot.discovery.writing import data_lines, weight_lines
from graphot.engine.noise import generator
from graphot.formats.paradigms import Word
from graphot.formats.rule_file import block, word
from graphot.learning.results import Learner, Result
from graphot.learning.run import RunRecord
from graphot.model.data import Datum
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import Files
from graphot.model.selection import declared
from graphot.rules.chart import segments_in_class

UNSEEN_LENGTH, LONGER = 0.5, 0.3
"""The words that a length counts as beyond those it has; and how much rarer each further one is past the longest."""


def _sounds(words: Sequence[Word], chart: Chart, given: CompiledGrammar | None, files: Files) -> Sounds:
    if marked := next((own for own in words if {*own.form} & {*"ˈˌ"}), None):
        files.note(
            "Marks of stress are left out. To learn where it falls, write it as an accent on the vowel.", marked.place
        )
        words = [own._replace(form=own.form.replace("ˈ", "").replace("ˌ", "")) for own in words]
    if given is None:
        return Sounds(words, chart, files, counterparts=False)
    level, inventory = given.levels[0], given.levels[0].inventory
    chart = {
        own: {name: values.get(own, "0") for name, values in inventory.features.items()} for own in inventory.segments
    }

    def spaced(own: Word) -> Word:
        try:
            return own._replace(form=" ".join(inventory.segments[at] for at in segments_of(level, own.form)) or "∅")
        except DataError as error:
            raise own.error(error.message) from None

    return Sounds([spaced(own) for own in words], chart, files, counterparts=False, taken=given.written.classes)


def discover_phonotactics(
    words: Sequence[Word],
    chart: Chart,
    given: CompiledGrammar | None,
    tiers: Sequence[str] | None,
    most: int | None,
    name: str,
    seed: int,
    files: Files,
    progress: Callable[[float], None],
) -> RunRecord:
    if given and given.written.last:
        raise SettingsError(f"Forms alone take a `grammar` of one level, and {given.name} has {len(given.levels)}.")
    sounds = _sounds(words, chart, given, files)
    classes, tokens = Classes(sounds, complements=True), Counter[tuple[int, ...]]()
    for own, form in zip(words, sounds.forms, strict=True):
        tokens[form] += own.tokens  # type: ignore[assignment]
    heading = [f"% The phonotactics of {name}, as graphot discovered them."]
    heading += (
        [*kept_lines(given), "", *sounds.class_lines()]
        if given
        else [f"level Word [_]{' spaced' if sounds.spaced else ''}", "", *sounds.declarations()]
    )
    spec = grammar_of("\n".join(heading), name).written
    numbers = {segment: at for at, segment in enumerate(sounds.segments)}
    named = [
        bits(numbers[own] for own in segments_in_class(spec.levels[0].inventory, spec.classes, text))
        for text in tiers or ()
    ]
    if 0 in named:
        raise SettingsError(f"No segment is on the `tier` {(tiers or ())[named.index(0)]}.")
    tables = [own for own in tables_of(given.written) if not own.is_of_length] if given else []
    counts, rounds = np.array([*tokens.values()], float), count(1)
    if (counts != 1).any() and np.mean([*map(len, tokens)]) > SHORT:
        # A common word would pass for many, and whatever it lacks for a gap.
        files.note("Each different word counts once, however common it is.", Place(words[0].place.file))
        counts = np.ones(len(tokens))
    finder = GapFinder(classes, list(tokens), counts, tables, generator(seed))
    named = [own for own in dict.fromkeys(named) if own != classes.everything]
    model, (constraints, weights) = finder.grammar(
        None if tiers is None else named, most, lambda: progress(1 - 0.92 ** next(rounds))
    )
    patterns = [_pattern(classes, own) for own in constraints]
    names = [*model.windows.names, *_names(classes, patterns, declared(spec))]
    lengths, found = _lengths(model, weights, declared(spec)), dict(zip(names, weights.tolist(), strict=True))
    induced = sorted(zip(names[len(model.windows.names) :], patterns, strict=True), key=lambda pair: -found[pair[0]])
    lines = [*heading, *block("constraints", (f"{word(own)} : {test}" for own, test in induced))]
    lines += block(
        "% These give each length its share of the words.\nconstraints",
        (f"{own} : {test}" for own, (test, _) in lengths.items()),
    )
    lines += weight_lines(
        dict.fromkeys(declared(spec), 0.0)
        | dict(sorted(found.items(), key=lambda pair: -pair[1]))
        | {own: weight for own, (_, weight) in lengths.items()}
    )
    level = spec.levels[0]
    data = [
        Datum({0: (" " if level.spaced else "").join(sounds.segments[at] for at in form) or "∅"}, times)
        for form, times in tokens.items()
    ]
    grammar = grammar_of("\n".join([*lines, *data_lines(data), ""]), name).changed(data=tuple(data))
    rows = zip(names, weights.tolist(), model.observed.tolist(), _expected_without(model, weights), strict=True)
    details = Findings({}, len(data)).details() | {
        "tiers": list(dict.fromkeys(classes.text(own.tier) for own in constraints if own.tier != classes.everything)),
        "constraints": [
            dict(zip(("constraint", "weight", "observed", "expected"), row, strict=True))
            for row in sorted(rows, key=lambda row: -row[1])
        ],
    }
    return _run(grammar, details, seed)


def _pattern(classes: Classes, constraint: Run) -> str:
    """The edge of a word can only be at one end of a run."""
    members = [classes.all[own].members for own in constraint.classes]
    members[1:-1] = [own & classes.everything for own in members[1:-1]]
    texts = " ".join(map(classes.text, members))
    return texts if constraint.tier == classes.everything else f"{texts} on tier {classes.text(constraint.tier)}"


def _names(classes: Classes, patterns: Sequence[str], taken: Collection[str]) -> Iterator[str]:
    views, used = Views(classes, [], []), set(taken)
    for pattern in patterns:
        plain, tier = name_of(views, pattern), pattern.partition(" on tier ")[2]
        plain += f"/{name_of(views, tier)[1:]}" if tier not in ("", classes.sounds.vowel_class) else ""
        used.add(name := next(own for at in count(1) if (own := plain if at == 1 else f"{plain}-{at}") not in used))
        yield name


def _expected_without(model: Model, weights: np.ndarray) -> list[float]:
    """Roughly, each constraint's marks if it had no weight."""
    return (model.marks(model.expected(weights, model.sample.lengths)[1]) * np.exp(weights)).tolist()


def _lengths(model: Model, weights: np.ndarray, taken: Collection[str]) -> dict[str, tuple[str, float]]:
    """A constraint for each length up to the longest, and one for each further segment, with their weights."""
    counts, longest = model.sample.lengths + UNSEEN_LENGTH, len(model.sample.lengths) - 1
    logs = model.expected(weights, np.ones(longest + 1 + 20))[0]
    further = max(np.diff(logs[longest:]).max(), 0) - np.log(LONGER)
    rest = np.logaddexp.reduce(logs[longest + 1 :] - further * np.arange(1, 21)) - np.log(UNSEEN_LENGTH)
    prefix = next(
        own for at in count() if not any(name.startswith(own := "*Length" + "'" * at) for name in (*taken, ""))
    )
    found = {f"{prefix}-{n}": (f"length {n}", float(logs[n] - np.log(counts[n]) - rest)) for n in range(longest + 1)}
    return found | {f"{prefix}>{longest}": (f"length over {longest}", float(further))}


def _run(grammar: CompiledGrammar, details: dict[str, object], seed: int) -> RunRecord:
    settings = settings_of(grammar, seed)
    ranking = starting_ranking(grammar.written, settings, grammar.homes)
    learner = Learner(1, ranking.values, 0.0, True)
    return RunRecord(grammar, Result(KIND, settings, ranking, grammar.data, (), [learner], details))
