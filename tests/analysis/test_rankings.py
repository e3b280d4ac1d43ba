"""Ranking arguments, biases, partial orders and T-orders, against an enumeration of all rankings."""

import random
from collections import Counter
from itertools import combinations, permutations, product

import pytest

import graphot

NAMES = "ABCDE"
ORDERS = list(permutations(NAMES))


def random_tableaus(seed):
    """Each input's candidates with their marks, no two of which are the same."""
    rng = random.Random(seed)
    profiles = list(product((0, 0, 1, 2), repeat=len(NAMES)))
    rows = (dict.fromkeys(rng.sample(profiles, 4)) for _ in range(rng.randint(2, 4)))
    return {
        f"i{n}": {f"o{at}": dict(zip(NAMES, own, strict=True)) for at, own in enumerate(row)}
        for n, row in enumerate(rows)
    }


def listed(tableaus, more=""):
    lines = ["level In", "level Out", "constraints", *(f"  {name}" for name in NAMES)]
    for text, rows in tableaus.items():
        lines.append(f"tableau {text}")
        for form, marks in rows.items():
            cells = ", ".join(f"{times} {name}" for name, times in marks.items() if times)
            lines.append(f"  {form}" + (cells and f" : {cells}"))
    return graphot.parse("\n".join([*lines, more]))


def best(rows, order):
    least = min([marks[name] for name in order] for marks in rows.values())
    return [form for form, marks in rows.items() if [marks[name] for name in order] == least]


def language(tableaus, order):
    return {text: best(rows, order) for text, rows in tableaus.items()}


def meets(order, higher, lower):
    return min(map(order.index, higher)) < min(map(order.index, lower))


@pytest.mark.parametrize("seed", range(40))
def test_the_arguments_allow_exactly_the_rankings_that_fit(seed):
    tableaus = random_tableaus(seed)
    target = language(tableaus, random.Random(seed).choice(ORDERS))
    grammar = listed(tableaus).using({text: forms[0] for text, forms in target.items()})
    arguments, fitting = grammar.solve()[0].arguments, [own for own in ORDERS if language(tableaus, own) == target]

    def allowed(rows):
        return [order for order in ORDERS if all(meets(order, higher, lower) for higher, lower, _ in rows)]

    assert allowed(arguments) == fitting
    assert not arguments or all(allowed(fewer) != fitting for fewer in combinations(arguments, len(arguments) - 1))
    for argument in arguments:
        proved = allowed([(own.for_winner, own.for_loser, None) for own in argument.proof])
        assert all(meets(order, argument.higher, argument.lower) for order in proved)
        for own in argument.proof:
            assert own.for_winner == [name for name in NAMES if own.loser.excess(own.winner, name) > 0]
    lacking = {name: [[own for own in order if own != name] for order in ORDERS] for name in NAMES}
    assert arguments.unnecessary == [n for n in NAMES if any(language(tableaus, own) == target for own in lacking[n])]


@pytest.mark.parametrize("name", ["devoicing", "syllables", "campa", "coda-asymmetry", "bon"])
def test_arguments_are_enough_for_generated_candidates(name, monkeypatch):
    """Without any listed rival, each is found by the engine, and the basis is the same."""
    grammar = graphot.load(name)
    grammar = grammar.using([("CVC", "CV"), ("V", "CV")]) if name == "syllables" else grammar
    analysis = grammar.solve()[0]
    arguments, rng = analysis.arguments, random.Random(0)
    monkeypatch.setattr("graphot.analysis.solve.parses.MOST_LISTED_STATES", 0)
    assert [*map(str, grammar.solve()[0].arguments)] == [*map(str, arguments)]
    for _ in range(5):
        left, order = [*analysis.ranking.names], []
        while left:
            blocked = {low for higher, lower, _ in arguments if not {*higher} & {*order} for low in lower}
            order.append(left.pop(left.index(rng.choice([own for own in left if own not in blocked]))))
        values = {own: -at for at, own in enumerate(order)}
        for path in analysis.paths:
            assert grammar.evaluate(path.forms[0], ranking=values).winners[0].violations == path.violations


def test_a_disjunction_is_kept():
    marks = {"w": {"A": 0, "B": 0, "C": 1}, "l": {"A": 1, "B": 1, "C": 0}}
    arguments = listed({"x": marks}, "expect\n  x => w").solve()[0].arguments
    assert [*map(str, arguments)] == ["A or B >> C"]
    assert arguments.table.loser.tolist() == ["x l"]


