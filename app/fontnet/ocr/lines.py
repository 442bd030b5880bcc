"""From an image to its lines of text. Everything here is the same for every engine."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.models.line_recognizer import LineAnalysis
from fontnet.ocr.band_correction import fit_band_to_ink, split_at_panel_edges
from fontnet.ocr.baseline import fit_region
from fontnet.ocr.builtin import BuiltinRecognizer
from fontnet.ocr.character_boxes import (
    align_letters,
    divide_ink,
    do_boxes_cover_ink,
    restore_spaces,
    vote_on_boxes,
)
from fontnet.ocr.engine import OcrEngine
from fontnet.ocr.ink import extract_line_ink, find_text_columns
from fontnet.ocr.protocols import Reading, RgbImage, TextRegion, make_box_region
from fontnet.ocr.rectification import (
    MARGIN,
    RectifiedLine,
    rectify_region,
    rectify_stacked_letters,
)
from fontnet.ocr.text_line import TextLine

_MIN_LINE_HEIGHT = 4
_MIN_REFITTED_HEIGHT = 30
_MIN_CONTRAST = 8
"""Out of 255: a line with a smaller range in every channel is blank."""
_MIN_CROP_FILL = 0.45
"""An image is a crop of one line if a line has this fraction of its height and of its width."""
_MAX_CROP_HEIGHT, _MIN_CROP_ASPECT_RATIO = 200, 2.5
"""An image in which nothing is detected is read whole if it is this low or this wide."""
_SMALL_CROP_FILL_RATIO = 0.6
_MAX_MINOR_LINE_HEIGHT = 0.6
"""Other lines in a crop of one line have less than this fraction of its height."""
_MAX_PROMINENT_ASPECT_RATIO = 8
_CONFIDENT_SCORE = 0.55
"""Of `Reading.score` per character: no other orientation is tried for a line that reaches it."""
_MIN_MEAN_CONFIDENCE, _CERTAIN_CONFIDENCE = 0.5, 0.7
_CERTAIN_MEAN_CONFIDENCE = 0.9
_WEAK_REGION_SCORE, _MIN_WEAK_REGION_EVIDENCE = 0.75, 1.5
"""Foliage and edges give weak regions that read as a letter or two, so those need three."""
_MAX_WEAK_REGION_COUNT = 8
"""Noise and texture give hundreds, and each takes several readings to reject."""
_MIN_REFINED_SCORE_RATIO = 0.7
_UPSIDE_DOWN_MARGIN = 0.3
_MIN_PROBED_ASPECT_RATIO, _PROBE_RADIUS = 45, 3
_MAX_POSITION_ERROR = 0.3
"""As a fraction of the line image's height."""


class _Candidate(NamedTuple):
    line: RectifiedLine
    reading: Reading


def find_regions(engine: OcrEngine, pixels: RgbImage) -> list[TextRegion]:
    """Return the regions of `pixels` that may be lines of text, the most prominent first.

    If the image is itself a tight crop of one line, that line's region is the whole image.
    """
    detected = engine.detector.detect_regions(pixels)
    parts = (part for region in detected for part in split_at_panel_edges(pixels, region))
    regions = sorted(parts, key=_measure_prominence, reverse=True)
    weak_counts = np.cumsum([region.score < _WEAK_REGION_SCORE for region in regions])
    regions = [
        region
        for region, weak_count in zip(regions, weak_counts, strict=True)
        if region.score >= _WEAK_REGION_SCORE or weak_count <= _MAX_WEAK_REGION_COUNT
    ]
    height, width = pixels.shape[:2]
    inset = min(height * MARGIN / (1 + 2 * MARGIN), width / 4)
    image_region = make_box_region(inset, inset, width - inset, height - inset)
    is_small = max(height, width) <= _MAX_CROP_HEIGHT
    if not regions or (is_small and all(region.score < _WEAK_REGION_SCORE for region in regions)):
        is_crop = height <= _MAX_CROP_HEIGHT or width >= _MIN_CROP_ASPECT_RATIO * height
        return [image_region] if is_crop else []
    first, *others = regions
    extent = np.ptp(first.polygon, axis=0)
    min_height = (
        _MIN_CROP_FILL * height * (1 if height > _MAX_CROP_HEIGHT else _SMALL_CROP_FILL_RATIO)
    )
    is_crop = (
        extent[0] > _MIN_CROP_FILL * width
        and first.height > min_height
        and (not _is_steep(first) or first.length < 2 * first.height)
        and all(region.height < _MAX_MINOR_LINE_HEIGHT * first.height for region in others)
    )
    if height > _MAX_CROP_HEIGHT:
        image_region = replace(image_region, score=first.score)
    return [image_region, *others] if is_crop else regions


