"""Decoding the strings of a font's name table.

Each record is decoded as its header says. East Asian fonts often say something else, so a
record that may be in a legacy code page is decoded both ways, and the result that consists of
that language's common characters is used.
"""

import re
import struct
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from fontTools.misc.encodingTools import getEncoding
lazy from fontTools.ttLib.tables._n_a_m_e import makeName


class NameId(IntEnum):
    COPYRIGHT = 0
    FAMILY = 1
    STYLE = 2
    FULL_NAME = 4
    VERSION = 5
    POSTSCRIPT_NAME = 6
    MANUFACTURER = 8
    DESIGNER = 9
    VENDOR_URL = 11
    DESIGNER_URL = 12
    LICENCE = 13
    LICENCE_URL = 14
    TYPOGRAPHIC_FAMILY = 16
    TYPOGRAPHIC_STYLE = 17


class _Record(NamedTuple):
    platform_id: int
    encoding_id: int
    language_id: int
    name_id: int
    data: bytes


class _CodePage(NamedTuple):
    codec: str
    common_codec: str
    """Encodes only the commonly used characters."""


_HEADER, _RECORD = struct.Struct(">3H"), struct.Struct(">6H")
_MACINTOSH, _WINDOWS = 1, 3
_ENGLISH = ((_WINDOWS, 0x409), (_MACINTOSH, 0))
_JAPANESE, _KOREAN = _CodePage("cp932", "shift_jis"), _CodePage("cp949", "iso2022_kr")
_SIMPLIFIED, _TRADITIONAL = _CodePage("gbk", "gb2312"), _CodePage("cp950", "big5")
_CODE_PAGES_BY_ENCODING = {
    (_WINDOWS, 2): _JAPANESE,
    (_WINDOWS, 3): _SIMPLIFIED,
    (_WINDOWS, 4): _TRADITIONAL,
    (_WINDOWS, 5): _KOREAN,
    (_WINDOWS, 6): _CodePage("johab", "iso2022_kr"),
    (_MACINTOSH, 1): _JAPANESE,
    (_MACINTOSH, 2): _TRADITIONAL,
    (_MACINTOSH, 3): _KOREAN,
    (_MACINTOSH, 25): _SIMPLIFIED,
}
_CODE_PAGES_BY_LANGUAGE = {
    (_WINDOWS, 0x411): _JAPANESE,
    (_WINDOWS, 0x412): _KOREAN,
    (_WINDOWS, 0x804): _SIMPLIFIED,
    (_WINDOWS, 0x1004): _SIMPLIFIED,
    (_WINDOWS, 0x404): _TRADITIONAL,
    (_WINDOWS, 0xC04): _TRADITIONAL,
    (_MACINTOSH, 11): _JAPANESE,
    (_MACINTOSH, 19): _TRADITIONAL,
    (_MACINTOSH, 23): _KOREAN,
    (_MACINTOSH, 33): _SIMPLIFIED,
}
# Control characters and half-width katakana are what a wrong decoding typically produces.
_IMPLAUSIBLE_CHAR = re.compile("[\1-\x08\x0e-\x1f\x7f-\x9f\uff61-\uff9f]")
_TWO_WIDE_CHARS = re.compile("[\u3000-\uffff]{2}")


class NameTable:
    """A font's names. A missing or malformed table has none."""

    def __init__(self, data: bytes) -> None:
        self._records = _parse_records(data)
        self._code_page = next(filter(None, map(_get_code_page, self._records)), None)

    def get_name(self, *name_ids: int) -> str:
        """Return the first of `name_ids` that the font has, in English if possible, or ""."""
        for name_id in name_ids:
            records = [record for record in self._records if record.name_id == name_id]
            english = [
                r for key in _ENGLISH for r in records if (r.platform_id, r.language_id) == key
            ]
            for record in english + records[::-1]:
                if name := clean_name(self._decode_record(record)):
                    return name
        return ""

    def _decode_record(self, record: _Record) -> str:
        key = record.platform_id, record.encoding_id
        if record.platform_id == _WINDOWS and key in _CODE_PAGES_BY_ENCODING:
            return _decode_utf16_or_legacy(record.data, _CODE_PAGES_BY_ENCODING[key])
        text = _decode_as_declared(record)
        code_page = _get_code_page(record) or self._code_page
        if code_page and not (text and text.isascii()):
            # The bytes of a code page may be labelled as Mac Roman, or widened to UTF-16.
            is_widened = record.platform_id != _MACINTOSH and max(text, default="\uffff") <= "\xff"
            if record.platform_id == _MACINTOSH or is_widened:
                legacy = _try_decode(record.data.replace(b"\0", b""), code_page.codec)
                if _TWO_WIDE_CHARS.search(legacy) and _is_plausible(legacy, code_page):
                    return legacy
        return text


def _parse_records(table: bytes) -> list[_Record]:
    """Skips the records that are cut short. fontTools' parser takes a tenth of a font's time."""
    _, count, storage_offset = _HEADER.unpack_from(table.ljust(_HEADER.size, b"\0"))
    count = min(count, max(0, len(table) - _HEADER.size) // _RECORD.size)
    directory, storage = table[_HEADER.size :][: count * _RECORD.size], table[storage_offset:]
    return [
        _Record(platform, encoding, language, name_id, storage[offset : offset + length])
        for platform, encoding, language, name_id, length, offset in _RECORD.iter_unpack(directory)
        if offset + length <= len(storage)
    ]


def _decode_as_declared(record: _Record) -> str:
    platform, encoding, language, name_id, data = record
    with suppress(UnicodeError, LookupError):
        text = data.decode(getEncoding(platform, encoding, language, "ascii"), "replace")
        if "\ufffd" not in text and "\0" not in text:
            return text
        # fontTools repairs odd lengths and double encodings.
        return str(makeName(data, name_id, platform, encoding, language).toUnicode())
    return ""


def _get_code_page(record: _Record) -> _CodePage | None:
    by_encoding = _CODE_PAGES_BY_ENCODING.get((record.platform_id, record.encoding_id))
    return by_encoding or _CODE_PAGES_BY_LANGUAGE.get((record.platform_id, record.language_id))


def _decode_utf16_or_legacy(data: bytes, code_page: _CodePage) -> str:
    """Decode a Windows record with an East Asian encoding id, which fonts fill with either."""
    legacy = _try_decode(data.replace(b"\0", b""), code_page.codec)
    utf16 = _try_decode(data, "utf_16_be")
    if not legacy.isascii() and _is_plausible(legacy, code_page):
        return legacy
    if _is_plausible(utf16, code_page) or _IMPLAUSIBLE_CHAR.search(legacy):
        return utf16
    return legacy or utf16


def _try_decode(data: bytes, codec: str) -> str:
    try:
        return data.decode(codec)
    except UnicodeDecodeError:
        return ""


def _is_plausible(text: str, code_page: _CodePage) -> bool:
    try:
        re.sub("[©®™]", "", text).encode(code_page.common_codec)
    except UnicodeEncodeError:
        return False
    return bool(text) and not _IMPLAUSIBLE_CHAR.search(text)


def clean_name(name: str | bytes | None) -> str:
    """Return `name` as text, with Unix line ends and no NULs or surrounding space."""
    text = name.decode("latin-1") if isinstance(name, bytes) else name or ""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()


def unescape_postscript(text: str) -> str:
    r"""Resolve the escapes, such as \050 and \(, that notices keep from PostScript strings."""
    text = re.sub(r"\\+([0-3][0-7]{2})", lambda match: chr(int(match[1], 8)), text)
    return clean_name(re.sub(r"\\+([()])", r"\1", text))