def test_a_printed_ranking_can_be_given_back(cli):
    for name in ("raising", "levantine", "syllables", "japanese"):
        lines = cli("solve", name).splitlines()
        order = lines[lines.index("For --rank") + 1].strip()
        assert lines.index("For --rank") < lines.index("Paths")
        grammar = graphot.load(name)
        for path in grammar.solve()[0].paths:
            assert grammar.evaluate(path.forms[0], rank=order).winners[0].forms[-1] == path.forms[-1]


def partial_order(seed):
    rng = random.Random(seed)
    order = rng.choice(ORDERS)
    pairs = rng.sample(list(combinations(order, 2)), rng.randint(1, 5))
    unnamed = [name for name in NAMES if not any(name in pair for pair in pairs)]
    lines = [*(f"rank {high} >> {low}" for high, low in pairs), *(f"rank {name}" for name in unnamed)]
    return "\n".join(lines), [own for own in ORDERS if all(own.index(high) < own.index(low) for high, low in pairs)]


@pytest.mark.parametrize("seed", range(30))
def test_frequencies_under_a_partial_order(seed):
    tableaus, (lines, orders) = random_tableaus(seed), partial_order(seed)
    counts = Counter((text, best(rows, order)[0]) for text, rows in tableaus.items() for order in orders)
    found = listed(tableaus, lines).predict(partial_order=True)
    assert [row.probability for row in found] == pytest.approx([counts[row[:2]] / len(orders) for row in found])


@pytest.mark.parametrize("name", ["syllables", "coda-asymmetry"])
def test_a_partial_order_over_generated_candidates(name):
    grammar, form = graphot.load(name), "CVC" if name == "syllables" else "pat"
    first, *rest = grammar.constraints[:5] if name == "syllables" else grammar.constraints[::-1]
    counts, orders = Counter(), list(permutations(rest))
    for order in orders:
        counts.update(grammar.evaluate(form, rank=" >> ".join([first, *order]), noise=0).outputs)
    found = grammar.predict(inputs=[form], partial_order=True, rank=f"{first} >> {', '.join(rest)}")
    assert {row.output: row.probability for row in found} == pytest.approx(
        {o: n / len(orders) for o, n in counts.items()}
    )


@pytest.mark.parametrize("seed", range(30))
def test_check_finds_the_winners_that_the_stated_rankings_leave_open(seed):
    tableaus, (lines, orders) = random_tableaus(seed), partial_order(seed)
    grammar = listed(tableaus, lines)
    winners = {text: {path.forms[-1] for path in grammar.evaluate(text).winners} for text in tableaus}
    expected = "".join(f"\n  {text} => {' or '.join(forms)}" for text, forms in winners.items())
    report = listed(tableaus, f"{lines}\nexpect{expected}").check()
    possible = {text: {best(rows, order)[0] for order in orders} for text, rows in tableaus.items()}
    assert report.passed
    assert {own.input for own in report.unranked} == {t for t in tableaus if len(possible[t] | winners[t]) > 1}
    for own in report.unranked:
        assert {*own.rivals} <= possible[own.input]
        assert any(meets(order, [own.lower], [own.higher]) for order in orders)


def test_an_accidental_tie_of_two_lines_is_found_without_any_input():
    text = "level UF\nlevel SF\nsegments a t d\ngen UF => SF\n  may d -> t : Ident\n"
    text += "constraints\n  *d : d\n  *a : a\n  *t : t t"
    (found, *_) = graphot.parse(text + "\nrank Ident >> *a\nrank *d >> *t").check().unranked
    assert found.input == "d" and {found.higher, found.lower} == {"Ident", "*d"}


@pytest.mark.parametrize("seed", range(10))
def test_implications(seed):
    tableaus = random_tableaus(seed)
    languages = [{(text, forms[0]) for text, forms in language(tableaus, order).items()} for order in ORDERS]
    mappings = set.union(*languages) - set.intersection(*languages)
    expected = {(*a, *b) for a, b in permutations(mappings, 2) if all(b in own for own in languages if a in own)}
    assert set(listed(tableaus).typology().implications()) == expected


