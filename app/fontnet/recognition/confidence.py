"""The decision whether a classification is `sure`.

Each kind of ranking has a scalar confidence, and a threshold for it that the scripts in
scripts/calibration fit so that few of the answers above it are wrong.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from fontnet.core.options import Method
from fontnet.imaging.binarize import Coverage
from fontnet.imaging.components import find_components
from fontnet.imaging.resample import resize_image
from fontnet.models.calibration import load_weights
from fontnet.recognition.hypotheses import MIN_FIT, Hypothesis
from fontnet.recognition.latin import LetterImage

type Mask = np.typing.NDArray[np.bool_]

_ANALYSIS_SIZE = 128
_MIN_INK_SIZE = 6
_MAX_RELATIVE_THICKNESS = 0.7
"""Ink that contains a disc this wide, relative to its longer side, is a blob and has no stroke."""
_MAX_LETTER_ASPECT_RATIO, _MAX_HAN_ASPECT_RATIO = 2.0, 1.8
_MIN_LETTER_HEIGHT, _MIN_LETTER_AREA = 0.5, 0.25
"""The size of a word's second letter, relative to the height of all ink and to the largest area."""
_MIN_LETTER_CONFIDENCE = 0.7


def is_sure(hypotheses: Sequence[Hypothesis], method: Method) -> bool:
    """Return whether the first of `hypotheses`, which are in descending order, is reliable."""
    best = hypotheses[0]
    threshold = load_weights("sure_thresholds")[get_threshold_name(best, method)]
    return compute_confidence(hypotheses, method) >= threshold and is_single_character(best)


def get_threshold_name(best: Hypothesis, method: Method) -> str:
    if best.example_index is not None:
        return "taught_structural" if method == "structural" else "taught"
    if method == "structural":
        return "structural"
    return "latin" if best.label.isascii() else "han"


def compute_confidence(hypotheses: Sequence[Hypothesis], method: Method) -> float:
    """Return the best score, or for the structural method its lead over the second in log odds.

    Structural scores are not normalized across labels, so two similar labels can both score high.
    """
    best = hypotheses[0]
    if best.fit <= MIN_FIT:
        return 0.0
    if method != "structural":
        return float(best.score)
    second_fit = hypotheses[1].fit if len(hypotheses) > 1 else MIN_FIT
    return float(best.fit - max(second_fit, MIN_FIT)) if best.score >= 0.5 else 0.0


def is_single_character(best: Hypothesis) -> bool:
    """Return False if the ink is a blob or a word. A taught symbol may be either."""
    if best.example_index is not None:
        return True
    ink = _crop_ink(best.character.coverage)
    if max(ink.shape) < _MIN_INK_SIZE or _is_blob(ink):
        return False
    aspect_ratio, parts = ink.shape[1] / ink.shape[0], _split_side_by_side(ink)
    if best.label.isascii():
        return aspect_ratio <= _MAX_LETTER_ASPECT_RATIO and len(parts) <= 1
    # Many Han characters have parts side by side, but few are wide or consist of Latin letters.
    if len(parts) <= 1 or aspect_ratio <= 1:
        return True
    return aspect_ratio <= _MAX_HAN_ASPECT_RATIO and not all(map(_is_latin_letter, parts))


def _crop_ink(coverage: Coverage) -> Mask:
    left, top, width, height = cv2.boundingRect((coverage >= coverage.max() / 2).view(np.uint8))
    crop = coverage[top : top + height, left : left + width]
    if (scale := _ANALYSIS_SIZE / max(crop.shape)) < 1:
        crop = resize_image(crop, width * scale, height * scale)
    return np.asarray(crop >= crop.max() / 3)


def _is_blob(ink: Mask) -> bool:
    radius = cv2.distanceTransform(np.pad(ink, 1).view(np.uint8), cv2.DIST_L2, 3).max()
    return bool(2 * radius > _MAX_RELATIVE_THICKNESS * max(ink.shape))


def _split_side_by_side(ink: Mask) -> list[Mask]:
    """Return the columns of each large component that stands beside the others."""
    components = find_components(ink)
    is_tall = components.height >= _MIN_LETTER_HEIGHT * len(ink)
    is_large = is_tall & (components.area >= _MIN_LETTER_AREA * components.area.max())
    spans = zip(components.left[is_large], components.right[is_large], strict=True)
    parts, previous_right = [], 0
    for left, right in sorted(spans):
        # Kerned letters overlap by less than half of their width.
        if (left + right) / 2 > previous_right:
            parts.append(ink[:, left:right])
        previous_right = max(previous_right, right)
    return parts


def _is_latin_letter(ink: Mask) -> bool:
    letter = LetterImage(np.pad(ink, len(ink) // 4 + 1).astype(np.float32))
    return letter.latin_confidence >= _MIN_LETTER_CONFIDENCE
