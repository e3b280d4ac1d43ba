"""A discovery, set out as the solution of a textbook problem."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from graphot.compiled.contest import Contest
from graphot.compiled.grammar import Span
from graphot.compiled.speaker import Speaker
from graphot.discovery.findings import Alternation, Findings
from graphot.formats.rule_file import order_text
from graphot.graph.grid import block, escaped, paragraph
from graphot.graph.printing import Printable
from graphot.graph.tabular import cell_text, html_table
from graphot.learning.run import RunRecord
from graphot.model.errors import GraphotError
from graphot.model.grouping import grouped
from graphot.model.text import aligned_rows, counted

MOST_ROWS = 60
MOST_TABLEAUS = 20


class Rows(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


Part = str | Rows | Printable


def _rows(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[Part]:
    """Without the columns that are empty."""
    kept = [at for at in range(len(headings)) if any(row[at] != "" for row in rows)]
    yield Rows([headings[at] for at in kept], [[row[at] for at in kept] for row in rows[:MOST_ROWS]])
    yield from [f"… and {len(rows) - MOST_ROWS:,} more"] if len(rows) > MOST_ROWS else []


def _lexicon(findings: Findings) -> Iterator[Part]:
    entries = list(findings.lexicon.items())
    # The affixes come last, and are what a reader most wants to see of a long list.
    yield from _rows(("morpheme", "underlying form"), entries if len(entries) <= MOST_ROWS else entries[::-1])
    if findings.allomorphs:
        yield "These allomorphs are listed, since that is shorter than deriving them:"
        yield from _rows(("morpheme", "where", "allomorph"), findings.allomorphs)


def _constraints(run: RunRecord) -> Iterator[Part]:
    ranking = run.ranking()
    if run.settings.weighted:
        yield "No ranking gives all the forms, so the constraints have weights under MaxEnt."
        yield from _rows(("constraint", "weight"), sorted(ranking.weights.items(), key=lambda pair: -pair[1]))
        return
    strata = grouped(ranking.tiers(), lambda tier: int(ranking.strata[ranking.index[tier[0]]]))
    if len(strata) > 1:
        yield "Each stratum takes the output of the one before, and has a ranking of its own."
    for number, tiers in enumerate(strata.values(), 1):
        yield (f"Stratum {number}: " if len(strata) > 1 else "") + order_text(tiers)


def _tableau(speaker: Speaker, alternation: Alternation) -> Printable | None:
    """Of the stratum where it happens. The rival may be one that GEN does not make, and then the best stand in."""
    names = [level.name for level in speaker.grammar.levels]
    if speaker.derives(alternation.example):
        return speaker.derive(alternation.example).tableau(2)
    at = names.index(alternation.level)
    winner = speaker.evaluate(alternation.example).winners[0]
    span = Span(until=alternation.level, via={names[at - 1]: winner.forms[at - 1]} if at > 2 else None)
    contest, caption = Contest(speaker, alternation.example, span), alternation.change
    for rivals, best in ([alternation.rival], None), ([], 3):
        with suppress(GraphotError):
            return replace(contest.tableau(rivals, best, None, indices=False), caption=caption)
    return None


def _phonotactics(details: dict[str, Any]) -> Iterator[tuple[str, list[Part]]]:
    if details["tiers"]:
        yield "Tiers", list(details["tiers"])
    rows = [
        (own["constraint"], f"{own['weight']:.2f}", own["observed"], f"{own['expected']:.0f}")
        for own in details["constraints"]
    ]
    if rows:
        yield "Constraints", list(_rows(("constraint", "weight", "observed", "expected without it"), rows))


def sections(run: RunRecord) -> Iterator[tuple[str, list[Part]]]:
    if "tiers" in run.result.details:
        yield from _phonotactics(run.result.details)
        return
    findings, speaker = Findings.of(run.result.details), Speaker(run.grammar)
    yield "Lexicon", list(_lexicon(findings))
    if not findings.alternations:
        yield (
            "Alternations",
            ["Every form is its underlying forms, put together."] if not findings.unexplained else ["None was found."],
        )
    else:
        rows = [(*own[:3], own.words, own.example) for own in findings.alternations]
        yield "Alternations", list(_rows(("change", "where", "constraint", "words", "example"), rows))
    if run.result.start.names:
        shown = [own for own in findings.alternations if own.example][:MOST_TABLEAUS]
        yield "Constraints", [*_constraints(run), *filter(None, (_tableau(speaker, own) for own in shown))]
    if findings.unexplained:
        yield "Unexplained forms", list(_rows(("meaning", "form", "the grammar gives"), findings.unexplained))
    if findings.predictions:
        yield "Predicted forms of the empty cells", list(_rows(("meaning", "form"), findings.predictions))


def verdict(run: RunRecord) -> str:
    if "tiers" in (details := run.result.details):
        size, words = counted(len(details["constraints"]), "constraint"), counted(details["forms"], "word")
        return f"From {words}, the grammar has {size} besides those on length."
    findings = Findings.of(run.result.details)
    total, wrong = run.result.details["forms"], len(findings.unexplained)
    explained = (
        f"{total - wrong:,} of the {total:,} forms ({1 - findings.error:.1%})"
        if wrong
        else f"all {counted(total, 'form')}"
    )
    listed = f", with {counted(len(findings.allomorphs), 'listed allomorph')}" if findings.allomorphs else ""
    return f"The grammar explains {explained}{listed}."


def as_text(run: RunRecord) -> str:
    def shown(part: Part) -> str:
        if isinstance(part, Rows):
            return "\n".join(aligned_rows([part.headings, *([*map(cell_text, row)] for row in part.rows)], ruled=True))
        return part if isinstance(part, str) else part.text()

    blocks = ["\n\n".join([title.upper(), *map(shown, parts)]) for title, parts in sections(run)]
    return "\n\n".join([*blocks, verdict(run)])


def as_html(run: RunRecord) -> str:
    def shown(part: Part) -> str:
        if isinstance(part, Rows):
            return html_table(part.headings, ([*map(cell_text, row)] for row in part.rows))
        return paragraph(part) if isinstance(part, str) else part.html()

    parts = (text for title, own in sections(run) for text in (f"<h4>{escaped(title)}</h4>", *map(shown, own)))
    return block(paragraph(verdict(run)), *parts)
