"""Training rows for the line recognizer: several cropped lines of text, packed side by side."""

import math
import random
from random import gauss, randint, uniform
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.models.ocr_format import (
    ALPHABET,
    COLUMN_WIDTH,
    LINE_HEIGHT,
    LINE_PADDING,
    standardize_line,
)
from scripts.synthesis import scene_effects as effects
from scripts.synthesis.box_targets import assign_columns, transform_boxes
from scripts.synthesis.scene_effects import Backgrounds, Image, sample_bernoulli, sample_log_uniform
from scripts.synthesis.text_corpus import EM, FontAtlas, TextCorpus, TypesetLine, typeset_text

ROW_WIDTH = 384
COLUMN_COUNT = ROW_WIDTH // COLUMN_WIDTH
MAX_LABEL_LENGTH = 64
PIXEL_SCALE = 25
"""Standardized pixels are stored as bytes, multiplied by this."""
ROW_DTYPE = np.dtype(
    [
        ("image", np.int8, (3, LINE_HEIGHT, ROW_WIDTH)),
        ("mask", np.uint8, (LINE_HEIGHT, ROW_WIDTH)),
        ("labels", np.uint8, MAX_LABEL_LENGTH),
        ("column_classes", np.uint8, COLUMN_COUNT),
        ("column_boxes", np.float16, (COLUMN_COUNT, 4)),
    ]
)
"""Labels are padded with 0, and a column that is inside no character's box has class 0."""

_CANVAS_HEIGHT = 48
_PADDING = 40
_MIN_LINE_WIDTH = 36
_PHOTOGRAPH_PROBABILITY = 0.55


class LineSample(NamedTuple):
    image: Image
    mask: Image
    text: str
    boxes: NDArray[np.float32]
    """As fractions of the image's width and height."""


def sample_tracking() -> float:
    """Return letter spacing in ems."""
    return random.choices(
        [0, gauss(-0.01, 0.025), uniform(0.02, 0.2), uniform(0.2, 0.6)], [55, 27, 13, 5]
    )[0]


def draw_decoration(layer: Image, line: TypesetLine) -> None:
    """Draw an underline, a strike-through, a rule above or a box for `line` on the mask `layer`."""
    left, top = line.boxes[:, :2].min(axis=0).astype(int).tolist()
    right, bottom = line.boxes[:, 2:].max(axis=0).astype(int).tolist()
    kind, thickness = random.random(), randint(2, 6)
    if kind < 0.4:
        x_gap, y_gap = randint(3, 30), randint(3, 16)
        corners = (left - x_gap, top - y_gap), (right + x_gap, bottom + y_gap)
        cv2.rectangle(layer, *corners, 255, random.choice([thickness, randint(2, 14)]))
        return
    if kind < 0.75:
        y = int(line.baseline + uniform(0.04, 0.2) * EM)
    else:
        y = int(line.baseline - uniform(0.2, 0.38) * EM) if kind < 0.93 else top - randint(7, 14)
    layer[
        y : y + thickness, left - randint(0, 6) : right + randint(0, 30) * sample_bernoulli(0.4)
    ] = 255


