"""Writing other programs' files."""

import os
from collections.abc import Sequence

from graphot.api.grammar import File, Grammar, load
from graphot.api.keywords import refusing_unknown
from graphot.compiled import listing
from graphot.compiled.listing import Conversion
from graphot.compiled.trained import Given
from graphot.model import limits
from graphot.model.files import Reading


@refusing_unknown
def convert(
    source: Grammar | File,
    target: File,
    format: str | None = None,
    *,
    inputs: Sequence[str] = (),
    limit: int = limits.LISTED_CANDIDATES,
    ranking: Given = None,
    rank: str | None = None,
    strata: str | None = None,
    decision: str | None = None,
    sheet: str | None = None,
    pool: bool = False,
    rewards: bool = False,
    apriori: File | None = None,
) -> Conversion:
    """Write a grammar, or a file of data, in the `format` that is named or that the target's extension shows.

    A grammar is written as listed tableaus, of `inputs` or else of all the inputs that it names, with at most `limit`
    candidates in all. Its constraints have their starting values under these settings, or those of `ranking`.

    >>> graphot.convert("bon", "bon.OTGrammar").counts
    {'candidates': 384, 'constraints': 19}
    """
    if apriori is not None and not isinstance(source, Grammar):
        source = load(source, sheet=sheet, pool=pool, rewards=rewards, apriori=apriori)
    known = source.compiled if isinstance(source, Grammar) else os.fspath(source)
    reading, changes = Reading(sheet, pool, rewards), {"rank": rank, "strata": strata, "decision": decision}
    return listing.convert(known, os.fspath(target), format, inputs, limit, reading, ranking, **changes)
