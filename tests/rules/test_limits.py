"""Past a limit the refusal comes quickly, in bounded memory, and names its cause."""

import resource
import subprocess
import sys

import pytest

import graphot

SEGMENTS = "a b c d e f g h i j k l m n o p q r s t u v w x y z ɛ ɔ ə ʃ"


def deep(levels, rules, constraints=""):
    lines = [*(f"level L{i}" for i in range(levels)), f"segments {SEGMENTS}"]
    for i in range(1, levels):
        lines += [f"gen L{i - 1} => L{i}", rules, f"constraints on L{i}", constraints]
    return "\n".join(lines)


FREE = "  may change segment\n  may insert segment\n  may delete"
LONG_DISTANCE = "\n".join(f"  X{s} : {s} segment* {s} #" for s in SEGMENTS.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "form", "cause"),
    [
        (deep(5, FREE) + "\nsettings\n  decision maxent", "abcdefghijkl", "may change segment"),
        (deep(40, "  must a -> aa"), "a", "must a -> aa"),
        (deep(2, "  may change segment", LONG_DISTANCE), "abcdefghijkl" * 2, "segment*"),
    ],
    ids=["free changes", "doubling", "many tiers"],
)
def test_a_huge_lattice_is_refused_under_a_cap(tmp_path, text, form, cause):
    graphot.load("bon").evaluate("good car").summary()  # The cap is not meant for compiling the kernels.
    (tmp_path / "huge.ot").write_text(text, encoding="utf-8")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "graphot", "eval", tmp_path / "huge.ot", form]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2
    assert f"too many candidates for {form}" in done.stderr
    assert "huge.ot, line" in done.stderr and cause in done.stderr


def test_the_longest_form_is_evaluated_and_a_longer_one_refused():
    grammar = graphot.load("metrical")
    assert grammar.evaluate("L " * 1000, rank="Main-R >> AFR").winners[0].violations["Main-L"] >= 998
    with pytest.raises(graphot.LimitError, match="1,000 symbols"):
        grammar.evaluate("L " * 1001)


def test_comprehension_without_end_names_the_rule():
    rules = "level UF\nlevel SF\nsegments a t\ngen UF => SF\n  may t -> ∅ : Max\n"
    with pytest.raises(graphot.LimitError, match=r"t → ∅.*restore 1"):
        graphot.parse(rules).evaluate("a", start="SF")
    assert graphot.parse(rules + "restore 1").evaluate("a", start="SF").candidates == 3


def test_a_file_past_the_limit_is_refused(tmp_path):
    with open(tmp_path / "huge.tsv", "wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(graphot.DataError, match="past the limit of 100,000,000 bytes"):
        graphot.load("bon", data=tmp_path / "huge.tsv")
