"""Learning stress from overt forms: Tesar and Smolensky's 124 languages, and Latin, Pintupi and Greek."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from graphot.api.grammar import load
from graphot.studies.stress_languages import Languages, read_languages
from graphot.studies.study import Measurement, Study, StudyOptions

# Constraints at the same height pool their marks, since there is no noise to part them.
DEMOTION: dict[str, Any] = {"update": "edcd", "parsing": "rip", "noise": 0, "plasticity": 1, "decay": 1}

LEARNERS: dict[str, tuple[str, dict[str, Any]]] = {
    "RIP + EDCD": ("60%", DEMOTION),
    "RIP + GLA": ("70%", {"parsing": "rip"}),
    "RRIP + GLA": ("", {"parsing": "rrip"}),
    "EIP + GLA": ("", {"parsing": "eip"}),
    "RIP + linear OT": ("", {"parsing": "rip", "decision": "linear-ot", "start": 10}),
    # These two were chosen on the languages of random rankings.
    "EIP + Magri": ("", {"parsing": "eip", "update": "magri", "plasticity": 0.3}),
    "EIP + Magri + leak": ("", {"parsing": "eip", "update": "magri", "plasticity": 1, "leak": 0.02, "start": 0}),
}


def typology(options: StudyOptions) -> Iterator[Measurement]:
    file = options.needed("data", "a table of the 124 languages, with the columns language, underlying and overt.")
    grammar = load("metrical")
    languages = Languages(grammar, read_languages(grammar, file))
    yield Measurement("Languages", "124", len(languages.compiled), "")
    for name, (published, settings) in LEARNERS.items():
        rates = list(languages.success_rates(**options.for_learning(5), **settings, check=100, tests=1))
        note = f"{rates.count(1)} languages by every learner, {rates.count(0)} by none"
        yield Measurement(f"{name}: learned", published, 100 * float(np.mean(rates)), note=note)


def demotion_and_gla(options: StudyOptions) -> Iterator[Measurement]:
    learners = {"EDCD, ties pooled": DEMOTION, "EDCD, ties broken": DEMOTION | {"noise": 1e-9}, "GLA": {}}
    for grammar in map(load, ("latin", "pintupi", "greek")):
        for name, settings in learners.items():
            run = grammar.learn(**options.for_learning(50), **settings)
            share = float(np.mean([learner.produced.all() for learner in run.learners]))
            yield Measurement(
                f"{grammar.name}, {name}: every form right", "", 100 * share, note=f"error {run.mean_error:.1%}"
            )


STUDIES = (
    Study("stress-124", "Tesar and Smolensky's 124 stress systems, from the file that `data` names.", typology),
    Study(
        "stress-demotion",
        "Constraint demotion and the GLA on synthetic Latin, Pintupi and Greek. Not a replication.",
        demotion_and_gla,
    ),
)
