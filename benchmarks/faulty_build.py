"""A build that fails at a chosen point, for the crash recovery benchmark and tests.

python -m benchmarks.faulty_build DIRECTORY OUTPUT FAULT POINT
"""

import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal
from unittest.mock import patch

import fontnet
from fontnet.collection.database import is_missing_or_empty
from fontnet.glyphs.model import Face, Glyph
from fontnet.ingest.build import build_collection

type Fault = Literal["statement", "write", "full"]
"""Be killed at SQL statement number POINT; be killed during the write that takes a file past
POINT bytes; or have that write fail."""

_FACES_PER_BATCH = 4


def run_faulty_build(
    directory: Path, output: Path, fault: Fault, point: int
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", __name__, str(directory), str(output), fault, str(point)]
    root = Path(__file__).parents[1]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def read_contents(path: Path) -> dict[Face, tuple[dict[str, Glyph], Any]]:
    """Return every face of a collection, which need not exist, with its glyphs and kerning."""
    if is_missing_or_empty(path):
        return {}
    collection = fontnet.Collection(path)
    return {
        face: (collection.read_face_glyphs(face.id), collection.read_kerning(face.id).ems.tolist())
        for face in collection.faces.values()
    }


def _kill_at_statement(statement_count: int) -> None:
    connect, remaining = sqlite3.connect, iter(range(statement_count))

    def count_statement(statement: str) -> None:
        if next(remaining, None) is None:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    def connect_with_trace(*arguments: Any, **options: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = connect(*arguments, **options)
        connection.set_trace_callback(count_statement)
        return connection

    patch("sqlite3.connect", connect_with_trace).start()


def main(directory: str, output: str, fault: str, point: str) -> None:
    os.environ["NUMBA_NUM_THREADS"] = "1"  # Each reader process takes a second to start.
    patch("fontnet.ingest.batching._MAX_BATCH_FACES", _FACES_PER_BATCH).start()
    if fault == "statement":
        _kill_at_statement(int(point))
    else:
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fault == "write" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(point), int(point)))
    try:
        build_collection([Path(directory)], Path(output), None, None)
    except fontnet.FontnetError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
