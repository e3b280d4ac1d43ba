"""Derivations of seeded random grammars, against brute force."""

import math
import random
import re
from collections import Counter
from itertools import permutations, product

import pytest
from serial_reference import Toy, by_order, by_weights, cycled, derived, footed, footings, syllabifications

import graphot

STRATA = "morphemes Word\nstratum Stem {}\nstratum Word"


def spelled(chances):
    return {form or "∅": chance for form, chance in chances.items()}


def values_of(order, stratum=""):
    return {name + stratum: 100.0 - place for place, name in enumerate(order)}


def agrees(derivation, expected):
    return derivation.outputs == pytest.approx(spelled(expected), abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_serial_winners_under_rankings_and_weights(seed):
    toy = Toy(seed, 4)
    grammar = graphot.parse(toy.text(True))
    for _ in range(6):
        word, order, weights = toy.word(7), toy.order(), {name: toy.rng.randint(1, 4) for name in toy.names}
        derivation = grammar.evaluate(word, ranking=values_of(order), noise=0)
        expected = cycled(toy, [(word, by_order(order))], True)
        assert agrees(derivation, expected) and {path.forms[-1] for path in derivation.winners} == {*spelled(expected)}
        # A change costs something, so no circle of ties can gain length.
        weights |= {"Dep": 4.5} if toy.inserted else {}
        weighted = grammar.evaluate(word, ranking=weights, decision="hg", noise=0)
        assert agrees(weighted, cycled(toy, [(word, by_weights(weights))], True))


@pytest.mark.parametrize("seed", range(12))
def test_serial_maxent_sums_all_derivations(seed):
    toy = Toy(seed, 4, inserts=False)
    word, weights = toy.word(5), {name: toy.rng.uniform(0, 3) for name in toy.names}
    derivation = graphot.parse(toy.text(True)).evaluate(word, ranking=weights, decision="maxent")
    expected = cycled(toy, [(word, by_weights(weights, True))], True)
    assert agrees(derivation, expected) and not derivation.caveats()
    assert derivation.winners[0].forms[-1] == (expected.most_common(1)[0][0] or "∅")


@pytest.mark.parametrize(("seed", "serial", "cyclic"), list(product(range(6), (False, True), ("", "cyclic"))))
def test_strata_and_cycles(seed, serial, cyclic):
    toy = Toy(seed, inserts=serial)
    grammar = graphot.parse(toy.text(serial, STRATA.format(cyclic)))
    for _ in range(4):
        (root, inner, outer), stem, word = (toy.word(2) for _ in range(3)), toy.order(), toy.order()
        ranking = values_of(stem, " (Stem)") | values_of(word, " (Word)")
        first = [(root, by_order(stem)), (inner, by_order(stem))] if cyclic else [(root + inner, by_order(stem))]
        derivation = grammar.evaluate(f"{root}+{inner}+{outer}{{Word}}", ranking=ranking, noise=0)
        assert agrees(derivation, cycled(toy, [*first, (outer, by_order(word))], serial))
        parallel = grammar.evaluate(f"{root}+{inner}", ranking=ranking, strata="parallel", noise=0)
        assert agrees(parallel, cycled(toy, [(root + inner, by_order(word))], False))


@pytest.mark.parametrize("seed", range(6))
def test_stratal_maxent(seed):
    toy = Toy(seed, inserts=False)
    stem, word = ({name: toy.rng.uniform(0, 3) for name in toy.names} for _ in range(2))
    weights = {f"{name} (Stem)": stem[name] for name in stem} | {f"{name} (Word)": word[name] for name in word}
    grammar, root = graphot.parse(toy.text(False, STRATA.format(""))), toy.word(3)
    derivation = grammar.evaluate(root + "+ta{Word}", ranking=weights, decision="maxent")
    assert agrees(derivation, cycled(toy, [(root, by_weights(stem, True)), ("ta", by_weights(word, True))], False))


def languages(toy, words, serial, strata):
    """The outputs under every ranking of every stratum."""
    orders = list(permutations(toy.names))
    found = set()
    for chosen in product(orders, repeat=strata):
        cycles = ([(word if not at else "", by_order(order)) for at, order in enumerate(chosen)] for word in words)
        found.add(tuple(" ~ ".join(sorted(spelled(cycled(toy, own, serial)))) for own in cycles))
    return found


@pytest.mark.parametrize(("seed", "serial"), [(seed, seed < 10) for seed in range(16)])
def test_typology_and_solve(seed, serial):
    toy = Toy(seed, 3 if serial else 2, inserts=serial and seed % 3 == 0)
    words = sorted({toy.word(4 if serial else 3) for _ in range(3)})
    grammar = graphot.parse(toy.text(serial, "" if serial else STRATA.format("")))
    expected, typology = languages(toy, words, serial, 1 if serial else 2), grammar.typology(words)
    assert {tuple(language.outputs.values()) for language in typology} == expected
    for language in typology[:5]:
        winners = (grammar.evaluate(word, ranking=language.ranking).winners for word in words)
        assert [" ~ ".join(sorted(path.forms[-1] for path in own)) for own in winners] == [*language.outputs.values()]
    apart = {split for outputs in expected for split in product(*(text.split(" ~ ") for text in outputs))}
    assert {tuple(language.outputs.values()) for language in grammar.typology(words, ties="apart")} == apart

    mixtures = sorted(product(*map(set, zip(*expected, strict=True))))
    for outputs in toy.rng.sample(mixtures, min(len(mixtures), 12)):
        data = [(word, form) for word, text in zip(words, outputs, strict=True) for form in text.split(" ~ ")]
        solution = grammar.using(data).solve()
        assert bool(solution) == (outputs in expected)
        if solution:
            assert [path.forms for path in solution[0].paths] == data
            assert all(grammar.why_not(*datum, ranking=solution[0].ranking).outcome != "loses" for datum in data)
        else:
            places = sorted({words.index(datum.input) for datum in solution.conflict})

            def fits(places, outputs=outputs):
                return any(all(language[at] == outputs[at] for at in places) for language in expected)

            assert not fits(places) and all(fits(set(places) - {at}) for at in places)


@pytest.mark.parametrize("seed", range(6))
def test_noise_holds_for_a_whole_derivation(seed):
    toy = Toy(seed, 2, inserts=False)
    word = toy.word(5)
    expected = Counter()
    for order in (orders := list(permutations(toy.names))):
        expected.update({form: n / len(orders) for form, n in cycled(toy, [(word, by_order(order))], True).items()})
    assert graphot.parse(toy.text(True)).distribution(word) == pytest.approx(spelled(expected), abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_fit_is_at_the_maximum_of_the_likelihood(seed):
    toy = Toy(seed, inserts=False)
    weights = {name: toy.rng.uniform(0, 3) for name in toy.names}

    def chances(word, weights):
        return spelled(cycled(toy, [(word, by_weights(weights, True))], True))

    data = [
        (word, form, 1_000 * n) for word in {toy.word() for _ in range(4)} for form, n in chances(word, weights).items()
    ]
    fit = graphot.parse(toy.text(True)).using(data).fit(sd=math.inf)
    assert fit.probabilities == pytest.approx([chances(word, fit.weights)[form] for word, form, _ in data], abs=1e-7)
    assert fit.probabilities == pytest.approx([count / 1_000 for *_, count in data], abs=2e-3)


FEET = """
level UF |_|
level SF /_/
segments s
gen UF => SF
  one change at a time
  foot
constraints
  Parse   : unfooted
  Trochee : stressed ")"
  Clash   : stressed stressed
  Final   : footed #
  Main-L  : align main-foot left
  AFR     : align foot right
"""


def foot_marks(form):
    stresses = "".join(form).replace("s", "0")
    starts = [sum(map(len, form[:at])) for at in range(len(form))]
    feet = [(start, part) for start, part in zip(starts, form, strict=True) if part != "s"]
    return {
        "Parse": form.count("s"),
        "Trochee": sum(part[-1] != "0" for _, part in feet),
        "Clash": len(re.findall("(?=[12][12])", stresses)),
        "Final": int(form[-1] != "s"),
        "Main-L": sum(start for start, part in feet if "1" in part),
        "AFR": sum(len(stresses) - start - len(part) for start, part in feet),
    }


@pytest.mark.parametrize("seed", range(8))
def test_feet_are_built_and_removed_one_by_one(seed):
    rng, grammar = random.Random(seed), graphot.parse(FEET)
    size, weights = 2 + seed % 4, {name: rng.uniform(0, 2) for name in grammar.constraints}

    def candidates(form):
        return ((output, foot_marks(output), changes) for output, changes in footings(form))

    expected = derived(candidates, ("s",) * size, by_weights(weights, True), True)
    found = grammar.evaluate("s" * size, ranking=weights, decision="maxent").outputs
    assert found == pytest.approx({footed(form): chance for form, chance in expected.items()}, abs=1e-9)


@pytest.mark.parametrize("word", ["pata", "atkip", "paitk", "tkaa"])
def test_syllables_are_built_and_removed_one_by_one(word):
    text = "level UF\nlevel SF\nclass V = a i\nclass C = p t k\ngen UF => SF\n  one change at a time\n"
    grammar = graphot.parse(text + "  syllabify (C) V (C)\nconstraints\n  Parse : unsyllabified\n  NoCoda : coda")

    def candidates(form):
        for output in syllabifications(form):
            codas = len(re.findall("[ai][ptk]", output))
            yield output, {"Parse": sum(map(str.isupper, output)), "NoCoda": codas}, output != form

    weights = {"Parse": 0.7, "NoCoda": 0.4}
    expected = derived(candidates, word.upper(), by_weights(weights, True), True)
    written = {re.sub("[A-Z]+", lambda run: f"⟨{run[0].lower()}⟩", form): n for form, n in expected.items()}
    assert grammar.evaluate(word, ranking=weights, decision="maxent").outputs == pytest.approx(written, abs=1e-9)
