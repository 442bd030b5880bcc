"""Locating the characters of a text in a line, whether an engine read it or the user gave it."""

import unicodedata
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.models.line_recognizer import LineAnalysis
from fontnet.models.ocr_format import ALPHABET
from fontnet.models.runtime import FloatArray
from fontnet.ocr.ctc import MIN_PROBABILITY, align_labels

_SPACE_CLASS = 1 + ALPHABET.index(" ")
_MIN_LATIN_FRACTION = 0.7
_SUBSTITUTION_PROBABILITY = 0.01
"""That the network reads some other character in a column where the given one is."""
_MAX_SPACE_PROBABILITY = 0.998
_SPACE_GAP = 0.14
"""In letter heights: a gap that exceeds the usual one by this is as likely a space as not."""
_GAP_WEIGHT, _GAP_LOG_ODDS_RANGE = 28, (-1.5, 5.5)
_VOTING_RADIUS = 3
"""Columns on either side of a character's peak whose predicted boxes are averaged."""
_BOX_TOLERANCE, _MIN_COVERED_INK = 0.04, 0.92
_CUT_SEARCH_FRACTION = 0.35


def align_letters(analysis: LineAnalysis, letters: str) -> NDArray[np.intp] | None:
    """Return the column of `analysis` in which each of `letters` is read.

    Case and accents are ignored. Returns None if the script is not Latin or columns are too few.
    """
    groups = [_group_classes().get(_fold_char(char), []) for char in letters]
    if sum(map(bool, groups)) < _MIN_LATIN_FRACTION * len(letters):
        return None
    probabilities = analysis.probabilities
    blank = probabilities[:, 0] + probabilities[:, _SPACE_CLASS]
    labels = np.column_stack([probabilities[:, group].sum(axis=1) for group in groups])
    labels += _SUBSTITUTION_PROBABILITY * (1 - blank[:, None]).clip(0)
    return align_labels(np.log(blank + MIN_PROBABILITY), np.log(labels + MIN_PROBABILITY))


def vote_on_boxes(analysis: LineAnalysis, peaks: NDArray[np.intp]) -> FloatArray:
    """Return a box for each column in `peaks`, averaged over the columns that agree with it."""
    offsets = np.arange(-_VOTING_RADIUS, _VOTING_RADIUS + 1)
    columns = (peaks[:, None] + offsets).clip(0, len(analysis.boxes) - 1)
    boxes = analysis.boxes[columns]
    centres = (boxes[..., 0] + boxes[..., 2]) / 2
    widths = (boxes[..., 2] - boxes[..., 0]).clip(analysis.column_width)
    disagreements = (centres - centres[:, _VOTING_RADIUS, None]) / analysis.column_width
    eccentricities = (analysis.centres[columns] - centres) / widths
    weights = np.exp(-4 * disagreements**2 - 6 * eccentricities**2) + MIN_PROBABILITY
    voted = (weights[..., None] * boxes).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    voted[:, 2:] = np.maximum(voted[:, 2:], voted[:, :2] + 1)
    return np.asarray(voted, np.float32)


def restore_spaces(
    text: str, analysis: LineAnalysis, peaks: NDArray[np.intp], boxes: FloatArray
) -> str:
    """Add the spaces that `text` omits, judged by `analysis` and by the gaps between `boxes`."""
    space = np.maximum.reduceat(analysis.probabilities[:, _SPACE_CLASS], peaks)[:-1]
    space = space.clip(1 - _MAX_SPACE_PROBABILITY, _MAX_SPACE_PROBABILITY)
    gaps = (boxes[1:, 0] - boxes[:-1, 2]) / np.percentile(boxes[:, 3] - boxes[:, 1], 80)
    excess = gaps - (np.percentile(gaps, 40) if len(gaps) > 2 else gaps)
    gap_log_odds = (_GAP_WEIGHT * (excess - _SPACE_GAP)).clip(*_GAP_LOG_ODDS_RANGE)
    has_space = np.log(space / (1 - space)) + gap_log_odds > 0
    separators = iter([*np.where(has_space, " ", ""), ""])
    return " ".join(
        "".join(char if char == " " else char + next(separators) for char in text).split()
    )


def do_boxes_cover_ink(coverage: Coverage, boxes: FloatArray) -> bool:
    """Whether nearly all the ink between the first and the last of `boxes` is in their columns."""
    x, tolerance = np.arange(coverage.shape[1])[:, None], _BOX_TOLERANCE * len(coverage)
    is_after_left, is_before_right = x > boxes[:, 0] - tolerance, x < boxes[:, 2] + tolerance
    profile = coverage.sum(axis=0) * is_after_left.any(axis=1) * is_before_right.any(axis=1)
    is_covered = (is_after_left & is_before_right).any(axis=1)
    return bool(profile @ is_covered >= _MIN_COVERED_INK * profile.sum())


def divide_ink(coverage: Coverage, positions: FloatArray) -> FloatArray:
    """Return boxes for characters at the x coordinates `positions`, in any script.

    The line is cut where it has the least ink near the midpoint between each pair of positions.
    """
    width = coverage.shape[1]
    profile, cuts = coverage.sum(axis=0), [0]
    for before, after in pairwise(positions.tolist()):
        middle, radius = (before + after) / 2, _CUT_SEARCH_FRACTION * abs(after - before)
        x = np.arange(int(middle - radius), int(middle + radius) + 1).clip(cuts[-1], width - 1)
        cuts.append(int(x[np.argmin(profile[x] + abs(x - middle) / (radius + 1))]))
    boxes: list[tuple[Any, ...]] = []
    for left, right in pairwise([*cuts, width]):
        y, x = np.nonzero(coverage[:, left:right] >= 0.5)
        if len(x):
            boxes.append((left + x.min(), y.min(), left + x.max() + 1, y.max() + 1))
        else:
            boxes.append((left, 0, max(right, left + 1), len(coverage)))
    return np.array(boxes, np.float32)


def _fold_char(char: str) -> str:
    return unicodedata.normalize("NFKD", char.lower())[0].replace("’", "'")


@cache
def _group_classes() -> dict[str, list[int]]:
    """Map each folded character of ALPHABET to the classes that fold to it."""
    groups: dict[str, list[int]] = {}
    for index, char in enumerate(ALPHABET):
        groups.setdefault(_fold_char(char), []).append(index + 1)
    return groups
