"""Running a real server in a subprocess."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def start_server(
    *arguments: object, python: str = sys.executable, **popen_options: Any
) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Run `fontnet ARGUMENTS` on a free loopback port, and yield its process and its URL."""
    command = [python, "-m", "fontnet", *map(str, arguments), "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            assert process.stdout
            announcement = process.stdout.readline()
            yield process, next(word for word in announcement.split() if word.startswith("http"))
        finally:
            process.terminate()


@contextmanager
def run_server(*arguments: object, **options: Any) -> Iterator[str]:
    """Like `start_server`, but yield only the URL."""
    with start_server(*arguments, **options) as (_, url):
        yield url
