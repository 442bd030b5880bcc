"""The shapes nearest to one bitmap by exact Chamfer distance, with no compiled kernel.

The sum of an image over a shape's ink is a signed sum of its integral image at the shape's corners.
That gives d(shape→query) for every shape. d(query→shape) needs the shape's own distance map, so it
is measured in order of a lower bound, until the rest are ruled out.
"""

from bisect import insort

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import SIZE, Bitmap, find_ink_slices
from fontnet.glyphs.polygons import PackedShapes, decode_polygons
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.network.distance.bounds import bound_distance_sums

_INK_RANGE = 2**16
"""More than the pixels of a glyph."""
_UNITS_PER_PIXEL = 2**20
_BATCH_SIZE = 16
_MAX_APPROXIMATION_RATIO = 1.03
"""Of OpenCV's 5 × 5 distance transform to the exact one, which takes several times as long."""


class ShapeSearch:
    """A set of shapes, none of them empty, prepared for nearest-neighbour queries."""

    def __init__(self, shapes: PackedShapes) -> None:
        self._shapes, polygons = shapes, decode_polygons(shapes)
        dx, dy = polygons.compute_sides()
        self._starts = polygons.shape_starts[:-1]
        self._side_ends = polygons.y.astype(np.uint16) * (SIZE + 1) + polygons.x
        """For each vertical side, the flat index of its end in the integral image."""
        self._side_starts = self._side_ends - dy.view(np.uint16) * (SIZE + 1)
        self._ink_counts = np.add.reduceat(
            np.multiply(dy, polygons.x, dtype=np.int32), self._starts
        )
        self._perimeters = np.add.reduceat(abs(dx) + abs(dy), self._starts, dtype=np.int64)
        self._outline_counts = np.diff(polygons.outline_starts.searchsorted(polygons.shape_starts))

    def find_nearest(
        self, bitmap: Bitmap, allowed: NDArray[np.integer], count: int
    ) -> list[tuple[float, int]]:
        """Return the distance and index of the `count` nearest among the `allowed` indices."""
        query = _Query(bitmap)
        integral = query.integral.ravel()
        terms = integral.take(self._side_ends) - integral.take(self._side_starts)
        incoming_sums, overlaps = np.divmod(np.add.reduceat(terms, self._starts), _INK_RANGE)
        incoming = incoming_sums / _UNITS_PER_PIXEL / self._ink_counts
        outgoing_sums = bound_distance_sums(
            query.ink_count - overlaps, self._perimeters, self._outline_counts
        )
        bounds = np.maximum(incoming, outgoing_sums / query.ink_count)
        order = allowed[np.argsort(bounds[allowed], kind="stable")].tolist()
        nearest: list[tuple[float, int]] = []
        for start in range(0, len(order), _BATCH_SIZE):
            batch = order[start : start + _BATCH_SIZE]
            for index, background in zip(batch, self._render_backgrounds(batch), strict=True):
                limit = nearest[count - 1][0] if len(nearest) >= count else np.inf
                if bounds[index] > limit:
                    return nearest[:count]
                distance = query.measure_distance(background, float(incoming[index]), limit)
                insort(nearest, (distance, index))
        return nearest[:count]

    def _render_backgrounds(self, indices: list[int]) -> NDArray[np.bool_]:
        transforms = np.tile(np.eye(2, 3), (len(indices), 1, 1, 1))
        return (
            rasterize_shapes(self._shapes.take_shapes(indices), transforms, (SIZE, SIZE), 0) < 0.5
        )


class _Query:
    def __init__(self, bitmap: Bitmap) -> None:
        self._bitmap, self.ink_count = bitmap, np.count_nonzero(bitmap)
        distances = cv2.distanceTransform(
            (~bitmap).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
        )
        # The low bits sum the query's ink in the same pass.
        values = np.rint(distances * _UNITS_PER_PIXEL).astype(np.int64) * _INK_RANGE + bitmap
        self.integral = np.pad(values.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))

    def measure_distance(self, background: Bitmap, incoming: float, limit: float) -> float:
        """Return the distance to the shape with this `background`, or a bound above `limit`.

        `incoming` is d(shape→query).
        """
        window = find_ink_slices(self._bitmap | ~background)
        ink, background = self._bitmap[window].view(np.uint8), background[window]

        def measure_outgoing(mask_size: int) -> float:
            distances = cv2.distanceTransform(background.view(np.uint8), cv2.DIST_L2, mask_size)
            return float(cv2.mean(distances, ink)[0])

        estimate = measure_outgoing(cv2.DIST_MASK_5)
        if estimate * _MAX_APPROXIMATION_RATIO <= incoming:
            return incoming
        if (bound := estimate / _MAX_APPROXIMATION_RATIO) > limit:
            return max(bound, incoming)
        return max(measure_outgoing(cv2.DIST_MASK_PRECISE), incoming)
