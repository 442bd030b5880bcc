"""A search that needs no segmentation: a word is typeset in each face and compared as a whole.

It finds joined scripts and very heavy faces, whose glyphs cannot be cut apart reliably.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import compute_bitmap_to_em
from fontnet.glyphs.polygons import pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.identification.shortlist import FaceRows
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.resample import resize_image
from fontnet.models.runtime import FloatArray, find_top_indices
from fontnet.ocr.text_line import TextLine

_MIN_LETTERS, _MAX_LETTERS = 3, 14
_INK_HEIGHT, _MARGIN, _BLUR_SIGMA = 18, 3, 0.8
"""Of the renderings, in pixels."""
_MAX_ASPECT_RATIO = 20
_MAX_TRACKING_EMS = 0.04
_MAX_RENDERED_FACES = 1200
_RESULT_COUNT = 20


class TypesetMatches(NamedTuple):
    word: TextLine
    """The part of the line that was compared, with the boxes that the best face gives it."""
    face_rows: FaceRows


def find_typeset_matches(index: ThumbnailIndex, line: TextLine) -> TypesetMatches | None:
    """Return the faces that best typeset the longest word of `line`, if it has a suitable one."""
    if not (word := _select_word(line, index.source.built_chars)):
        return None
    x, y, width, height = cv2.boundingRect((word.coverage >= 0.4).view(np.uint8))
    if not 0 < width < _MAX_ASPECT_RATIO * height:
        return None
    thumbnails = index.load_thumbnails(word.letters)
    tables = [thumbnails[char] for char in word.letters]
    metrics = np.stack([table.metrics for table in tables], axis=1).astype(float)
    origins, trackings = _compute_origins(metrics, width / height)
    has_glyphs = np.min([table.shape_indices for table in tables], axis=0) >= 0
    rows = np.flatnonzero(has_glyphs & (abs(trackings) < _MAX_TRACKING_EMS))
    if not len(rows):
        return None
    rows = rows[find_top_indices(-abs(trackings[rows]), _MAX_RENDERED_FACES)]

    # The transforms from each face's ems, y up, to ink heights from the ink's corner, y down.
    metrics, origins = metrics[rows], origins[rows]
    tops = metrics[..., 3].max(axis=1, keepdims=True)
    scales = 1 / (tops - metrics[..., 1].min(axis=1, keepdims=True))
    transforms = compute_bitmap_to_em(metrics)
    transforms[..., 0, 2] += origins
    transforms[..., 1, 2] -= tops
    transforms *= scales[..., None, None] * [[1], [-1]]
    shapes = [table.shapes.get_shape(table.shape_indices[row]) for row in rows for table in tables]
    scores = _correlate_renderings(word.coverage[y : y + height, x : x + width], shapes, transforms)

    best = find_top_indices(scores, _RESULT_COUNT)
    left, bottom, right, top, _ = metrics[best[0]].T
    origins, ascent = origins[best[0]], tops[best[0]]
    boxes = np.column_stack([origins + left, ascent - top, origins + right, ascent - bottom])
    boxes = boxes * scales[best[0]] * height + (x, y, x, y)
    return TypesetMatches(replace(word, boxes=boxes.astype(np.float32)), rows[best])


def _select_word(line: TextLine, chars: str) -> TextLine | None:
    """Return the longest run of `chars` that lies within one word of `line`."""
    runs = re.finditer(f"[{re.escape(chars)}]{{{_MIN_LETTERS},{_MAX_LETTERS}}}", line.text)
    if not (run := max(runs, key=lambda run: len(run[0]), default=None)):
        return None
    start = run.start() - line.text.count(" ", 0, run.start())
    return line if run[0] == line.text else line.slice_letters(start, start + len(run[0]))


def _compute_origins(
    metrics: NDArray[np.float64], aspect_ratio: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Track each face's (F, N, 5) glyphs so that their ink starts at 0 and has `aspect_ratio`.

    Returns the (F, N) pen positions and the (F,) tracking, in ems.
    """
    left, bottom, right, top, advance = np.moveaxis(metrics, 2, 0)
    origins = advance.cumsum(axis=1) - advance - left[:, :1]
    excess = aspect_ratio * (top.max(axis=1) - bottom.min(axis=1)) - (origins + right).max(axis=1)
    trackings = excess / (metrics.shape[1] - 1)
    return origins + np.outer(trackings, np.arange(metrics.shape[1])), trackings


def _correlate_renderings(
    ink: FloatArray, shapes: list[bytes], transforms: NDArray[np.float64]
) -> FloatArray:
    """Return the correlation of `ink` with each face's rendering. `transforms` give ink heights."""
    width = max(1, round(_INK_HEIGHT * ink.shape[1] / len(ink)))
    padded = np.pad(resize_image(ink, width, _INK_HEIGHT), _MARGIN)
    target = cv2.GaussianBlur(padded, (0, 0), _BLUR_SIGMA, borderType=cv2.BORDER_CONSTANT)
    transforms = transforms * [[width * len(ink) / ink.shape[1]], [_INK_HEIGHT]] + [0, 0, _MARGIN]
    rendered = rasterize_shapes(pack_shapes(shapes), transforms, target.shape, _BLUR_SIGMA)
    rendered = rendered.reshape(len(rendered), -1)
    variances = np.einsum("ij,ij->i", rendered, rendered) - rendered.sum(axis=1) ** 2 / target.size
    return np.asarray(rendered @ (target - target.mean()).ravel() / np.sqrt(variances.clip(1e-6)))
