"""Writes listed tableaus as a rule file."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from graphot.formats.listing import candidates, values
from graphot.formats.table import quoted, spell_number
from graphot.model import limits
from graphot.model.data import Datum
from graphot.model.errors import DataError
from graphot.model.settings import Settings
from graphot.model.spec import Spec

_NEEDS_QUOTES = re.compile(r'[%",:=⇒≫]|>>|[^\S ]|  |^[-\d☞\s]|\s$|^\??$|^from\b|\bor\b')


def write_rules(spec: Spec, notes: list[str]) -> list[str]:
    names = [word(constraint.name) for constraint in spec.constraints]
    lines = [
        f"level {level.name} {level.bracketed('_') if any(level.brackets) else ''}".rstrip() for level in spec.levels
    ]
    for home, group in groupby(spec.constraints, lambda constraint: constraint.home):
        span = " => ".join(level.name for level in spec.levels[home.level - home.mapping : home.level + 1])
        lines += block(f"constraints on {span}", (word(constraint.name) for constraint in group))
    aliases = (f"alias {quoted(short)} = {quoted(name)}" for short, name in spec.short_names.items())
    lines += block("", aliases, indent="")
    for form, tableau in candidates(spec).items():
        lines += block(f"tableau {word(form)}", (_candidate(path, marks, names) for path, marks in tableau))
    lines += block("", _ranking(spec, names), indent="")
    lines += block("settings", _settings(spec.settings))
    lines += block("data", (_datum(datum, spec) for datum in spec.data))
    lines += block("expect", _expectations(spec, notes))
    if long := next((line for line in lines if len(line) > limits.LINE_LENGTH), None):
        raise DataError(f"A rule file's lines hold {limits.LINE_LENGTH:,} characters, too few for '{long[:60]}…'.")
    return lines


def _expectations(spec: Spec, notes: list[str]) -> Iterator[str]:
    for expectation in spec.expectations:
        outputs = list(map(word, expectation.outputs))
        if expectation.rank or (len(outputs) > 1 and outputs != list(expectation.outputs)):
            notes.append(f"Left out: an expectation for '{expectation.input}', which cannot be written as a line.")
        else:
            via = dict(expectation.via)
            inner = [word(via[level]) if level in via else "?" for level in range(1, spec.last) if via]
            yield " => ".join([word(expectation.input), *inner, " or ".join(outputs)])


def word(text: str) -> str:
    """A name or a form, in quotes if a line would misread it."""
    return quoted(text) if _NEEDS_QUOTES.search(text) else text


def block(title: str, lines: Iterable[str], indent: str = "  ") -> list[str]:
    body = [indent + line for line in lines]
    return ["", *filter(None, [title]), *body] if body else []


def _candidate(path: Sequence[str], marks: list[float], names: list[str]) -> str:
    marked = [
        name if count == 1 else f"{f'{count:f}'.rstrip('0') if count % 1 else count} {name}"
        for name, count in zip(names, marks, strict=True)
        if count
    ]
    return " => ".join(map(word, path)) + (" : " + ", ".join(marked) if marked else "")


def _ranking(spec: Spec, names: list[str]) -> Iterator[str]:
    for keyword, given, default in ("start", spec.starts, spec.settings.start), ("plasticity", spec.plasticities, 1):
        for name, value in zip(names, values(spec, given, default), strict=True):
            # `fix` spreads out the constraints that have no value of their own.
            if value != default or (keyword == "start" and spec.fixed):
                yield f"{keyword} {name} = {spell_number(value)}"
    yield from (f"fix {order_text(order.tiers)}" for order in spec.fixed)
    if spec.strata:
        yield f"strata {order_text(spec.strata.tiers)}"


def order_text(tiers: Iterable[Sequence[str]]) -> str:
    """As a rule file and the setting `rank` take it."""
    return " >> ".join(", ".join(map(word, tier)) for tier in tiers if tier)


def changed_settings(settings: Settings) -> dict[str, object]:
    """`rank` and `strata` are left out: a grammar to be written has them in its starting values and strata."""
    fields = [field for field in dataclasses.fields(settings) if field.name not in ("rank", "strata")]
    # The defaults of some follow the decision mechanism, so what is stated is written even if it is the usual value.
    return {
        field.name: getattr(settings, field.name)
        for field in fields
        if settings.states(field.name) and (getattr(settings, field.name) != field.default or _follows(settings, field))
    }


def _follows(settings: Settings, field: dataclasses.Field[object]) -> bool:
    return settings.maxent and not Settings().states(field.name)


def _settings(settings: Settings) -> Iterator[str]:
    for name, value in changed_settings(settings).items():
        text = "yes" if value is True else spell_number(value) if isinstance(value, float) else value
        yield f"{name.replace('_', '-')} {text}"


def _datum(datum: Datum, spec: Spec) -> str:
    numbers = sorted(datum.forms)
    if numbers not in ([spec.last], [0, spec.last]):
        numbers = list(range(len(spec.levels)))
    return datum_text([datum.forms.get(number) for number in numbers], datum.count)


def datum_text(forms: Sequence[str | None], count: float) -> str:
    text = " => ".join("?" if form is None else word(form) for form in forms)
    return text if count == 1 else f"{text} : {spell_number(count)}"
