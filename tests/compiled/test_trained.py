"""A trained grammar is one thing, however it is asked."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphot
from graphot.store import results

LEVELS = "level UF |_|\nlevel SF /_/\n"
FAMILY = f"""{LEVELS}
class V = a
class Voiced = b d g
class Voiceless = p t k
gen UF => SF
  may Voiced -> Voiceless : *{{in}}>{{out}}
constraints
  *Final : Voiced #
data
  ab => ap : 30
  ab => ab : 10
  da => da : 40
"""
GEMINATE = f"""{LEVELS}
segments a n
gen UF => SF
  may delete n
constraints
  *nn : n n
  Max : max
  *aa : a a
settings
  decision maxent
data
  anna => ana : 60
  anna => anna : 40
"""
VARYING = "tableau mat\n  ma : Max\n  mat : *Coda\ntableau lot\n  lo : Max\n  lot : *Coda\n"
VARYING += "data\n  mat => ma : 80\n  mat => mat : 20\n"
QUICK = {"learners": 2, "steps": 200, "jobs": 1}


def values(ranking):
    return dict(zip(ranking.names, ranking.values.tolist(), strict=True))


def weight_of_unmet(grammar, ranking):
    return values(grammar.evaluate("ag", ranking=ranking).ranking)["*g>k"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "weight"),
    [
        ({}, 0),
        ({"mean": 2}, 2),
        ({"mean": -1}, 0),
        ({"priors": {"*{in}>{out}": (3, 1)}}, 3),
        ({"priors": {"*g>k": (4, 1)}}, 4),
    ],
)
def test_an_unmet_constraint_has_the_mean_of_its_prior(options, weight, tmp_path):
    grammar, store = graphot.parse(FAMILY), graphot.Store(tmp_path / "runs.db")
    store.save(fit := grammar.fit(**options))
    later = grammar.using([("ag", "ak")]).learn(after=fit, steps=0)
    for ranking in fit.ranking(), store.ranking(), later.ranking(), grammar.learn(after=fit, steps=0).ranking():
        assert weight_of_unmet(grammar, ranking) == weight


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "value"), [({"start": 5}, 5), ({"start": 0, "rank": "faithfulness >> markedness"}, 20)]
)
def test_an_unmet_constraint_has_its_runs_own_start(options, value, cli, tmp_path):
    grammar = graphot.parse(FAMILY)
    run = graphot.Store(tmp_path / "graphot.db").learn(grammar, decision="hg", **QUICK, **options)
    assert weight_of_unmet(grammar, run.ranking()) == value
    assert weight_of_unmet(grammar, grammar.learn(after=run, steps=0).ranking()) == value
    (tmp_path / "grammar.ot").write_text(FAMILY)
    rows = cli("tableau", "grammar.ot", "ag", "--run", 1, "--json")["rows"]
    assert [row["cost"] for row in rows if row["forms"][1] == "ak"] == [value]


def test_an_unmet_constraint_joins_its_stratum_and_the_weights_of_a_solution():
    grammar = graphot.parse(FAMILY).using([("ab", "ap"), ("da", "da")])
    run = grammar.learn(strata="faithfulness >> markedness", **QUICK)
    assert grammar.evaluate("ag", ranking=run.ranking()).winners[0].forms == ("ag", "ag")
    assert weight_of_unmet(grammar, grammar.solve(decision="positive-hg")[0].ranking) == 1


def test_a_family_has_its_height_before_a_member_is_met():
    grammar = graphot.parse(FAMILY + "rank *Final >> *{in}>{out}")
    assert values(grammar.evaluate("a").ranking)["*Final"] == values(grammar.evaluate("ab").ranking)["*Final"] == 120


def test_the_files_starting_rank_does_not_override_what_was_learned():
    grammar = graphot.parse(FAMILY + "settings\n  rank *Final").using([("ab", "ab")])
    assert grammar.evaluate("ab", ranking=grammar.learn(**QUICK).ranking()).winners[0].forms == ("ab", "ab")
    assert grammar.evaluate("ab", ranking={"faithfulness": 500}).winners[0].forms == ("ab", "ab")


@pytest.mark.parametrize(("old", "new"), [("*Final", "*Coda"), ("*{in}>{out}", "*{in}/{out}")])
def test_a_renamed_constraint_is_an_error_that_names_it(old, new):
    run, renamed = graphot.parse(FAMILY).learn(**QUICK), graphot.parse(FAMILY.replace(old, new))
    for ask in (lambda: renamed.evaluate("ab", ranking=run.ranking())), (lambda: renamed.learn(after=run)):
        with pytest.raises(graphot.SettingsError) as caught:
            ask()
        assert f"'{new}'" in str(caught.value)


def test_an_added_constraint_is_named(caplog):
    fit = graphot.parse(FAMILY).fit()
    evaluation = graphot.parse(FAMILY + "constraints\n  *a : a").evaluate("ab", ranking=fit.ranking())
    assert values(evaluation.ranking)["*a"] == 0 and "never met '*a'" in caplog.text


@pytest.mark.slow
def test_noise_travels_and_maxent_has_none_unless_asked():
    grammar = graphot.parse(VARYING)
    fit = grammar.fit(sd=math.inf)
    for ranking in fit.ranking(), grammar.learn(after=fit, steps=0).ranking():
        assert grammar.distribution("lot", ranking=ranking) == pytest.approx({"lo": 0.8, "lot": 0.2}, abs=1e-4)
    quiet = grammar.learn(noise=0, **QUICK)
    assert grammar.distribution("mat", ranking=quiet.record.trained(np.array([100, 101.0]))) == {"ma": 1}
    assert grammar.learn(after=quiet, steps=0).settings.noise == 0
    assert grammar.ranking(grammar.learn(**QUICK).ranking(), decision="maxent").noise == 0
    assert graphot.parse(VARYING + "settings\n  noise 1").learn(decision="maxent", **QUICK).settings.noise == 1


def test_each_maxent_learner_matches_the_frequencies_by_default():
    grammar = graphot.parse(VARYING)
    run = grammar.learn(decision="maxent")
    chances = [grammar.distribution("mat", ranking=run.ranking(number))["ma"] for number in range(1, 11)]
    assert chances == pytest.approx([0.8] * 10, abs=0.04) and run.success_rate >= 0.9


def test_where_data_vary_success_is_judged_by_the_distance(cli, tmp_path):
    grammar = graphot.parse(VARYING + "start *Coda = 200")
    rigid, matching = grammar.learn(steps=0), graphot.parse(VARYING).learn(plasticity=0.01)
    assert rigid.mean_error < matching.mean_error
    assert (rigid.mean_distance, rigid.success_rate) == (pytest.approx(0.2), 0)
    assert matching.mean_distance < 0.03 and matching.success_rate > 0.8
    assert grammar.learn(steps=0, criterion="error", success=0.25).success_rate == 1
    graphot.Store(tmp_path / "graphot.db").save(rigid)
    assert "Mean distance   20.0%" in cli("runs", "show")
    assert cli("sql", "SELECT mean_distance FROM runs", "--json")["rows"] == [[pytest.approx(0.2)]]


def test_the_distance_of_many_inputs_is_that_of_a_sample():
    words = [a + b + c for a in "bdg" for b in ("a", "aa", "aaa", "ada", "aba", "aga") for c in "bdg"]
    data = [row for word in words for row in ((word, word, 3), (word, word[:-1] + "ptk"["bdg".index(word[-1])], 1))]
    run = graphot.parse(FAMILY + "start *Final = 0").using([*data, ("a", "a", 216)]).learn(steps=0, learners=1)
    assert run.mean_distance == pytest.approx(0.125)


def test_the_paths_of_an_output_add_up(cli, tmp_path):
    (tmp_path / "g.ot").write_text(GEMINATE)
    cli("fit", "g.ot", "--sd", 100)
    answer = cli("eval", "g.ot", "anna", "--run", 1, "--json")
    assert [output["form"] for output in answer["outputs"]] == ["ana", "anna", "aa"]
    assert answer["outputs"][0]["probability"] == pytest.approx(0.6, abs=1e-3)
    assert [winner["forms"][1] for winner in answer["winners"]] == ["ana", "ana"]
    rows = cli("tableau", "g.ot", "anna", "--run", 1, "--json")["rows"]
    assert [(row["forms"][1], row["optimal"], row["paths"]) for row in rows[:2]] == [
        ("ana", True, 2),
        ("anna", False, 1),
    ]
    outcomes = [cli("why-not", "g.ot", "anna", form, "--run", 1, "--json")["outcome"] for form in ("ana", "anna")]
    assert outcomes == ["wins", "loses"]
    assert [pair["paths"][0]["produce"] for pair in cli("paths", "--json")["pairs"]] == [1, 0]
    weights = "start *nn = 2\nstart Max = 2.3\nexpect\n  anna => ana"
    assert graphot.parse(GEMINATE + weights).check().passed
    assert graphot.parse(GEMINATE + weights).learn(steps=0).learners[0].produced.tolist() == [True, False]


def test_huge_exponential_weights_leave_ties_and_small_weights_whole():
    text = f"{LEVELS}segments a t k p\ngen UF => SF\n  must a -> any {{t k p}} : A\nconstraints\n  B : t k\n  C : p"
    grammar = graphot.parse(text + "\nstart B = 110\nstart C = 0")
    masses = {x + y: math.exp(-(x + y).count("p")) for x in "tkp" for y in "tkp" if x + y != "tk"}
    exact = {form: mass / sum(masses.values()) for form, mass in masses.items()}
    assert grammar.distribution("aa", decision="exponential-maxent") == pytest.approx(exact)
    assert grammar.distribution("aa", decision="exponential-maxent", noise=1e-9) == pytest.approx(exact, abs=0.01)


@pytest.mark.slow
def test_too_many_likely_outputs_are_said_to_be():
    text = (
        f"{LEVELS}segments a b c d e f\ngen UF => SF\n  may change\n  may delete\n  may insert\nconstraints\n  M : max"
    )
    evaluation = graphot.parse(text + "\nstart M = 0").evaluate("abcdefabcdef", decision="maxent")
    assert not evaluation.certain and "too many outputs" in repr(evaluation)
    form, chance = next(iter(evaluation.outputs.items()))
    assert chance == pytest.approx(evaluation.probability({1: form}))


SUMMED = graphot.parse(
    f"""{LEVELS}
