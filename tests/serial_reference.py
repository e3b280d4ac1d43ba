"""Strata and Harmonic Serialism on plain strings, by brute force. It shares no code with graphot."""

import math
import random
import re
from collections import Counter
from itertools import product

VOWELS, CONSONANTS = "ai", "ptk"
PATTERNS = ["V V", "C C", "C #", "V #", "t i", "# V", "k", "a", "p V", "V t V", "i C", "# k"]


class Toy:
    """A random grammar of deletion, insertion and change, with a few constraints on neighbours."""

    def __init__(self, seed, patterns=3, inserts=True):
        rng = self.rng = random.Random(seed)
        self.deletable = "".join(rng.sample(VOWELS + CONSONANTS, rng.randint(1, 3)))
        self.inserted = rng.choice(["", "i", "t"]) if inserts else ""
        self.changes = rng.sample([("t", "k"), ("k", "t"), ("a", "i"), ("p", "t"), ("i", "a")], rng.randint(1, 2))
        self.patterns = rng.sample(PATTERNS, patterns)
        self.names = [f"M{number}" for number in range(patterns)] + ["Max", "Ident"] + ["Dep"] * len(self.inserted)

    def text(self, serial, more=""):
        gen = ["one change at a time"] if serial else []
        gen += [f"may {old} -> {new}" for old, new in self.changes]
        gen += [f"may {old} -> ∅" for old in self.deletable] + [f"may ∅ -> {new}" for new in self.inserted]
        constraints = [f"M{number} : {pattern}" for number, pattern in enumerate(self.patterns)]
        constraints += ["Max : max", "Ident : ident", "Dep : dep"][: 2 + len(self.inserted)]
        lines = ["level UF |_|", "level SF /_/", "class V = a i", "class C = p t k", "gen UF => SF"]
        lines += ["  erase +", *(f"  {line}" for line in gen), "constraints", *(f"  {line}" for line in constraints)]
        return "\n".join([*lines, more])

    def word(self, longest=4):
        return "".join(self.rng.choices(VOWELS + CONSONANTS, k=self.rng.randint(2, longest)))

    def order(self):
        return self.rng.sample(self.names, len(self.names))

    def candidates(self, form, serial):
        """Each as its output, its marks and its number of changes."""
        gap = [("", None)] + [(new, "Dep") for new in self.inserted]
        slots = [gap]
        for old in form:
            own = [(old, None)] + [(new, "Ident") for source, new in self.changes if source == old]
            slots += [own + [("", "Max")] * (old in self.deletable), gap]
        faithful = [slot[0] for slot in slots]
        single = ([*faithful[:at], other, *faithful[at + 1 :]] for at, slot in enumerate(slots) for other in slot[1:])
        for choice in [faithful, *single] if serial else product(*slots):
            output, marks = "".join(text for text, _ in choice), Counter(name for _, name in choice if name)
            changes = marks.total()
            for number, pattern in enumerate(self.patterns):
                expression = pattern.replace(" ", "").replace("V", "[ai]").replace("C", "[ptk]")
                marks[f"M{number}"] = len(re.findall(f"(?={expression})", f"#{output}#"))
            yield output, marks, changes


def by_order(order):
    """Gives the chance of each of some candidates' marks: equal for those that are best."""

    def chances(profiles):
        costs = [[marks[name] for name in order] for marks in profiles]
        return [(cost == min(costs)) / costs.count(min(costs)) for cost in costs]

    return chances


def by_weights(weights, maxent=False):
    def chances(profiles):
        costs = [sum(weights[name] * times for name, times in marks.items()) for marks in profiles]
        masses = [math.exp(min(costs) - cost) if maxent else cost == min(costs) for cost in costs]
        return [mass / sum(masses) for mass in masses]

    return chances


def derived(candidates, start, chances, serial):
    """The probability of each output. One change at a time, what is under way is pushed on until none is left."""
    going, ended, steps = Counter({start: 1.0}), Counter(), {}
    while sum(going.values()) > 1e-13:
        going, current = Counter(), going
        for form, mass in current.items():
            if form not in steps:
                rows = list(candidates(form))
                steps[form] = list(zip(rows, chances([marks for _, marks, _ in rows]), strict=True))
            for (output, _, changes), chance in steps[form]:
                if chance:
                    (going if serial and changes else ended)[output] += mass * chance
    return ended


def cycled(toy, cycles, serial):
    """Each cycle is a suffix and the `chances` that it is evaluated by."""
    forms = Counter({"": 1.0})
    for suffix, chances in cycles:
        forms, stems = Counter(), forms
        for stem, mass in stems.items():
            for output, chance in derived(
                lambda form: toy.candidates(form, serial), stem + suffix, chances, serial
            ).items():
                forms[output] += mass * chance
    return forms


def footings(form):
    """The forms with one foot more or less. A form is a tuple of 's' and feet, and a foot a string of stresses."""
    yield form, 0
    feet = [at for at, part in enumerate(form) if part != "s"]

    def with_main(parts, main):
        return tuple(part.replace("1", "2").replace("2", "1" if at == main else "2") for at, part in enumerate(parts))

    for at, part in enumerate(form):
        if part == "s":
            for foot in ("2", "20", "02")[: 3 if form[at : at + 2] == ("s", "s") else 1]:
                built = (*form[:at], foot, *form[at + len(foot) :])
                yield from [(built, 1)] * bool(feet)
                yield with_main(built, at), 1
        else:
            if "1" not in part or len(feet) == 1:
                yield (*form[:at], *"s" * len(part), *form[at + 1 :]), 1
            if "1" not in part:
                yield with_main(form, at), 1


def footed(form):
    return "".join(p if p == "s" else "(" + "".join("s" + digit.strip("0") for digit in p) + ")" for p in form)


def syllabifications(text):
    """The forms with one (C)V(C) syllable that is new, extended or removed. Strays are capitals, and dots part all."""
    letters = text.replace(".", "")

    def places(form):
        found = []
        for part in form.split("."):
            peak = next((at for at, letter in enumerate(part) if letter in VOWELS), None)
            found += ["stray" if peak is None else (at > peak) - (at < peak) for at in range(len(part))]
        return found

    def parses(rest, after_strays=False):
        if not rest:
            yield []
        for size in range(1, len(rest) + 1):
            if re.fullmatch("[ptk]?[ai][ptk]?", rest[:size]):
                yield from ([rest[:size], *parts] for parts in parses(rest[size:]))
            if not after_strays:
                yield from ([rest[:size].upper(), *parts] for parts in parses(rest[size:], True))

    def spans(parts):
        starts = [sum(map(len, parts[:at])) for at in range(len(parts))]
        return [range(start, start + len(part)) for start, part in zip(starts, parts, strict=True) if part.islower()]

    before = places(text)
    for parts in parses(letters.lower()):
        after = places(".".join(parts))
        built = sum(any(before[at] != after[at] for at in span) for span in spans(parts))
        fates = [{after[at] == "stray" for at in span} for span in spans(text.split("."))]
        if all(len(fate) == 1 for fate in fates) and built + fates.count({True}) <= 1:
            yield ".".join(parts)
