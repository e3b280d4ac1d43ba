"""Praat and graphot on the same seeded random tableaus. The differences that docs/learning.md lists are pinned too."""

from typing import NamedTuple

import numpy as np
import pytest

import graphot

pytestmark = pytest.mark.slow

STRATEGIES = {
    "ot": "OptimalityTheory",
    "hg": "HarmonicGrammar",
    "linear-ot": "LinearOT",
    "positive-hg": "PositiveHG",
    "exponential-hg": "ExponentialHG",
    "maxent": "MaximumEntropy",
    "exponential-maxent": "ExponentialMaximumEntropy",
}
RULES = {
    "symmetric-all": "Symmetric all",
    "symmetric-all-skippable": "Symmetric all (skippable)",
    "weighted-uncancelled": "Weighted uncancelled",
    "weighted-all": "Weighted all",
    "magri": "Weighted all up, high down (2012)",
    "weighted-all-up-high-down": "Weighted all up, high down",
    "all-up-high-down": "Weighted all up, highest down",
    "all-up-high-down-2012": "Weighted all up, highest down (2012)",
    "demotion-only": "Demotion only",
    "edcd": "EDCD",
    "edcd-vacation": "EDCD with vacation",
}
SIZE = 6
STEP = 0.7
SEEDED = "random_initializeWithSeedUnsafelyButPredictably (5)\n"


class Case(NamedTuple):
    """`marks[input, candidate, constraint]`. Inputs are i0, i1 …, and candidates c0, c1 …"""

    decision: str
    values: np.ndarray
    marks: np.ndarray
    plasticities: tuple = (1,) * SIZE
    leak: float = 0
    fixed: tuple = ()

    def saved(self, path):
        lines = ['"ooTextFile"', '"OTGrammar 2"', f"<{STRATEGIES[self.decision]}> {self.leak} {len(self.values)}"]
        lines += [f'"C{n}" {value} {value} {self.plasticities[n]}' for n, value in enumerate(self.values)]
        lines += [len(self.fixed), *(f"{high + 1} {low + 1}" for high, low in self.fixed), len(self.marks)]
        for number, tableau in enumerate(self.marks):
            lines.append(f'"i{number}" {len(tableau)}')
            lines += [f'"c{n}" {" ".join(map(str, row))}' for n, row in enumerate(tableau)]
        path.write_text("\n".join(map(str, lines)) + "\n")
        return path


@pytest.mark.parametrize("decision", list(STRATEGIES)[:5])
@pytest.mark.parametrize("tied", [False, True])
def test_winners(praat, tmp_path, decision, tied):
    """Weights straddle 0 and 1, where the mechanisms part. Praat draws among tied winners, so it is asked often."""
    rng, script, ours = np.random.default_rng(1), "", []
    for number in range(6):
        values = rng.integers(-1, 4, SIZE) if tied else rng.uniform(-2, 4, SIZE)
        path = Case(decision, values, rng.integers(0, 3, (10, 8, SIZE))).saved(tmp_path / f"{number}")
        script += f"""Read from file: "{path}"
            To output Distributions: 300, 0
            for row to 80
                times = Get value: row, 1
                appendInfoLine: times
            endfor
            """
        grammar = graphot.load(path)
        ours += [{winner.forms[1] for winner in grammar.evaluate(f"i{n}").winners} for n in range(10)]
    theirs = np.array(praat(SEEDED + script).split(), int).reshape(-1, 8)
    assert ours == [{f"c{n}" for n in np.flatnonzero(row)} for row in theirs]


@pytest.mark.parametrize(("decision", "noise"), [*((name, 1.0) for name in STRATEGIES), ("maxent", 0), ("ot", 0)])
def test_output_distributions(praat, tmp_path, decision, noise):
    rng, draws = np.random.default_rng(2), 20_000
    values = np.array([1, 1, 1, 0, 0, 0]) if (decision, noise) == ("ot", 0) else rng.uniform(-0.5, 2, SIZE)
    path = Case(decision, values, rng.integers(0, 2, (6, 6, SIZE))).saved(tmp_path / "grammar")
    script = f"""Read from file: "{path}"
        To output Distributions: {draws}, {noise}
        for row to 36
            times = Get value: row, 1
            appendInfoLine: times
        endfor"""
    theirs, grammar = np.array(praat(SEEDED + script).split(), int).reshape(6, 6) / draws, graphot.load(path)
    shares = [grammar.distribution(f"i{n}", noise=noise, draws=draws) for n in range(6)]
    ours = np.array([[found.get(f"c{n}", 0) for n in range(6)] for found in shares])
    assert (theirs.max(axis=1) < 0.9).any()
    # Four standard errors of a difference between two shares, at their largest.
    assert np.abs(ours - theirs).max() < 4 * np.sqrt(0.5 / draws)


def praats_steps(praat, tmp_path, cases, rule):
    """The values after learning that i0 gives c0."""
    script = "".join(
        f"""Read from file: "{case.saved(tmp_path / str(number))}"
        Learn one: "i0", "c0", 0, "{rule}", {STEP}, 0, "yes"
        for n to {len(case.values)}
            value = Get ranking value: n
            appendInfoLine: value
        endfor
        """
        for number, case in enumerate(cases)
    )
    return np.array(praat(SEEDED + script).split(), float).reshape(len(cases), -1)


def our_steps(tmp_path, cases, update, learners=1):
    grammars = (graphot.load(case.saved(tmp_path / "ours"), data=[("i0", "c0")]) for case in cases)
    options = {"steps": 1, "noise": 0, "plasticity": STEP, "tests": 1, "jobs": 1}
    runs = (grammar.learn(update=update, learners=learners, **options) for grammar in grammars)
    return np.array([learner.values for run in runs for learner in run.learners])


