"""Transactions on a collection file, with SQLite's errors translated to FontnetError."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from fontnet.collection import schema
from fontnet.core.errors import FontnetError

_LOCK_TIMEOUT_SECONDS = 120
_MAX_CAUSE_LENGTH = 200
_FAT_PLACEHOLDER = b"S"
"""What SQLite writes to a new file on a macOS FAT volume, before any page."""
_CORRUPTION_CODES = (0, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


def get_journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def is_missing_or_empty(path: Path) -> bool:
    """Return whether a new collection can be created at `path`.

    A build that is killed before its first commit leaves an empty file.
    """
    try:
        if path.stat().st_size and get_journal_path(path).exists():
            with _open_connection(path, "rw") as connection:
                connection.execute("PRAGMA application_id")  # Rolls back a hot journal.
        status = path.stat()
        return (
            stat.S_ISREG(status.st_mode)
            and status.st_size <= len(_FAT_PLACEHOLDER)
            and path.read_bytes() in (b"", _FAT_PLACEHOLDER)
        )
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError as error:
        raise FontnetError(f"cannot use {path.name}: {error.strerror}") from error


def is_collection_file(path: Path) -> bool:
    """Return whether `path` is a collection of any format version, whatever its suffix."""
    try:
        with _open_connection(path, "ro") as connection:
            return _read_application_id(connection) == schema.APPLICATION_ID
    except FontnetError:
        return False


@contextmanager
def read_transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a consistent view of a collection, with the tables of the current format."""
    if path.is_dir():
        raise FontnetError(
            f"{path.name or path} is a directory; make a collection of it with `fontnet build`"
        )
    if not path.is_file():
        raise FontnetError(f"{path.name} does not exist")
    # Mode "rw", because a reader must be able to roll back a killed writer's journal.
    # SQLite opens a read-only file in this mode too.
    with _open_connection(path, "rw") as connection:
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute("BEGIN")
        if _check_format(connection, path) < schema.VERSION:
            schema.emulate_current_format(connection)
        connection.execute("PRAGMA query_only = ON")
        yield connection


@contextmanager
def write_transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield one atomic transaction. A missing file is created, and an old format is migrated."""
    if not path.parent.is_dir():
        raise FontnetError(f"cannot write {path.name}: its directory does not exist")
    may_create = is_missing_or_empty(path)
    with _open_connection(path, "rwc") as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA cache_spill = OFF")  # Readers then wait only for the commit.
        connection.execute("BEGIN IMMEDIATE")
        # Checked again under the lock, because another process may have created the tables.
        if may_create and path.stat().st_size <= len(_FAT_PLACEHOLDER):
            schema.create_tables(connection)
        is_outdated = _check_format(connection, path) < schema.VERSION
        has_purged = is_outdated and schema.migrate_to_current_format(connection)
        yield connection
        connection.execute("COMMIT")
        if has_purged:
            # secure_delete zeroes the rows, but not the copies that page splits left behind.
            with suppress(sqlite3.OperationalError):  # The commit stands if the disk is full.
                connection.execute("VACUUM")


def copy_collection(source: Path, target: Path) -> None:
    """Replace the contents of `target` with those of `source`, in one transaction."""
    with _open_connection(source, "rw") as reader, _open_connection(target, "rwc") as writer:
        reader.backup(writer)


def make_damage_error(path: Path, cause: object) -> FontnetError:
    message = " ".join(str(cause).split())[:_MAX_CAUSE_LENGTH]
    return FontnetError(f"{path.name} is damaged: {message}")


@contextmanager
def _open_connection(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    # An empty authority, then the path: SQLite rejects file://server/ for a Windows network share.
    posix_path = path.absolute().as_posix()
    uri = f"file://{'/' * (posix_path[0] != '/')}{quote(os.fsencode(posix_path), '/:')}?mode={mode}"
    try:
        with closing(
            sqlite3.connect(uri, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None, uri=True)
        ) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        raise _translate_error(path, error, is_write=mode == "rwc") from error
    except UnicodeDecodeError as error:  # SQLite's own message quotes the corrupt bytes.
        raise make_damage_error(path, "its tables cannot be read") from error


def _translate_error(path: Path, error: sqlite3.DatabaseError, is_write: bool) -> FontnetError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return FontnetError(f"{path.name} is not a fontnet collection")
    if code in _CORRUPTION_CODES:
        return make_damage_error(path, error)
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        condition = "full" if code == sqlite3.SQLITE_FULL else "full or failing"
        return FontnetError(
            f"cannot write {path.name}: the disk is {condition}; its contents are intact"
        )
    if is_write and code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        return FontnetError(f"cannot write {path.name}: the file or its directory is read-only")
    return FontnetError(f"cannot use {path.name}: {error}")


def _read_application_id(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA application_id").fetchone()[0])


def _check_format(connection: sqlite3.Connection, path: Path) -> int:
    """Return the format version, or raise FontnetError if the file cannot be used."""
    if _read_application_id(connection) != schema.APPLICATION_ID:
        raise FontnetError(f"{path.name} is not a fontnet collection")
    if (version := schema.read_version(connection)) > schema.VERSION:
        raise FontnetError(
            f"{path.name} has format version {version}, from a newer fontnet; upgrade to open it"
        )
    return version
