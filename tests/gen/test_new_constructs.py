"""The manual's account of how to add a construct is enough: these two exist nowhere else."""

from dataclasses import dataclass

import graphot
from graphot.model.constraints import Constraint, Home
from graphot.model.errors import Place
from graphot.model.faith import Faith
from graphot.model.steps import Step
from graphot.model.symbols import EDGE


@dataclass(frozen=True)
class Geminate(Step):
    times: int

    corresponds = True

    def build(self, sub_gen, alphabet):
        moves = [((symbol,), (symbol,), [], 0) for symbol in (*alphabet, EDGE)]
        for symbol in alphabet:
            moves += [((symbol,), *way, 0) for way in sub_gen.correspond([symbol], [symbol] * self.times)]
        return sub_gen.builder.explore(0, lambda state: moves, self.place)


class DepVowel(Faith):
    def violated_by(self, old, new, inventory):
        return old is None and new.text == "a"


def test_a_new_step_and_constraint_are_built_learned_from_and_cached_apart():
    plain = graphot.parse("level UF\nlevel SF\nsegments a t\ngen UF => SF\n  may delete t").using([("ta", "ta")])
    constraints = (Constraint("Dep(a)", Home(1, True), DepVowel()),)
    for times in (2, 3):
        gens = ((Geminate(Place("test"), times),),)
        grammar = graphot.Grammar(plain.compiled.changed(gens=gens, constraints=constraints))
        assert grammar.evaluate("ta", "t" + "a" * times).winners[0].violations == {"Dep(a)": times - 1}
        assert {path.forms[-1] for path in grammar.evaluate("ta").winners} == {"ta", "t" * times + "a"}
        assert grammar.fit().weights["Dep(a)"] > 0
        assert grammar.compiled.compiled_data().pack.columns["reach"].max() == times - 1
