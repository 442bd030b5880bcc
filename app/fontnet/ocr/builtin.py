"""The OCR engine that ships with fontnet. It reads Latin-1 text."""

import math

import numpy as np

from fontnet.models.line_recognizer import LineAnalysis, analyze_line
from fontnet.models.ocr_format import ALPHABET, KERNEL_INSET
from fontnet.models.text_detector import predict_kernels
from fontnet.ocr.ctc import decode_columns
from fontnet.ocr.detection import KernelModel, detect_on_pyramid, suppress_duplicates
from fontnet.ocr.protocols import Reading, RgbImage, TextRegion
from fontnet.ocr.word_context import apply_word_context

BUILTIN_KERNEL_MODEL = KernelModel(
    predict_kernels,
    expansion=KERNEL_INSET / (1 - 2 * KERNEL_INSET),
    max_pixels=3_500_000,
    level_ratio=3,
)
_STRETCH, _OTHER_STRETCHES = 1.15, (1.7, 0.8, 0.5)
_MIN_SAFE_STRETCH, _MIN_COMPRESSED_SCORE = 0.7, 1.8
_MIN_COLUMNS_PER_CHAR = 2.6
"""CTC needs a blank column between equal letters, so a narrower face is read stretched."""
_CONFIDENT_PROBABILITY = 0.9
_MAX_RETRY_COST_RATIO = 0.7
"""A second reading replaces the first if it has at most this fraction of its cost."""


class BuiltinDetector:
    def detect_regions(self, pixels: RgbImage) -> list[TextRegion]:
        return suppress_duplicates(detect_on_pyramid(BUILTIN_KERNEL_MODEL, pixels))


class BuiltinRecognizer:
    def read_line(self, line_image: RgbImage) -> Reading:
        best, is_inverted = _read_once(line_image, _STRETCH, False), False
        if not _is_confident(best):
            inverted = _read_once(line_image, _STRETCH, True)
            if _compute_cost(inverted) < _MAX_RETRY_COST_RATIO * _compute_cost(best):
                best, is_inverted = inverted, True
        if best.score > 0 and (_is_narrow(best) or not _is_confident(best)):
            for stretch in _OTHER_STRETCHES[:1] if _is_narrow(best) else _OTHER_STRETCHES:
                other = _read_once(line_image, stretch, is_inverted)
                # Compressed noise reads as a letter or two.
                is_plausible = stretch > _MIN_SAFE_STRETCH or other.score > _MIN_COMPRESSED_SCORE
                if is_plausible and _compute_cost(other) < _MAX_RETRY_COST_RATIO * _compute_cost(
                    best
                ):
                    best = other
        return apply_word_context(best)

    def analyze_line(self, line_image: RgbImage) -> LineAnalysis:
        """Return the network's predictions at the stretch at which it reads the line best."""
        analysis = self.read_line(line_image).analysis
        assert analysis is not None
        return analysis


def _read_once(line_image: RgbImage, stretch: float, is_inverted: bool) -> Reading:
    analysis = analyze_line(line_image, stretch, is_inverted)
    reading = decode_columns(analysis.probabilities, ALPHABET, analysis.centres)
    return reading._replace(analysis=analysis)


def _compute_cost(reading: Reading) -> float:
    """Return the uncertainty of the characters and of the columns between them, per character."""
    if not reading.text or reading.analysis is None:
        return math.inf
    column_cost = -np.log(reading.analysis.probabilities.max(axis=1)).sum()
    character_cost = -np.log(reading.confidences).sum()
    return float((character_cost + 0.5 * column_cost) / len(reading.confidences) ** 1.5)


def _is_confident(reading: Reading) -> bool:
    confidences = reading.confidences
    return len(confidences) > 1 and float(confidences.mean()) > _CONFIDENT_PROBABILITY


def _is_narrow(reading: Reading) -> bool:
    if len(reading.positions) < 3 or reading.analysis is None:
        return False
    pitch = np.median(np.diff(reading.positions))
    return bool(pitch < _MIN_COLUMNS_PER_CHAR * reading.analysis.column_width)
