"""The stress grammars against Praat, Apoussidou's (2007) tableaus, and the languages' stress rules."""

import re
from itertools import product

import numpy as np
import pytest

import graphot
from graphot.graph.paths import read_paths
from graphot.studies.stress import DEMOTION, LEARNERS
from graphot.studies.stress_languages import Languages, random_languages, read_languages

pytestmark = pytest.mark.slow

CREATE = (
    'Create metrics grammar: "Equal", "{}", "{extra}", "{extra}", "{extra}", "{}", "{heard}", "{extra}", "{codas}"\n'
)


def metrics(trochee="FtNonfinal", final="Nonfinal", extra="no", heard="yes", codas="no"):
    return CREATE.format(trochee, final, extra=extra, heard=heard, codas=codas)


def candidates(grammar, form, **span):
    evaluation = grammar.evaluate(form, **span)
    return list(read_paths(evaluation.lattice, evaluation.lattice.paths(), evaluation.levels))


def rows(paths, names):
    return sorted((*path.forms[-2:], *(path.violations.get(name, 0) for name in names)) for path in paths)


def praat_tableaus(praat, tmp_path, script):
    praat(script + 'Save as text file: "metrics.txt"')
    head, *tableaus = (tmp_path / "metrics.txt").read_text().split("input [")
    found = {}
    for text in tableaus:
        listed = re.findall(r'"\[(.*)\] \\-> /(.*)/"(.*)', text)
        found[text.split("|")[1]] = sorted((sf, overt, *map(int, marks.split())) for overt, sf, marks in listed)
    return re.findall(r'constraint \[\d+\]: "(.*?)"', head), found


def test_metrical_has_exactly_praats_candidates_and_violations(praat, tmp_path):
    names, tableaus = praat_tableaus(praat, tmp_path, metrics())
    grammar = graphot.load("metrical")
    assert grammar.constraints == names
    assert (len(tableaus), sum(map(len, tableaus.values()))) == (62, 15_344)
    for form, expected in tableaus.items():
        assert rows(candidates(grammar, form), names) == expected


@pytest.mark.parametrize("final", ["MainNonfinal", "HeadNonfinal"])
def test_the_extra_constraints_are_praats(praat, tmp_path, final):
    names, tableaus = praat_tableaus(praat, tmp_path, metrics("Trochaic", final, extra="yes"))
    grammar = graphot.load("metrical-extra")
    assert {"Trochaic", final, "FtBimor", "FtBisyl", "Peripheral", "*Clash", "*Lapse"} <= set(names)
    for form in (form for form in tableaus if len(form.split()) in (2, 3, 4, 6)):
        assert rows(candidates(grammar, form), names) == tableaus[form]


def test_secondary_stress_can_be_inaudible_as_in_praat(praat, tmp_path):
    names, tableaus = praat_tableaus(praat, tmp_path, metrics(heard="no"))
    grammar = graphot.parse("extends metrical\ngen SF => OF\n  erase ( ) secondary")
    assert rows(candidates(grammar, "L H L L"), names) == tableaus["L H L L"]
    parses = [row for row in tableaus["L H L L"] if row[1] == "L H1 L L"]
    assert rows(candidates(grammar, "L H1 L L", start="OF"), names) == parses


def test_coda_weight_is_praats(praat):
    listing = """
        for tableau to 36
            input$ = Get input: tableau
            count = Get number of candidates: tableau
            for candidate to count
                row$ = Get candidate: tableau, candidate
                for constraint to 14
                    marks = Get number of violations: tableau, candidate, constraint
                    row$ = row$ + " " + string$ (marks)
                endfor
                appendInfoLine: input$, row$
            endfor
        endfor
    """
    tableaus = {}
    for form, overt, surface, marks in re.findall(
        r"\|(.*)\|\[(.*)\] \\-> /(.*)/(.*)", praat(metrics(codas="yes") + listing)
    ):
        # Praat writes the stress after the vowel, and its moras as capitals.
        surface = re.sub(r"cV(\d)(\w)", r"cV\2\1", surface).replace("cVV", "cv:")
        forms = (text.replace(".", " ") for text in (re.sub(r"cV(?![cC])", "cv", surface), overt))
        tableaus.setdefault(form.replace(".", " "), []).append((*forms, *map(int, marks.split())))
    grammar = graphot.load("metrical-codas")
    assert len(tableaus) == 36
    for form, expected in tableaus.items():
        assert rows(candidates(grammar, form), grammar.constraints) == sorted(expected)


