"""Replacing a file atomically, so that no reader or crash leaves it half written."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_DEFAULT_MODE = 0o666


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose contents replace `path` when the block ends without an exception.

    As with an ordinary write, an existing file keeps its mode, a symbolic link is followed, and a
    read-only file raises `PermissionError`.
    """
    target = path.resolve()
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    # The mode is checked as well because os.access is always true for root.
    if mode is not None and not (mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))

    def create_file(name: str, flags: int) -> int:
        return os.open(name, flags, mode or _DEFAULT_MODE)

    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with open(temporary, "xb", opener=create_file) as stream:
            yield stream
        if mode is not None:
            temporary.chmod(mode)  # The umask may have cleared some bits.
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the contents of `path` with `data`, as `open_atomically` does."""
    with open_atomically(path) as stream:
        stream.write(data)
