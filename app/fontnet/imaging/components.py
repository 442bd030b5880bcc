"""Connected components of a binary image, and the removal of specks (small noise components)."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]

_FAINT_INK = 0.3
"""Coverage from which a pixel belongs to a component in `remove_outlying_specks`."""
_OUTLIER_AREA_FRACTION = 0.015
"""A component with less than this fraction of the largest one's area may be an outlier."""
_OUTLIER_DISTANCE = 2
"""Pixels by which a speck must lie outside the bounding box of the other components."""


class Components(NamedTuple):
    """The foreground components of a mask. Each statistic has shape (component_count,)."""

    labels: NDArray[np.int32]
    """Height × width: 0 for the background, and `index + 1` for the component at `index`."""
    left: NDArray[np.intp]
    top: NDArray[np.intp]
    width: NDArray[np.intp]
    height: NDArray[np.intp]
    area: NDArray[np.intp]

    @property
    def right(self) -> NDArray[np.intp]:
        return self.left + self.width

    @property
    def bottom(self) -> NDArray[np.intp]:
        return self.top + self.height

    def create_mask(self, is_selected: Mask) -> Mask:
        """Return the height × width mask of the components for which `is_selected` is true."""
        return np.append(False, is_selected)[self.labels]

    def find_specks(self, min_area: float, min_extent: float = math.inf) -> Mask:
        """Flag the components under `min_area` pixels whose longer side is under `min_extent`."""
        return (self.area < min_area) & (np.maximum(self.width, self.height) < min_extent)


def find_components(mask: Mask, connectivity: int = 8) -> Components:
    """Label the true pixels of a height × width `mask`. `connectivity` is 4 or 8."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    return Components(np.asarray(labels, np.int32), *np.asarray(statistics[1:], np.intp).T)


def remove_specks(mask: Mask, min_area: float, connectivity: int = 8) -> Mask:
    """Return `mask` without its components under `min_area` pixels. The largest always stays."""
    components = find_components(mask, connectivity)
    is_speck = components.find_specks(min(min_area, float(components.area.max(initial=0))))
    return components.create_mask(~is_speck)


def remove_outlying_specks(coverage: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the `coverage` of one character without the specks outside its bounding box.

    Specks inside the box are ornament or texture, and stay.
    """
    components = find_components(coverage >= _FAINT_INK)
    is_speck = components.find_specks(_OUTLIER_AREA_FRACTION * components.area.max(initial=0))
    if not is_speck.any():
        return coverage
    is_outside = (
        (components.right < components.left[~is_speck].min() - _OUTLIER_DISTANCE)
        | (components.left > components.right[~is_speck].max() + _OUTLIER_DISTANCE)
        | (components.bottom < components.top[~is_speck].min() - _OUTLIER_DISTANCE)
        | (components.top > components.bottom[~is_speck].max() + _OUTLIER_DISTANCE)
    )
    cleaned = coverage * ~components.create_mask(is_speck & is_outside)
    return cleaned if cleaned.max() >= 0.5 else coverage