class LineDataset:
    def __init__(self, corpus: TextCorpus) -> None:
        self._corpus, self._backgrounds = corpus, Backgrounds()

    def fill_records(self, rows: NDArray[np.void]) -> None:
        """Overwrite `rows`, an array of ROW_DTYPE, with new samples."""
        self._backgrounds.renew_texture()
        rows.view(np.uint8).fill(0)
        for row in rows:
            left, labels = LINE_PADDING, list[int]()
            while (max_width := ROW_WIDTH - LINE_PADDING - left) >= _MIN_LINE_WIDTH:
                sample = self.render_sample(max_width / LINE_HEIGHT)
                width = sample.mask.shape[1] * LINE_HEIGHT / _CANVAS_HEIGHT
                width = int(min(max_width, max(3 * COLUMN_WIDTH, width)))
                width -= width % COLUMN_WIDTH
                if len(sample.text) <= min(width / 6, MAX_LABEL_LENGTH - len(labels)):
                    labels += _write_sample(row, sample, left, width)
                    left += width + LINE_PADDING * randint(2, 3)
            row["labels"][: len(labels)] = labels

    def render_sample(self, max_aspect_ratio: float) -> LineSample:
        """Return a line as a detector or a user might crop it, or at times no readable text."""
        is_photograph, font = sample_bernoulli(_PHOTOGRAPH_PROBABILITY), self._corpus.sample_font()
        text = self._corpus.sample_text(1 if sample_bernoulli(0.7 if is_photograph else 0.2) else 5)
        tracking = sample_tracking()
        text = text[: max(1, int(max_aspect_ratio / (0.5 + max(tracking, 0))))]
        line = typeset_text(font, text, tracking, _PADDING)
        if sample_bernoulli(0.3 if is_photograph else 0.05):
            line = line._replace(ink=effects.dilate_mask(line.ink, uniform(1, 2.2)))
        clutter = self._draw_clutter(line, font, is_photograph)
        mask, clutter, boxes, em = _warp_line(line, clutter, is_photograph)

        background_colour = effects.sample_colour()
        image = self._backgrounds.sample_paint(
            mask.shape, background_colour, 0.75 if is_photograph else 0.3
        )
        min_contrast = sample_log_uniform(25, 120)
        colour = effects.sample_contrasting_colour(background_colour, min_contrast)
        paint = self._backgrounds.sample_paint(mask.shape, colour, 0.4 * sample_bernoulli(0.4))
        if sample_bernoulli(0.12):  # Words or letters in different colours.
            for box in boxes[:: randint(1, 6)]:
                colour = effects.sample_contrasting_colour(background_colour, min_contrast)
                paint[:, max(0, int(box[0] * mask.shape[1])) :] = colour
        if clutter.any():
            image = effects.blend_paint(
                image, paint if sample_bernoulli(0.7) else effects.sample_colour(), clutter
            )
        image, mask = effects.paint_text(image, mask, paint, em, 0.4 if is_photograph else 0.12)
        if sample_bernoulli(0.25 if is_photograph else 0.04):
            image = effects.add_lighting(image)

        text, kind = line.text, random.random()
        if kind < 0.025:
            image, mask, text = self._backgrounds.sample_texture(mask.shape), 0 * mask, ""
        elif kind < 0.05 and len(text) > 3:  # Upside down.
            image, mask, text = cv2.flip(image, -1), 0 * mask, ""
        min_scale = min(1, (9 if is_photograph else 10) / em)
        scale = sample_log_uniform(min_scale, 1) if sample_bernoulli(0.6) else 1
        image = effects.degrade_image(image, scale, float(is_photograph) or 0.1)
        return LineSample(image, mask, text, boxes)

    def _draw_clutter(self, line: TypesetLine, font: FontAtlas, is_photograph: bool) -> Image:
        """Return a mask of what surrounds a line: other lines, rules and the edges of a sign."""
        layer = np.zeros_like(line.ink)
        height, width = layer.shape
        for is_above in (True, False):
            if sample_bernoulli(0.22):
                font = font if sample_bernoulli(0.7) else self._corpus.sample_font()
                other = typeset_text(font, self._corpus.sample_text(3), 0, 0).ink
                gap, x = randint(-5, 16), random.choice([0, _PADDING, randint(0, width - 1)])
                part = other[gap - _PADDING :] if is_above else other[: _PADDING - gap]
                part = part[:, : width - x]
                y = _PADDING - gap - len(part) if is_above else height - _PADDING + gap
                layer[y : y + len(part), x : x + part.shape[1]] = part
        if sample_bernoulli(0.17):
            draw_decoration(layer, line)
        if sample_bernoulli(0.2 if is_photograph else 0.05):  # The edge of a neighbouring letter.
            bitmap = font.glyphs[random.choice("ABCDEGHMNORSaemnosu")].bitmap
            bitmap, part_width = bitmap[: height - _PADDING], min(randint(2, 9), bitmap.shape[1])
            rows, gap = slice(_PADDING, _PADDING + len(bitmap)), randint(3, 12)
            if sample_bernoulli(0.5):
                layer[rows, _PADDING - gap - part_width : _PADDING - gap] = bitmap[:, -part_width:]
            else:
                layer[rows, width - _PADDING + gap :][:, :part_width] = bitmap[:, :part_width]
        return layer


