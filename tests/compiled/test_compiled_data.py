"""Compiling data: what is refused, and when the cache is used."""

import numpy as np
import pytest

import graphot
from graphot.compiled import cache

RULES = """
level Meaning of names
level UF |_|
level SF /_/
class V = a i
class C = p t
gen Meaning => UF
  look up
lexicon
  from "lexicon.tsv"
gen UF => SF
  may t -> ∅ : Max
  syllabify (C) V (C)
constraints on SF
  NoCoda : coda
data from "data.tsv"
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHOT_CACHE", str(tmp_path / "cache"))
    for name, text in (("g.ot", RULES), ("lexicon.tsv", "cat\tpat\ndog\tip\n"), ("data.tsv", "cat\tpa\ndog\tip\n")):
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.fixture
def compilations(monkeypatch):
    calls, compile_data = [], cache.compile_data
    monkeypatch.setattr(cache, "compile_data", lambda *arguments: calls.append(1) or compile_data(*arguments))
    return calls


def learned(folder):
    return [(x.values.tolist(), x.paths) for x in graphot.load(folder / "g.ot").learn(learners=2, steps=200).learners]


def test_a_second_run_does_not_compile_and_learns_the_same(folder, compilations):
    assert learned(folder) == learned(folder)
    assert len(compilations) == 1


@pytest.mark.parametrize(
    ("name", "old", "new"), [("g.ot", ": coda", ": onset"), ("lexicon.tsv", "pat", "pa"), ("data.tsv", "pa", "pat")]
)
def test_any_changed_file_compiles_again(folder, compilations, name, old, new):
    before = learned(folder)
    (folder / name).write_text((folder / name).read_text("utf-8").replace(old, new), encoding="utf-8")
    assert learned(folder) != before
    assert len(compilations) == 2


def test_a_damaged_or_unwritable_cache_costs_only_time(folder, monkeypatch):
    before = learned(folder)
    for path in (folder / "cache").rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:500])
    assert learned(folder) == before
    monkeypatch.setenv("GRAPHOT_CACHE", str(folder / "g.ot" / "not a folder"))
    assert learned(folder) == before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("cat\tpi", "“?cat”? and /pi/. The last one is lost at level SF"),
        ("cow\tpa", "lost at level UF"),
        ("cat\tpax", "unknown symbol 'x'"),
    ],
)
def test_a_pair_without_a_path_stops_the_run(folder, row, message):
    (folder / "data.tsv").write_text(f"dog\tip\n{row}\n", encoding="utf-8")
    with pytest.raises(graphot.GraphotError, match=f"data.tsv, line 2: .*{message}"):
        learned(folder)


def test_repeated_pairs_add_up():
    data = graphot.load("devoicing", data=[("bid", "bit", 2), ("|bid|", "/bit/", 3), ("bid", "bid", 0)]).data
    assert [(datum.input, datum.output, datum.count) for datum in data] == [("bid", "bit", 5)]


def test_results_do_not_depend_on_what_was_asked_before(folder):
    grammar = graphot.load("bon")
    grammar.evaluate("good car")
    assert grammar.learn(learners=3).errors == graphot.load("bon").learn(learners=3).errors


@pytest.mark.parametrize("decision", ["ot", "positive-hg", "exponential-hg", "hg", "linear-ot", "maxent"])
def test_dropping_bounded_rows_changes_no_learner(decision, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    rows = [
        "\t".join(["" if row else f"in{tableau}", f"out{row}", str(int(row == 0)), *map(str, rng.integers(3, size=12))])
        for tableau in range(4)
        for row in range(60)
    ]
    names = "\t\t\t" + "\t".join(f"C{number}" for number in range(12))
    (tmp_path / "t.txt").write_text("\n".join([names, names, *rows]), encoding="utf-8")
    settings = {"decision": decision, "start": 1, "learners": 3, "steps": 300}
    run = graphot.load(tmp_path / "t.txt").learn(**settings).record
    dropped = len(run.compiled_data().pack.arcs) < len(run.grammar.compiled_data().pack.arcs)
    assert dropped == (decision in ("ot", "positive-hg", "exponential-hg"))
    monkeypatch.setattr("graphot.learning.run.need_of", lambda _: "best")
    whole = graphot.load(tmp_path / "t.txt").learn(**settings)
    assert [one.values.tolist() for one in run.learners] == [one.values.tolist() for one in whole.learners]
