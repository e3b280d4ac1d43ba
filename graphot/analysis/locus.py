"""Where learners put an alternation: in agreement, the lexicon, the phonology or the phonetics.

Learners who say the same things can differ in the mapping that makes the difference. An alternation is named in one of
two ways. By the pairs that show it: a mapping has a part in it if it treats the same material differently in two of
them. Or by its segments: a mapping has a part in it if it is where they come or go.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from graphot.gen.operators.morphology import Agree, LookUp
from graphot.graph.paths import Path
from graphot.learning.results import Learner
from graphot.learning.run import RunRecord
from graphot.lexicon.induction import is_affix
from graphot.model.data import Datum
from graphot.model.errors import SettingsError, suggestion
from graphot.model.spec import Spec
from graphot.model.words import read_word

NOWHERE = "nowhere"


class MappingChoice(NamedTuple):
    """What the mapping into `level` made of one word, morpheme or stretch of segments."""

    level: int
    source: str
    result: str


class Locus(NamedTuple):
    """A mapping, with the share of learners who put the alternation there and the share of their pairs in which they
    do. `choices` are the choices that did it, each with its share of those pairs, commonest first."""

    name: str
    level: str
    learners: float
    pairs: float
    choices: dict[str, float]


@dataclass(frozen=True, repr=False)
class Loci:
    """`analyses` has the share of the `learners` behind each combination of loci, such as "agreement + lexicon"."""

    loci: list[Locus]
    analyses: dict[str, float]
    learners: int
    pairs: int

    def __getitem__(self, name: str) -> Locus:
        """The locus with this name, or into this level."""
        return {key: locus for locus in self.loci for key in (locus.level, locus.name)}[name]

    def __repr__(self) -> str:
        return "\n".join(
            f"{x.name} (into {x.level}): {x.learners:.0%} of learners, {x.pairs:.0%} of pairs" for x in self.loci
        )


def locus_names(spec: Spec) -> dict[int, str]:
    """Of several mappings between levels of segments, the last is the phonetics."""
    names: dict[int, str] = {}
    for level in range(1, len(spec.levels)):
        above, below = (spec.levels[index].kind == "segments" for index in (level - 1, level))
        steps = {type(step) for step in spec.gens[level - 1]}
        if above:
            names[level] = "phonetics" if level == spec.last and "phonology" in names.values() else "phonology"
        elif below or LookUp in steps:
            names[level] = "lexicon"
        elif spec.levels[level].kind == "words":
            names[level] = "agreement" if Agree in steps else "morphology"
        else:
            names[level] = spec.levels[level].name
    counts = Counter(names.values())
    return {level: f"{name} ({spec.levels[level].name})" if counts[name] > 1 else name for level, name in names.items()}


def loci_of(
    run: RunRecord, forms: str | Iterable[str], where: Mapping[str, object] | None, segments: str | Iterable[str]
) -> Loci:
    """The loci of the pairs that have one of the `forms` and the values of `where`."""
    spec, data = run.grammar.spec, run.result.data
    chosen = set(range(len(data)))
    if forms := [forms] if isinstance(forms, str) else list(forms):
        chosen = {index for form in forms for index in run.data_with(form, SettingsError)}
    columns = list({name: None for datum in data for name in datum.extra})
    for name, value in (where or {}).items():
        if name not in columns:
            raise SettingsError(f"The run's data have no column '{name}'.{suggestion(name, columns)}")
        chosen = {index for index in chosen if data[index].extra.get(name) == str(value)}
    if not chosen:
        raise SettingsError("None of the run's pairs fits this choice.")
    inventory = spec.levels[-1].inventory
    texts = segments.replace(",", " ").split() if isinstance(segments, str) else segments
    wanted = {symbol.text for text in texts for symbol in inventory.split(spec.levels[-1].bare(text))}
    return _loci(spec, data, run.learners, sorted(chosen), wanted)


def _loci(
    spec: Spec, data: Sequence[Datum], learners: Sequence[Learner], chosen: Sequence[int], segments: Collection[str]
) -> Loci:
    """The loci of the `chosen` data. Only the pairs that a learner produces count, each as often as it occurs."""
    if spec.tableaus:
        raise SettingsError("Listed tableaus do not say how a candidate's forms are linked, so they have no loci.")
    if not segments and len(chosen) < 2:
        raise SettingsError("An alternation shows in two pairs or more. Choose more, or name its segments.")
    names, reader = locus_names(spec), _Reader(spec, segments)
    analyses: Counter[tuple[int, ...]] = Counter()
    pairs: Counter[int] = Counter()
    choices: Counter[MappingChoice] = Counter()
    total = 0.0
    for learner in learners:
        own = [index for index in chosen if index < len(learner.paths) and learner.produced[index]]
        if len(own) < (1 if segments else 2):
            continue
        paths = [learner.paths[index] for index in own]
        found = list(map(reader.with_segments, paths)) if segments else reader.contrasting(paths)
        analyses[tuple(sorted({choice.level for made in found for choice in made}))] += 1
        for index, made in zip(own, found, strict=True):
            total += data[index].count
            pairs.update(dict.fromkeys({choice.level for choice in made}, data[index].count))
            choices.update(dict.fromkeys(made, data[index].count))
    if not (counted := analyses.total()):
        raise SettingsError("No learner of the run produces enough of these pairs to show where she puts them.")
    loci = [
        Locus(
            name,
            spec.levels[level].name,
            sum(count for levels, count in analyses.items() if level in levels) / counted,
            pairs[level] / total,
            {f"{c.source} → {c.result}": count / total for c, count in choices.most_common() if c.level == level},
        )
        for level, name in names.items()
    ]
    shares = {" + ".join(map(names.__getitem__, key)) or NOWHERE: n / counted for key, n in analyses.most_common()}
    return Loci(loci, shares, counted, len(chosen))


class _Reader:
    def __init__(self, spec: Spec, segments: Collection[str]) -> None:
        self.spec, self.segments = spec, segments
        self.choices, self.with_segments = cache(self._choices), cache(self._with_segments)
        self.count = cache(self._count)

    def _choices(self, path: Path) -> list[MappingChoice]:
        """A path notes its rules and morphs. What became of its words is read from its forms."""
        found = [
            MappingChoice(step.level, step.before, step.after)
            for step in path.steps
            if step.kind != "agreement" and step.after is not None
        ]
        for level, above, below in self._word_by_word(path):
            found += [MappingChoice(level, *words) for words in zip(above.split(", "), below.split(", "), strict=False)]
        return found

    def _word_by_word(self, path: Path) -> Iterator[tuple[int, str, str]]:
        for index in range(1, len(path.forms)):
            if path.levels[index - 1].kind == path.levels[index].kind == "words":
                yield self.spec.levels.index(path.levels[index]), path.forms[index - 1], path.forms[index]

    def contrasting(self, paths: Sequence[Path]) -> list[list[MappingChoice]]:
        """For each path, its choices that some other path made differently. Applying no rule is a choice too."""
        outcomes: dict[tuple[int, str], list[frozenset[str]]] = {}
        for path in paths:
            for key, results in _by_source(self.choices(path)).items():
                outcomes.setdefault(key, []).append(frozenset(results))
        varying = {
            (level, source)
            for (level, source), found in outcomes.items()
            if len(set(found)) > 1 or (len(found) < len(paths) and self.spec.levels[level - 1].kind == "segments")
        }
        return [[choice for choice in self.choices(path) if choice[:2] in varying] for path in paths]

    def _with_segments(self, path: Path) -> list[MappingChoice]:
        """Rules that add or remove the segments, morphs that have more of them than another of their morpheme, and
        dependents that take a value which their head does not have."""
        levels, found = self.spec.levels, []
        for choice in self.choices(path):
            level, source, result = choice
            if levels[level].kind != "segments":
                continue
            if levels[level - 1].kind == "segments":
                plain = self.count(level - 1, source)
            else:
                morphs = self.spec.lexicon.entries.get(source, ())
                optional = not morphs or is_affix(self.spec, source)
                plain = 0 if optional else min(self.count(level, morph) for morph in morphs)
            if self.count(level, result) != plain:
                found.append(choice)
        for level, above, below in self._word_by_word(path):
            if any(isinstance(step, Agree) for step in self.spec.gens[level - 1]):
                for old, new in zip(levels[level - 1].read(above), levels[level].read(below), strict=False):
                    if not new.is_boundary and _disagrees(new.text, old.text, old.roles):
                        found.append(MappingChoice(level, old.text, new.text))
        return found

    def _count(self, level: int, text: str) -> int:
        return sum(symbol.text in self.segments for symbol in self.spec.levels[level].read(text))


def _by_source(choices: Iterable[MappingChoice]) -> dict[tuple[int, str], set[str]]:
    results: dict[tuple[int, str], set[str]] = {}
    for level, source, result in choices:
        results.setdefault((level, source), set()).add(result)
    return results


def _disagrees(word: str, source: str, head: Sequence[str]) -> bool:
    return any("=".join(feature) not in head for feature in {*read_word(word).selected} - {*read_word(source).selected})
