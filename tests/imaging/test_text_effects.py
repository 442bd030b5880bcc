import cv2
import numpy as np
import pytest

from fontnet.imaging.text_effects import compute_nesting_depths, remove_text_effects
from tests.support.images import make_disc

LETTER = np.zeros((240, 200), np.float32)
LETTER[20:220, 20:180] = 1
LETTER[65:175, 65:135] = 0


def compute_depths_by_flood_fill(ink):
    """Reference implementation: flood inwards from the border, one layer at a time."""
    ink = np.pad(ink, 1)
    depths, is_reached = np.zeros(ink.shape, int), np.zeros(ink.shape, bool)
    while not is_reached.all():
        depth = depths.max()
        passable = (is_reached | (ink == depth % 2)).astype(np.uint8)
        cv2.floodFill(passable, None, (0, 0), 2, flags=8 if depth % 2 else 4)
        is_reached = passable == 2
        depths += ~is_reached
    return depths[1:-1, 1:-1]


@pytest.mark.parametrize("seed", range(10))
def test_nesting_depths_agree_with_flood_filling(seed):
    rng = np.random.default_rng(seed)
    rings = np.hypot(*np.indices((60, 60)) - 30) // 4 % 2 == 1
    ink = rings ^ (rng.random(rings.shape) < 0.02 * seed)
    assert np.array_equal(compute_nesting_depths(ink), compute_depths_by_flood_fill(ink))


@pytest.mark.parametrize(
    "coverage",
    [
        cv2.dilate(LETTER, make_disc(3)) - LETTER,
        np.maximum(LETTER, 0.6 * np.roll(LETTER, (12, 12), (0, 1))),
        LETTER * (np.arange(240)[:, None] % 16 > 2),
        LETTER * (np.indices(LETTER.shape) % 4 < 2).all(axis=0),
    ],
    ids=["outline", "shadow", "stencil", "halftone"],
)
def test_one_hypothesis_is_the_plain_letter(coverage):
    errors = [abs(plain - LETTER).sum() for plain in remove_text_effects(coverage, coverage)]
    assert min(errors) < 0.05 * LETTER.sum()


def test_a_quarter_of_a_million_contours_are_handled():
    # An algorithm that is quadratic in contours would not finish.
    coverage = np.zeros((1000, 1000), np.float32)
    coverage[::2, ::2] = 1
    assert compute_nesting_depths(coverage > 0).max() == 1
    assert list(remove_text_effects(coverage, coverage)) == []
