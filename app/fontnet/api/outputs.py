"""Writing the file that an output option names, without destroying a user's data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fontnet.collection.database import is_collection_file
from fontnet.core.atomic_write import open_atomically
from fontnet.core.errors import FontnetError
lazy from fontnet.recognition.examples_file import is_examples_file


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Open a stream that replaces `path` atomically when the block ends without an error.

    Raises
    ------
    FontnetError
        If `path` is a collection, an examples file or read-only, or cannot be written.
    """
    try:
        if path.is_file():
            if is_collection_file(path):
                raise FontnetError(f"{path} is a collection; choose another output file")
            if is_examples_file(path):
                raise FontnetError(f"{path} is an examples file; choose another output file")
        with open_atomically(path) as stream:
            yield stream
    except OSError as error:
        raise FontnetError(f"cannot write {path}: {error.strerror}") from error
