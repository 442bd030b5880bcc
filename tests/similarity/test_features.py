import math

import cv2
import numpy as np
import pytest

from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.model import Glyph, Metrics, Traits
from fontnet.similarity.features import compute_features
from fontnet.similarity.histograms import SPAN_COUNT, compute_histograms
from fontnet.similarity.measures import Measure, describe_differences
from fontnet.similarity.outline_samples import sample_outlines
from tests.support.fonts import make_random_bitmaps

SQUARE_METRICS = Metrics(0, 0, 1, 1, 1.1)


def make_ring(side_width, top_width):
    bitmap = np.zeros((200, 200), np.uint8)
    cv2.ellipse(bitmap, (100, 100), (99, 99), 0, 0, 360, 1, -1)
    cv2.ellipse(bitmap, (100, 100), (99 - side_width, 99 - top_width), 0, 0, 360, 0, -1)
    return Glyph(encode_shape(bitmap > 0), SQUARE_METRICS)


@pytest.mark.parametrize(("side_width", "top_width"), [(10, 10), (30, 30), (40, 10)])
def test_weight_and_contrast_are_those_of_the_strokes(side_width, top_width):
    measures = compute_features({"O": make_ring(side_width, top_width)}, Traits()).measures
    assert math.exp(measures[Measure.WEIGHT]) == pytest.approx(side_width / 200, rel=0.12)
    assert math.exp(measures[Measure.CONTRAST]) == pytest.approx(side_width / top_width, rel=0.22)


def test_turn_histograms_match_the_reference():
    glyphs = [Glyph(encode_shape(bitmap), SQUARE_METRICS) for bitmap in make_random_bitmaps(4)]
    samples = sample_outlines(glyphs, 1.0)
    expected = np.zeros((len(glyphs), SPAN_COUNT, 12))
    for indices in np.split(np.arange(len(samples.x)), np.cumsum(samples.contour_lengths)[:-1]):
        directions = samples.direction[indices].astype(float)
        steps = np.angle(np.exp(1j * (directions - np.roll(directions, -1))), deg=True)
        for span in range(SPAN_COUNT):
            turns = sum(np.roll(steps, shift) for shift in range(1 - 2**span, 2**span + 1))
            bins = np.digitize(turns, [-110, -60, -25, -8, 8, 25, 60, 110, 160])
            np.add.at(expected[samples.glyph[indices[0]], span], bins, 1)
    expected = expected.reshape(len(glyphs), -1)
    actual = compute_histograms(samples, len(glyphs), 0.1).turns ** 2
    np.testing.assert_allclose(actual, expected / expected.sum(axis=1, keepdims=True), atol=2e-3)


def test_a_speck_has_finite_features():
    bitmap = np.zeros((200, 200), bool)
    bitmap[0, 0] = True
    features = compute_features(
        {"x": Glyph(encode_shape(bitmap), Metrics(0, 0, 0, 0, 0))}, Traits()
    )
    assert np.isfinite(np.concatenate([features.pooled, features.measures])).all()


def test_differences_are_described_in_order_of_size():
    source = np.zeros(len(Measure), np.float32)
    source[Measure.X_HEIGHT] = 0.65
    target = source.copy()
    target[[Measure.X_HEIGHT, Measure.CONTRAST, Measure.WIDTH]] += 0.09, -0.6, math.log(0.92)
    assert describe_differences(source, target) == [
        "higher x-height",
        "less contrast",
        "8% narrower",
    ]
    assert describe_differences(source, source) == []
