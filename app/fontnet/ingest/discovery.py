"""Finding the files under the paths that a user names."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from fontnet.collection.records import ParsedSource, Source
from fontnet.core.errors import FontnetError
from fontnet.fonts.formats import FONT_SUFFIXES
from fontnet.ingest.archives import ZIP_ERRORS, is_user_file, list_zip

type _Visited = set[tuple[int, int] | str]
"""Directories by device and inode, and files by path."""


def find_sources(paths: Iterable[Path]) -> Iterator[Source | ParsedSource]:
    """Yield each file and zip member under `paths` once, in name order within a directory.

    A directory or zip that cannot be listed is yielded as a ParsedSource with an error.
    """
    visited: _Visited = set()
    for path in paths:
        yield from _walk_path(normalize_path(path), visited, 0)


def find_system_sources(paths: Iterable[Path]) -> Iterator[Source | ParsedSource]:
    """Like `find_sources` for the system's fonts: no file counts as named, or may be an image."""
    for item in find_sources(paths):
        yield item._replace(depth=1, may_be_image=False) if isinstance(item, Source) else item


def normalize_path(path: Path) -> Path:
    """Return the absolute path that a source is stored under. Symbolic links are not resolved."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _walk_path(path: Path, visited: _Visited, depth: int) -> Iterator[Source | ParsedSource]:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            identity = (status.st_dev, status.st_ino) if status.st_ino else str(path.resolve())
            if identity not in visited:
                visited.add(identity)
                for name in sorted(filter(is_user_file, os.listdir(path))):  # noqa: PTH208
                    yield from _walk_path(path / name, visited, depth + 1)
        elif not stat.S_ISREG(status.st_mode):
            if depth == 0:
                raise FontnetError("not a regular file")
        elif str(path) not in visited:
            visited.add(str(path))
            if _is_zip(path):
                yield from list_zip(path)
            else:
                yield Source(path, "", status.st_size, status.st_mtime_ns, depth)
    except OSError as error:
        yield ParsedSource(Source(path), error=error.strerror or str(error))
    except FontnetError as error:
        yield ParsedSource(Source(path), error=str(error))
    except ZIP_ERRORS as error:
        yield ParsedSource(Source(path), error=f"damaged zip: {error}")


def _is_zip(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in FONT_SUFFIXES or suffix == ".zip":
        return suffix == ".zip"
    with path.open("rb") as stream:
        return stream.read(4) == b"PK\3\4"
