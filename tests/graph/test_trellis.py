"""A trellis must hold the same candidates, with the same marks, as the lattice that it stands for."""

from collections import Counter
from itertools import pairwise, product

import networkx as nx
import pytest

import graphot
from graphot.graph.trellis import form_of

# Deleting one t or the other are two derivations with the same forms and marks.
TWINS = """
level UF |_|
level SF /_/
level PF [_]
segments a t
gen UF => SF
  may ∅ -> t : Dep
  erase +
gen SF => PF
  may t -> ∅ : Max
"""


def walked(trellis):
    """Every candidate, by networkx alone."""
    first, *_, last = trellis.graph["levels"]
    found = Counter()
    for start in (node for node in trellis if node[0] == first):
        for nodes in nx.all_simple_paths(trellis, start, [node for node in trellis if node[0] == last]):
            own = sum((Counter(trellis.nodes[node]["violations"]) for node in nodes), Counter())
            edges = [trellis.edges[pair] for pair in pairwise(nodes)]
            for marks in product(*([edge["violations"], *edge.get("alternatives", ())] for edge in edges)):
                found[tuple(map(form_of, nodes)), frozenset(sum(map(Counter, marks), own).items())] += 1
    return found


def listed(evaluation):
    return Counter((path.forms, frozenset(path.violations.items())) for path in evaluation.best(10_000))


def assert_same_candidates(grammar, form, **span):
    trellis, expected = grammar.trellis(form, **span), listed(grammar.evaluate(form, **span))
    assert trellis.graph["complete"]
    assert walked(trellis) == expected
    assert listed(grammar.evaluate(trellis)) == expected


@pytest.mark.parametrize(
    ("name", "form", "span"),
    [
        ("devoicing", "bid", {}),
        ("devoicing", "bit", {"start": "SF"}),
        ("bon", "good actor", {}),
        ("bon", "good car", {"to": "bɔnvwatyʁ"}),
        ("bon", "good car", {"via": {"UF": "bɔ̃+ə#vwatyʁ"}}),
        ("bon", "bɔn+#maʁi", {"start": "UF", "until": "SF"}),
        ("bon", "bɔ̃maʁi", {"start": "PF"}),
    ],
)
def test_a_trellis_has_the_candidates_of_its_lattice(name, form, span):
    assert_same_candidates(graphot.load(name), form, **span)


def test_derivations_that_look_alike_stay_apart():
    grammar = graphot.parse(TWINS)
    assert_same_candidates(grammar, "a+t")
    assert grammar.trellis("a+t").edges[("SF", "att"), ("PF", "at")]["alternatives"] == [{"Max": 1}]


@pytest.mark.parametrize(
    ("file", "form", "span"),
    [
        ("vanleussen_french.OTMulti", "bad wave", {}),
        ("vanleussen_french.OTMulti", "bad wave", {"until": "Morphemes"}),
        ("vanleussen_french.OTMulti", "mOvEzO~d", {"start": "Overt"}),
        ("staubs_hidden.txt", "kata", {}),
        ("staubs_hidden.txt", "kata", {"until": "Hidden"}),
    ],
)
def test_listed_candidates_that_share_a_form_are_not_crossed(shared, file, form, span):
    assert_same_candidates(graphot.load(shared / "samples" / file), form, **span)


def test_the_trellis_of_good_actor_has_the_thesis_s_size():
    trellis = graphot.load("bon").trellis("good actor")
    assert list(Counter(level for level, _ in trellis).values()) == [1, 2, 4, 4, 4]
    assert trellis.number_of_edges() == 2 + 8 + 16 + 16


def test_a_trellis_past_its_limit_holds_the_best_paths_and_no_false_ones():
    grammar = graphot.load("bon")
    trellis, evaluation = grammar.trellis("good actor", limit=10, best=5), grammar.evaluate("good actor")
    assert (trellis.graph["complete"], trellis.graph["candidates"]) == (False, 128)
    assert {path.forms for path in evaluation.best(5)} <= {forms for forms, _ in walked(trellis)}
    assert walked(trellis) < listed(evaluation)


def test_an_edited_trellis_is_evaluated_and_explained_as_edited():
    grammar = graphot.load("bon-figures")
    trellis = grammar.trellis("good actor").copy()
    trellis.remove_node(("SF", "bɔ̃.ak.tœʁ"))
    assert grammar.evaluate(trellis).winners[0].forms[-1] == "bɔnaktœʁ"
    assert grammar.why_not(trellis, "bɔ̃aktœʁ").constraint == "*/ɔn/ [ɔ̃]"
    assert grammar.why_not(trellis, "SF=bɔ̃.ak.tœʁ").level == "SF"
    assert len(grammar.tableau(trellis).rows) == 8
