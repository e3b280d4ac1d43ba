"""Which segment a change of features leads to, among segments whose values come from the IPA.

No inventory has every combination of values, so a change may take other features with it: i becomes y, and s becomes ʃ.
But it takes only those that depend on it. A k that is to be voiced does not become b for lack of a g.
"""

from collections.abc import Collection, Mapping

Values = Mapping[str, str]
"""The features that a segment is specified for, with their values."""

ARTICULATORS = {"labial", "coronal", "dorsal", "pharyngeal", "laryngeal"}
QUALITY = {"high", "low", "back", "front", "round", "tense"}
MANNER = {"sonorant", "consonantal", "continuant", "delayed-release", "lateral", "nasal", "strident", "velaric"}
SONORITY = {"sonorant", "consonantal", "lateral", "nasal"}
LARYNX = {"voice", "spread", "constricted"}
TONE = {"hitone", "hireg", "loreg", "rising", "falling"}
DETAIL = {"anterior", "distributed", "strident", "tense", "front"}
KNOWN = ARTICULATORS | QUALITY | MANNER | LARYNX | TONE | DETAIL | {"syllabic", "long"}

# How much a difference counts, where that is not 1. Each of these mostly follows from others.
_WEIGHTS = dict.fromkeys((*DETAIL, "sonorant", "hireg", "loreg"), 0.25) | {"round": 0.9}
_MISPLACED = 5


def differences(one: Values, other: Values) -> set[str]:
    """An unspecified feature is one that does not apply, so it is no difference."""
    return {feature for feature in one.keys() & other.keys() if one[feature] != other[feature]}


def can_become(old: Values, new: Values, changed: Collection[str]) -> bool:
    """Whether all that sets two segments apart, besides the `changed` features, can follow from those."""
    named, differing = set(changed), differences(old, new)
    is_vowel = old.get("syllabic") == "+" and old.get("consonantal") == "-"
    # A consonant's voice, length or tone has no bearing on its place.
    free = named | (DETAIL if is_vowel or named - LARYNX - TONE - {"long"} else set())
    if "syllabic" in named:
        free |= ARTICULATORS | QUALITY | MANNER - SONORITY
    if named - KNOWN:
        # Nothing is known of a feature from the user's own chart.
        free |= ARTICULATORS | QUALITY | MANNER - {"nasal"}
    if named & TONE:
        free |= TONE
    if is_vowel:
        if "tense" in named:
            free.add("long")
        if named & QUALITY - {"tense"}:
            free |= QUALITY
        elif old.get("low") == "+":
            free.add("back")
        return differing <= free
    gained = {feature for feature in ARTICULATORS & differing if new[feature] == "+"}
    if "pharyngeal" in gained & named and gained - named:
        return False  # Emphasis is added to a place, and does not move it.
    shares_articulator = any(old.get(feature) == new.get(feature) == "+" for feature in ARTICULATORS)
    if named & ARTICULATORS or (shares_articulator and named & (QUALITY | DETAIL | MANNER)):
        free |= ARTICULATORS | QUALITY | {"delayed-release"}
    if named & MANNER:
        free |= {"continuant", "delayed-release"}
    if named & SONORITY:
        free |= {"sonorant", "consonantal", "lateral"}
    if "sonorant" in named:
        free.add("nasal")
    if named & LARYNX or "sonorant" in differing:
        free |= LARYNX
    if "laryngeal" in differing or (old.get("laryngeal") == "+" and named & MANNER):
        free |= {"consonantal", "spread", "constricted"}
    return differing <= free


def distance(old: Values, new: Values, changed: Collection[str], contrastive: Collection[str]) -> float:
    """A feature that alone tells two segments of the inventory apart is given up less readily.

    A palatal is a coronal first and a dorsal only second: it stays coronal if it can, and is the last choice of dorsal.
    """
    total = sum(_WEIGHTS.get(name, 1) * (2 if name in contrastive else 1) for name in differences(old, new))
    if "dorsal" in changed:
        misplaced = new.get("dorsal") == new.get("coronal") == "+"
    else:
        misplaced = old.get("dorsal") == old.get("coronal") == "+" != new.get("coronal") and not QUALITY & {*changed}
    return round(total + _MISPLACED if misplaced else total, 6)


def contrastive_features(segments: Collection[Values]) -> set[str]:
    pairs = (differences(one, other) - DETAIL for one in segments for other in segments)
    return {feature for differing in pairs if len(differing) == 1 for feature in differing}
