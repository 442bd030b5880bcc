"""The command line: arguments, progress and exit codes. The work is done in `fontnet.api`."""

import atexit
import gc
import io
import os
import signal
import sys
from pathlib import Path

import click

from fontnet.cli import collections, downloads, faces, figures, images, similarity
from fontnet.cli.application import app
from fontnet.cli.output import print_warning
from fontnet.core.errors import FontnetError

# Importing a command module registers its commands.
__all__ = ["app", "collections", "downloads", "faces", "figures", "images", "main", "similarity"]

_DEFAULT_COMMAND = "serve"
_GC_THRESHOLD = 100_000


def main(arguments: list[str] | None = None) -> None:
    """Run the command line with `arguments`, by default those of the process."""
    arguments = _insert_default_command(sys.argv[1:] if arguments is None else arguments)
    # fontnet schedules its own threads, and its matrices are too small to gain from more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports create many long-lived objects, and scanning them takes a fifth of a short command.
    # A server keeps the default threshold, or its garbage would accumulate.
    if arguments[0] != _DEFAULT_COMMAND:
        gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(arguments, prog_name="fontnet", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        print_warning("Interrupted.")
        sys.exit(128 + signal.SIGINT)
    except FontnetError as error:
        print_warning(f"error: {error}")
        sys.exit(1)


def _insert_default_command(arguments: list[str]) -> list[str]:
    """Prefix `serve`, unless the first argument is a command, asks for help or is a misspelling."""
    first = arguments[0] if arguments else ""
    is_command = first in (*app.commands, "-h", "--help", "--version")
    is_misspelling = first.isalpha() and not Path(first).exists()
    return arguments if is_command or is_misspelling else [_DEFAULT_COMMAND, *arguments]
