"""Writes data/schema-REVISION.db, which every later version must upgrade and read. Run it once for each new schema.

The data are synthetic.
"""

from pathlib import Path

import pynini

import graphot
from graphot.simulation.grids import planned
from graphot.store.runs import complete_stored, write_runs
from graphot.store.schema import REVISION

LEVELS = """
level UF |_|
level SF /_/
class V = a i
class C = b d t
"""
RULES = """
gen UF => SF
  may d -> t : Ident
constraints on SF
  *d : d
"""
WORDS = """
gen Meaning => UF
  look up
lexicon
  dog = bad bat
  cat = did
fix Ident >> *d
"""

if __name__ == "__main__":
    path = Path(__file__).with_name("data") / f"schema-{REVISION}.db"
    assert not path.exists(), "A kept database is never made again."
    store, few = graphot.Store(path), {"learners": 2, "steps": 4, "tests": 10}
    grammar = graphot.parse("level Meaning of names" + LEVELS + RULES + WORDS, "pets")
    grammar = grammar.using([("dog", "bat", 3), ("dog", "bad", 1), ("cat", "dit", 2)])
    first = store.learn(grammar, "first", test=[("cat", "did")], **few)
    store.learn(grammar, "second", after=first, **few)
    store.save(grammar.fit(), "fit")
    fst = pynini.union("b", "a", "d", pynini.cross("d", "t")).closure().optimize()
    store.learn(graphot.parse(LEVELS + RULES).with_gen("SF", fst).using([("bad", "bat")]), "own-gen", **few)
    store.save_trellis("cat", "first", limit=2, best=2)
    write_runs(store.database, runs := planned(grammar.compiled, {"noise": [1, 2]}, **few), "half-done", True)
    complete_stored(store.database, runs[0], None, None, lambda done: None)
    cyclic = graphot.parse(LEVELS + RULES + "stratum Stem\n  rank Ident >> *d\nstratum Word\n  rank *d >> Ident\n")
    store.save(grammar.fit(grid={"sd": [1, 10]}, leave_out=True, test=[("cat", "did")]), "grid")
    store.learn(cyclic.using([("bad", "bat")]), "stratal", **few)
    plurals = {"a": "bat", "a+pl": "bada", "b": "dit", "b+pl": "dida", "c": "tat", "c+pl": "tata", "d+pl": "bibu"}
    store.save(
        graphot.discover(plurals | {"e": "tit", "e+pl": "tida", "d": "bat", "f": "", "f+pl": "dada"}), "discovered"
    )
    store.save(graphot.discover(["ba", "da", "bada", "daba", "dada"]), "phonotactics")
