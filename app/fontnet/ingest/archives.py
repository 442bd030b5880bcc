"""Listing the members of zips, and reading the bytes of files and members."""

import io
import lzma
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from fontnet.collection.records import ParsedSource, Source
from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_FONT_BYTES, MAX_ZIP_BYTES, MAX_ZIP_DEPTH, MAX_ZIP_MEMBERS
from fontnet.fonts.formats import METRICS_SUFFIXES, is_type_1

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
"""What zipfile raises for a damaged, encrypted or unsupported archive."""
TOO_LARGE_MESSAGE = f"larger than {MAX_FONT_BYTES // 10**6} MB"
_NESTING_SEPARATOR = "!/"
"""Separates the name of a zip within a zip from the name of its member."""
_UTF8_FLAG = 0x800


def is_user_file(name: str) -> bool:
    """Return False for the metadata that macOS and git put beside people's files."""
    return not name.startswith("._") and name not in ("__MACOSX", ".DS_Store", ".git")


def decode_member_name(entry: zipfile.ZipInfo) -> str:
    """Return a member's name. Info-ZIP and macOS write UTF-8 without setting the flag for it."""
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode("utf-8")
    return entry.filename


def list_zip(path: Path) -> list[Source | ParsedSource]:
    """Return the members of a zip and of the zips in it. One that cannot be listed has an error.

    Raises TooLargeError if, all together, they exceed the limits.
    """
    with zipfile.ZipFile(path) as archive:
        return _ZipLister(path).list_members(archive)


class _ZipLister:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._total_bytes = self._member_count = 0

    def list_members(
        self, archive: zipfile.ZipFile, prefix: str = ""
    ) -> list[Source | ParsedSource]:
        self._total_bytes += sum(entry.file_size for entry in archive.infolist())
        self._member_count += len(archive.infolist())
        if self._total_bytes > MAX_ZIP_BYTES:
            raise TooLargeError(f"it unpacks to more than {MAX_ZIP_BYTES // 10**9} GB")
        if self._member_count > MAX_ZIP_MEMBERS:
            raise TooLargeError(f"it holds more than {MAX_ZIP_MEMBERS:,} files")
        members: list[Source | ParsedSource] = []
        entries = {decode_member_name(entry): entry for entry in archive.infolist()}
        for name, entry in entries.items():
            if name and not name.endswith("/") and all(map(is_user_file, name.split("/"))):
                depth = 1 + (prefix + name).count("/")
                source = Source(self._path, prefix + name, entry.file_size, entry.CRC, depth)
                is_zip = name.lower().endswith(".zip")
                members += self._list_nested(archive, entry, source) if is_zip else [source]
        return members

    def _list_nested(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, source: Source
    ) -> list[Source | ParsedSource]:
        if source.member.count(_NESTING_SEPARATOR) + 1 >= MAX_ZIP_DEPTH:
            return [ParsedSource(source, error=f"zips are opened only {MAX_ZIP_DEPTH} deep")]
        if source.size > MAX_FONT_BYTES:
            return [ParsedSource(source, error=TOO_LARGE_MESSAGE)]
        try:
            nested = zipfile.ZipFile(io.BytesIO(_read_member(archive, entry)))
        except (*ZIP_ERRORS, OSError) as error:
            return [ParsedSource(source, error=f"damaged zip: {error}")]
        return self.list_members(nested, source.member + _NESTING_SEPARATOR)


def _read_member(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, max_bytes: int = MAX_FONT_BYTES
) -> bytes:
    # Reading only the declared size keeps a member that misstates it from filling memory.
    with archive.open(entry) as stream:
        return stream.read(min(entry.file_size + 1, max_bytes))


class _OpenZip:
    def __init__(self, file: Path | IO[bytes]) -> None:
        self.archive = zipfile.ZipFile(file)
        # A format 1 collection stores an unflagged UTF-8 name as zipfile decodes it.
        self.entries = {
            name: entry
            for entry in self.archive.infolist()
            for name in (entry.filename, decode_member_name(entry))
        }


class SourceFetcher:
    """Reads sources' bytes. The last zip stays open, because opening one parses its whole index."""

    def __init__(self) -> None:
        self._zip_path: Path | None = None
        self._zips_by_prefix: dict[str, _OpenZip] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._close_zips()

    def fetch_bytes(self, source: Source, max_bytes: int = MAX_FONT_BYTES) -> bytes:
        """Return up to `max_bytes` of a source, or raise FontnetError with the cause."""
        try:
            if source.member:
                return self._read_zip_member(source.path, source.member, max_bytes)
            with source.path.open("rb") as stream:
                return stream.read(max_bytes) if source.size > max_bytes else stream.read()
        except OSError as error:
            raise FontnetError(error.strerror or str(error)) from error
        except (*ZIP_ERRORS, KeyError) as error:
            is_encrypted = "password" in str(error)
            cause = "it needs a password" if is_encrypted else f"cannot be unpacked: {error}"
            raise FontnetError(cause) from error

    def fetch_metrics(self, source: Source, data: bytes) -> bytes:
        """Return the AFM or PFM file beside a Type 1 font with the bytes `data`, or else b""."""
        for suffix in METRICS_SUFFIXES if is_type_1(data) else ():
            sibling = source.inner_path.with_suffix(suffix)
            with suppress(FontnetError):
                return self.fetch_bytes(
                    Source(source.path, str(sibling)) if source.member else Source(Path(sibling))
                )
        return b""

    def _read_zip_member(self, path: Path, member: str, max_bytes: int) -> bytes:
        if path != self._zip_path:
            self._close_zips()
            self._zips_by_prefix[""], self._zip_path = _OpenZip(path), path
        current, prefix = self._zips_by_prefix[""], ""
        while member not in current.entries and _NESTING_SEPARATOR in member:
            name, _, member = member.partition(_NESTING_SEPARATOR)
            prefix += name + _NESTING_SEPARATOR
            if prefix not in self._zips_by_prefix:
                data = _read_member(current.archive, current.entries[name])
                self._zips_by_prefix = {
                    outer_prefix: outer_zip
                    for outer_prefix, outer_zip in self._zips_by_prefix.items()
                    if prefix.startswith(outer_prefix)
                } | {prefix: _OpenZip(io.BytesIO(data))}
            current = self._zips_by_prefix[prefix]
        return _read_member(current.archive, current.entries[member], max_bytes)

    def _close_zips(self) -> None:
        self._zip_path = None
        while self._zips_by_prefix:
            self._zips_by_prefix.popitem()[1].archive.close()
