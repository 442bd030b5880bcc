"""The records that pass between reading source files and writing a collection."""

import os
import sys
import unicodedata
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from fontnet.glyphs.model import ParsedFace

READER_VERSION = 1
"""Increment it when font files must be read again to fill in or correct what is stored."""

type SourceKey = tuple[bytes, str]
"""A source's encoded path and its zip member name, which is empty for a plain file."""


class Source(NamedTuple):
    """One file, or one member of a zip."""

    path: Path
    member: str = ""
    size: int = 0
    modified: int = 0
    """The modification time in nanoseconds; for a zip member, its CRC-32."""
    depth: int = 0
    """0 if the user named this file, 1 if they named its directory or zip, and so on."""
    may_be_image: bool = True

    @classmethod
    def from_key(cls, key: SourceKey, size: int = 0, modified: int = 0) -> Source:
        return cls(Path(os.fsdecode(key[0])), key[1], size, modified)

    @property
    def key(self) -> SourceKey:
        return os.fsencode(self.path), self.member

    @property
    def inner_path(self) -> PurePath:
        """The member's path inside its zip, or else the file's path."""
        return PurePosixPath(self.member) if self.member else self.path

    @property
    def name(self) -> str:
        return decode_file_name(self.inner_path.name)

    def __str__(self) -> str:
        return decode_file_name(f"{self.path}: {self.member}" if self.member else str(self.path))


class ParsedSource(NamedTuple):
    """The faces in a source. An unrelated file has neither faces nor an error."""

    source: Source
    sha256: bytes = b""
    faces: tuple[ParsedFace, ...] = ()
    error: str = ""
    """Why nothing was read or, if there are faces, why some part was not."""
    is_image: bool = False

    @property
    def has_glyphs(self) -> bool:
        return any(parsed_face.glyphs for parsed_face in self.faces)


class SourceState(NamedTuple):
    """The signature of a source and the options that it was read with."""

    size: int
    modified: int
    chars: str
    """Every character that the source was searched for, whether or not it has a glyph."""
    filter_name: str
    """The name of the legibility filter, or empty if none was applied."""
    added_chars: str = ""
    """Not stored. If set, only these characters were read, to add to those stored before."""
    reader_version: int = READER_VERSION


type SourceUpdate = tuple[ParsedSource, SourceState]


class FaceLocation(NamedTuple):
    """Where a face is within one of its source files."""

    source: Source
    sha256: bytes
    font_index: int | None
    """The index in a TTC. None for a source that was last read into a format 1 collection."""
    coordinates: tuple[float, ...]
    """The design coordinates of a variable font's instance."""


def decode_file_name(name: str) -> str:
    """Return a file name as NFC text, with U+FFFD for bytes that are not UTF-8."""
    text = name.encode("utf-8", sys.getfilesystemencodeerrors()).decode("utf-8", "replace")
    return unicodedata.normalize("NFC", text)


def merge_chars(*char_sets: str) -> str:
    """Return the distinct characters of all the arguments, in code point order."""
    return "".join(sorted(set().union(*char_sets)))
