import csv
import random
from itertools import chain, permutations, product

import pytest
from exact_reference import NAMES, Toy, outputs, profile

import graphot
from graphot.analysis.solve import search

TWO_LEVELS = "level In |_| of wholes\nlevel Out [_] of wholes\n"


def profiles(analysis):
    return tuple(map(profile, analysis.paths))


def assert_yields(grammar, analysis):
    for path in analysis.paths:
        winners = grammar.evaluate(path.forms[0], ranking=analysis.ranking).winners
        assert path in winners
        assert all(winner.violations == path.violations for winner in winners)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_analyses_agree_with_trying_every_ranking(seed):
    toy = Toy(seed)
    data = toy.data()
    grammar, expected = toy.grammar.using(data), toy.analyses(data)
    solution = grammar.solve(all=True)
    assert sorted(map(profiles, solution)) == sorted(expected)
    assert [profiles(analysis) in expected for analysis in grammar.solve()] == [True] * bool(expected)
    for analysis in solution:
        orders = expected[profiles(analysis)]
        assert_yields(grammar, analysis)
        assert {tuple(chain(*tiers)) for tiers in product(*map(permutations, analysis.strata))} <= set(orders)
        assert set(analysis.strata[0]) == {order[0] for order in orders}
        always = {
            (a, b)
            for a, b in permutations(NAMES, 2)
            if all(order.index(a) < order.index(b) for order in orders) and (a in toy.top) == (b in toy.top)
        }
        direct = {(a, b) for a, b in always if not any({(a, c), (c, b)} <= always for c in NAMES)}
        assert set(analysis.necessary) == direct
    if not expected:
        conflict = [(datum.input, datum.output) for datum in solution.conflict]
        assert not toy.analyses(conflict, data)
        assert all(toy.analyses([d for d in conflict if d != left], data) for left in conflict)


@pytest.mark.slow
@pytest.mark.parametrize("decision", ["positive-hg", "hg"])
@pytest.mark.parametrize("seed", range(8))
def test_weighted_analyses_agree_with_a_linear_program_over_all_candidates(seed, decision):
    toy = Toy(seed, strata=False)
    data = list(dict(toy.data()).items())[:2]
    choices = []
    for form, output in data:
        paths = toy.candidates[form]
        choices.append({profile(p) for p in paths} - {profile(p) for p in paths if p.forms[-1] != output})
    grammar = toy.grammar.using(data)
    solution = grammar.solve(all=True, decision=decision)
    assert sorted(map(profiles, solution)) == sorted(toy.weighted([f for f, _ in data], choices, decision == "hg"))
    for analysis in solution:
        assert_yields(grammar, analysis)
        assert decision == "hg" or min(analysis.weights.values()) >= 1
        assert all(analysis.weights[a] > analysis.weights[b] for a, b in [*toy.fixed, *analysis.necessary])


@pytest.mark.parametrize("seed", range(10))
def test_overt_forms_are_right_if_some_input_yields_them(seed):
    toy = Toy(seed)
    heard = sorted({output for _, output in toy.data() if output})
    grammar = graphot.parse(toy.text + "\ninputs\n" + "".join(f"  {form}\n" for form in toy.candidates)).using(heard)
    expected = set()
    for winners in toy.winners.values():
        right = [(form, paths) for form, paths in winners.items() if outputs(paths) <= set(heard)]
        expected |= set(product(*([(f, profile(p[0])) for f, p in right if form in outputs(p)] for form in heard)))
    found = [tuple((path.forms[0], profile(path)) for path in analysis.paths) for analysis in grammar.solve(all=True)]
    assert sorted(found) == sorted(expected)


def test_bon_has_the_six_analyses_of_the_thesis():
    """Van Leussen (2020, §4.4.2): PU, PG and SN, each also with a schwa in masculine underlying forms."""
    found = [(a.paths[0].forms[1].split()[0], *(p.forms[2].split("#")[0] for p in a.paths[:2])) for a in bon()]
    assert sorted(found) == sorted(
        [
            ("bon-M", "bɔn+∅", "bɔ̃+∅"),
            ("bon-M", "bɔn+ə", "bɔ̃+ə"),
            ("bon-F", "bɔn+∅", "bɔ̃+∅"),
            ("bon-F", "bɔn+∅", "bɔ̃+ə"),
            ("bon-M", "bɔ̃+∅", "bɔ̃+∅"),
            ("bon-M", "bɔ̃+ə", "bɔ̃+ə"),
        ]
    )
    assert len(graphot.load("bon-schwa").solve(all=True)) == 32


def bon(**options):
    return graphot.load("bon").solve(all=True, **options)


