"""Takes out of some morphs the segments that no others have, where the processes would make those anyway."""

from collections.abc import Set

from graphot.discovery.hypothesis import Hypothesis, Scorer, segments_in


def without_allophones(scorer: Scorer, best: Hypothesis, morphs: Set[int]) -> Hypothesis:
    """A root with empty cells may show such a segment in all its words, and still not have it in the others."""
    for old, new in sorted(_substitutions(scorer, best)) if morphs else ():
        having = {own for own in range(len(best.morphs.lengths)) if new in best.morph(own)}
        if having and having <= morphs:
            changed = {own: [old if at == new else at for at in best.morph(own)] for own in having}
            other = scorer.measured(best.with_morphs(changed))
            best = other if (other.errors <= best.errors).all() else best
    return best


def _substitutions(scorer: Scorer, hypothesis: Hypothesis) -> set[tuple[int, int]]:
    """Those that some word shows between its underlying form and its last."""
    words = ((segments_in(cells[0]), segments_in(cells[-1])) for cells in scorer.stages(hypothesis))
    pairs = (pair for before, after in words if len(before) == len(after) for pair in zip(before, after, strict=True))
    return {(old, new) for old, new in pairs if old != new}
