"""The files that OTSoft keeps beside its tableaus: a priori rankings, and a learning schedule."""

from graphot.formats.table import TITLE_ROWS, heading, is_number, read_any_table, spell_number
from graphot.model.errors import DataError, Place, SettingsError
from graphot.model.files import Files
from graphot.model.spec import Order
from graphot.model.stages import read_stages

GAP = 20.0
"""How far apart OTSoft keeps a pair that is ranked a priori."""

_STAGE = ("Trials", "PlastMark", "PlastFaith", "NoiseMark", "NoiseFaith")


def read_apriori(files: Files, name: str) -> tuple[Order, ...]:
    """A mark in a cell says that the constraint of its row is above that of its column."""
    table = read_any_table(files, name)
    header = next((row for row in table.rows[:TITLE_ROWS] if row.cell(1)), None)
    rows = [row for row in table.rows if header and row.line > header.line]
    if not header or sorted(header.cells[1:]) != sorted(row.cell(0) for row in rows):
        message = "A priori rankings are a square table, with the same constraints along its top and down its side."
        odd = sorted({*header.cells[1:]} ^ {row.cell(0) for row in rows}) if header else []
        raise DataError(message + (f" Only one of the two has '{odd[0]}'." if odd else ""), Place(name))
    orders = []
    for row in rows:
        table.check_width(row, len(header.cells))
        for cell, lower in zip(row.cells[1:], header.cells[1:], strict=False):
            marks = (
                table.number(row, header.cells.index(lower), "ranking")
                if is_number(cell)
                else {"": 0, "x": 1}.get(cell.lower())
            )
            if marks not in (0, 1):
                raise table.error(
                    f"A cell is 1 if its row is above its column, and otherwise empty; not '{cell}'.", row
                )
            if marks:
                orders.append(Order(((row.cells[0],), (lower,)), table.place(row)))
    return tuple(orders)


def read_schedule(files: Files, name: str) -> str:
    """The value of the setting `schedule`."""
    table, wanted = read_any_table(files, name), list(map(heading, _STAGE))
    header = next((row for row in table.rows[:TITLE_ROWS] if {*wanted} <= {*map(heading, row.cells)}), None)
    columns = [list(map(heading, header.cells)).index(head) for head in wanted] if header else []
    if not (rows := table.below(header, columns) if header else []):
        raise DataError(f"A schedule has the headings {', '.join(_STAGE)}, and a row for each stage.", Place(name))
    stages = []
    for row in rows:
        numbers = [
            table.count(row, columns[0]),
            *(table.number(row, *own) for own in zip(columns[1:], _STAGE[1:], strict=True)),
        ]
        stages.append(" ".join(map(spell_number, numbers)))
        try:
            read_stages(stages[-1])
        except SettingsError as error:
            raise table.error(error.message, row) from None
    return ", ".join(stages)