def test_only_n_insertion_survives_serial_evaluation():
    assert {analysis.paths[0].forms[2].split("+")[0] for analysis in bon(strata="serial")} == {"bɔ̃"}


def test_a_limit_says_whether_it_cut_the_list():
    assert [(len(found), found.complete) for found in (bon(limit=2), bon(limit=6))] == [(2, False), (6, True)]


def test_weights_allow_a_gang_effect_that_no_ranking_has():
    grammar = graphot.parse(
        TWO_LEVELS
        + "tableau one\n  ☞ a : Weak\n  b : Strong\ntableau two\n  c : 2 Weak\n  ☞ d : Strong\n"
        + "tableau other\n  ☞ e : Free\n  f : Weak, Free\n"
    )
    assert [datum.input for datum in grammar.solve().conflict] == ["one", "two"]
    (analysis,) = grammar.solve(decision="positive-hg")
    assert analysis.weights == {"Weak": 2, "Strong": 3, "Free": 1}
    assert analysis.necessary == [("Strong", "Weak")]
    assert_yields(grammar, grammar.solve(decision="exponential-hg")[0])
    assert not grammar.solve(decision="positive-hg", strata="Strong >> Weak")


def test_variation_is_named_and_can_be_left_out():
    grammar = graphot.load("devoicing", data=[("bid", "bid", 1), ("bid", "bit", 3), ("bit", "bit", 1)])
    solution = grammar.solve()
    assert (len(solution), solution.variable, len(solution.conflict)) == (0, ["bid"], 2)
    assert "The data vary" in repr(solution)
    assert [path.forms for path in grammar.solve(commonest=True)[0].paths] == [("bid", "bit"), ("bit", "bit")]


def test_a_tie_fits_only_if_the_data_have_both_outputs():
    grammar = graphot.parse(TWO_LEVELS + "tableau x\n  a : One\n  b : One\n  c : Two\n")
    assert not grammar.using([("x", "a")]).solve()
    assert grammar.using([("x", "a"), ("x", "b")]).solve()[0].strata == [["Two"], ["One"]]


def test_a_listener_needs_other_rankings_than_a_speaker():
    grammar = graphot.load("devoicing", data=[("bid", "bit")])
    assert grammar.solve()
    # The faithful |bit| always beats |bid| as a reading of /bit/.
    assert not grammar.solve(direction="comprehension")
    assert not grammar.solve(direction="both")


def test_a_search_that_runs_out_of_time_says_so():
    with pytest.raises(graphot.LimitError, match="`seconds`"):
        bon(seconds=1e-9)


def test_liaison_on_six_levels_has_a_ranking():
    grammar = graphot.load("liaison-1a")
    assert_yields(grammar, grammar.solve()[0])


@pytest.mark.parametrize("name", ["hayes_tiny.txt", "phoment_tiny_padded.txt"])
def test_hayes_tiny_example(shared, name):
    (analysis,) = graphot.load(shared / "samples" / name).solve(all=True)
    assert analysis.strata == [["*No Onset", "*Coda"], ["Max(t)", "Dep(?)"]]


def test_hayes_ilokano(shared):
    strata = graphot.load(shared / "samples" / "hayes_ilokano_hiatus.txt").solve()[0].strata
    assert (list(map(len, strata)), strata[1]) == ([7, 1, 2], ["Dep"])


