"""How often learners acquire four interactions of two processes: in parallel, in strata, and a change at a time.

The languages are those of Jarosz (2016). A vowel is deleted before another, and s becomes ʃ before i.
"""

from collections.abc import Iterator

from graphot.api.grammar import Grammar, parse
from graphot.studies.study import Measurement, Study, StudyOptions

GRAMMAR = """
level UF |_|
level SF /_/
class V = a i
class C = s ʃ

gen UF => SF
  {manner}
  may s -> ʃ
  may V -> ∅ / _ V

constraints
  *VV   : V V
  *si   : s i
  Max   : max
  Ident : ident
{strata}
"""
MODELS = {
    "parallel": GRAMMAR.format(manner="", strata=""),
    "stratal": GRAMMAR.format(manner="", strata="stratum Word\nstratum Phrase"),
    "serial": GRAMMAR.format(manner="one change at a time", strata=""),
}
ALONE = {"asi": "aʃi", "asa": "asa", "aʃa": "aʃa", "ʃai": "ʃi", "ʃia": "ʃa", "saa": "sa"}
INTERACTIONS = {
    "feeding": {"sai": "ʃi"},
    "bleeding": {"sia": "sa"},
    "counterfeeding": {"sai": "si"},
    "counterbleeding": {"sia": "ʃa"},
}


def language(model: str, interaction: str) -> Grammar:
    return parse(MODELS[model], model).using(ALONE | INTERACTIONS[interaction])


def interactions(options: StudyOptions) -> Iterator[Measurement]:
    for interaction in INTERACTIONS:
        for model in MODELS:
            grammar = language(model, interaction)
            run = grammar.learn(**options.for_learning(1_000))
            low, high = run.success_interval
            note = f"95% interval {low:.1%} to {high:.1%}" if grammar.solve() else "no ranking fits"
            yield Measurement(f"{interaction}, {model}: learned", "", 100 * run.success_rate, note=note)


STUDIES = (
    Study(
        "interactions",
        "Feeding, bleeding and their opaque reversals under three models, on synthetic data. Not a replication.",
        interactions,
    ),
)
