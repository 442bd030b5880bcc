import numpy as np

from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.polygons import pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
from tests.support.fonts import make_random_bitmaps


def test_coverage_matches_supersampling_under_any_affine_transform():
    rng = np.random.default_rng(0)
    samples = (np.indices((480, 480))[::-1].reshape(2, -1).T + 0.5) / 12
    for bitmap in make_random_bitmaps(8):
        transform = np.eye(2, 3) / 5 + rng.normal(0, (0.02, 0.02, 6), (2, 3))
        inverse = np.linalg.inv(transform[:, :2])
        x, y = np.floor((samples - transform[:, 2]) @ inverse.T).astype(int).T
        is_inside = (x >= 0) & (x < 200) & (y >= 0) & (y < 200)
        expected = (bitmap[y % 200, x % 200] & is_inside).reshape(40, 12, 40, 12).mean(axis=(1, 3))
        shapes = pack_shapes([encode_shape(bitmap)])
        (actual,) = rasterize_shapes(shapes, transform[None, None], (40, 40), 0)
        assert abs(actual - expected).max() < 0.1
