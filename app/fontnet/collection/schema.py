"""The tables of a collection file, and the migration between its format versions.

docs/formats.md describes them. Format 2 only adds tables, so a format 1 file is read through empty
temporary ones, and is migrated by its first write. All SQL in this package runs on SQLite 3.15,
the oldest that Python supports: it has no upsert and no RETURNING clause.
"""

import json
import sqlite3
from typing import Any

from fontnet.collection.records import merge_chars
from fontnet.glyphs.model import LETTERS_AND_DIGITS

APPLICATION_ID = int.from_bytes(b"FNET")
VERSION = 2
ON_DEMAND_CHARS = "on_demand_chars"
"""The setting that lists the characters which were added for a text and never by a build."""

# `has_expected_tables` compares this text with the file's: any edit rejects every collection.
_FORMAT_1_SQL = """
CREATE TABLE source (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    member TEXT NOT NULL,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    sha256 BLOB NOT NULL,
    chars INTEGER NOT NULL REFERENCES phrase,
    judge TEXT NOT NULL,
    UNIQUE (path, member)
);
CREATE TABLE phrase (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE face (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE,
    family TEXT NOT NULL,
    style TEXT NOT NULL,
    version TEXT NOT NULL,
    declared_weight REAL, declared_width REAL, declared_slant REAL, declared_monospace INTEGER,
    measured_weight REAL, measured_width REAL, measured_slant REAL, measured_monospace INTEGER,
    space REAL NOT NULL,
    licence TEXT NOT NULL,
    terms INTEGER NOT NULL REFERENCES phrase,
    credit INTEGER NOT NULL REFERENCES phrase,
    url TEXT NOT NULL
);
CREATE TABLE origin (
    source INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
    face INTEGER NOT NULL REFERENCES face ON DELETE CASCADE,
    char TEXT NOT NULL,
    PRIMARY KEY (source, face)
) WITHOUT ROWID;
CREATE INDEX origin_of_face ON origin (face);
CREATE TABLE kerning (
    face INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    chars INTEGER NOT NULL REFERENCES phrase,
    data BLOB NOT NULL
);
CREATE TABLE block (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    char TEXT NOT NULL,
    first_face INTEGER NOT NULL,
    last_face INTEGER NOT NULL,
    crc32 INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX block_of_char ON block (char, first_face, last_face);
CREATE TABLE set_aside (
    face INTEGER NOT NULL REFERENCES face ON DELETE CASCADE,
    reason INTEGER NOT NULL REFERENCES phrase,
    chars TEXT NOT NULL,
    PRIMARY KEY (face, reason)
) WITHOUT ROWID;
CREATE TABLE restored (face_id INTEGER PRIMARY KEY);
CREATE TABLE removed (
    face_id INTEGER NOT NULL,
    path BLOB NOT NULL,
    member TEXT NOT NULL,
    PRIMARY KEY (face_id, path, member)
) WITHOUT ROWID;
CREATE TABLE network (key TEXT PRIMARY KEY, data BLOB NOT NULL)
"""
_FORMAT_2_SQL = """
CREATE TABLE coverage (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE face_detail (
    face INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    coverage INTEGER REFERENCES coverage,
    content_digest BLOB NOT NULL,
    glyph_count INTEGER NOT NULL,
    fs_type INTEGER NOT NULL,
    designer TEXT NOT NULL,
    category TEXT NOT NULL,
    google_fonts_family TEXT NOT NULL,
    borrows_letters INTEGER NOT NULL,
    tags INTEGER NOT NULL REFERENCES phrase
);
CREATE TABLE alias (
    id INTEGER PRIMARY KEY,
    face INTEGER NOT NULL REFERENCES face ON DELETE CASCADE
);
CREATE TABLE location (
    source INTEGER NOT NULL,
    face INTEGER NOT NULL,
    font_index INTEGER NOT NULL,
    coordinates TEXT NOT NULL,
    PRIMARY KEY (source, face),
    FOREIGN KEY (source, face) REFERENCES origin ON DELETE CASCADE
) WITHOUT ROWID;
CREATE TABLE source_reader (
    source INTEGER PRIMARY KEY REFERENCES source ON DELETE CASCADE,
    version INTEGER NOT NULL
);
CREATE TABLE setting (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID
"""
_STATEMENTS = {1: _FORMAT_1_SQL.split(";"), 2: _FORMAT_2_SQL.split(";")}


def read_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create_tables(connection: sqlite3.Connection) -> None:
    """Initialize an empty file as a collection of the current format."""
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
    for statement in _list_statements(VERSION):
        connection.execute(statement)


def has_expected_tables(connection: sqlite3.Connection) -> bool:
    """Return whether the file defines every table and index of its format version."""
    rows = connection.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
    defined = {" ".join(str(sql).split()) for (sql,) in rows}
    expected = _list_statements(read_version(connection))
    return defined.issuperset(" ".join(sql.split()) for sql in expected)


def emulate_current_format(connection: sqlite3.Connection) -> None:
    """Let a connection read a format 1 file as format 2, without writing to the file."""
    for statement in _STATEMENTS[2]:
        connection.execute(statement.replace("CREATE", "CREATE TEMP", 1))
    _infer_on_demand_chars(connection)


def migrate_to_current_format(connection: sqlite3.Connection) -> bool:
    """Convert a format 1 file to format 2, and return whether any row was purged.

    Format 1 has a `source` row, with a path and a hash, for each unrelated file in a directory.
    """
    for statement in _STATEMENTS[2]:
        connection.execute(statement)
    _infer_on_demand_chars(connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")
    purge = connection.execute(
        "DELETE FROM source WHERE chars IN (SELECT id FROM phrase WHERE text = '')"
        " AND id NOT IN (SELECT source FROM origin)"
    )
    return purge.rowcount > 0


def read_setting(connection: sqlite3.Connection, name: str, default: Any) -> Any:
    row = connection.execute("SELECT json FROM setting WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else default


def write_setting(connection: sqlite3.Connection, name: str, value: object) -> None:
    connection.execute("INSERT OR REPLACE INTO setting VALUES (?, ?)", (name, json.dumps(value)))


def _list_statements(version: int) -> list[str]:
    return [sql for since, added in _STATEMENTS.items() if since <= version for sql in added]


def _infer_on_demand_chars(connection: sqlite3.Connection) -> None:
    """Format 1 does not record why a character was read. If the collection was ever built with
    the default characters, assume that its fonts' other characters were added for a text."""
    default_chars = merge_chars(LETTERS_AND_DIGITS)
    if connection.execute("SELECT 1 FROM phrase WHERE text = ?", (default_chars,)).fetchone():
        rows = connection.execute("SELECT char FROM block EXCEPT SELECT char FROM origin")
        other_chars = "".join(char for (char,) in rows if str(char) not in default_chars)
        write_setting(connection, ON_DEMAND_CHARS, other_chars)
