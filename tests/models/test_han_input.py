import numpy as np
import pytest

from fontnet.models.han_input import INPUT_SIZE, normalize_character
from tests.support.images import HAN_STROKES, draw_strokes


def test_margins_and_contrast_have_no_effect():
    coverage = draw_strokes(HAN_STROKES)
    shifted = np.pad(coverage, ((3, 40), (25, 0))) / 2
    np.testing.assert_allclose(
        normalize_character(shifted), normalize_character(coverage), atol=1e-4
    )


def test_crowded_strokes_are_spread_out():
    coverage = np.zeros((100, 100), np.float32)
    coverage[:, [0, 1, 6, 7, 12, 13, 18, 19, 98, 99]] = 1
    columns = np.flatnonzero(normalize_character(np.pad(coverage, 2))[INPUT_SIZE // 2] > 0.5)
    crowded_width = np.ptp(columns[columns < 50]) / np.ptp(columns)
    assert 0.35 < crowded_width < 0.6


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2)])
def test_degenerate_shapes_give_a_finite_image(shape):
    output = normalize_character(np.ones(shape, np.float32))
    assert (output.shape, output.max(), output.min()) == ((INPUT_SIZE, INPUT_SIZE), 1, 0)
    assert not normalize_character(np.zeros(shape, np.float32)).any()
