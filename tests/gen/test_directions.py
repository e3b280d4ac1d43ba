"""Any levels may be given. Going up must find exactly the paths that going down does."""

from itertools import combinations

import pytest

import graphot
from graphot.graph.paths import read_paths


def paths(grammar, form, **span):
    evaluation = grammar.evaluate(form, **span)
    found = read_paths(evaluation.lattice, evaluation.lattice.paths(), evaluation.levels)
    return sorted((path.forms, sorted(path.violations.items())) for path in found)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["greek", "bon"])
def test_comprehension_finds_the_productions_that_fit(name):
    grammar = graphot.load(name)
    produced = [path for datum in grammar.data for path in paths(grammar, datum.input)]
    for datum in grammar.data[::2]:
        fitting = sorted(path for path in produced if path[0][-1] == datum.output)
        assert fitting
        assert paths(grammar, datum.output, start=grammar.levels[-1]) == fitting


def test_any_set_of_levels_may_be_given():
    grammar = graphot.load("greek")
    produced, forms = paths(grammar, "sea+GenPl"), ("sea+GenPl", "θa1las+on", "θa.(la.so1n)", "θalaso1n")
    for given in (levels for size in (1, 2, 3) for levels in combinations((1, 2, 3), size)):
        via = {grammar.levels[level]: forms[level] for level in given}
        fitting = [path for path in produced if all(path[0][level] == forms[level] for level in given)]
        assert paths(grammar, "sea+GenPl", via=via) == fitting


def test_an_unknown_word_is_perceived_once_for_each_footing(cli):
    found = paths(graphot.load("greek"), "patelo1n", start="OF", until="SF")
    assert found == [
        (("pa.(te.lo1n)", "patelo1n"), [("AFL", 1), ("Nonfinal", 1), ("Trochaic", 1)]),
        (("pa.te.(lo1n)", "patelo1n"), [("AFL", 2), ("FootBin", 1), ("Nonfinal", 1)]),
    ]
    assert "--until" in cli("eval", "greek", "patelo1n", "--from", "OF", status=2)


def test_a_structured_form_can_be_the_start():
    assert paths(graphot.load("greek"), "(θa1.la).son", start="SF") == [
        (("(θa1.la).son", "θa1lason"), [("AFR", 1), ("Iambic", 1)])
    ]


DELETION = "level UF\nlevel SF\nsegments a t\ngen UF => SF\n  may t -> ∅ : Max\n"


def test_deletion_is_undone_within_a_bound_or_among_known_inputs():
    def sources(more):
        return [forms[0] for forms, _ in paths(graphot.parse(DELETION + more), "a", start="SF")]

    assert sources("restore 1") == ["a", "at", "ta"]
    assert sources("inputs\n  tat\n  aa") == ["tat"]
    assert sources("data\n  att => at") == ["att"]
    with pytest.raises(graphot.LimitError, match="restore"):
        sources("")


HOMONYMS = """
level Meaning of names
level Form of names
gen Meaning => Form
  cat => a : *cat-a
  cat => b : *cat-b
  dog => a : *dog-a
start *cat-a = 100
start *cat-b = 90
start *dog-a = 80
data
  cat => a
settings
  learners 1
  steps 1
  noise 0
"""


@pytest.mark.parametrize(
    ("direction", "values"), [("production", [99, 91, 80]), ("comprehension", [99, 90, 81]), ("both", [98, 91, 81])]
)
def test_the_direction_says_which_errors_count(direction, values):
    assert graphot.parse(HOMONYMS).learn(direction=direction).learners[0].values.tolist() == values


def test_an_overt_form_alone_is_understood_and_then_produced():
    grammar = graphot.parse(HOMONYMS).using(["a"])
    # She takes it for 'dog', which she says the same way, and so learns nothing.
    assert grammar.learn().learners[0].values.tolist() == [100, 90, 80]
    # Now she takes it for 'cat', which she would have said as b.
    assert grammar.learn(rank="*dog-a").learners[0].values.tolist() == [99, 91, 110]


def test_a_table_gives_the_levels_that_its_header_names(tmp_path):
    (tmp_path / "feet.tsv").write_text("UF\tSF\nL L L\tL (L1 L)\n")
    grammar = graphot.load("metrical", data=tmp_path / "feet.tsv")
    run = grammar.learn(learners=1, steps=2_000, plasticity=1)
    assert [path.forms[1] for path in grammar.evaluate("L L L", ranking=run.ranking()).winners] == ["L (L1 L)"]