@pytest.mark.slow
def test_all_124_stress_languages_have_a_ranking(shared, cli):
    file = shared / "stress" / "ts124.tsv"
    analyses = cli("solve", "metrical", "--data", file, "--by", "language", "--json")["analyses"]
    assert [analysis["set"] for analysis in analyses] == [str(number) for number in range(1, 125)]
    rows = list(csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    grammar = graphot.load("metrical")
    lattices = {
        row["underlying"]: grammar.compiled.lattice(grammar.compiled.request(row["underlying"])) for row in rows[:62]
    }
    for analysis in analyses[::10]:
        ranking = graphot.Ranking.of({name: -at for at, name in enumerate(chain(*analysis["strata"]))})
        for row in (row for row in rows if row["language"] == analysis["set"]):
            winners = graphot.Evaluation(lattices[row["underlying"]], ranking, grammar.compiled.written.levels).winners
            assert outputs(winners) == {row["overt"].strip("[]")}


def test_the_command_lists_and_draws_analyses(cli, tmp_path):
    found = cli("solve", "bon", "--all", "--json", "--hasse", "bon.dot")
    assert [len(analysis["paths"]) for analysis in found["analyses"]] == [3] * 6
    edges = sum(len(analysis["necessary"]) for analysis in found["analyses"])
    assert (tmp_path / "bon.dot").read_text(encoding="utf-8").count(" -> ") == edges > 0
    assert "*VoicedCoda, Max  >>  Ident(voi)" in cli("solve", "devoicing", "--all")


def test_the_command_reports_a_conflict(cli, tmp_path):
    (tmp_path / "data.tsv").write_text("bid\tbit\ndid\tdid\nbit\tbit\n", encoding="utf-8")
    found = cli("solve", "devoicing", "--data", "data.tsv", "--json")
    assert (found["analyses"], [datum["input"] for datum in found["conflict"]]) == ([], ["bid", "did"])
    assert "line 2" in cli("solve", "devoicing", "--data", "data.tsv")
    assert "no column 'dialect'" in cli("solve", "devoicing", "--data", "data.tsv", "--by", "dialect", status=2)
    assert "at least 1" in cli("solve", "bon", "--limit", "0", status=2)


def test_a_million_marks_do_not_stall_the_weights():
    grammar = graphot.parse(TWO_LEVELS + "tableau x\n  a : 1000000 Many\n  ☞ b : One\n  c : 2 One\n")
    assert_yields(grammar, grammar.solve(decision="positive-hg")[0])
    assert_yields(grammar, grammar.using([("x", "a")]).solve(decision="positive-hg")[0])


def with_steps(grammar, steps):
    return graphot.Grammar(grammar.compiled.changed(settings=grammar.settings.changed(steps=steps)))


@pytest.mark.parametrize("seed", range(40, 55))
def test_fresh_starts_and_learners_change_no_answer(seed, monkeypatch):
    monkeypatch.setattr(search, "FIRST_PATIENCE", 0.1)
    toy = Toy(seed)
    data = toy.data()
    expected = toy.analyses(data)
    assert [profiles(found) in expected for found in with_steps(toy.grammar.using(data), 50).solve()] == [True] * bool(
        expected
    )


def test_a_learner_helps_where_parses_are_too_many(monkeypatch):
    monkeypatch.setattr(search, "MOST_PARSES", 1)
    grammar = graphot.load("liaison-1a")
    assert_yields(grammar, grammar.solve()[0])
    with pytest.raises(graphot.LimitError, match="too many to search"):
        with_steps(grammar, 0).solve()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_tableaus_with_much_hidden_structure_agree_with_trying_every_ranking(seed):
    """Half of all candidates fit each datum, so the search has to go back often, and many analyses are right."""
    rng, text, tableaus = random.Random(seed), "level In |_| of wholes\nlevel Mid /_/ of wholes\n", []
    text += "level Out [_] of wholes\n"
    for number in range(6):
        tableaus.append([(rng.choice("yn") if row else "y", tuple(rng.choices(range(1, 4), k=5))) for row in range(8)])
        text += f"tableau i{number}\n"
        for row, (output, marks) in enumerate(tableaus[-1]):
            text += f"  m{row} => {output} : {', '.join(f'{n} {name}' for n, name in zip(marks, NAMES, strict=True))}\n"

    def analyses(numbers):
        found = set()
        for order in permutations(range(5)):
            best = [min((m for _, m in tableaus[n]), key=lambda marks: [marks[c] for c in order]) for n in numbers]
            if all(("n", marks) not in tableaus[n] for n, marks in zip(numbers, best, strict=True)):
                found.add(tuple(best))
        return found

    solution = graphot.parse(text).using([(f"i{number}", "y") for number in range(6)]).solve(all=True)
    assert sorted(map(profiles, solution)) == sorted(analyses(range(6)))
    conflict = [int(datum.input[1:]) for datum in solution.conflict]
    assert solution or not analyses(conflict)
    assert all(analyses([number for number in conflict if number != left]) for left in conflict)


def test_a_table_of_languages_is_solved_by_its_column(cli, tmp_path):
    rows = ["dialect,input,output", "north,bid,bit", "south,bid,bi", "mixed,bid,bit", "mixed,bid,bid"]
    (tmp_path / "dialects.csv").write_text("\n".join(rows))
    found = cli("solve", "devoicing", "--data=dialects.csv", "--by=dialect", "--json")
    assert {name: own["analyses"] for name, own in found["sets"].items()} == {"north": 1, "south": 1, "mixed": 0}
    assert {each["set"]: each["strata"][-1] for each in found["analyses"]} == {
        "north": ["Ident(voi)"],
        "south": ["Max"],
    }
    assert "Did you mean 'dialect'" in cli("solve", "devoicing", "--data=dialects.csv", "--by=dialekt", status=2)
