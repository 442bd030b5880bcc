"""Choosing which of a line's glyphs are compared with the faces, so that the cost is bounded."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.models.runtime import FloatArray
from fontnet.ocr.segmentation import segment_characters
from fontnet.ocr.text_line import TextLine

_MAX_READINGS = 3
_MAX_READING_COST = 4.5
_OTHER_CASE_COST = 4.0
_MIN_ASCII_GLYPHS = 6
"""A line with this many ASCII letters and digits is matched on them alone."""
_MIN_ALPHANUMERIC_GLYPHS = 2
"""A line with this many letters and digits is matched without its punctuation."""
_CHAR_INFORMATION = {
    **dict.fromkeys("Iil1", 0.35),
    **dict.fromkeys("Oo0HLTnuvxz", 0.8),
    **dict.fromkeys("agefkrstyGJKMQRS2345679", 1.2),
}
"""How much a character's shape varies between typefaces, relative to 1 for those not listed."""
_PUNCTUATION_INFORMATION = 0.3
_REPEAT_FACTOR = 0.5
_NEIGHBOUR_FACTOR = 1.35
"""Neighbouring glyphs also show the face's spacing."""

_LEVEL_RANGE = (-0.1, 1.3)
"""Strokes about a pixel wide have no flat top, and clipping them at 1 makes them look bolder."""
_MIN_SMALL_TEXT_SCALE, _LIGHT_TEXT_GAMMA = 1.6, 1.3
"""Screens and cameras mix ink and background in linear light, and image editors do not. This
exponent lies between the two."""
_PIXEL_BLUR_SIGMA = 0.42
"""The blur of antialiasing and interpolation, in the image's pixels."""
_MIN_BLUR_SIGMA = 0.2
_MIN_GAIN, _MAX_SOLID_GAIN, _MAX_THIN_GAIN = 0.8, 1.2, 4.0
_FLATNESS_RANGE = (0.7, 0.86)
"""Σ coverage² / Σ coverage, which is 0.71 for a Gaussian stroke profile and 1 for a flat one."""


@dataclass(frozen=True)
class GlyphSample:
    """N glyphs of one line, in reading order."""

    coverage: Coverage
    labels: NDArray[np.intp]
    """For each pixel of `coverage`, the position of the glyph that owns it, or -1."""
    positions: NDArray[np.intp]
    """(N,) Indices into the line's letters."""
    word_indices: NDArray[np.intp]
    boxes: FloatArray
    """(N, 4) Left, top, right and bottom."""
    readings: list[dict[str, float]]
    """The characters that each glyph may be, best first, with negative log probabilities."""
    information: NDArray[np.float64]
    """(N,) How much each glyph is expected to tell about the face."""
    min_blur_sigma: float = _MIN_BLUR_SIGMA
    """The blur that the image's own pixels imply, in the pixels of `coverage`. Without this bound,
    a bolder face with less blur would explain small text as well as its true face."""
    gain_range: tuple[float, float] = (_MIN_GAIN, _MAX_SOLID_GAIN)
    """By how much a face's rendering may be multiplied to match `coverage`."""

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def chars(self) -> NDArray[np.str_]:
        """(N,) The best reading of each glyph."""
        return np.array([next(iter(readings)) for readings in self.readings])

    @property
    def is_adjacent(self) -> NDArray[np.bool_]:
        """(N - 1,) Whether each glyph and the next are neighbours in one word."""
        return np.asarray((np.diff(self.positions) == 1) & (np.diff(self.word_indices) == 0))

    def take_rows(self, rows: NDArray[np.intp]) -> GlyphSample:
        return replace(
            self,
            positions=self.positions[rows],
            word_indices=self.word_indices[rows],
            boxes=self.boxes[rows],
            readings=[self.readings[row] for row in rows],
            information=self.information[rows],
        )

    def select_spread(self, count: int) -> NDArray[np.intp]:
        """Return the row of the most informative glyph in each of `count` parts of the line."""
        if len(self) <= count:
            return np.arange(len(self))
        chars, information, rows = self.chars, self.information.copy(), []
        for part in np.array_split(np.arange(len(self)), count):
            rows.append(part[information[part].argmax()])
            information[chars == chars[rows[-1]]] *= _REPEAT_FACTOR
        return np.array(rows)

    def select_best(self, count: int, factors: NDArray[np.floating]) -> NDArray[np.intp]:
        """Return the rows of the `count` most informative glyphs, given (N,) extra `factors`."""
        chars, information = self.chars, self.information * factors
        is_selected, is_adjacent = np.zeros(len(self), np.bool_), self.is_adjacent
        for _ in range(min(count, len(self))):
            is_selected[row := int(np.where(is_selected, -1, information).argmax())] = True
            information[chars == chars[row]] *= _REPEAT_FACTOR
            for gap, neighbour in ((row - 1, row - 1), (row, row + 1)):
                if 0 <= gap < len(is_adjacent) and is_adjacent[gap]:
                    information[neighbour] *= _NEIGHBOUR_FACTOR
        return np.flatnonzero(is_selected)


