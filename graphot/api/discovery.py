"""Finding a lexicon and a grammar."""

import os
from collections.abc import Iterable

from graphot.api.grammar import File, Grammar, load
from graphot.api.keywords import refusing_unknown
from graphot.api.run import Discovery
from graphot.compiled.sources import Data
from graphot.learning.population import Progress


@refusing_unknown
def discover(
    data: Data,
    *,
    features: File | None = None,
    grammar: Grammar | File | None = None,
    tier: str | Iterable[str] | None = None,
    constraints: int | None = None,
    sheet: str | None = None,
    seed: int = 0,
    progress: Progress = lambda share: None,
) -> Discovery[Grammar]:
    """The lexicon and the grammar of a paradigm table or of meanings and forms; or the phonotactics of forms alone.

    The data are a file, a DataFrame or pairs. `features` is a chart in place of the IPA's values. With a `grammar`, its
    GEN and its constraints are used, and only the lexicon and the ranking are found. For forms alone, at most so many
    `constraints` are added to any of the grammar's, and a `tier`, or several, replace those that would be found.

    >>> words = {"day": "tak", "day+pl": "tage", "wheel": "rat", "wheel+pl": "rade", "lot": "los", "lot+pl": "loze"}
    >>> graphot.discover(words | {"sack": "zak", "sack+pl": "zake"}).lexicon
    {'day': 'tag', 'wheel': 'rad', 'lot': 'loz', 'sack': 'zak', 'pl': 'e'}
    """
    return discover_each(
        data,
        None,
        features=features,
        grammar=grammar,
        tier=tier,
        constraints=constraints,
        sheet=sheet,
        seed=seed,
        progress=progress,
    )[""]


@refusing_unknown
def discover_each(
    data: Data,
    by: str | None = "language",
    *,
    features: File | None = None,
    grammar: Grammar | File | None = None,
    tier: str | Iterable[str] | None = None,
    constraints: int | None = None,
    sheet: str | None = None,
    seed: int = 0,
    progress: Progress = lambda share: None,
) -> dict[str, Discovery[Grammar]]:
    """`discover` for each value of the column `by`. With a `grammar`, the languages share their lattices.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"language": ["A", "B"], "meaning": ["dog", "dog"], "form": ["tak", "hunt"]})
    >>> {name: found.lexicon for name, found in graphot.discover_each(table).items()}
    {'A': {'dog': 'tak'}, 'B': {'dog': 'hunt'}}
    """
    from graphot.discovery import discovering

    given = None if grammar is None else (grammar if isinstance(grammar, Grammar) else load(grammar)).compiled
    chart = None if features is None else os.fspath(features)
    tiers = None if tier is None else [tier] if isinstance(tier, str) else list(tier)
    runs = discovering.discover(data, chart, given, tiers, constraints, by, sheet, seed, progress)
    return {part: Discovery(run, Grammar) for part, run in runs.items()}
