"""Progress on a terminal, or as plain lines where output is captured."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def stages() -> Iterator[Callable[[str], None]]:
    """Yields a function that announces each stage. Long announcements stay on the screen."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield say
        return
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task("")
        yield (
            lambda stage: (
                say(stage) if len(stage) > 70 else progress.update(task, description=stage)
            )
        )


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[str], None]]:
    """Yields a function to call with a line about each item as it ends."""
    console = Console(stderr=True)
    columns = (
        *(BarColumn(30), MofNCompleteColumn(), TimeElapsedColumn(), "left:", TimeRemainingColumn()),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=console, disable=not console.is_terminal, speed_estimate_period=3600
    ) as progress:
        task = progress.add_task("", total=total)

        def advance(line: str) -> None:
            progress.update(task, advance=1, description=line)
            if not console.is_terminal:
                [state] = progress.tasks
                left = f", {state.time_remaining:.0f} s left" if state.time_remaining else ""
                say(f"[{state.completed}/{total}{left}] {line}")

        yield advance


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        )