def test_a_hidden_mora_is_not_underlying():
    paths = candidates(graphot.load("metrical-codas"), "cvc1 cv", start="OF")
    assert {path.forms[0] for path in paths} == {"cvc cv"}
    assert {path.forms[1] for path in paths} == {"(cVc1) cv", "(cVC1) cv", "(cVc1 cv)", "(cVC1 cv)"}


def test_a_word_of_thirty_syllables():
    # The ways to foot n syllables: without a main foot, and with one.
    plain, main = [1, 2], [0, 1]
    for _ in range(29):
        main.append(2 * main[-1] + plain[-1] + 2 * main[-2] + 2 * plain[-2])
        plain.append(2 * plain[-1] + 2 * plain[-2])
    evaluation = graphot.load("metrical").evaluate("L " * 30, rank="Parse >> FtNonfinal >> Main-L")
    assert (main[7], evaluation.candidates) == (3136, main[30])
    (winner,) = evaluation.winners
    assert winner.forms[1] == "(L1 L)" + " (L2 L)" * 14
    assert winner.violations["AFL"] == winner.violations["AFR"] == sum(range(0, 30, 2))


def test_feet_group_real_syllables():
    grammar = graphot.parse(
        "level UF\nlevel SF\nclass V = a i\nclass C = p t\ngen UF => SF\n  syllabify (C) V (V)\n  foot\n"
        "constraints on SF\n  AFL : align foot left counting [nucleus -offglide]"
    )
    found = {path.forms[1]: path.violations.get("AFL", 0) for path in candidates(grammar, "paita")}
    assert {form: marks for form, marks in found.items() if form.count(".") == 1} == {
        "(pa1i).ta": 0,
        "(pa1i.ta)": 0,
        "(pai.ta1)": 0,
        "pai.(ta1)": 1,
        "(pa1i).(ta2)": 1,
        "(pa2i).(ta1)": 1,
    }


def test_each_word_is_footed_alone():
    metrical = graphot.load("metrical")
    words = [candidates(metrical, word) for word in ("L H", "L L L")]
    expected = {f"{a.forms[1]} # {b.forms[1]}" for a, b in product(*words)}
    assert sorted(path.forms[1] for path in candidates(metrical, "L H # L L L")) == sorted(expected)
    grammar = graphot.parse(
        "level UF\nlevel SF\nclass V = a\nclass C = t\ngen UF => SF\n  syllabify (C) V (C)\n"
        "  foot without secondary stress\nconstraints on SF\n  AFR : align foot right counting V"
    )
    found = {path.forms[1]: path.violations for path in candidates(grammar, "tat a")}
    assert set(found) == {"(ta1t)#.(a1)", "(ta1).t#a", "(ta1.t#a)", "(ta.t#a1)", "ta.(t#a1)"}
    assert found["(ta1t)#.(a1)"] == {}


FEET = """
segments σ
gen UF => SF
  foot without secondary stress
gen SF => OF
  erase ( )
constraints on SF
  AFL      : align foot left
  AFR      : align foot right
  Trochaic : "(" unstressed stressed
  Iambic   : "(" stressed unstressed
"""
LEVELS = "level UF |_| spaced\nlevel SF /_/ spaced\nlevel OF [_] spaced\n"
SMALL = LEVELS + FEET + "rank AFL >> AFR >> Trochaic >> Iambic\ndata\n  σ σ1 σ\n"
# Her Dep is violated by stress on a word that has none underlyingly, and not by stress that moves.
# Her tableaus with meanings have disyllabic feet only.
BIG = f"""level Meaning of names
{LEVELS}{FEET}
  FootBin : "(" σ ")"
gen Meaning => UF
  man => σ σ σ  : *plain
  man => σ σ1 σ : *stressed
constraints on UF
  Dep : # unstressed* #
constraints on UF => SF
  Max : stressed -> unstressed
rank FootBin >> Trochaic >> *plain >> *stressed >> Dep >> Iambic >> AFL >> Max >> AFR
data
  man => σ σ1 σ
"""
TABLEAU_24 = {
    "σ (σ1) σ": {"AFL": 1, "AFR": 1},
    "(σ σ1) σ": {"AFR": 1, "Trochaic": 1},
    "σ (σ1 σ)": {"AFL": 1, "Iambic": 1},
    "(σ1 σ) σ": {"AFR": 1, "Iambic": 1},
    "σ (σ σ1)": {"AFL": 1, "Trochaic": 1},
    "(σ1) σ σ": {"AFR": 2},
    "σ σ (σ1)": {"AFL": 2},
}
# Where the marks of tableau 25 are illegible, they are those of tableau 28, which repeats it.
TABLEAU_25 = {
    ("σ σ σ", "(σ σ1) σ"): "Trochaic *plain Dep AFR",
    ("σ σ σ", "σ (σ1 σ)"): "*plain Dep Iambic AFL",
    ("σ σ1 σ", "(σ σ1) σ"): "Trochaic *stressed AFR",
    ("σ σ1 σ", "σ (σ1 σ)"): "*stressed Iambic AFL",
    ("σ σ σ", "(σ1 σ) σ"): "*plain Dep Iambic AFR",
    ("σ σ σ", "σ (σ σ1)"): "Trochaic *plain Dep AFL",
    ("σ σ1 σ", "(σ1 σ) σ"): "*stressed Iambic Max AFR",
    ("σ σ1 σ", "σ (σ σ1)"): "Trochaic *stressed AFL Max",
}