segments a t s ts
gen UF => SF
  may delete t s
  may insert t
  may change {{s ts}}
constraints
  *t : t
  *s# : s #
  Max : max
  Dep : dep
""".replace("may change {s ts}", "then\n  may s -> ts : *{in}>{out}")
)


@pytest.mark.slow
@given(
    word=st.text("ats", min_size=1, max_size=3),
    counts=st.lists(st.integers(1, 9), min_size=3, max_size=3),
    trainer=st.sampled_from(["fit", "maxent", "exponential-maxent", "after"]),
)
def test_every_way_to_ask_for_a_probability_gives_the_same_number(tmp_path_factory, word, counts, trainer):
    grammar = SUMMED.using([("at", "a", counts[0]), ("at", "at", counts[1]), ("ta", "tat", counts[2])])
    run = grammar.fit(mean=1) if trainer in ("fit", "after") else None
    if trainer != "fit":
        run = grammar.learn(**({"after": run} if run else {"decision": trainer, "start": 0.5}), learners=1, steps=20)
    store = graphot.Store(tmp_path_factory.getbasetemp() / "trained.db")
    stored = store.ranking(store.save(run))

    evaluation = grammar.evaluate(word, ranking=run.ranking())
    weights, masses = evaluation.ranking.weights, Counter()
    for path in evaluation.best(evaluation.candidates):
        masses[path.forms[1]] += math.exp(-sum(weights[name] * times for name, times in path.violations.items()))
    exact = {form: mass / masses.total() for form, mass in masses.items()}
    top, chance = max(exact.items(), key=lambda item: item[1])
    for asked, ranking in (grammar, run.ranking()), (SUMMED, stored):
        found = asked.distribution(word, ranking=ranking)
        assert {form: found.get(form, 0) for form in exact} == pytest.approx(exact, abs=1e-9)
        assert asked.why_not(word, top, ranking=ranking).probability == pytest.approx(chance)
        tableau = asked.tableau(word, ranking=ranking)
        assert tableau.figures["p"] == pytest.approx([exact[row.forms[1]] for row in tableau.rows], abs=1e-9)
    assert exact[evaluation.winners[0].forms[1]] == pytest.approx(chance)
    own = [grammar.distribution(d.input, ranking=stored).get(d.output, 0) for d in grammar.data]
    table = run.distributions().set_index(["input", "output"])["learned"]
    assert [table[d.input, d.output] for d in grammar.data] == pytest.approx(own, abs=1e-9)
    if trainer == "fit":
        assert run.probabilities == pytest.approx(own)


def test_under_noise_too_every_way_gives_the_same_number():
    grammar = graphot.parse(GEMINATE)
    ranking = grammar.learn(noise=2, start=2, **QUICK).ranking()
    shares, tableau = grammar.distribution("anna", ranking=ranking), grammar.tableau("anna", ranking=ranking)
    assert (
        shares
        == grammar.evaluate("anna", ranking=ranking).outputs
        != grammar.distribution("anna", ranking=ranking, noise=0)
    )
    assert tableau.figures["p"] == [shares.get(row.forms[1], 0) for row in tableau.rows]
    assert "under noise 2" in tableau.text()


WORDS = """
level Meaning of names
level UF
segments a e i l m p
gen Meaning => UF
  look up
  erase #