def test_otsofts_results_for_ilokano(shared, cli):
    grammar = graphot.load(file := shared / "samples" / "hayes_ilokano_hiatus.txt")
    top, last = ["*VV", "*Nonhigh glide"], [["Dep"], ["Ident(syllabic)", "Ident(high)"]]
    five = ["Dep(h)", "Dep(+cons)", "Max", "Max-stem", "Ident(low)"]
    assert grammar.solve(bias="biased")[0].strata == [top, five, *last]
    assert grammar.solve(bias="low-faithfulness")[0].strata == [top, [*five[:2], *five[3:]], ["Max"], *last]
    assert grammar.solve()[0].arguments.unnecessary == ["Max-stem", *last[1]]
    found = cli("typology", file, "--implications", "--json")["implications"]
    assert len(found) == 15 and {"if": ["basa-en", "wa"], "then": ["masahe-an", "ja"]} in found


WORDS = """
level UF |_|
level SF /_/
class V = a
class C = p b
gen UF => SF
  may change C
  syllabify (C) V (C)
constraints
  *b          : b
  Ident       : ident
  Ident-Onset : ident in onset
data
  pa
  ba
  ap
  bap
"""


def test_a_bias_allows_less_than_a_learner_does():
    grammar = graphot.parse(WORDS)
    analysis = grammar.solve(bias="low-faithfulness")[0]
    assert analysis.strata == [["Ident-Onset"], ["*b"], ["Ident"]]
    assert [row.allowed for row in grammar.allows(["pap", "ab"], ranking=analysis.ranking)] == [True, False]
    run = grammar.learn(learners=1, rank="Ident")
    every = {row.form.replace(".", "") for row in grammar.allows(length=3, rank="Ident")}
    assert run.generosity.heard == 4 and run.generosity.others == len(every) - 4
    assert graphot.load("devoicing").learn(learners=1).generosity is None


def test_a_bias_picks_the_most_restrictive_analysis_of_hidden_structure():
    every = graphot.load("bon").solve(all=True, bias="biased")
    assert graphot.load("bon").solve(bias="biased")[0].restrictiveness == max(own.restrictiveness for own in every)
    for own in every:
        assert graphot.load("bon").evaluate("good actor", ranking=own.ranking).winners == [own.paths[0]]


CHAIN = """
level UF |_|
level SF /_/
segments a e i t
gen UF => SF
  may a -> e : Raise
  may e -> i : Lift
constraints
  *a : a
  *e : e
rank *a >> *e >> Raise, Lift
"""


def test_a_form_can_come_from_another_input_than_itself():
    found = graphot.parse(CHAIN).allows(["te", "ta", "ti"])
    assert [(row.allowed, row.input) for row in found] == [(True, "ta"), (False, None), (True, "ti")]
    assert graphot.parse(CHAIN).allows("te+te")[0].allowed is None


@pytest.mark.parametrize("name", ["devoicing", "coda-asymmetry"])
def test_the_forms_up_to_a_length_are_those_that_evaluation_gives(name):
    grammar = graphot.load(name)
    found, level = grammar.allows(length=2), grammar.compiled.levels[0]
    inputs = ("".join(own) for size in range(1, found.input_length + 1) for own in product(level.alphabet, repeat=size))
    outputs = set()
    for text in inputs:
        try:
            outputs |= {path.forms[-1] for path in grammar.evaluate(text).winners}
        except graphot.NoPathError:
            continue
    assert {row.form for row in found} == {own for own in outputs if 0 < len(own.strip("∅").replace(".", "")) <= 2}


def test_no_verdict_where_inputs_have_no_end():
    grammar = graphot.parse(CHAIN.replace("constraints", "  may t -> ∅ : Max\nconstraints") + "rank Max >> *a")
    assert grammar.allows("ta")[0].allowed is None and "not found" in str(grammar.allows("ta"))


def test_pairwise_probabilities_are_those_of_the_learners_noise():
    grammar, values = listed({"x": {"a": {"A": 1}, "b": {"B": 1}}}), {"A": 102, "B": 100}
    chance = next(row.probability for row in grammar.dominance(ranking=values) if row[:2] == ("A", "B"))
    assert chance == pytest.approx(grammar.distribution("x", ranking=values)["b"], abs=0.005)


def test_a_partial_order_in_parallel_has_the_parallel_winners():
    grammar = graphot.load("coda-asymmetry")
    options = {"rank": "Onset >> CodaCond >> HavePlace >> NoLink >> Max(place) >> Max", "strata": "parallel"}
    found = grammar.predict(inputs=["patka"], partial_order=True, **options)
    assert {row.output: row.probability for row in found} == pytest.approx({"pa.ka": 0.5, "pa.ta": 0.5})
