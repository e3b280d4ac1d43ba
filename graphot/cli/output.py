"""What commands print: results on standard output, progress on standard error."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from graphot.model.text import aligned_rows

_KEYWORD = re.compile(
    "`(apriori|arguments|bias|by|commonest|constraints|corpus|data|decision|draws|features|folds|grammar|iterations|length|limit|noise|pool|resume|rewards"
    "|scale|schedule|sd|seconds|sheet|strata|temperature|tier|ties|until|variances)`"
)


def with_flags(message: object) -> str:
    """The library's messages name Python's keywords, as `limit`. Here they are options, as --limit."""
    return _KEYWORD.sub(r"--\1", str(message).replace("`inputs`", "--input"))


class FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_flags(super().format(record))


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=False, allow_nan=False, default=lambda value: value.tolist()))


def path_json(path: Any, **more: Any) -> dict[str, Any]:
    steps = [{"step": number, **own._asdict()} for number, own in enumerate(path.passes, 1)]
    return {"forms": path.forms, "violations": path.violations, **({"steps": steps} if steps else {}), **more}


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from graphot.graph.tabular import cell_text

    body = [list(map(cell_text, row)) for row in rows]
    print(*aligned_rows([columns, *body], ruled=True), sep="\n")


@contextmanager
def progress_bar(what: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to tell how much is done. Where there is no terminal, each tenth of slow work gets a line."""
    import time

    from rich.console import Console
    from rich.progress import Progress

    console, began, said = Console(stderr=True), time.monotonic(), 0
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(what, total=total)

        def tell(done: float) -> None:
            nonlocal said
            bar.update(task, completed=done)
            if not console.is_terminal and (tenths := int(10 * done / total)) > said and time.monotonic() > began + 2:
                said = tenths
                console.print(f"{what}: {tenths}0%", markup=False, highlight=False)

        yield tell
