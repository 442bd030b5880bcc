"""Choosing a font's character map and translating it to Unicode.

A Unicode subtable comes first. Without one, the order is Windows East Asian, Windows symbol and
Macintosh. The Unicode map that FreeType guesses from glyph names is used only when the font has
none of those, as in Type 1, because glyph names are often wrong or absent.
"""

from collections.abc import Iterator
from contextlib import suppress
from ctypes import byref

import freetype
import uharfbuzz as hb
from fontTools.misc.encodingTools import getEncoding
from freetype import raw

type CharacterMap = dict[int, int]
"""Glyph indices by code point."""

_MACINTOSH, _WINDOWS = 1, 3
_SYMBOL_ENCODING = 0
_SYNTHESIZED_FORMAT = -1
_VARIATION_SEQUENCE_FORMAT = 14
_SYMBOL_PAGE = 0xF0
_WINDOWS_CODECS = {
    2: ("cp932", "shift_jis"),
    3: ("gbk",),
    4: ("cp950", "big5hkscs"),
    5: ("cp949",),
    6: ("johab",),
}
_BIG5_EXTENSION = range(0xC6A1, 0xC8FF)
"""Python's cp950 has kana here, where fonts follow the ETEN layout, as big5hkscs does."""
# The high byte of fsSelection in version 0 of the OS/2 table names a symbol font's code page.
_ARABIC_FONT_PAGES = (0xB2, 0xB3)
_FONT_PAGE_CODECS = {0xB1: "cp1255", 0xDE: "cp874"}
_ARABIC_FONT_CODE_POINTS = (
    range(0x20, 0x100),
    range(0x600, 0x700),
    range(0x2000, 0x2040),
    range(0xFB50, 0xFF00),
)


def read_character_map(face: freetype.Face, shaper: hb.Font | None, font_page: int) -> CharacterMap:
    """Return the font's glyph for each code point that it maps.

    `shaper` is the same font in HarfBuzz, or None if it is not an sfnt. `font_page` is the code
    page byte of its OS/2 table, or 0.
    """
    default = face.charmap if face._FT_Face.contents.charmap else None
    subtables = [
        subtable
        for subtable in face.charmaps
        if subtable.cmap_format not in (_SYNTHESIZED_FORMAT, _VARIATION_SEQUENCE_FORMAT)
    ]
    if default and default.cmap_format != _SYNTHESIZED_FORMAT:
        mapping = _read_subtable(face, default)
        for subtable in filter(_is_symbol, subtables):
            mapping = _translate_symbol(_read_subtable(face, subtable), shaper, font_page) | mapping
        if mapping:
            return mapping
    for subtable in sorted(subtables, key=_rank_subtable):
        if mapping := _translate_legacy(face, subtable, shaper, font_page):
            return mapping
    if default:
        return _read_subtable(face, default)
    codes = _read_subtable(face, face.charmaps[0]) if face.num_charmaps else {}
    return _decode_codes(codes, "ascii")


def _is_symbol(subtable: freetype.Charmap) -> bool:
    return (subtable.platform_id, subtable.encoding_id) == (_WINDOWS, _SYMBOL_ENCODING)


def _rank_subtable(subtable: freetype.Charmap) -> tuple[bool, bool]:
    """Sort Windows before Macintosh, and encoding 0, symbol or Roman, last in each."""
    return subtable.platform_id != _WINDOWS, subtable.encoding_id == 0


def _read_subtable(face: freetype.Face, subtable: freetype.Charmap) -> dict[int, int]:
    face.set_charmap(subtable)
    return dict(_iterate_codes(face))


def _iterate_codes(face: freetype.Face) -> Iterator[tuple[int, int]]:
    glyph_index = raw.FT_UInt()
    handle, output, get_next_char = face._FT_Face, byref(glyph_index), raw.FT_Get_Next_Char
    code = raw.FT_Get_First_Char(handle, output)
    while glyph_index.value and 0 <= code <= 0x10FFFF:
        yield code, glyph_index.value
        code = get_next_char(handle, code, output)


def _translate_legacy(
    face: freetype.Face, subtable: freetype.Charmap, shaper: hb.Font | None, font_page: int
) -> CharacterMap:
    codes = _read_subtable(face, subtable)
    if _is_symbol(subtable):
        return _translate_symbol(codes, shaper, font_page)
    if subtable.encoding == freetype.FT_ENCODING_UNICODE:
        return codes
    if subtable.platform_id == _MACINTOSH:
        # A subtable stores its Macintosh language code plus one, or 0 for none.
        language = max(subtable.cmap_language_id - 1, 0)
        return _decode_codes(
            codes, getEncoding(_MACINTOSH, subtable.encoding_id, language, "ascii")
        )
    mapping: CharacterMap = {}
    for codec in _WINDOWS_CODECS.get(subtable.encoding_id, ()):
        mapping = _decode_codes(codes, codec) | mapping
    return mapping


def _translate_symbol(
    codes: dict[int, int], shaper: hb.Font | None, font_page: int
) -> CharacterMap:
    """Map each symbol from its private use code point, and from the character that types it."""
    mapping = {code: glyph for code, glyph in codes.items() if code > 0xFF}
    if shaper and font_page in _ARABIC_FONT_PAGES:
        return mapping | {
            code_point: glyph
            for block in _ARABIC_FONT_CODE_POINTS
            for code_point in block
            if (glyph := shaper.get_nominal_glyph(code_point))
        }
    for page in (_SYMBOL_PAGE, 0):
        low_bytes = {code & 0xFF: glyph for code, glyph in codes.items() if code >> 8 == page}
        mapping |= _decode_codes(low_bytes, _FONT_PAGE_CODECS.get(font_page, "cp1252"))
    return mapping


def _decode_codes(codes: dict[int, int], codec: str) -> CharacterMap:
    mapping: CharacterMap = {}
    for code, glyph in codes.items():
        if codec == "cp950" and code in _BIG5_EXTENSION:
            continue
        with suppress(UnicodeDecodeError):
            text = code.to_bytes(max(1, (code.bit_length() + 7) // 8)).decode(codec)
            if len(text) == 1:
                mapping.setdefault(ord(text), glyph)
    return mapping
