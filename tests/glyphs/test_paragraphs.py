import pytest
from hypothesis import given
from hypothesis import strategies as st

from fontnet.glyphs.model import Kerning
from fontnet.glyphs.paragraphs import lay_out_text
from fontnet.glyphs.typesetting import SimpleShaper

# Capitals stand for Hebrew letters, so that the expected order is readable.
TO_HEBREW = str.maketrans("ABCDEF", "\u05d0\u05d1\u05d2\u05d3\u05d4\u05d6")
FROM_HEBREW = {hebrew: latin for latin, hebrew in TO_HEBREW.items()}


def lay_out(text, max_width=None):
    """Return each line's characters from left to right. Every character is one em wide."""
    text = text.translate(TO_HEBREW)
    shaper = SimpleShaper(dict.fromkeys(text + "()[]", 1.0), Kerning(), 1.0)
    lines = lay_out_text(text, shaper, max_width)
    return ["".join(key for key, _, _ in line.glyphs).translate(FROM_HEBREW) for line in lines]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abc ABC DEF xyz", "abc FED CBA xyz"),
        ("ABC abc xyz DEF!", "!FED abc xyz CBA"),
        ("ABC 1,234.5% DEF", "FED 1,234.5% CBA"),
        ("abc ABC 12 DEF.", "abc FED 12 CBA."),
        ("ABC (abc) DEF", "FED (abc) CBA"),
        ("ABC abc (xyz)", "abc (xyz) CBA"),
        ("abc ABC [DEF]", "abc [FED] CBA"),
        ("\u0628 10-20", "20-10 \u0628"),
    ],
)
def test_bidirectional_text_is_in_visual_order(text, expected):
    assert lay_out(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one two three", ["one two", "three"]),
        ("one\n\ntwo", ["one", "", "two"]),
        ("well-known", ["well-", "known"]),
        ("a bcdefghijk", ["a", "bcdefgh", "ijk"]),
        ("ah bon ! oui", ["ah", "bon !", "oui"]),
        ("one a\u00a0cat", ["one", "a\u00a0cat"]),
        ("一二三四五六七。八", ["一二三四五六", "七。八"]),
        ("ABC DEF AB", ["FED CBA", "BA"]),
    ],
)
def test_lines_break_where_the_script_allows(text, expected):
    assert lay_out(text, 7 if "bon" not in text else 6) == expected


@given(st.text("ab -一。", max_size=40), st.integers(1, 12))
def test_wrapping_keeps_every_character_within_the_width(text, max_width):
    lines = lay_out(text, max_width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, lines)) <= max_width
