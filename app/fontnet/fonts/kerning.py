"""Reading the kerning between every pair of a face's characters."""

from functools import lru_cache

import freetype
import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from fontnet.fonts.freetype_face import FontFace
from fontnet.glyphs.model import Kerning

_MAX_KERNED_CHARS = 256
_FIRST_IDEOGRAPH = "\u2e80"
_KERNING_TABLES = ("GPOS", "kern", "kerx")
_NO_SUBSTITUTIONS = dict.fromkeys(("liga", "clig", "calt", "rlig", "rclt", "ccmp", "locl"), False)


def select_kerned_chars(chars: str) -> str:
    """Return a space and at most 255 of `chars`, sorted, since pairs grow quadratically."""
    candidates = sorted(char for char in {*chars, " "} if char < _FIRST_IDEOGRAPH)
    return "".join(candidates[:_MAX_KERNED_CHARS])


def read_kerning(font: FontFace, chars: str) -> Kerning:
    """Return the kerning of the selected instance over `select_kerned_chars(chars)`."""
    chars = select_kerned_chars(chars)
    if font.shaper and any(tag in font.tables for tag in _KERNING_TABLES):
        return _shape_all_pairs(font.shaper, chars)
    return _read_pair_list(font.face, chars) if font.face.has_kerning else Kerning()


def _shape_all_pairs(font: hb.Font, chars: str) -> Kerning:
    """Measure an OpenType font's kerning by shaping one line that contains every pair."""
    sequence = _generate_de_bruijn_sequence(len(chars))
    alphabet, line = _shape_text(font, chars), _shape_text(font, _join_all_pairs(chars))
    if len(alphabet) != len(chars) or len(line) != len(sequence):
        return Kerning()
    unkerned = np.array([font.get_glyph_h_advance(info.codepoint) for info in alphabet.glyph_infos])
    positions = line.glyph_positions
    advances = np.fromiter([position.x_advance for position in positions], np.int64)
    offsets = np.fromiter([position.x_offset for position in positions], np.int64)
    units = (advances - unkerned[sequence])[:-1] + np.diff(offsets)
    ems = np.zeros((len(chars), len(chars)))
    ems[sequence[:-1], sequence[1:]] = units / font.face.upem
    return Kerning(chars, ems)


def _shape_text(font: hb.Font, text: str) -> hb.Buffer:
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.direction = "ltr"
    buffer.guess_segment_properties()
    hb.shape(font, buffer, _NO_SUBSTITUTIONS)
    return buffer


def _read_pair_list(face: freetype.Face, chars: str) -> Kerning:
    """Read the kerning of a Type 1 font that has its metrics file attached."""
    mode = freetype.FT_KERNING_UNSCALED
    indices = [face.get_char_index(char) for char in chars]
    vector = freetype.FT_Vector()
    handle, output = face._FT_Face, freetype.byref(vector)
    units = np.zeros((len(chars), len(chars)))
    for row, first in enumerate(indices):
        for column, second in enumerate(indices):
            freetype.FT_Get_Kerning(handle, first, second, mode, output)
            if vector.x:
                units[row, column] = vector.x
    return Kerning(chars, units / face.units_per_EM)


@lru_cache(16)
def _join_all_pairs(chars: str) -> str:
    return "".join([chars[index] for index in _generate_de_bruijn_sequence(len(chars)).tolist()])


@lru_cache(16)
def _generate_de_bruijn_sequence(count: int) -> NDArray[np.intp]:
    """Return a sequence in which each ordered pair of integers below `count` is adjacent once."""
    sequence = []
    for first in range(count):
        sequence.append(first)
        for second in range(first + 1, count):
            sequence += [first, second]
    return np.array([*sequence, 0], np.intp)