def sample_glyphs(line: TextLine, coverage: Coverage | None = None) -> GlyphSample:
    """Return the glyphs of `line` that are worth comparing. `coverage` replaces the line's."""
    boxes, labels = segment_characters(line.coverage if coverage is None else coverage, line.boxes)
    words = line.text.split()
    information = [
        _CHAR_INFORMATION.get(char, 1.0) if char.isalnum() else _PUNCTUATION_INFORMATION
        for char in line.letters
    ]
    is_alphanumeric = np.array([char.isalnum() for char in line.letters])
    is_ascii = is_alphanumeric & [char.isascii() for char in line.letters]
    if is_alphanumeric.sum() < _MIN_ALPHANUMERIC_GLYPHS:
        is_compared = np.ones_like(is_alphanumeric)
    elif is_ascii.sum() >= max(_MIN_ASCII_GLYPHS, is_alphanumeric.sum() / 2):
        is_compared = is_ascii
    else:
        is_compared = is_alphanumeric
    coverage = _linearize_ink(line) if coverage is None else coverage
    return GlyphSample(
        coverage,
        labels,
        np.arange(len(boxes)),
        np.repeat(np.arange(len(words)), [*map(len, words)]),
        boxes,
        [*map(_list_readings, line.alternatives)],
        np.asarray(information * (0.2 + line.confidences), np.float64),
        max(_PIXEL_BLUR_SIGMA * line.scale, _MIN_BLUR_SIGMA),
        (_MIN_GAIN, _estimate_max_gain(coverage[labels >= 0].clip(0, 1))),
    ).take_rows(np.flatnonzero(is_compared))


def _linearize_ink(line: TextLine) -> Coverage:
    """Return the ink of `line`, without the boldness that gamma gives to small, light text."""
    values, grey = line.values.clip(*_LEVEL_RANGE), line.image[..., 1]
    if (
        line.scale < _MIN_SMALL_TEXT_SCALE
        or np.average(grey, weights=line.coverage + 1e-6) < grey.mean()
    ):
        return values
    return np.asarray(values * abs(values) ** (_LIGHT_TEXT_GAMMA - 1))


def _estimate_max_gain(levels: FloatArray) -> float:
    """Return the greatest plausible gain for ink with these coverage `levels`.

    Strokes that are thinner than the blur have been brightened by an unknown factor.
    """
    flatness = np.square(levels).sum() / (levels.sum() + 1e-6)
    return float(np.interp(flatness, _FLATNESS_RANGE, (_MAX_THIN_GAIN, _MAX_SOLID_GAIN)))


def _list_readings(log_probs: Mapping[str, float]) -> dict[str, float]:
    (best_char, best_log_prob), *others = log_probs.items()
    costs = {best_char: 0.0}
    for char, log_prob in others[: _MAX_READINGS - 1]:
        # An alternative outside ASCII would cost a read of every shortlisted font file.
        if char.isascii() and char.isalnum() and best_log_prob - log_prob < _MAX_READING_COST:
            costs[char] = max(best_log_prob - log_prob, 0.0)
    # Many faces keep their capitals, or small capitals, at the code points of the small letters.
    if best_char.isascii() and best_char.isupper():
        lower = best_char.lower()
        costs[lower] = min(costs.get(lower, np.inf), _OTHER_CASE_COST)
    return costs