def winner(grammar, form, **options):
    (path,) = grammar.evaluate(form, **options).winners
    return path.forms


def test_tableaus_19_and_24_perception_and_production_disagree():
    grammar = graphot.parse(SMALL)
    perceived = candidates(grammar, "σ σ1 σ", start="OF", until="SF")
    assert {path.forms[0]: path.violations for path in perceived} == dict(list(TABLEAU_24.items())[:3])
    assert {path.forms[1]: path.violations for path in candidates(grammar, "σ σ σ")} == TABLEAU_24
    assert winner(grammar, "σ σ1 σ", start="OF", until="SF") == ("(σ σ1) σ", "σ σ1 σ")
    assert winner(grammar, "σ σ σ") == ("σ σ σ", "(σ1 σ) σ", "σ1 σ σ")


def test_tableaus_31_to_33_one_demotion_makes_them_agree():
    grammar = graphot.parse(SMALL)
    ranking = grammar.learn(learners=1, steps=1, **DEMOTION).ranking()
    assert ranking.tiers() == [["AFL"], ["AFR"], ["Iambic"], ["Trochaic"]]
    agreed = ("σ σ σ", "(σ σ1) σ", "σ σ1 σ")
    assert winner(grammar, "σ σ1 σ", start="OF", ranking=ranking) == winner(grammar, "σ σ σ", ranking=ranking) == agreed


def test_tableaus_23_and_25_choose_an_underlying_form():
    grammar = graphot.parse(BIG)
    tableau = [(forms, dict.fromkeys(marks.split(), 1)) for forms, marks in TABLEAU_25.items()]
    for paths, expected in (
        (candidates(grammar, "σ σ1 σ", start="OF"), tableau[:4]),
        (candidates(grammar, "man"), tableau),
    ):
        assert {path.forms[1:3]: path.violations for path in paths if "FootBin" not in path.violations} == dict(
            expected
        )
    assert winner(grammar, "σ σ1 σ", start="OF") == ("man", "σ σ1 σ", "σ (σ1 σ)", "σ σ1 σ")
    assert winner(grammar, "man") == ("man", "σ σ1 σ", "(σ1 σ) σ", "σ1 σ σ")


def test_tableau_28_is_an_error_that_moves_three_constraints():
    run = graphot.parse(BIG).learn(learners=1, steps=1, noise=0, update="symmetric-all", compare="path")
    moves = dict(
        zip(run.record.result.start.names, run.learners[0].values - run.record.result.start.values, strict=True)
    )
    assert {name: move for name, move in moves.items() if move} == {"AFL": -1, "Max": 1, "AFR": 1}


def stressed(overt):
    return {index: syllable[-1] for index, syllable in enumerate(overt.split()) if syllable[-1].isdigit()}


def test_the_latin_data_follow_the_rule():
    data = graphot.load("latin").data
    assert len(data) == 4 + 8 + 16
    for datum in data:
        weights = re.findall("[LH]", datum.output)
        assert stressed(datum.output) == {max(len(weights) - (2 if weights[-2] == "H" else 3), 0): "1"}


