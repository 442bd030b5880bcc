import numpy as np
import pytest
from scipy.ndimage import binary_dilation

from fontnet.fonts.reader import read_font
from fontnet.glyphs.composites import (
    compress_composite,
    expand_composite,
    get_base_char,
    is_composite,
)
from tests.support.fonts import make_box, make_font, make_letters

LETTERS = make_letters(90, slant=0.2)
ACCENTED = {
    "À": [*LETTERS["A"], make_box(300, 780, 420, 900)],
    "Ą": [*LETTERS["A"], make_box(540, -200, 590, 10)],
    "Á": [*LETTERS["L"], make_box(300, 780, 420, 900)],
}
(PARSED,) = read_font(make_font(LETTERS | ACCENTED), "AÀĄÁ", "")


@pytest.mark.parametrize("char", "ÀĄ")
def test_a_composite_is_smaller_and_expands_to_within_a_pixel(char):
    original, base = PARSED.glyphs[char], PARSED.glyphs["A"]
    composite = compress_composite(original, base)
    assert is_composite(composite)
    assert len(composite.shape) < len(original.shape) / 5
    expanded = expand_composite(composite, base)
    assert (is_composite(expanded), expanded.metrics) == (False, original.metrics)
    for inner, outer in ((expanded, original), (original, expanded)):
        assert binary_dilation(np.asarray(outer), np.ones((3, 3)))[np.asarray(inner)].all()


def test_a_glyph_that_does_not_contain_its_base_is_left_as_it_is():
    assert compress_composite(PARSED.glyphs["Á"], PARSED.glyphs["A"]) == PARSED.glyphs["Á"]


def test_the_base_of_an_accented_i_is_dotless():
    assert [*map(get_base_char, "éÇîøe")] == ["e", "C", "\u0131", "", ""]
