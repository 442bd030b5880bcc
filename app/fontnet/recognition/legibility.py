"""Exclusion of symbols, dingbats and other alphabets that are encoded as Latin letters.

One unusual glyph proves little, because a script capital can resemble anything. But a face whose
capitals mostly read as other characters has no capitals. So capitals, small letters and digits are
each tested as a group, and are kept or excluded together. Most of the letters tested are ones
that Greek lacks. A group whose first letters match ordinary templates is kept without the network.
"""

import string
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from fontnet.glyphs.model import Glyph
lazy from fontnet.recognition.glyph_reading import read_glyphs
lazy from fontnet.recognition.letter_templates import match_templates


class CharacterGroup(NamedTuple):
    name: str
    chars: str
    probe_chars: str
    """The characters that are tested, if the face has them."""
    quick_count: int
    """The number of them in the quick test."""


CHARACTER_GROUPS = (
    CharacterGroup("capitals", string.ascii_uppercase, "ARSGDLFWCU", 2),
    CharacterGroup("small letters", string.ascii_lowercase, "gsdfhmbwcp", 1),
    CharacterGroup("digits", string.digits, "2547369810", 1),
)
_CLEAR_LEGIBILITY = 0.8
"""If every glyph of the quick test reaches this, the rest of the group is not tested."""
_MIN_GROUP_LEGIBILITY = 0.3
_SAMPLE_SIZE_EXPONENT = 0.4
"""The fewer glyphs a group has, the lower their legibility must be to exclude it."""
_MIN_GLYPH_LEGIBILITY = 0.035
"""In a clearly legible group, a glyph below this is excluded by itself."""


@dataclass(frozen=True)
class LegibilityFilter:
    name: str = "speller 1"
    """Stored with each source in a collection. Changing it makes the next build reread them."""
    probe_chars: str = "".join(group.probe_chars for group in CHARACTER_GROUPS)

    def __call__(self, glyphs: Mapping[str, Glyph]) -> dict[str, str]:
        """Return the exclusion reason for each illegible character of one face's `glyphs`."""
        tested = {group: _select_test_chars(group, glyphs) for group in CHARACTER_GROUPS}
        quick_chars = _join_quick_chars(tested)
        is_ordinary = match_templates(quick_chars, [glyphs[char].shape for char in quick_chars])
        tested = {
            group: chars
            for group, chars in tested.items()
            if not all(is_ordinary[char] for char in chars[: group.quick_count])
        }
        # One batch for all groups, since each call of the network has a fixed cost.
        quick_chars = _join_quick_chars(tested)
        quick_readings = read_glyphs(quick_chars, glyphs) if quick_chars else {}
        reasons: dict[str, str] = {}
        for group, chars in tested.items():
            quick = (quick_readings[char].legibility for char in chars[: group.quick_count])
            if min(quick, default=1) < _CLEAR_LEGIBILITY:
                reasons |= _test_group(group, chars, glyphs)
        return reasons


def _join_quick_chars(tested: Mapping[CharacterGroup, str]) -> str:
    return "".join(chars[: group.quick_count] for group, chars in tested.items())


def _select_test_chars(group: CharacterGroup, glyphs: Mapping[str, Glyph]) -> str:
    available = [char for char in dict.fromkeys(group.probe_chars + group.chars) if char in glyphs]
    return "".join(available[: len(group.probe_chars)])


def _test_group(group: CharacterGroup, chars: str, glyphs: Mapping[str, Glyph]) -> dict[str, str]:
    readings = read_glyphs(chars, glyphs)
    legibilities = [reading.legibility for reading in readings.values()]
    tested_fraction = len(chars) / len(group.probe_chars)
    if fmean(legibilities) < _MIN_GROUP_LEGIBILITY * tested_fraction**_SAMPLE_SIZE_EXPONENT:
        reason = f"its {group.name} do not read as {group.chars[0]}–{group.chars[-1]}"
        return {char: reason for char in group.chars if char in glyphs}
    if median(legibilities) < _CLEAR_LEGIBILITY:
        return {}
    return {
        char: f"its {char} is more like {reading.predicted_char}, though the rest are plain"
        for char, reading in readings.items()
        if reading.legibility < _MIN_GLYPH_LEGIBILITY
    }
