"""The set of Unicode characters that a font maps to glyphs."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fontnet.core.text import is_visible_char

_BOUNDARY_DTYPE = "<u4"
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)


@dataclass(frozen=True, repr=False)
class Coverage:
    """An immutable set of characters.

    `data` is an inversion list of little-endian uint32: the first code point of each range, then
    the code point after its last, in ascending order.
    """

    data: bytes

    @classmethod
    def from_code_points(cls, code_points: Iterable[int]) -> Coverage:
        """Build a coverage from code points in any order, with or without repeats."""
        members = np.fromiter(set(code_points), np.int64)
        boundaries = np.setxor1d(members, members + 1, assume_unique=True)
        return cls(boundaries.astype(_BOUNDARY_DTYPE).tobytes())

    @cached_property
    def _boundaries(self) -> list[int]:
        boundaries: list[int] = np.frombuffer(self.data, _BOUNDARY_DTYPE).tolist()
        return boundaries

    def __contains__(self, char: str) -> bool:
        return bisect_right(self._boundaries, ord(char)) % 2 == 1

    def __len__(self) -> int:
        return sum(self._boundaries[1::2]) - sum(self._boundaries[::2])

    def __iter__(self) -> Iterator[str]:
        for start, stop in zip(self._boundaries[::2], self._boundaries[1::2], strict=True):
            yield from map(chr, range(start, stop))

    def __repr__(self) -> str:
        return f"<Coverage of {len(self):,} characters>"

    def find_missing(self, text: str) -> str:
        """Return the distinct visible characters of `text` that the font cannot set, in order.

        As in HarfBuzz, a precomposed character can be set from its canonical decomposition.
        """
        return "".join(
            char
            for char in dict.fromkeys(unicodedata.normalize("NFC", text))
            if not self._can_set(char) and needs_glyph(char)
        )

    def covers_text(self, text: str) -> bool:
        """Return whether the font can set every visible character of `text`."""
        return all(
            self._can_set(char) or not needs_glyph(char)
            for char in unicodedata.normalize("NFC", text)
        )

    def _can_set(self, char: str) -> bool:
        return char in self or all(part in self for part in unicodedata.normalize("NFD", char))


def needs_glyph(char: str) -> bool:
    """Return whether `char` is visible, as opposed to a space, a control or a selector."""
    return is_visible_char(char) and ord(char) not in _VARIATION_SELECTORS
