import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from fontnet.ocr.ink import extract_line_ink
from tests.support.images import colorize

CANVAS = Image.new("L", (420, 64))
ImageDraw.Draw(CANVAS).text((8, 0), "Morning bakery", 255, ImageFont.load_default(52))
INK = np.asarray(CANVAS, np.float32) / 255
MASK = cv2.resize(cv2.resize(INK, (210, 32), interpolation=cv2.INTER_AREA), (420, 64))
"""At the recognizer's resolution."""
Y, X = np.indices(INK.shape)


def add_ink(mask):
    return colorize(np.maximum(INK, mask))


def paint_two_colours():
    grey = (128,) * 3
    return np.where(
        X[..., None] < 205, colorize(INK, (255,) * 3, grey), colorize(INK, (90, 0, 0), grey)
    )


IMAGES = {
    "light on dark": lambda: colorize(INK, (250, 240, 200), (10, 20, 60)),
    "equally bright": lambda: colorize(INK, (200, 60, 60), (40, 140, 70)),
    "two colours": paint_two_colours,
    "half in shadow": lambda: np.uint8(
        colorize(INK, (30,) * 3, (240,) * 3) * (0.45 + np.clip((X - 250) / 30, 0, 0.55))[..., None]
    ),
    "underlined": lambda: add_ink((Y >= 55) & (Y < 58)),
    "struck through": lambda: add_ink((Y >= 35) & (Y < 38)),
    "boxed": lambda: add_ink((Y < 3) | (X < 3) | (X > 410)),
    "below another line": lambda: add_ink(np.roll(INK, (-55, 30), (0, 1)) * (Y < 8)),
}


@pytest.mark.parametrize("name", IMAGES)
def test_coverage_is_that_of_the_letters_alone(name):
    _, coverage = extract_line_ink(IMAGES[name](), MASK)
    assert abs(coverage - INK).sum() < 0.08 * INK.sum()


def test_without_a_mask_the_ink_is_found_by_its_contrast():
    _, coverage = extract_line_ink(colorize(INK), np.zeros_like(MASK))
    assert abs(coverage - INK).sum() < 0.02 * INK.sum()
