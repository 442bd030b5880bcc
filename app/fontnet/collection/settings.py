"""What a collection records about its builds. A function that changes nothing does not write."""

from pathlib import Path

from fontnet.collection import schema
from fontnet.collection.database import read_transaction, write_transaction
from fontnet.collection.records import merge_chars

_MOUNT_POINTS = "mount_points"


def mark_chars_as_built(path: Path, chars: str) -> None:
    """Record that a build asked for `chars`. This also migrates a file of an older format."""
    with read_transaction(path) as connection:
        marked = schema.read_setting(connection, schema.ON_DEMAND_CHARS, "")
        if schema.read_version(connection) == schema.VERSION and set(marked).isdisjoint(chars):
            return
    with write_transaction(path) as connection:
        marked = schema.read_setting(connection, schema.ON_DEMAND_CHARS, "")
        remaining = "".join(char for char in marked if char not in chars)
        schema.write_setting(connection, schema.ON_DEMAND_CHARS, remaining)


def mark_chars_as_on_demand(path: Path, chars: str) -> None:
    """Record that `chars`, which no build asked for, are being added for a text."""
    if chars:
        with write_transaction(path) as connection:
            marked = schema.read_setting(connection, schema.ON_DEMAND_CHARS, "")
            schema.write_setting(connection, schema.ON_DEMAND_CHARS, merge_chars(marked, chars))


def read_mount_points(path: Path) -> set[Path]:
    """Return the mount points under which a mirror has had source files."""
    with read_transaction(path) as connection:
        return set(map(Path, schema.read_setting(connection, _MOUNT_POINTS, [])))


def write_mount_points(path: Path, mount_points: set[Path]) -> None:
    if mount_points != read_mount_points(path):
        with write_transaction(path) as connection:
            schema.write_setting(connection, _MOUNT_POINTS, sorted(map(str, mount_points)))
