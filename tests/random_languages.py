"""Synthetic languages for `discover`: a random lexicon, spoken under a random ranking or by randomly ordered rules."""

import random
import re
from typing import NamedTuple

import graphot

CONSONANTS, VOWELS = ["p", "t", "k", "b", "d", "g", "s", "z", "ʃ", "m", "n", "ŋ", "l", "r"], ["a", "e", "i", "o", "u"]
SOUNDS = f"""
level UF |_|
level SF /_/
class V = {" ".join(VOWELS)}
class C = {" ".join(CONSONANTS)}
features from ipa
"""
OPTIMALITY = """
gen UF => SF
  may change voice in C
  may insert i
  may delete V
  then
  may s -> ʃ
  erase +
constraints
  *FinalVoice : [-sonorant +voice] #
  *VTV        : V [-sonorant -voice] V
  *si         : s i
  *CC#        : C C #
  Hiatus      : V V
  Ident(voice): ident voice
  Ident(ant)  : ident anterior
  Max         : max
  Dep         : dep
  Max-Affix   : max in affix
  Dep-Final   : dep in [-root]
"""
RULES = [
    "[-sonorant +voice] -> [-voice] / _ #",
    "{p t k} -> {b d g} / V _ V",
    "s -> ʃ / _ i",
    "∅ -> e / C _ C #",
    "V -> ∅ / _ V",
    "{e o} -> {i u} / _ #",
    "{p t k} -> {b d g} / [+nasal] _",
    "n -> l / l _",
    "r -> ∅ / _ C",
    "{b d g} -> {m n ŋ} / _ [+nasal]",
]


class Language(NamedTuple):
    grammar: graphot.Grammar
    lexicon: dict[str, str]
    words: dict[str, str]

    def say(self, stem: str, suffix: str) -> set[str]:
        return {path.forms[-1] for path in self.grammar.evaluate(f"{stem}+{suffix}").winners}

    def recovered(self, found: dict[str, str]) -> float:
        """The share of the stems that are right. Two that give the same paradigm cannot be told apart."""
        suffixes = [morph for name, morph in self.lexicon.items() if name[0] == "c"]
        stems = [(morph, found[name]) for name, morph in self.lexicon.items() if name[0] == "s" and name in found]
        same = (old == new or all(self.say(old, own) == self.say(new, own) for own in suffixes) for old, new in stems)
        return sum(same) / len(stems)


def _morph(rng: random.Random, shapes: list[str]) -> str:
    return "".join(rng.choice(VOWELS if kind == "V" else CONSONANTS) for kind in rng.choice(shapes)) or "∅"


def language(seed: int, ranked: bool, stems: int = 40) -> Language:
    """Words whose winners tie are left out."""
    rng = random.Random(seed)
    if ranked:
        names = [line.split(":")[0].strip() for line in OPTIMALITY.partition("constraints\n")[2].splitlines()]
        text = OPTIMALITY + f"rank {' >> '.join(rng.sample(names, len(names)))}"
    else:
        text = "gen UF => SF\n" + "".join(f"  must {rule}\n  then\n" for rule in rng.sample(RULES, 3)) + "  erase +"
    lexicon = {f"s{at}": _morph(rng, ["CVC", "CVCVC", "CVCC", "CVCV"]) for at in range(stems)}
    lexicon |= {f"c{at}": _morph(rng, [shape]) for at, shape in enumerate(["", "V", "VC", "CV", "CVC"])}
    made = Language(graphot.parse(SOUNDS + text), lexicon, {})
    for stem, suffix in ((stem, suffix) for stem in lexicon for suffix in lexicon if stem[0] + suffix[0] == "sc"):
        if len(forms := made.say(lexicon[stem], lexicon[suffix])) == 1:
            made.words[f"{stem}+{suffix}"] = forms.pop()
    return made


PLANTED = {
    "no nasal before a voiceless sound": "[+nasal] [-voice]",
    "no final voiced obstruent": "[-sonorant +voice] #",
    "no initial liquid": "# {l r}",
    "no hiatus": "V V",
    "backness harmony": "{[V -back] C* [V +back], [V +back] C* [V -back]}",
    "sibilant harmony": "{{s z} segment* ʃ, ʃ segment* {s z}}",
}


def word_list(
    seed: int, planted: list[str], size: int, consonants: list[str] = CONSONANTS
) -> tuple[list[str], list[list[str]]]:
    """Random words that have none of the `planted` patterns, and for each of those some words that have only it."""
    rng, vowels, shapes = random.Random(seed), VOWELS, ["CV", "CV", "CVC", "V", "VC"]
    features = graphot.parse(
        f"level A\nlevel B\nsegments {' '.join(consonants + vowels)}\nfeatures from ipa\ngen A => B"
    ).features

    def members(text: str) -> str:
        names = {"V": vowels, "C": consonants, "segment": consonants + vowels}
        found = names.get(text) or features(text.replace("V ", "+syllabic ")).segments
        return f"(?:(?:{'|'.join(found)}) )"

    def as_expression(pattern: str) -> re.Pattern[str]:
        options = pattern[1:-1].split(", ") if ", " in pattern else [pattern]
        pieces = (re.findall(r"(\[.*?\]|\{.*?\}|[^\s*]+)(\*?)", own) for own in options)
        return re.compile(
            "|".join("".join("# " if p == "#" else members(p) + star for p, star in own) for own in pieces)
        )

    bans, good, bad = [as_expression(PLANTED[name]) for name in planted], {}, [{} for _ in planted]
    while len(good) < size:
        shape = "".join(rng.choices(shapes, k=rng.randint(2, 4)))
        word = " ".join(rng.choice(vowels if kind == "V" else consonants) for kind in shape)
        broken = [at for at, ban in enumerate(bans) if re.search(f"(?<![^ ])(?:{ban.pattern})", f"# {word} # ")]
        if len(broken) < 2:
            (bad[broken[0]] if broken else good)[word] = None
    return list(good), [list(own) for own in bad]
