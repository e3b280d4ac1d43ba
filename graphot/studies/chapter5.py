"""Learning liaison (van Leussen 2020, chapter 5). docs/liaison.md discusses the figures."""

from graphot.studies import chapter5_corpus as corpus
from graphot.studies import chapter5_toys as toys
from graphot.studies.study import Study

STUDIES = (
    Study("liaison-1a", "Table 5.3: nine phrases, under 18 combinations of settings", toys.table),
    Study("liaison-random", "§5.3.1: random rankings as a baseline", toys.random_baseline),
    Study("liaison-1b", "Table 5.4: variation in schwa", toys.schwa),
    Study("liaison-1c", "§5.3.3: gender allomorphy", toys.allomorphy),
    Study("liaison-1d", "§5.3.4: plurals, and the choices of model that decide their success", toys.plurals),
    Study("liaison-beyond", "Unrestricted affixes, deduced rules and longer phrases", toys.beyond),
    Study("liaison-2a", "§5.4.3: parallel and serial learners of the corpus (`corpus`)", corpus.serial_and_parallel),
    Study("liaison-items", "Table 5.9: simulations 2A to 2D on the phrases with liaison (`corpus`)", corpus.table),
    Study("liaison-lean", "Simulation 2A with the model that the author's program runs (`corpus`)", corpus.lean),
    Study("liaison-best", "A better learner of the corpus, with an induced lexicon (`corpus`)", corpus.best),
    Study("liaison-held-out", "Generalization to phrases that were never heard (`corpus`)", corpus.generalization),
)
