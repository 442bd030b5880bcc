"""Making a finished collection file as small as its format allows, for distribution."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from fontnet.collection.database import write_transaction

_PAGE_SIZE = 1024
"""SQLite's default of 4096 leaves 6% more of the file unused, at the ends of blobs."""


def compact_collection(path: Path) -> None:
    """Recompress the collection's blocks and kerning at zlib's highest level, and vacuum it."""
    with write_transaction(path) as connection:
        connection.create_function("recompress", 1, _recompress_blob)
        connection.create_function("crc32", 1, zlib.crc32)
        connection.execute("UPDATE kerning SET data = recompress(data)")
        connection.execute("UPDATE block SET data = recompress(data)")
        connection.execute("UPDATE block SET crc32 = crc32(data)")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA page_size = {_PAGE_SIZE}")
        connection.execute("VACUUM")


def _recompress_blob(data: bytes) -> bytes:
    return zlib.compress(zlib.decompress(data), zlib.Z_BEST_COMPRESSION)
