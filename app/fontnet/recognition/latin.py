"""Latin letters and digits: the network, rescored by the nearest glyphs and by structure."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.imaging.binarize import Coverage, extract_bright_ink, get_border_pixels
from fontnet.imaging.components import remove_outlying_specks
from fontnet.models.calibration import apply_weights
from fontnet.models.latin_recognizer import (
    LETTER_COUNT,
    OTHER_CASE_INDEX,
    NonLetter,
    load_latin_recognizer,
    make_letter_input,
)
from fontnet.models.runtime import FloatArray, find_top_indices, log_softmax
from fontnet.recognition.hypotheses import (
    CharacterImage,
    Hypothesis,
    rescore_shortlist,
    select_shortlist,
)
lazy from fontnet.imaging.normalize import normalize_coverage
lazy from fontnet.ocr.engine import load_builtin_engine
lazy from fontnet.ocr.lines import find_regions, read_region
lazy from fontnet.recognition.knn import find_neighbours, sum_votes
lazy from fontnet.recognition.results import Neighbour
lazy from fontnet.recognition.structural import compute_match_costs

_SHORTLIST_SIZE = 6
_CERTAIN_FRACTION = 0.85
"""A letter with this much of all the letters' probability is not rescored."""
_CROP_MARGIN = 0.12
"""The margin around a letter, as a fraction of its longer side."""
_INK_THRESHOLD = 0.3
_BORDER_PENALTY = 4.0
"""The log odds against a polarity in which ink covers the whole image border."""
_VOTE_SMOOTHING = 0.03
_DETECT_BELOW_CONFIDENCE = 0.8
_MIN_DETECTION_SIZE = 150
"""An image with a shorter side, in pixels, is assumed to be cropped to its letter."""


class LetterImage:
    """An image of one character, read by the Latin network in both polarities.

    Parameters
    ----------
    darkness : (height, width) array
        The result of `compute_darkness`. The ink may be dark or light.

    Attributes
    ----------
    log_probs : (LETTER_CLASS_COUNT,) array
    intensity : (height, width) array
        `darkness` or its negative, whichever makes the ink bright.
    coverage : (height, width) array
    character
        `coverage` with its contrast raised, since a photograph's haze resembles faint strokes.
    """

    def __init__(self, darkness: FloatArray) -> None:
        intensities = darkness, -darkness
        coverages = [remove_outlying_specks(extract_bright_ink(side)) for side in intensities]
        inputs = [
            make_letter_input(intensity[_find_crop(coverage)])
            for intensity, coverage in zip(intensities, coverages, strict=True)
        ]
        log_probs = load_latin_recognizer().classify_letters(inputs)
        log_probs[:, NonLetter.INVERTED] = -np.inf
        border_coverage = np.array([[get_border_pixels(side).mean()] for side in coverages])
        log_probs -= _BORDER_PENALTY * border_coverage
        self.log_probs = log_softmax(np.logaddexp(*log_probs))
        polarity = log_probs[:, self.log_probs.argmax()].argmax()
        self.intensity: FloatArray = intensities[polarity]
        self.coverage: Coverage = coverages[polarity]
        self.character = CharacterImage(np.clip(2 * self.coverage - 0.4, 0, 1))

    @property
    def latin_confidence(self) -> float:
        """The probability of the best letter, in either case."""
        return float(_merge_cases(np.exp(self.log_probs[:LETTER_COUNT])).max())

    @property
    def confidence(self) -> float:
        """The greater of `latin_confidence` and the probability of a Han character."""
        return max(self.latin_confidence, float(np.exp(self.log_probs[NonLetter.HAN])))

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        return find_neighbours(normalize_coverage(self.coverage))


def find_letter(darkness: FloatArray) -> LetterImage:
    """Read the whole image, or a single letter detected in it if that gives more confidence."""
    whole = LetterImage(darkness)
    if whole.confidence >= _DETECT_BELOW_CONFIDENCE or min(darkness.shape) < _MIN_DETECTION_SIZE:
        return whole
    grey = ((darkness.max() - darkness) * (255 / np.ptp(darkness))).astype(np.uint8)
    engine, pixels = load_builtin_engine(), np.dstack([grey] * 3)
    regions = find_regions(engine, pixels)
    if not regions:
        return whole
    # The line recognizer may reject a lone letter, so only a reading of several is conclusive.
    line = read_region(engine, pixels, regions[0])
    if line is not None and len(line.letters) > 1:
        return whole
    left, top, width, height = cv2.boundingRect(np.asarray(regions[0].polygon, np.float32))
    crop = darkness[_expand_box(left, top, width, height, max(width, height) // 2)]
    if 0 < crop.size < darkness.size / 2 and np.ptp(crop):
        return max(whole, LetterImage(crop), key=lambda letter: letter.confidence)
    return whole


def compute_latin_features(
    letter: LetterImage, shortlist: NDArray[np.intp]
) -> dict[str, NDArray[np.floating]]:
    """Return the costs that the "latin" weights combine, for LETTERS_AND_DIGITS at `shortlist`."""
    labels = [LETTERS_AND_DIGITS[index] for index in shortlist]
    return {
        "network_cost": -letter.log_probs[shortlist],
        "structural_cost": compute_match_costs(letter.character, labels),
        "neighbour_cost": -np.log(sum_votes(letter.neighbours)[shortlist] + _VOTE_SMOOTHING),
    }


def rank_latin(letter: LetterImage, is_combined: bool, top: int) -> list[Hypothesis]:
    """Return the `top` letters and digits. With `is_combined`, close scores are rescored."""
    log_probs = letter.log_probs[:LETTER_COUNT]
    scores = np.exp(log_probs.astype(np.float64))
    if is_combined and letter.latin_confidence < _CERTAIN_FRACTION * scores.sum():
        shortlist = select_shortlist(log_probs, _SHORTLIST_SIZE)
        costs = apply_weights("latin", compute_latin_features(letter, shortlist))
        scores = rescore_shortlist(log_probs, shortlist, -costs)
    scores = _merge_cases(scores)
    # Serifs, outlines and ornament hide a letter's strokes, so a poor fit is not evidence.
    return [
        Hypothesis(LETTERS_AND_DIGITS[index], scores[index], np.inf, letter.character)
        for index in find_top_indices(scores, top)
    ]


def _merge_cases(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Give each letter's likelier case the score of both, so that o and O do not lose to 0."""
    other_case = scores[OTHER_CASE_INDEX]
    return np.where(scores > other_case, scores + other_case, scores)


def _find_crop(coverage: Coverage) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect((coverage >= _INK_THRESHOLD).view(np.uint8))
    return _expand_box(left, top, width, height, round(_CROP_MARGIN * max(width, height)))


def _expand_box(left: int, top: int, width: int, height: int, margin: int) -> tuple[slice, slice]:
    rows = slice(max(0, top - margin), top + height + margin)
    return rows, slice(max(0, left - margin), left + width + margin)
