"""Detecting damage anywhere in a collection file, quickly enough to run whenever one is opened."""

import sqlite3
import zlib
from pathlib import Path

from fontnet.collection import schema
from fontnet.collection.database import make_damage_error, read_transaction

_CHECKED_TABLES = (
    *("source", "phrase", "face", "origin", "kerning", "block", "set_aside", "restored"),
    *("removed", "coverage", "face_detail", "alias", "location", "source_reader", "setting"),
)


def verify_collection(path: Path) -> None:
    """Raise FontnetError if the file's structure, references, types or checksums are wrong."""
    with read_transaction(path) as connection:
        if cause := _find_damage(connection):
            raise make_damage_error(path, cause)


def _find_damage(connection: sqlite3.Connection) -> str:
    (result,) = connection.execute("PRAGMA main.integrity_check(1)").fetchone()
    if result != "ok":
        return str(result).splitlines()[-1]
    if not schema.has_expected_tables(connection):
        return "its tables are not those of a collection"
    if connection.execute("PRAGMA main.foreign_key_check").fetchone():
        return "a row refers to one that is missing"
    for table in _CHECKED_TABLES:
        if _has_mistyped_value(connection, table):
            return f"its {table} table holds a value of the wrong type"
    without_source = "SELECT 1 FROM face WHERE number NOT IN (SELECT face FROM origin)"
    if connection.execute(without_source).fetchone():
        return "a face has no source"
    blocks = connection.execute("SELECT crc32, data FROM block")
    if any(zlib.crc32(data) != crc32 for crc32, data in blocks):
        return "a block of glyphs fails its checksum"
    return ""


def _has_mistyped_value(connection: sqlite3.Connection, table: str) -> bool:
    condition = " OR ".join(
        f"typeof({column}) NOT IN ('{column_type.lower()}', 'null')"
        for _, column, column_type, *_ in connection.execute(f"PRAGMA table_info({table})")
    )
    return bool(connection.execute(f"SELECT 1 FROM {table} WHERE {condition}").fetchone())
