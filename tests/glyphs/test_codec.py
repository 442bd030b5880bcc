import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fontnet.glyphs.codec import decode_shape, decode_shapes, encode_shape, format_shape_path
from tests.support.fonts import make_random_bitmaps


@given(st.integers(0, 999), st.sampled_from([0, 0.001, 0.5, 0.999, 1]))
def test_any_bitmap_round_trips(seed, density):
    noise = np.random.default_rng(seed).random((200, 200)) < density
    bitmaps = [noise, *make_random_bitmaps(2, seed)]
    assert np.array_equal(decode_shapes([*map(encode_shape, bitmaps)]), bitmaps)


def test_the_bitmaps_with_the_longest_codes_round_trip():
    y, x = np.indices((200, 200))
    bitmaps = [
        (x + y) % 2 == 0,
        (x + y) % 2 == 1,
        (x % 2 == 0) & (y % 2 == 0),
        (x % 2 == 0) | (y % 2 == 0),
    ]
    assert np.array_equal(decode_shapes([*map(encode_shape, bitmaps)]), bitmaps)


def test_the_code_of_a_box_is_the_documented_one():
    bitmap = np.zeros((200, 200), bool)
    bitmap[10:15, 20:23] = True
    assert list(encode_shape(bitmap)) == [20, 10, 3, 5, 255, 3, 255, 5, 0]


def test_the_svg_path_follows_each_outline():
    bitmap = np.zeros((200, 200), bool)
    bitmap[:5, :3] = bitmap[10:11, 20:22] = True
    assert format_shape_path(encode_shape(bitmap)) == "M0 0h3v5h-3v-5zM20 10h2v1h-2v-1z"


def test_a_code_that_leaves_the_bitmap_is_rejected():
    with pytest.raises(ValueError, match="leaves its bitmap"):
        decode_shape(bytes([190, 10, 30, 5, 0]))