def _warp_line(
    line: TypesetLine, clutter: Image, is_photograph: bool
) -> tuple[Image, Image, NDArray[np.float32], float]:
    """Shear, rotate, bend and crop. Return ink, clutter, fractional boxes and the em in pixels."""
    height, width = line.ink.shape
    text_width, text_height = width - 2 * _PADDING, max(height - 2 * _PADDING, 0.4 * EM)
    strength = random.choice([0.1, 0.3, 1]) if is_photograph else random.choice([0, 0, 0.15])
    angle = strength * gauss(0, min(0.2, 0.45 * text_height / text_width))
    foreshortening = max(-0.7, min(0.7, strength * gauss(0, 0.3))) / (text_width + 2 * EM)
    shear = gauss(0, 0.15) * sample_bernoulli(0.25) - angle * sample_bernoulli(0.7)
    sag = (
        gauss(0, 0.25 * text_height)
        * sample_bernoulli(0.15 * strength + 0.02)
        * min(1, text_width / 150)
    )
    homography = np.array([[1, shear, 0], [angle, 1, 0], [foreshortening, 0, 1]])
    homography = homography @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]

    ink: Image = line.ink
    boxes = line.boxes.copy()
    if sag:
        flow = np.zeros((height, width, 2), np.float32)
        flow[..., 1] = sag * (np.linspace(-1, 1, width) ** 2 * (width / text_width) ** 2 - 0.5)
        flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        ink, clutter = (cv2.remap(layer, flow, None, flags) for layer in (ink, clutter))
        boxes[:, 1::2] -= flow[0, boxes[:, ::2].mean(axis=1).astype(int), 1:]
    boxes = transform_boxes(boxes, homography).astype(np.float32)

    start, end = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    margins = [
        text_height * max(-0.04, gauss(0.13, 0.09) + sample_bernoulli(0.15) * uniform(0, 0.35))
        for _ in range(4)
    ]
    start, size = start - margins[:2], np.maximum(end + margins[2:] - start + margins[:2], 12)
    scale_y = _CANVAS_HEIGHT / size[1]
    scale_x = scale_y * math.exp(gauss(0.15, 0.35 if sample_bernoulli(0.2) else 0.14))
    canvas_size = max(8, round(size[0] * scale_x)), _CANVAS_HEIGHT
    # Twice the resolution, because a warp that reduces would alias hairlines.
    crop = np.diag([2 * canvas_size[0] / size[0], 2 * scale_y, 1])
    crop = crop @ [[1, 0, -start[0]], [0, 1, -start[1]], [0, 0, 1]] @ homography
    warped = [
        cv2.resize(
            cv2.warpPerspective(layer, crop, (2 * canvas_size[0], 2 * _CANVAS_HEIGHT)), canvas_size
        )
        for layer in (ink, clutter)
    ]
    fractions = (boxes - np.tile(start, 2)) / np.tile(size, 2)
    return warped[0], warped[1], fractions.astype(np.float32), EM * float(scale_y)


def _write_sample(row: np.void, sample: LineSample, left: int, width: int) -> list[int]:
    """Resize `sample` into `width` pixels of `row` from `left`, and return its labels."""
    size, span = (width, LINE_HEIGHT), slice(left, left + width)
    is_reduction = len(sample.image) > LINE_HEIGHT
    interpolation = cv2.INTER_AREA if is_reduction else random.choice([1, cv2.INTER_CUBIC])
    image = np.asarray(cv2.resize(sample.image, size, interpolation=interpolation), np.uint8)
    line, mask = (
        standardize_line(image),
        cv2.resize(sample.mask, size, interpolation=cv2.INTER_AREA),
    )
    correlation = (line[0] * mask).sum() / (mask.sum() + 1)
    is_inverted = abs(correlation) > 1 and sample_bernoulli(
        0.02
    )  # This teaches the network the polarity.
    if (correlation < 0) != is_inverted:
        line[0] *= -1
    row["image"][:, :, span] = np.rint(line * PIXEL_SCALE)
    if not sample.text or is_inverted:
        return []
    # Hairlines never reach full coverage, but are ink all the same.
    local_peaks = np.maximum(cv2.dilate(mask, np.ones((3, 3), np.uint8)), 70)
    row["mask"][:, span] = cv2.divide(mask, local_peaks, scale=255)

    labels = np.array([ALPHABET.index(char) + 1 for char in sample.text])
    columns = slice(span.start // COLUMN_WIDTH, span.stop // COLUMN_WIDTH)
    owners, row["column_boxes"][columns] = assign_columns(sample.boxes * (size * 2), width)
    row["column_classes"][columns] = np.where(owners >= 0, labels[owners], 0)
    return [*labels.tolist()]
