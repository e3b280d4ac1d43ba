"""The benchmarks' inputs: other people's data where they are at hand, and synthetic grammars."""

import random
from pathlib import Path

from measure import SHARED

PFC = SHARED / "data" / "pfc"
SAMPLES = SHARED / "data" / "samples"
LARGE = SHARED / "cases" / "large"
LANGUAGES = SHARED / "data" / "stress" / "ts124.tsv"
CORPUS = {"data": PFC / "phrases.tsv", "lexicon": PFC / "lexicon.tsv"}
CORPUS_OPTIONS = ("--data", CORPUS["data"], "--lexicon", CORPUS["lexicon"])
PHRASE = "ADJ{petit}, N{ami.g=M num=PL}*"


def saved(name: str, text: str) -> str:
    Path(name).write_text(text + "\n", encoding="utf-8")
    return name


def stress_language() -> str:
    """The overt forms of the language that the yardstick learns."""
    rows = (line.split("\t") for line in LANGUAGES.read_text("utf-8").splitlines())
    return saved("stress.tsv", "\n".join(overt for language, _, overt in rows if language == "1"))


def random_tableaus(inputs: int, candidates: int, constraints: int) -> str:
    """An OTSoft file whose winners come from one ranking."""
    rng, names = random.Random(inputs), "\t".join(f"C{number}" for number in range(constraints))
    lines = [f"\t\t\t{names}"] * 2
    for tableau in range(inputs):
        rows = [rng.choices((0, 1, 2), (8, 3, 1), k=constraints) for _ in range(candidates)]
        for number, row in enumerate(rows):
            cells = [f"in{tableau}" * (number == 0), f"out{number}", int(row is min(rows)), *row]
            lines.append("\t".join(map(str, cells)))
    return saved(f"random-{inputs}x{candidates}x{constraints}.txt", "\n".join(lines))


def sparse_tableaus(inputs: int, candidates: int, constraints: int) -> str:
    """An OTSoft file in which each candidate violates twenty constraints, and the other cells are blank."""
    rng, names = random.Random(0), "\t".join(f"C{number}" for number in range(constraints))
    with open("sparse.txt", "w", encoding="utf-8") as file:
        file.write(f"\t\t\t{names}\n" * 2)
        for number in range(inputs * candidates):
            tableau, row = divmod(number, candidates)
            cells = ["" if row else f"in{tableau}", f"out{row}", "" if row else "1", *[""] * constraints]
            for column in rng.sample(range(constraints), 20):
                cells[3 + column] = rng.choice("112")
            file.write("\t".join(cells) + "\n")
    return "sparse.txt"


def synthetic_words(rng: random.Random, count: int, length: int) -> list[str]:
    """Words of so many segments, from syllables that may lack an onset or have a coda."""
    words: dict[str, None] = {}
    while len(words) < count:
        shape = "".join(rng.choices(("CV", "CVC", "V"), (5, 3, 1), k=length))[:length]
        words["".join(rng.choice("pbdkgfvzmnlrjh" if kind == "C" else "aeiouyɛə") for kind in shape)] = None
    return list(words)


def chain_of_levels(levels: int) -> str:
    """Each level has two rules with a context, and a constraint on sequences."""
    lines = [*(f"level L{i}" for i in range(levels)), "class V = a i"]
    for i in range(1, levels):
        lines += [f"gen L{i - 1} => L{i}", f"  may a -> i / V _ : Raise{i}", f"  may i -> a / _ V : Lower{i}"]
        lines += [f"constraints on L{i}", f"  *ai{i} : a i"]
    return "\n".join(lines)


FREE_GEN = """
level UF |_|
level SF /_/
class V = a e i o u y ø ɛ ɔ ə
class C = p b t d k g f v s z ʃ ʒ m n ŋ l r j w h
features from ipa
gen UF => SF
  may change segment
  may delete
  may insert segment
  syllabify (C) (C) V (C) (C)
constraints
  Onset        : . nucleus
  NoCoda       : coda
  *Complex     : {onset onset, coda coda}
  Agree(voice) : [-sonorant αvoice] [-sonorant -αvoice]
  Agree(back)  : [αback] [-αback] on tier V
  Max          : max
  Dep          : dep
  Ident(voice) : ident voice
  Ident(back)  : ident back
  Ident        : ident
rank Onset, *Complex, Agree(voice) >> Max >> Agree(back) >> Dep >> NoCoda >> Ident(voice), Ident(back), Ident
"""
FREE_WORD = "abstrikdunel"


def enlarged_corpus(times: int) -> tuple[str, str]:
    """The corpus and its lexicon, with every noun copied under new names."""
    files = []
    for name, source in CORPUS.items():
        header, *rows = source.read_text("utf-8").splitlines()
        copies = (row.replace("N{", f"N{{n{copy}") if "." in row else row for copy in range(times) for row in rows)
        files.append(saved(f"{name}-{times}.tsv", "\n".join([header, *dict.fromkeys(copies)])))
    return files[0], files[1]