def read_region(engine: OcrEngine, pixels: RgbImage, region: TextRegion) -> TextLine | None:
    """Rectify and read `region`, and separate its ink. Returns None if it holds no text.

    Any number of threads may call this at once.
    """
    best = _read_best_orientation(engine, pixels, region)
    if best is None:
        return None
    if (
        region.height > _MIN_REFITTED_HEIGHT
        and not _is_certain(best.reading)
        and (refitted := _read_ink_band(engine, pixels, region, best))
    ):
        best = refitted
    if not best.reading.text:
        return None
    analysis = _analyze_candidate(best)
    is_built_in = best.reading.analysis is not None
    is_aligned = _agrees_with_analysis(best.reading, analysis)
    if is_aligned:
        best, analysis = _refine_band(engine, pixels, best, analysis)
    line, reading = best
    min_score = 0.0
    if region.score < _WEAK_REGION_SCORE:
        is_subject = region.height > _MIN_CROP_FILL * len(pixels)
        min_score = _CONFIDENT_SCORE if is_subject else _MIN_WEAK_REGION_EVIDENCE
    if reading.score <= min_score or reading.confidences.mean() < _MIN_MEAN_CONFIDENCE:
        return None

    raise_if_cancelled()
    mask = analysis.mask if is_aligned else np.zeros_like(analysis.mask)
    values, coverage = extract_line_ink(line.image, mask)
    if coverage.max() < 0.5:
        return None
    text, boxes = reading.text, None
    if is_aligned and (peaks := align_letters(analysis, reading.letters)) is not None:
        voted = vote_on_boxes(analysis, peaks)
        # Another recognizer may read a style in which the built-in network misplaces the boxes.
        if is_built_in or do_boxes_cover_ink(coverage, voted):
            text, boxes = restore_spaces(text, analysis, peaks, voted), voted
    if boxes is None:
        boxes = divide_ink(coverage, reading.positions)
    is_text_column = find_text_columns(coverage, boxes)
    return TextLine(
        reading.letters if line.mesh.is_stacked else text,
        reading.alternatives,
        reading.confidences,
        boxes,
        line.image,
        values * is_text_column,
        coverage * is_text_column,
        line.mesh,
        analysis,
    )


def _read_candidate(engine: OcrEngine, line: RectifiedLine) -> _Candidate:
    raise_if_cancelled()
    return _Candidate(line, engine.recognizer.read_line(line.image))


def _read_best_orientation(
    engine: OcrEngine, pixels: RgbImage, region: TextRegion
) -> _Candidate | None:
    """Read `region` forwards and, unless that is convincing, backwards and as stacked letters."""
    if region.height < _MIN_LINE_HEIGHT:
        return None
    line = rectify_region(pixels, region)
    if np.ptp(line.image[::2, ::2].reshape(-1, 3).T, axis=1).max() < _MIN_CONTRAST:
        return None
    if region.length > _MIN_PROBED_ASPECT_RATIO * region.height and not _has_text_in_middle(
        engine, line.image
    ):
        return None
    forwards, is_steep = _read_candidate(engine, line), _is_steep(region)
    if not is_steep and _is_confident(forwards.reading):
        return forwards
    backwards = _read_candidate(engine, rectify_region(pixels, region.reverse_direction()))
    # Upside-down text is rare, so it must read much better than the upright hypothesis.
    margin = 0 if is_steep else 1 + _UPSIDE_DOWN_MARGIN * max(0, forwards.reading.score)
    best = backwards if backwards.reading.score > forwards.reading.score + margin else forwards
    if is_steep and (stacked_line := rectify_stacked_letters(pixels, region)):
        stacked = _read_candidate(engine, stacked_line)
        # PP-OCR reads Han characters on their sides too, but in a column they are upright.
        is_han = any(unicodedata.east_asian_width(char) == "W" for char in best.reading.text)
        if stacked.reading.score > best.reading.score * (0.5 if is_han else 1):
            return stacked
    return best