constraints on Meaning => UF
  *{in} |{out}| : each mapping
lexicon
  induce
"""
PHRASES = [("friend", "ami"), ("the friend", "lami"), ("the stake", "lepal"), ("stake", "pal"), ("heap", "pil")]


def test_the_lexicon_travels_and_new_words_join_it():
    run = graphot.parse(WORDS).using(PHRASES[:3]).learn(**QUICK)
    whole = graphot.parse(WORDS).using(PHRASES)
    assert whole.lexicon["stake"] != run.grammar.lexicon["stake"]
    for grammar in whole, graphot.parse(WORDS):
        forms = {path.forms[1] for path in grammar.evaluate("stake", ranking=run.ranking()).best(99)}
        assert forms == set(run.grammar.lexicon["stake"])
    assert whole.evaluate("heap", ranking=run.ranking()).winners[0].forms[1] == "pil"


def test_cross_validation_induces_without_the_held_out_data():
    held = graphot.parse(WORDS).using(PHRASES).fit(folds=5, restarts=0).details["cross_validation"]
    assert held["pathless"] >= 1 and held["error"] >= 0.2


@pytest.mark.slow
def test_held_out_meanings_can_be_understood(tmp_path):
    store = graphot.Store(tmp_path / "runs.db")
    run = store.learn(graphot.load("greek"), direction="comprehension", held_out=0.3, learners=2, steps=4000)
    assert run.held_out_error < 0.1
    datum = run.record.result.test[0]
    assert store.load().grammar.evaluate(datum.output, start="OF").winners[0].forms[0] == datum.input


def test_a_datum_that_comprehension_cannot_reach_is_an_error():
    with pytest.raises(graphot.NoPathError, match=r"which lack \|da\|"):
        graphot.parse(FAMILY + "inputs\n  ab").learn(direction="comprehension", **QUICK)


def test_test_data_without_a_path_are_counted_and_explained(cli, tmp_path, caplog):
    (tmp_path / "test.tsv").write_text("bid\tbi.t\ndib\tdip\n")
    for _ in "compiled", "cached":
        assert "1 of the 2 test data have no path" in cli("learn", "devoicing", "--test", "test.tsv")
    assert "makes no form that is /bi.t/" in cli("runs", "show", "--json")["pathless"][0]


def test_what_an_earlier_phase_trained_on_is_never_held_out(caplog):
    grammar = graphot.parse(FAMILY).using([(word, word) for word in ("a", "ba", "da", "ga", "aba", "ada")])
    first = grammar.using(grammar.data[:3]).learn(**QUICK)
    second = grammar.learn(after=grammar.using(grammar.data[3:4]).learn(after=first, steps=0), held_out=0.3, steps=0)
    assert second.record.result.test == grammar.data[4:]
    with pytest.raises(graphot.SettingsError, match="an earlier phase trained on all but 3"):
        grammar.learn(after=first, held_out=0.7)
    grammar.learn(test=grammar.data[:2], **QUICK)
    assert "2 of the 2 test data are not held out" in caplog.text


def chain(length, marks=10):
    rows = (f"tableau i{n}\n  -> w : {marks} C{n + 1}\n  l : C{n}\n" for n in range(length))
    return "".join(rows)


@pytest.mark.slow
def test_weights_are_found_wherever_a_ranking_is():
    weights = graphot.parse(chain(10)).solve(decision="positive-hg")[0].weights
    assert all(weights[f"C{n}"] > 10 * weights[f"C{n + 1}"] > 0 for n in range(10))
    circle = graphot.parse(chain(10) + "tableau last\n  -> w : C0\n  l : C10").solve(decision="positive-hg")
    assert not circle and len(circle.conflict) == 11
    with pytest.raises(graphot.LimitError, match="too far apart"):
        graphot.parse(chain(30)).solve(decision="positive-hg")


def test_asking_one_learner_reads_one(cli, monkeypatch):
    cli("learn", "devoicing", "--learners", 30, "--steps", 10)
    made = []
    monkeypatch.setattr(results, "Learner", lambda *parts, make=results.Learner: made.append(parts[0]) or make(*parts))
    cli("eval", "devoicing", "bid", "--run", 1, "--learner", 7)
    assert made == [7]
    assert "no learner 31; it has 30" in cli("eval", "devoicing", "bid", "--learner", 31, status=2)


STRATA = """
level UF
level Word
level Phrase
segments a b c
gen UF => Word
  may a -> b : F
