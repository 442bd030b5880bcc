"""The characters that a default build reads from a font with no Latin letters."""

import unicodedata
from collections.abc import Iterable
from itertools import chain, islice

from fontnet.collection.records import merge_chars
from fontnet.glyphs.coverage import Coverage

_COMMON_CHARS = "".join(
    [
        *map(chr, range(0x410, 0x450)),  # Cyrillic
        *map(chr, chain(range(0x391, 0x3AA), range(0x3B1, 0x3CA))),  # Greek
        "一人大中国永文字水日月山",
        "あかさたなアカサタナ",
        "가나다라마한글",
    ]
)
"""Fonts of one script must be read for the same characters, or they share no network."""
_OTHER_LETTER_COUNT = 8


def choose_sample_chars(coverages: Iterable[Coverage]) -> str:
    """Return the common characters that each font has, or else its first few letters."""
    return merge_chars(*map(_sample_coverage, set(coverages)))


def _sample_coverage(coverage: Coverage) -> str:
    letters = (
        char
        for char in coverage
        if not char.isascii() and unicodedata.category(char) in ("Lu", "Ll", "Lo")
    )
    common_chars = "".join(char for char in _COMMON_CHARS if char in coverage)
    return common_chars or "".join(islice(letters, _OTHER_LETTER_COUNT))
