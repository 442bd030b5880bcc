import numpy as np
import pytest

from fontnet.ocr.detection import Detection, find_kernel_regions, suppress_duplicates
from fontnet.ocr.protocols import make_box_region

Y, X = np.indices((300, 300)) + 0.5


def find_region(kernel):
    (region,) = find_kernel_regions(kernel.astype(np.float32), expansion=0.5)
    return region


def test_a_horizontal_kernel_expands_to_its_band():
    region = find_region((abs(X - 150) < 50) & (abs(Y - 100) < 5))
    assert region.polygon.tolist() == [[95, 90], [205, 90], [205, 110], [95, 110]]


@pytest.mark.parametrize("degrees", [-80, -45, -5, 10, 60])
def test_a_rotated_kernel_gives_its_direction(degrees):
    points = (X - 150 + 1j * (Y - 150)) * np.exp(-1j * np.radians(degrees))
    region = find_region((abs(points.real) < 100) & (abs(points.imag) < 5))
    dx, dy = region.top[-1] - region.top[0]
    assert np.degrees(np.arctan2(dy, dx)) == pytest.approx(degrees, abs=0.2)
    assert (region.length, region.height) == pytest.approx((210, 20), abs=1.5)


def test_a_curved_kernel_is_followed():
    region = find_region((abs(np.hypot(X - 150, Y - 350) - 250) < 5) & (abs(X - 150) < 110))
    assert np.hypot(*(region.top - (150, 350)).T) == pytest.approx(260, abs=2)
    assert np.hypot(*(region.bottom - (150, 350)).T) == pytest.approx(240, abs=2)


def test_a_faint_kernel_is_no_line():
    assert not [*find_kernel_regions(np.full((20, 20), 0.45, np.float32), 0.5)]


def test_each_line_is_kept_once_and_a_paragraph_is_not_a_line():
    lines = [make_box_region(0, top, 200, top + 10) for top in (0, 15, 30)]
    duplicate, paragraph = make_box_region(0, 1, 190, 12), make_box_region(0, 0, 200, 40)
    detections = [Detection(line, 2, level_scale=1) for line in lines]
    detections += [Detection(duplicate, 1, level_scale=0.3), Detection(paragraph, 3, 0.3)]
    assert suppress_duplicates(detections) == lines
    assert suppress_duplicates([]) == []


def test_fragments_inside_a_large_line_neither_hide_it_nor_remain():
    line = make_box_region(0, 0, 400, 100)
    fragments = [make_box_region(left, 20, left + 90, 55) for left in (0, 100, 200, 300)]
    detections = [Detection(line, 1, 0.3), *(Detection(region, 2, 1) for region in fragments)]
    assert suppress_duplicates(detections) == [line]


def test_a_loose_band_around_a_line_is_a_duplicate():
    line, loose = make_box_region(15, 20, 490, 66), make_box_region(0, 0, 675, 90)
    assert suppress_duplicates([Detection(line, 2, 1), Detection(loose, 1, 0.1)]) == [line]


def test_lines_joined_by_a_faint_bridge_are_split():
    lines = (abs(X - 150) < 100) & (abs(abs(Y - 150) - 12) < 4)
    bridge = (abs(X - 150) < 5) & (abs(Y - 150) < 12)
    regions = find_kernel_regions(np.maximum(lines, 0.6 * bridge).astype(np.float32), 0.5)
    assert sorted(region.polygon[:, 1].mean() for region in regions) == pytest.approx([138, 162])
