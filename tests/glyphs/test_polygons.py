import numpy as np
import pytest

from fontnet.glyphs.codec import decode_shape, encode_shape, iterate_outlines
from fontnet.glyphs.polygons import decode_polygons, encode_row_runs, pack_shapes, subdivide_sides
from tests.support.fonts import make_random_bitmaps


@pytest.fixture(scope="module")
def bitmaps():
    corner_cases = np.ones((200, 200), bool), np.eye(200, dtype=bool), np.zeros((200, 200), bool)
    return [*corner_cases, *make_random_bitmaps(6)]


def test_vertices_equal_those_of_each_outline(bitmaps):
    shapes = [*map(encode_shape, bitmaps)]
    polygons = decode_polygons(pack_shapes(shapes))
    actual = np.split(np.column_stack([polygons.x, polygons.y]), polygons.shape_starts[1:-1])
    for shape, vertices in zip(shapes, actual, strict=True):
        outlines = (np.append((x, y), sides) for x, y, sides in iterate_outlines(shape))
        expected = [v for steps in outlines for v in steps.reshape(-1, 2).cumsum(axis=0).tolist()]
        assert vertices.tolist() == expected


def test_subdivision_shortens_the_sides_and_keeps_the_area(bitmaps):
    polygons = subdivide_sides(decode_polygons(pack_shapes([*map(encode_shape, bitmaps)])), 7)
    dx, dy = polygons.compute_sides()
    assert np.abs([dx, dy]).max() == 7
    areas = np.append(0, np.cumsum(dy * polygons.x.astype(int)))[polygons.shape_starts]
    assert np.diff(areas).tolist() == [bitmap.sum() for bitmap in bitmaps]


def test_row_runs_decode_to_the_bitmap(bitmaps):
    for bitmap in bitmaps:
        assert (decode_shape(encode_row_runs(bitmap)) == bitmap).all()
