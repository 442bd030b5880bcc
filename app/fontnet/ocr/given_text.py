"""Locating the characters of a text that the user gave, in a line or in an unreadable region."""

from dataclasses import replace

import cv2
import numpy as np

from fontnet.imaging.binarize import Coverage
from fontnet.models.runtime import FloatArray
from fontnet.ocr.band_correction import fit_band_to_ink
from fontnet.ocr.builtin import BuiltinRecognizer
from fontnet.ocr.character_boxes import align_letters, divide_ink, vote_on_boxes
from fontnet.ocr.ink import extract_line_ink
from fontnet.ocr.protocols import RgbImage, TextRegion
from fontnet.ocr.rectification import rectify_region
from fontnet.ocr.text_line import TextLine


def assume_text(pixels: RgbImage, region: TextRegion, text: str) -> TextLine | None:
    """Return the line in `region`, which cannot be read but is known to say `text`.

    Returns None if the region is blank.
    """
    image, mesh = rectify_region(pixels, fit_band_to_ink(pixels, region) or region)
    analysis = BuiltinRecognizer().analyze_line(image)
    values, coverage = extract_line_ink(image, np.zeros_like(analysis.mask))
    if coverage.max() < 0.5:
        return None
    left, _, width, _ = cv2.boundingRect((coverage >= 0.5).view(np.uint8))
    boxes = _divide_evenly(coverage, left, left + width, len(text.replace(" ", "")))
    line = TextLine(
        text, [], np.zeros(0, np.float32), boxes, image, values, coverage, mesh, analysis
    )
    return _replace_text(line, text, boxes)


def align_text(line: TextLine, text: str) -> TextLine:
    """Return `line` with a box for each character of `text`, which must not be blank."""
    text = " ".join(text.split())
    letters = text.replace(" ", "")
    if (peaks := align_letters(line.analysis, letters)) is not None:
        boxes = vote_on_boxes(line.analysis, peaks)
    elif len(letters) == len(line.letters):
        boxes = line.boxes
    else:
        boxes = _divide_evenly(line.coverage, line.boxes[0, 0], line.boxes[-1, 2], len(letters))
    return _replace_text(line, text, boxes)


def _divide_evenly(coverage: Coverage, left: float, right: float, count: int) -> FloatArray:
    """Return boxes for `count` characters of about equal widths."""
    edges = np.linspace(left, right, count + 1, dtype=np.float32)
    return divide_ink(coverage, (edges[1:] + edges[:-1]) / 2)


def _replace_text(line: TextLine, text: str, boxes: FloatArray) -> TextLine:
    letters = text.replace(" ", "")
    return replace(
        line,
        text=text,
        alternatives=[{char: 0.0} for char in letters],
        confidences=np.ones(len(letters), np.float32),
        boxes=boxes,
    )
