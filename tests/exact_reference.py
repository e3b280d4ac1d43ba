"""Seeded random grammars, and answers about them that come from listing every candidate and trying every ranking."""

import random
from itertools import permutations, product

import numpy as np
from scipy.optimize import linprog

import graphot
from graphot.graph.paths import read_paths

NAMES = "PQRST"
INPUTS = ("ab", "ba", "aa", "b")


class Toy:
    """Three levels with optional rules between them. Some have a fixed ranking, some strata, and many have ties."""

    def __init__(self, seed, strata=True):
        self.rng = rng = random.Random(seed)
        first, second = (
            rng.sample(["a -> b", "b -> a", "a -> ∅ / _ #", "b -> a / # _", "∅ -> a / b _"], 2),
            rng.sample(["a -> b / _ #", "b -> a", "b -> ∅ / a _", "a -> b / _ a"], 2),
        )
        patterns = rng.sample(["a", "b", "a b", "b a", "a a", "# b", "a #", "b #"], 3)
        marks = [rng.choice(["P", "Q", "P, Q", "2 P", "2 Q"]) for _ in range(2)] + rng.sample("PQ", 2)
        rng.shuffle(marks)
        self.fixed = [tuple(rng.sample(NAMES, 2))] if seed % 3 == 1 else []
        self.top = rng.sample(NAMES, 2) if seed % 4 == 2 and strata and not self.fixed else []
        self.text = "\n".join(
            [
                "level UF |_|\nlevel SF /_/\nlevel PF [_]\nsegments a b\ngen UF => SF",
                *(f"  may {rule} : {mark}" for rule, mark in zip(first, marks[:2], strict=True)),
                "gen SF => PF",
                *(f"  may {rule} : {mark}" for rule, mark in zip(second, marks[2:], strict=True)),
                f"constraints on SF\n  R : {patterns[0]}\nconstraints on PF\n  S : {patterns[1]}\n  T : {patterns[2]}",
                *(f"fix {higher} >> {lower}" for higher, lower in self.fixed),
                f"strata {', '.join(self.top)} >> all" if self.top else "",
            ]
        )
        self.grammar = graphot.parse(self.text)
        self.candidates = {}
        for form in INPUTS:
            lattice = self.grammar.compiled.lattice(self.grammar.compiled.request(form))
            self.candidates[form] = list(read_paths(lattice, lattice.paths(), self.grammar.compiled.written.levels))
        self.rankings = [
            order
            for order in permutations(NAMES)
            if all(order.index(a) < order.index(b) for a, b in self.fixed)
            and set(order[: len(self.top)]) == {*self.top}
        ]
        self.winners = {order: {form: self._winners(form, order) for form in INPUTS} for order in self.rankings}

    def _winners(self, form, order):
        best = min(profile(path, order) for path in self.candidates[form])
        return [path for path in self.candidates[form] if profile(path, order) == best]

    def data(self):
        """What some ranking says, with an output changed in every other data set."""
        winners = self.winners[self.rng.choice(self.rankings)]
        data = [(form, output) for form in self.rng.sample(INPUTS, 3) for output in sorted(outputs(winners[form]))]
        if self.rng.random() < 0.5:
            data[0] = data[0][0], self.rng.choice(self.candidates[data[0][0]]).forms[-1]
        return list(dict.fromkeys(data))

    def analyses(self, data, among=None):
        """The rankings behind each list of profiles under which the data's outputs, and no others, win."""
        found = {}
        for order, winners in self.winners.items():
            said = {form: outputs(paths) for form, paths in winners.items()}
            if all(out in said[form] <= {o for f, o in among or data if f == form} for form, out in data):
                found.setdefault(tuple(profile(winners[form][0]) for form, _ in data), []).append(order)
        return found

    def weighted(self, forms, choices, negative):
        """Those of the lists of profiles that some weights make win, by one linear program over all candidates."""
        for profiles in product(*choices):
            rows = [np.subtract(profile({a: 1}), profile({b: 1})) for a, b in self.fixed]
            for form, winner in zip(forms, profiles, strict=True):
                rows += [np.subtract(rival, winner) for rival in set(map(profile, self.candidates[form])) - {winner}]
            bounds = (None if negative else 1, None)
            if not rows or linprog(np.zeros(len(NAMES)), -np.array(rows), -np.ones(len(rows)), bounds=bounds).success:
                yield profiles


def profile(path, order=NAMES):
    return tuple(getattr(path, "violations", path).get(name, 0) for name in order)


def outputs(paths):
    return frozenset(path.forms[-1] for path in paths)