def mistakes(decision, variant, count=5):
    """Cases in which c1 wins by far, so that MaxEnt chooses it too, and each path has a mark that the other lacks."""
    rng, cases = np.random.default_rng(3), []
    while len(cases) < count:
        values = rng.uniform(2, 6, SIZE) if "exponential" in decision else rng.uniform(20, 24, SIZE)
        order, marks = np.argsort(-values), rng.integers(0, 3, (1, 2, SIZE))
        excess = marks[0, 0] - marks[0, 1]
        weights = 10.0 ** (SIZE - order.argsort()) if decision == "ot" else values
        if excess @ (np.exp(values) if "exponential" in decision else weights) < 15 or excess.min() >= 0:
            continue
        extras = {
            "plain": {},
            "plasticities": {"plasticities": tuple(rng.uniform(0.2, 3, SIZE))},
            "leak": {"leak": 0.01},
            # From the bottom up, which is the order that takes most passes to restore.
            "fixed": {"fixed": tuple(zip(order[-2::-1], order[:0:-1], strict=True))},
        }
        cases.append(Case(decision, values, marks, **extras[variant]))
    return cases


def differs_on_purpose(update, decision, variant):
    highest, high = update.startswith("all-up"), update in ("magri", "weighted-all-up-high-down")
    leaks_otherwise = variant == "leak" and (highest or high or update == "demotion-only")
    return leaks_otherwise or (decision != "ot" and (highest or update == "weighted-all"))


STEPS = [
    (update, decision, variant)
    for update in RULES
    for decision in STRATEGIES
    for variant in ("plain", "plasticities", "leak", "fixed")
    if (decision == "ot" or update not in ("demotion-only", "edcd", "edcd-vacation"))
    and (decision in ("ot", "hg") or variant == "plain")
    and not differs_on_purpose(update, decision, variant)
]


@pytest.mark.parametrize(("update", "decision", "variant"), STEPS)
def test_one_learning_step(praat, tmp_path, update, decision, variant):
    cases = mistakes(decision, variant)
    ours, theirs = our_steps(tmp_path, cases, update), praats_steps(praat, tmp_path, cases, RULES[update])
    assert (ours != [case.values for case in cases]).any(axis=1).sum() > 1
    if decision == "exponential-hg" and update.startswith("symmetric"):
        ours -= ours.mean(axis=1, keepdims=True)  # Praat re-centres the values, which changes no winner.
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("decision", ["ot", "hg"])
def test_symmetric_one_makes_the_same_moves_as_often(praat, tmp_path, decision):
    (case,) = mistakes(decision, "plasticities", 1)
    ours = our_steps(tmp_path, [case], "symmetric-one", learners=400)
    theirs = praats_steps(praat, tmp_path, [case] * 400, "Symmetric one")
    (our_moves, our_counts), (moves, counts) = (
        np.unique(v.round(9), axis=0, return_counts=True) for v in (ours, theirs)
    )
    np.testing.assert_allclose(our_moves, moves)
    assert np.abs(our_counts - counts).max() < 50


def one(decision, values, target, own, **extras):
    return Case(decision, np.array(values, float), np.array([[target, own]]), **extras)


@pytest.mark.parametrize(
    ("update", "case", "ours", "theirs"),
    [
        # With a negative weight, an error can have nothing to demote.
        ("weighted-uncancelled", one("hg", [-1, 5], [0, 1], [1, 1]), [0, 0], [1, 0]),
        ("all-up-high-down", one("hg", [9, 5], [1, 0], [0, 1]), [-1, 1], [1, 1]),
        ("all-up-high-down-2012", one("hg", [9, 5], [2, 0], [0, 1]), [-2, 0.5], [2, 0.5]),
        ("weighted-all", one("hg", [9, 5], [3, 0], [2, 1]), [-3 + 2 / 2, 0.5], [-3 + 3 * 2 / 2, 0.5]),
        ("magri", one("ot", [10, 5], [1, 0], [0, 1], leak=0.01), [-1.1, 0.475], [-0.9, 0.475]),
        ("all-up-high-down", one("ot", [10, 5], [1, 0], [0, 1], leak=0.01), [-1.1, 0.95], [-0.9, 0.95]),
        ("demotion-only", one("ot", [10, 5], [1, 0], [0, 1], leak=0.01), [-1.1, 0], [-1, 0]),
        ("edcd", one("ot", [12, 5], [1, 0], [0, 1], plasticities=(0, 1)), [0, 0], [-10, 0]),
    ],
)
def test_deliberate_differences(praat, tmp_path, update, case, ours, theirs):
    """The moves are in units of the plasticity."""
    assert (our_steps(tmp_path, [case], update)[0] - case.values) / STEP == pytest.approx(ours)
    assert (praats_steps(praat, tmp_path, [case], RULES[update])[0] - case.values) / STEP == pytest.approx(theirs)


@pytest.mark.parametrize("update", ["demotion-only", "all-up-high-down", "magri"])
def test_tied_constraints_stop_praat_but_not_us(praat, tmp_path, update):
    case = one("ot", [5, 5], [2, 0], [0, 1])
    with pytest.raises(AssertionError, match="cannot handle tied constraints"):
        praats_steps(praat, tmp_path, [case], RULES[update])
    assert our_steps(tmp_path, [case], update)[0, 0] == pytest.approx(5 - STEP)