def test_the_pintupi_data_follow_the_rule():
    patterns = {2: {0: "1"}, 3: {0: "1"}, 4: {0: "1", 2: "2"}, 5: {0: "1", 2: "2"}}
    assert {len(datum.output.split()): stressed(datum.output) for datum in graphot.load("pintupi").data} == patterns
    assert all(stressed(d.output) == patterns[len(d.output.split())] for d in graphot.load("pintupi").data)


def test_latin_has_a_ranking_with_trochaic_but_none_with_ftnonfinal():
    latin = graphot.load("latin")
    assert latin.solve()
    assert not graphot.load("metrical", data=latin.data).solve()


def test_the_gla_learns_latin_and_demotion_does_not():
    grammar = graphot.load("latin")
    assert grammar.learn(learners=12).success_rate >= 0.25
    assert grammar.learn(learners=4, steps=4_000, **DEMOTION).success_rate == 0


def test_greek_learners_find_the_underlying_stresses():
    run = graphot.load("greek").learn(learners=5)
    learner = min(run.learners, key=lambda learner: learner.error)
    found = {path.forms[0]: path.forms[1] for path in learner.paths}
    assert learner.produced.all()
    assert found["sea+GenPl"] == "θalas+o1n"
    assert (found["gondola+NomSg"], found["raisin+NomSg"]) == ("γo1ndol+a", "stafi1ð+a")


@pytest.fixture(scope="module")
def languages():
    inputs = [" ".join(word) for length in (2, 3, 4) for word in product("LH", repeat=length)]
    return random_languages(graphot.load("metrical"), inputs, 12, seed=3)


def test_demotion_always_converges_on_full_paths(languages):
    """Tesar and Smolensky's theorem, which needs a total ranking at each step."""
    grammar, rng = graphot.load("metrical"), np.random.default_rng(0)
    for _ in range(3):
        ranking = dict(zip(grammar.constraints, rng.permutation(12).tolist(), strict=True))
        paths = [grammar.evaluate(datum.input, ranking=ranking).winners[0] for datum in languages[0]]
        informed = grammar.using(dict(zip(grammar.levels, path.forms, strict=True)) for path in paths)
        run = informed.learn(learners=3, steps=3_000, **DEMOTION | {"noise": 1e-9})
        assert run.errors == [0, 0, 0]
        assert [winner(grammar, path.forms[0], ranking=run.ranking()) for path in paths] == [p.forms for p in paths]


def test_a_language_is_learned_from_shared_lattices_as_from_its_own(languages):
    grammar, settings = graphot.load("metrical"), {"learners": 40, "steps": 60, "check": 10, "plasticity": 1}
    for language in languages[:3]:
        shared_rate = next(Languages(grammar, [language, *languages[::-1]]).success_rates(**settings))
        assert shared_rate == grammar.using(language).learn(**settings).success_rate


@pytest.mark.parametrize(
    ("name", "reference"), [("RIP + EDCD", 59), ("RIP + GLA", 60), ("RRIP + GLA", 83), ("EIP + GLA", 94)]
)
def test_the_124_languages_are_learned_as_by_an_independent_program(typology, name, reference):
    rates = list(typology.success_rates(**LEARNERS[name][1], learners=1, steps=20_000, check=100, tests=1))
    assert len(rates) == 124
    assert 100 * np.mean(rates) == pytest.approx(reference, abs=5)


@pytest.fixture(scope="module")
def typology(shared):
    grammar = graphot.load("metrical")
    return Languages(grammar, read_languages(grammar, str(shared / "stress/ts124.tsv")))


def test_the_study_takes_its_languages_from_a_file(cli, tmp_path):
    assert "--data" in cli("replicate", "stress-124", status=2)
    (tmp_path / "plain.tsv").write_text("overt\nL1 L\n")
    assert "'language'" in cli("replicate", "stress-124", "--data", "plain.tsv", status=2)
    # No ranking gives one input two stresses without noise.
    (tmp_path / "two.tsv").write_text("language\tovert\neasy\tL1 L\nimpossible\tL1 L\nimpossible\tL L1\n")
    figures = cli("replicate", "stress-124", "--data", "two.tsv", "--learners", 1, "--json")["figures"]
    assert [figure["measured"] for figure in figures] == [2] + [50] * len(LEARNERS)
