"""Terminal output. Control characters in the names of fonts and files are always escaped."""

import json
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
lazy import logging

lazy import rich.progress
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table

from fontnet.core.progress import ProgressCallback, ignore_progress
lazy from fontnet.api.results import to_json_data

_PIPE_WIDTH = 400
"""Columns for a table that is not on a terminal: enough that no row wraps."""


def escape_control_chars(text: object) -> str:
    """Return `text` on one line, with unprintable characters as backslash escapes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def print_line(text: str) -> None:
    print(escape_control_chars(text), flush=True)


def print_warning(text: str) -> None:
    print(escape_control_chars(text), file=sys.stderr, flush=True)


def print_json(result: object) -> None:
    """Print a result's JSON form on one line."""
    print(json.dumps(to_json_data(result)), flush=True)


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(escape_control_chars, row))
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    console.print(escape_control_chars(title), style="bold")
    console.print(table)
    console.print()


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def print_warnings() -> Iterator[None]:
    """Print each Python warning that the block issues as one line, when the block ends."""
    with warnings.catch_warnings(record=True) as records:
        try:
            yield
        finally:
            for record in records:
                print_warning(f"warning: {record.message}")


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a progress bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return

    with rich.progress.Progress(console=Console(stderr=True), transient=True) as display:
        main_task = display.add_task("Starting", total=None)
        compile_task = display.add_task("", total=None, visible=False)

        def show_compilation(record: logging.LogRecord) -> bool:
            display.update(compile_task, description=record.getMessage(), visible=True)
            return False

        def update_progress(stage: str, done: int, total: int) -> None:
            display.update(compile_task, visible=False)
            display.update(main_task, description=stage, completed=done, total=total)

        jit_logger = logging.getLogger("fontnet.core.jit")
        jit_logger.setLevel(logging.INFO)
        jit_logger.addFilter(show_compilation)
        try:
            yield update_progress
        finally:
            jit_logger.removeFilter(show_compilation)
            jit_logger.setLevel(logging.NOTSET)