def _read_ink_band(
    engine: OcrEngine, pixels: RgbImage, region: TextRegion, first: _Candidate
) -> _Candidate | None:
    """Read the band around the whole of the letters in `region`, if that improves on `first`."""
    if not (band := fit_band_to_ink(pixels, region)):
        return None
    second = _read_best_orientation(engine, pixels, band)
    return (
        second
        if second and second.reading.score > max(first.reading.score, _MIN_WEAK_REGION_EVIDENCE)
        else None
    )


def _has_text_in_middle(engine: OcrEngine, image: RgbImage) -> bool:
    """Whether the middle of a very long line reads as text, as a dotted border does not."""
    middle, radius = image.shape[1] // 2, _PROBE_RADIUS * len(image)
    part = image[:, max(0, middle - radius) : middle + radius]
    views = (np.ascontiguousarray(view) for view in (part, part[::-1, ::-1]))
    return any(engine.recognizer.read_line(view).score > 1 for view in views)


def _refine_band(
    engine: OcrEngine, pixels: RgbImage, first: _Candidate, analysis: LineAnalysis
) -> tuple[_Candidate, LineAnalysis]:
    """Rectify again along the characters' baseline, and keep the more confident reading."""
    if not (
        fitted := fit_region(
            first.line.mesh, first.reading.letters, analysis, _is_certain(first.reading)
        )
    ):
        return first, analysis
    line = rectify_region(pixels, fitted)
    positions = line.mesh.transfer_positions(first.reading.positions, first.line.mesh)
    transferred = first.reading._replace(positions=positions, analysis=None)
    refined = _Candidate(line, transferred)
    # The built-in network runs on the new band in any case, but another need not.
    if first.reading.analysis or not _is_certain(first.reading):
        refined = _read_candidate(engine, line)
    if _compute_error_cost(refined.reading) < _compute_error_cost(first.reading):
        return refined, _analyze_candidate(refined)
    if refined.reading.score > _MIN_REFINED_SCORE_RATIO * first.reading.score:
        return _Candidate(line, transferred), _analyze_candidate(refined)
    return first, analysis


def _agrees_with_analysis(reading: Reading, analysis: LineAnalysis) -> bool:
    """Whether the built-in network finds the characters where the recognizer read them."""
    if reading.analysis:
        return True
    if (peaks := align_letters(analysis, reading.letters)) is None:
        return False
    errors = abs(analysis.centres[peaks] - reading.positions)
    return bool(errors.mean() < _MAX_POSITION_ERROR * len(analysis.mask))


def _measure_prominence(region: TextRegion) -> float:
    aspect_ratio = min(region.length / region.height, _MAX_PROMINENT_ASPECT_RATIO)
    return float(region.score**2 * region.height * aspect_ratio**0.5)


def _is_steep(region: TextRegion) -> bool:
    dx, dy = abs(region.top[-1] - region.top[0])
    return bool(dy > dx)


def _is_confident(reading: Reading) -> bool:
    return reading.score > _CONFIDENT_SCORE * max(1, sum(map(str.isalnum, reading.text)))


def _is_certain(reading: Reading) -> bool:
    return bool(reading.text) and bool(
        reading.confidences.min() > _CERTAIN_CONFIDENCE
        and reading.confidences.mean() > _CERTAIN_MEAN_CONFIDENCE
    )


def _compute_error_cost(reading: Reading) -> float:
    """Return the mean negative log confidence, which is discounted for longer texts."""
    count = len(reading.confidences)
    return float((0.1 - np.log(reading.confidences).sum()) / count**1.5) if count else np.inf


def _analyze_candidate(candidate: _Candidate) -> LineAnalysis:
    return candidate.reading.analysis or BuiltinRecognizer().analyze_line(candidate.line.image)
