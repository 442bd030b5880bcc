import numpy as np
import pytest

from fontnet.ocr.protocols import TextRegion, join_edges, make_box_region
from fontnet.ocr.rectification import rectify_region, rectify_stacked_letters

COORDINATES = np.dstack([*np.indices((256, 256))[::-1], np.zeros((256, 256))]).astype(np.uint8)
"""An image whose red and green are its x and y."""
ARC = np.exp(1j * np.linspace(-2.2, -1, 9))
REGIONS = {
    "small": make_box_region(50, 60, 200, 72),
    "large": make_box_region(40, 40, 210, 200),
    "upside down": make_box_region(50, 60, 200, 90).reverse_direction(),
    "perspective": TextRegion(np.array([[30, 40], [220, 80], [220, 105], [30, 90]], np.float32)),
    "curved": join_edges(*((128 + 220j + r * ARC).view(float).reshape(-1, 2) for r in (150, 120))),
}


@pytest.mark.parametrize("name", REGIONS)
def test_each_pixel_comes_from_where_the_mesh_maps_it(name):
    image, mesh = rectify_region(COORDINATES, REGIONS[name])
    centres = np.dstack(np.indices(image.shape[:2])[::-1]) + 0.5
    assert abs(mesh.map_to_image(centres) - 0.5 - image[..., :2]).mean() < 0.4
    assert 40 <= REGIONS[name].height * mesh.scale + 0.5 <= 61.5


def test_a_very_long_region_has_a_bounded_size():
    assert rectify_region(COORDINATES, make_box_region(0, 0, 10**5, 2)).image.shape[1] <= 6000


def test_stacked_letters_are_set_side_by_side_and_upright():
    pixels = np.full((200, 60, 3), 255, np.uint8)
    for top, red in ((20, 0), (70, 60), (120, 120)):  # Three L shapes
        pixels[top : top + 40, 15:22] = pixels[top + 33 : top + 40, 15:45] = (red, 0, 0)
    region = TextRegion(np.array([[15, 160], [15, 20], [45, 20], [45, 160]], np.float32))
    cells = np.array_split(rectify_stacked_letters(pixels, region).image, 3, axis=1)
    for cell, red in zip(cells, (0, 60, 120), strict=True):
        y, x = np.nonzero(cell[..., 1] < 50)
        assert np.median(cell[y, x, 0]) == red
        assert (x.mean() < cell.shape[1] / 2, y.mean() > len(cell) / 2) == (True, True)
