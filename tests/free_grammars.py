"""Small random grammars whose GEN changes, deletes, inserts and swaps freely, and may build syllables and feet."""

import random
from functools import partial

import graphot
from graphot.gen.unbuilt import Unbuilt

HEAD = "class V = a i u\nclass C = t d k g n\nfeatures from ipa\n"
FAITHFULNESS = ["Max : max", "Dep : dep", "Ident : ident", "IdVoi : ident voice", "MaxV : max V", "Lin : linearity"]
SEGMENTAL = ["Agree : [αvoice -sonorant] [-αvoice -sonorant]", "Hiatus : V V", "Harmony : [αback] [-αback] on tier V"]
SYLLABIC = [
    "Onset : . nucleus",
    "NoCoda : coda",
    "IdOn : ident voice in onset",
    "Conj : both NoCoda and IdVoi in one segment",
]
METRICAL = [
    "Parse : [V unfooted]",
    'NonFin : ")" #',
    "AFL : align foot left counting V",
    "AFR : align foot right counting V",
]


class FreeGrammar:
    """Of four kinds by the seed: with syllables, with feet too, with two free levels, or with hidden syllables."""

    def __init__(self, seed):
        self.rng, kind = random.Random(seed), seed % 4
        edits = ["may change", "may delete", "may insert", *["may swap"] * (kind != 2)]
        steps = [*edits, "erase +", *["syllabify (C) V (C)"] * (kind != 2), *["foot"] * (kind == 1)]
        constraints = [*FAITHFULNESS, *SEGMENTAL, *SYLLABIC * (kind != 2), *METRICAL * (kind == 1)]
        blocks = {"gen UF => SF": steps, "constraints on UF => SF": [], "constraints on SF": []}
        for line in constraints:
            blocks["constraints on UF => SF" if line in FAITHFULNESS or "IdOn" in line else "constraints on SF"].append(
                line
            )
        if kind >= 2:
            blocks["gen SF => PF"] = ["may change voice", "may delete V"] if kind == 2 else ["erase ."]
            blocks["constraints on PF"] = ["Final : [+voice -sonorant] #"]
        if kind == 2:
            blocks["constraints on SF => PF"] = ["MaxPF : max", "IdPF : ident"]
        lines = (line for title, own in blocks.items() for line in (title, *(f"  {line}" for line in own)))
        self.text = "level UF\nlevel SF\n" + "level PF\n" * (kind >= 2) + HEAD + "\n".join(lines)
        self.grammar = graphot.parse(self.text)

    def word(self):
        segments = [self.rng.choice(choices) for choices in ("tdkgn", "aiu", "tdkgn", "aiudg")]
        return "".join(segments[:3]) + self.rng.choice(["", "+"]) + segments[3]

    def rankings(self):
        """A total order, tiers, weights that tie only by rounding, weights in strata, and the other mechanisms."""
        names, rng = self.grammar.constraints, self.rng
        yield graphot.Ranking.of({name: rng.random() for name in names})
        yield graphot.Ranking.of({name: rng.randrange(3) for name in names})
        yield graphot.Ranking.of({name: rng.choice([0.1, 0.2, 0.3]) for name in names}, decision="hg")
        strata = {name: rng.randrange(2) for name in names}
        yield graphot.Ranking.of({name: rng.choice([0.1, 0.2, 0.3]) for name in names}, strata, "hg")
        for decision in ("hg", "linear-ot", "exponential-hg"):
            yield graphot.Ranking.of({name: rng.uniform(-5, 30) for name in names}, decision=decision)

    def data(self, count):
        """Each word with one of its better candidates."""
        ranking = next(self.rankings())
        words = dict.fromkeys(self.word() for _ in range(count))
        return [
            (word, self.rng.choice(self.grammar.evaluate(word, ranking=ranking).best(4)).forms[-1]) for word in words
        ]


def searched(grammar, request):
    compiler = grammar.compiled.compiler(request)
    return Unbuilt(compiler, request, partial(compiler.lattice, request))
