"""Character maps and names that are not in Unicode, or not in the encoding that they declare."""

import pytest
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from fontTools.ttLib.tables._n_a_m_e import makeName

from fontnet.fonts.reader import read_font
from tests.support.fonts import make_builder, make_font, make_letters, save_font

(REFERENCE,) = read_font(make_font(make_letters()), "AHL", "")


def read_mapped_letters(subtables, chars, font_page=0):
    """Return which letter each of `chars` is drawn as.

    `subtables` maps (platform, encoding, language) to the code of each letter.
    """
    builder = make_builder(make_letters())
    builder.font["cmap"].tables = []
    for key, codes in subtables.items():
        subtable = CmapSubtable.newSubtable(4)
        subtable.platformID, subtable.platEncID, subtable.language = key
        subtable.cmap = {code: f"u{ord(letter):04X}" for letter, code in codes.items()}
        builder.font["cmap"].tables.append(subtable)
    os2 = builder.font["OS/2"]
    os2.version, os2.fsSelection = 0, font_page << 8
    (parsed,) = read_font(save_font(builder), chars, "")
    letters = {glyph: letter for letter, glyph in REFERENCE.glyphs.items()}
    return {char: letters[glyph] for char, glyph in parsed.glyphs.items()}


@pytest.mark.parametrize(
    ("subtables", "expected"),
    [
        ({(1, 0, 0): {"A": 65}, (3, 2, 0): {"A": 65, "H": 0x8969}}, {"A": "A", "永": "H"}),
        ({(1, 0, 0): {"L": 65, "A": 0x8E}}, {"A": "L", "é": "A"}),
        ({(1, 0, 18): {"H": 0xDA}}, {"Ğ": "H"}),
        ({(1, 7, 0): {"H": 0x86}}, {"Ж": "H"}),
        ({(1, 0, 0): {"A": 65}, (1, 1, 0): {"A": 65, "L": 0x8969}}, {"A": "A", "永": "L"}),
        ({(3, 4, 0): {"A": 0xA5C3, "H": 0xC6A6}}, {"永": "A", "⑥": "H"}),
        ({(1, 0, 0): {"A": 65}, (3, 0, 0): {"L": 0xF041}}, {"A": "L"}),
        ({(0, 3, 0): {"L": 0xF041}, (3, 0, 0): {"L": 0xF041}}, {"A": "L"}),
        ({(3, 1, 0): {}, (1, 0, 0): {"H": 65}}, {"A": "H"}),
    ],
)
def test_the_best_subtable_is_decoded_in_its_own_encoding(subtables, expected):
    assert read_mapped_letters(subtables, "AHLé永ĞЖ⑥あ") == expected


def test_a_symbol_font_with_the_arabic_font_page_maps_arabic():
    subtables = {(3, 0, 0): {"A": 0xF141, "H": 0xF14A}}
    assert read_mapped_letters(subtables, "A\u0627\u0628", 0xB2) == {"\u0627": "A", "\u0628": "H"}


def widen(text, codec):
    return b"".join(char.encode(codec).rjust(2, b"\0") for char in text)


@pytest.mark.parametrize(
    ("key", "family", "encode"),
    [
        ((3, 2, 0x411), "試験ゴシック", lambda text: text.encode("utf_16_be")),
        ((3, 2, 0x411), "試験ゴシック", lambda text: text.encode("cp932")),
        ((1, 0, 11), "試験ゴシック", lambda text: text.encode("cp932")),
        ((3, 3, 0x804), "楷体", lambda text: text.encode("utf_16_be")),
        ((3, 3, 0x804), "楷体 GB", lambda text: widen(text, "gbk")),
        ((3, 3, 0x409), "Kai", lambda text: text.encode("utf_16_be")),
        ((3, 4, 0x404), "標楷體", lambda text: text.encode("big5")),
        ((3, 5, 0x412), "바탕체", lambda text: text.encode("utf_16_be")),
        ((3, 5, 0x412), "바탕체", lambda text: text.encode("cp949")),
        (
            (3, 1, 0x804),
            "黑体",
            lambda text: widen(text.encode("gbk").decode("latin-1"), "latin-1"),
        ),
        ((1, 0, 0), "Crème", lambda text: text.encode("mac_roman")),
    ],
)
def test_a_family_name_is_decoded_as_it_was_written(key, family, encode):
    builder = make_builder(make_letters())
    builder.font["name"].names = [makeName(encode(family), 1, *key)]
    (parsed,) = read_font(save_font(builder), "A", "")
    assert parsed.face.family == family
