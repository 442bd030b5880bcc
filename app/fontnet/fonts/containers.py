"""Unwrapping the containers that FreeType cannot open, and detecting truncated files."""

import io
import struct

lazy from fontTools.ttLib import woff2

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_FONT_BYTES
from fontnet.fonts.formats import SFNT_SIGNATURES, is_eot, is_type_1

ESSENTIAL_TABLES = frozenset(
    {
        *("head", "hhea", "hmtx", "maxp", "cmap", "name", "glyf", "loca", "CFF ", "CFF2"),
        *("fvar", "avar", "gvar", "EBDT", "EBLC", "CBDT", "CBLC", "sbix", "COLR"),
    }
)
"""Without these, a face's glyphs or its id would be wrong."""
_EOT_COMPRESSED_OR_ENCRYPTED = 0x10000004
_SFNT_HEADER_SIZE = 12
_TABLE_RECORD = struct.Struct(">4s4xII")
_MAX_PADDING = 3
"""Some fonts count the padding of their last table in its length, but omit it."""


def unwrap_container(data: bytes) -> bytes:
    """Return the font inside a WOFF2 or EOT file, or `data` itself for any other format."""
    if data.startswith((b"wOFF", b"wOF2")):
        if int.from_bytes(data[16:20]) > MAX_FONT_BYTES:
            raise TooLargeError(f"it unpacks to more than {MAX_FONT_BYTES // 10**6} MB")
        _check_length(data, int.from_bytes(data[8:12]) - _MAX_PADDING)
    if data.startswith(b"wOF2"):
        return _decompress_woff2(data)
    if is_eot(data):
        file_size, font_size, _, flags = struct.unpack_from("<4I", data)
        _check_length(data, file_size)
        if flags & _EOT_COMPRESSED_OR_ENCRYPTED:
            raise FontnetError(
                "it is a compressed or encrypted EOT; use the font that it was made from"
            )
        return data[file_size - font_size : file_size]
    return data


def find_truncated_tables(data: bytes, font_index: int) -> set[str]:
    """Return the tags of the tables that end past the end of a TrueType or OpenType file."""
    offset = 0
    if data.startswith(b"ttcf"):
        entry = _SFNT_HEADER_SIZE + 4 * font_index
        offset = int.from_bytes(data[entry : entry + 4])
    if not data.startswith(SFNT_SIGNATURES, offset):
        return set()
    start = offset + _SFNT_HEADER_SIZE
    directory = data[start : start + _TABLE_RECORD.size * data[offset + 5]]
    directory = directory[: len(directory) - len(directory) % _TABLE_RECORD.size]
    return {
        tag.decode("latin-1")
        for tag, table_offset, length in _TABLE_RECORD.iter_unpack(directory)
        if length and table_offset + length > len(data) + _MAX_PADDING
    }


def is_truncated_type_1(data: bytes) -> bool:
    """Return whether `data` starts as a Type 1 font but lacks the trailer that ends one."""
    return is_type_1(data) and b"eexec" in data and b"cleartomark" not in data


def _check_length(data: bytes, expected_length: int) -> None:
    if len(data) < expected_length:
        raise FontnetError(f"the font is cut short (it ends after {len(data):,} bytes)")


def _decompress_woff2(data: bytes) -> bytes:
    output = io.BytesIO()
    try:
        woff2.decompress(io.BytesIO(data), output)
    except Exception as error:  # fontTools raises many types of error for malformed input.
        raise FontnetError(f"damaged WOFF2 font: {error}") from error
    return output.getvalue()
