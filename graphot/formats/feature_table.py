"""A chart of features: a row for each segment, under a row that names the features."""

import re

from graphot.formats.columns import REMARKS, headed
from graphot.formats.table import Row, read_table
from graphot.model.errors import DataError, Place
from graphot.model.files import Files

_VALUES = {"−": "-", "–": "-", "—": "-", "1": "+", "+1": "+", "-1": "-", "": "0"}


def read_features(files: Files, name: str) -> dict[str, dict[str, str]]:
    """Each segment's value for each feature; 0 is none. As in the UCLA learner's files, the corner may be missing."""
    table = read_table(files, name)
    rows = [Row(row.line, row.cells[0].split()) if len(row.cells) == 1 else row for row in table.rows]
    at = next((at for at, row in enumerate(rows) if any(_VALUES.get(own, own) in ("+", "-") for own in row.cells)), 0)
    if not at:
        raise DataError("A chart has a row of features, and under it a row for each segment.", Place(name))
    header, *rows = rows[at - 1 :]
    if max(len(row.cells) for row in rows) > len(header.cells) and header.cells[0]:
        header = Row(header.line, ["", *header.cells])
    remarks = headed(header, REMARKS)
    columns = [at for at in range(1, len(header.cells)) if at not in remarks]
    names = [header.cells[at] for at in columns]
    names = [re.sub(r"[^\w-]+|_", "-", own).strip("-") for own in names]
    if len({*names}) < len(names) or not all(re.search(r"[^\W\d]", own) for own in names):
        raise table.error("The first row of a chart names each feature once.", header)
    chart: dict[str, dict[str, str]] = {}
    for row in (row for row in rows if [*filter(None, row.cells)] != [*filter(None, header.cells)]):
        table.check_width(row, len(header.cells))
        segment = table.text(row, 0)
        values = {own: _VALUES.get(cell := row.cell(column), cell) for column, own in zip(columns, names, strict=True)}
        if not segment or re.search(r'[\s+#.()√∅"%,{}\[\]_]', segment):
            raise table.error(f"'{segment}' cannot be the name of a segment.", row)
        if len(row.cells) == 1:
            raise table.error(f"'{segment}' has no values.", row)
        if odd := next((own for own, value in values.items() if not re.fullmatch(r"[-+0]|[^\W\d_]+", value)), None):
            raise table.error(f"The value of {odd} for {segment} is +, - or 0, or a word, not '{values[odd]}'.", row)
        if chart.setdefault(segment, values) != values:
            raise table.error(f"'{segment}' is in this chart twice.", row)
    for own in names:
        words = [row for row in rows if row.cell(0) in chart and chart[row.cell(0)][own].isalpha()]
        if words and any(values[own] in "+-" for values in chart.values()):
            value = chart[words[0].cell(0)][own]
            raise table.error(f"The values of {own} are +, - and 0, so '{value}' cannot be one.", words[0])
    return chart
