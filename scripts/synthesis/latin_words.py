"""Rows of words for the Latin letter model's auxiliary task of reading a line."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.imaging.resample import resize_image
from fontnet.models.latin_recognizer import INPUT_HEIGHT
from fontnet.models.ocr_format import COLUMN_WIDTH
from scripts.synthesis import augmentation
from scripts.synthesis.augmentation import Image
from scripts.synthesis.box_targets import assign_columns
from scripts.synthesis.latin_dataset import MARGIN, LatinDataset, TextSample

_ROW_WIDTH = 256
_MIN_WORD_WIDTH, _TYPICAL_LETTER_WIDTH = 28, 22


class RowBatch(NamedTuple):
    images: Image
    labels: NDArray[np.int64]
    """The letters of all the rows, concatenated."""
    label_counts: NDArray[np.int64]
    column_labels: NDArray[np.int64]
    """The letter that each column is in, or -1."""
    column_boxes: Image


def make_row_batch(dataset: LatinDataset, row_count: int) -> RowBatch:
    """Return `row_count` rows, each with several words side by side."""
    rng, labels = dataset.rng, [list[int]() for _ in range(row_count)]
    images = np.zeros((row_count, INPUT_HEIGHT, _ROW_WIDTH), np.float32)
    column_labels = np.full((row_count, _ROW_WIDTH // COLUMN_WIDTH), -1)
    column_boxes = np.zeros((*column_labels.shape, 4), np.float32)
    for row in range(row_count):
        left = 0
        while (free_width := _ROW_WIDTH - left) >= _MIN_WORD_WIDTH:
            length = min(int(rng.integers(1, 13)), free_width // _TYPICAL_LETTER_WIDTH)
            sample, kind = _render_word(dataset, length), rng.random()
            natural_width = sample.image.shape[1] * INPUT_HEIGHT / len(sample.image)
            stretched_width = min(rng.uniform(0.95, 1.3) * natural_width, free_width)
            width = max(3, round(stretched_width / COLUMN_WIDTH)) * COLUMN_WIDTH
            image = sample.image
            if kind < 0.07:  # Inverted text and textures have no labels.
                image = -image if kind < 0.05 else dataset.render_background(width)
            else:
                scale = np.divide((width, INPUT_HEIGHT), image.shape[::-1])
                letters = np.array([*map(LETTERS_AND_DIGITS.index, sample.text)])
                columns = slice(left // COLUMN_WIDTH, (left + width) // COLUMN_WIDTH)
                owners, column_boxes[row, columns] = assign_columns(
                    sample.boxes * np.tile(scale, 2), width
                )
                column_labels[row, columns] = np.where(owners >= 0, letters[owners], -1)
                labels[row] += letters.tolist()
            image = resize_image(image, width, INPUT_HEIGHT)
            images[row, :, left : left + width] = (image - image.mean()) / (image.std() + 1e-4)
            left += width + 2 * COLUMN_WIDTH
    all_labels, label_counts = np.concatenate(labels).astype(np.int64), [*map(len, labels)]
    return RowBatch(images, all_labels, np.array(label_counts), column_labels, column_boxes)


def _render_word(dataset: LatinDataset, length: int) -> TextSample:
    rng, uniform = dataset.rng, dataset.rng.uniform
    text = dataset.sample_word(length)
    if length > 3 and uniform() < 0.15:
        first_length = int(rng.integers(1, length))
        text = f"{dataset.sample_word(first_length)} {dataset.sample_word(length - first_length)}"
    sample, is_photograph = dataset.typeset_text(text), uniform() < 0.55
    ink = sample.image
    while uniform() < 0.2:  # Accents and punctuation, which have no labels.
        left, top, right, bottom = dataset.choose_item([*sample.boxes])
        x, y = dataset.choose_item(
            [
                ((left + right) / 2, top - 8),
                (right + 5, bottom - 2),
                (right + 4, uniform(top, bottom)),
            ]
        )
        dx, dy = rng.integers(-4, 5, 2) * rng.integers(2)
        cv2.line(ink, (int(x), int(y)), (int(x + dx), int(y + dy)), 1, int(uniform(2, 6)))
    if is_photograph and uniform() < 0.3:  # The edge of the next line, or a rule.
        rule = np.zeros_like(ink) + ink.max(axis=1, keepdims=True)
        neighbour = np.roll(ink, 37, axis=1) if uniform() < 0.7 else rule
        dy = dataset.choose_item([-1, 1]) * uniform(54, 64)
        ink = np.maximum(ink, augmentation.translate_image(neighbour, 0, dy))
    margins = rng.normal(5, 3.5, 4).clip(-1) + rng.exponential(6, 4) * (uniform(size=4) < 0.2)
    if uniform() < 0.1:
        origin = sample.boxes[-1, 2:].astype(int).tolist()
        mark, margins[2] = dataset.choose_item("!!!???%&*#)"), 36
        ink = np.pad(ink, ((0, 0), (0, 30)))
        layer = np.zeros(ink.shape, np.uint8)
        cv2.putText(layer, mark, origin, 0, uniform(1.5, 2), 255, int(uniform(2, 6)))
        mark_ink = augmentation.dilate_ink((layer / 255).astype(np.float32), uniform(0, 2))
        ink = np.maximum(ink, mark_ink)
    elif is_photograph and uniform() < 0.2:  # The edge of the sign.
        side, gap = dataset.choose_item([0, 2]), int(uniform(4, 12))
        start = MARGIN - gap - 8 if side == 0 else ink.shape[1] - MARGIN + gap
        ink[:, start : start + 8], margins[side] = uniform(0.5, 1), gap + uniform(2, 9)
    sample = dataset.warp_sample(
        sample._replace(image=augmentation.apply_display_style(rng, ink, 0.9)),
        dataset.choose_item([0.005, 0.015, 0.1 / length**0.5 * is_photograph]),
        dataset.choose_item([0, 0.03, 0.12]),
    )
    severity = uniform(0.55, 0.9) if is_photograph else uniform(0, 0.5)
    return dataset.crop_and_degrade(sample, margins, severity)