gen Word => Phrase
  must a -> c
constraints on Word
  *c : c
constraints on Phrase
  *c : c
rank *c >> F
data
  a => c
"""


@pytest.mark.slow
@pytest.mark.parametrize("strata", ["serial", "into Word >> into Phrase"])
def test_a_stratum_does_not_see_the_marks_that_its_constraint_gives_in_another(strata, tmp_path):
    grammar, store = graphot.parse(STRATA), graphot.Store(tmp_path / "runs.db")
    assert grammar.evaluate("a").winners[0].forms == ("a", "b", "b")
    assert grammar.evaluate("a", strata=strata).winners[0].forms == ("a", "a", "c")
    assert len(grammar.typology(strata=strata)) == 1 and grammar.solve(strata=strata)
    run = store.learn(grammar, strata=strata, **QUICK)
    assert run.mean_error == 0 and np.array_equal(store.repeat().ranking().values, run.ranking().values)
    assert grammar.evaluate("a", ranking=store.ranking()).winners[0].violations == {"*c (Phrase)": 1}


def test_a_fits_weights_are_its_ranking_and_a_later_phase_has_them_exactly():
    grammar = graphot.parse(VARYING)
    fit = grammar.fit(mean=0)
    wanted = pytest.approx(grammar.distribution("lot", ranking=fit.ranking()))
    assert grammar.distribution("lot", ranking=fit.weights) == wanted
    assert grammar.distribution("lot", ranking=grammar.learn(after=fit, steps=0).ranking()) == wanted
    (changed := fit.weights).update({"Max": 0, "*Coda": math.log(3)})
    assert grammar.distribution("lot", ranking=changed) == pytest.approx({"lo": 0.75, "lot": 0.25})


@pytest.mark.parametrize(
    ("option", "rows"),
    [
        ("rewards", "x\ta\t7\t-1\t\n\tb\t3\t\t-1\n"),
        ("pool", "x\ta\t7\t1\t\n\tb\t3\t\t1\ny\ta\t1\t1\t1\nx\tc\t1\t1\t1\n"),
    ],
)
def test_the_way_that_a_table_was_read_travels(option, rows, tmp_path):
    (file := tmp_path / "t.txt").write_text("\t\t\tA\tB\n" * 2 + rows)
    (store := graphot.Store(tmp_path / "t.db")).save(fit := graphot.load(file, **{option: True}).fit())
    wanted = fit.grammar.distribution("x", ranking=fit.ranking())
    assert graphot.load(file).distribution("x", ranking=store.ranking()) == pytest.approx(wanted)


def test_a_lexicon_that_was_given_travels_to_a_copy_and_to_a_later_phase(tmp_path):
    text = "level M of names\nlevel UF\nsegments p a t d\ngen M => UF\n  look up\nlexicon\n  cat = pad pat\n"
    text += "constraints\n  *d : d\n"
    grammar = graphot.parse(text).using([("cat", "pad")])
    (store := graphot.Store(tmp_path / "t.db")).save(grammar.using(lexicon={"cat": ["pad"]}).learn(**QUICK))
    assert graphot.parse(text, "copy").evaluate("cat", ranking=store.ranking()).candidates == 1
    assert grammar.learn(after=store.load(), steps=1).grammar.lexicon == {"cat": ("pad",)}


def test_stating_maxents_own_noise_changes_nothing():
    assert graphot.Settings(decision="maxent", noise=0) == graphot.Settings(decision="maxent")


def test_a_run_of_another_version_is_not_asked_about_other_constraints(caplog):
    run = graphot.parse(VARYING).learn(**QUICK)
    run.record.version = "0.1.0"
    assert len(run.distributions()) == 2 and "started by graphot 0.1.0" in caplog.text
    run.record.result.start = replace(run.record.result.start, names=("m4", "m5"))
    with pytest.raises(graphot.SettingsError, match="other constraints"):
        run.distributions()
