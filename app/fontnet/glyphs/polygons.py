"""Many shape codes at once as rectilinear polygons, decoded by NumPy with no compiled kernel.

`codec` describes the code. A polygon's vertices are its first corner and then the end of each
vertical side, so each later vertex is reached by one horizontal and one vertical side, and the last
equals the first.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

END = 0
REVERSE = 255
_HEADER_LENGTH = 2


class PackedShapes(NamedTuple):
    """Concatenated shape codes. Shape `i` is `data[starts[i] : starts[i + 1]]`."""

    data: NDArray[np.uint8]
    starts: NDArray[np.intp]

    def get_shape(self, index: int) -> bytes:
        """Return a shape's code, which is empty for the index -1."""
        return self.data[self.starts[index] : self.starts[index + 1]].tobytes()

    def take_shapes(self, indices: Iterable[int]) -> PackedShapes:
        return pack_shapes([*map(self.get_shape, indices)])

    def slice_shapes(self, start: int, stop: int) -> PackedShapes:
        starts = self.starts[start : stop + 1]
        return PackedShapes(self.data[starts[0] : starts[-1]], starts - starts[0])


class Polygons(NamedTuple):
    """The V vertices of all the outlines of S shapes."""

    x: NDArray[np.uint8]
    y: NDArray[np.uint8]
    outline_starts: NDArray[np.intp]
    """The index of each outline's first vertex, followed by V."""
    shape_starts: NDArray[np.intp]
    """(S + 1,) Likewise for each shape."""

    def compute_sides(self) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """Return the signed sides that lead to each vertex, which are 0 for an outline's first."""
        sides = np.empty((2, len(self.x)), np.int16)
        for side, values in zip(sides, (self.x, self.y), strict=True):
            np.subtract(values[1:], values[:-1], out=side[1:], dtype=np.int16)
        sides[:, self.outline_starts[:-1]] = 0
        return sides[0], sides[1]


def pack_shapes(shapes: Sequence[bytes]) -> PackedShapes:
    """Concatenate shape codes."""
    return PackedShapes(
        np.frombuffer(b"".join(shapes), np.uint8), np.cumsum([0, *map(len, shapes)], dtype=np.intp)
    )


def decode_polygons(shapes: PackedShapes) -> Polygons:
    """Return the outlines of `shapes`."""
    zeros = np.flatnonzero(shapes.data == END)
    # The x and y that follow an END may be 0 too.
    ends = zeros[np.diff(zeros, prepend=-1) > _HEADER_LENGTH]
    is_kept = shapes.data != REVERSE
    reversals = np.flatnonzero(~is_kept)
    is_kept[ends] = False
    lengths = shapes.data[is_kept]

    def remap_offsets(offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        """Convert indices of `shapes.data` to indices of `lengths`."""
        return offsets - reversals.searchsorted(offsets) - ends.searchsorted(offsets)

    outline_starts = remap_offsets(np.append(0, ends + 1)) // 2
    firsts = outline_starts[:-1]
    # A pair of bytes is one little-endian number, x + 256 y, so that one pass serves both axes.
    toggles = np.zeros(len(lengths) // 2, "<u2")
    toggles.view(np.uint8)[remap_offsets(reversals)] = 0xFF
    toggles[firsts[1:]] = np.bitwise_xor.reduceat(toggles, firsts)[:-1]
    negations = np.bitwise_xor.accumulate(toggles)
    steps = ((lengths ^ negations.view(np.uint8)) - negations.view(np.uint8)).view("<u2")
    steps -= (negations & 1) << 8  # A negative x borrows from y.
    steps[firsts[1:]] = np.diff(steps[firsts])
    vertices = steps.cumsum(dtype="<u2").view(np.uint8)
    shape_starts = remap_offsets(shapes.starts) // 2
    return Polygons(vertices[::2].copy(), vertices[1::2].copy(), outline_starts, shape_starts)


def subdivide_sides(polygons: Polygons, max_length: int) -> Polygons:
    """Return the same outlines with vertices added, so that no side exceeds `max_length`."""
    dx, dy = polygons.compute_sides()
    x_counts, y_counts = ((abs(sides) - 1).clip(0) // max_length for sides in (dx, dy))
    counts = 1 + x_counts + y_counts
    starts = np.append(0, counts.cumsum(dtype=np.intp))
    sources = np.repeat(np.arange(len(dx)), counts)
    # Each new vertex lies this far back along the vertical side, and then along the horizontal.
    y_offsets = (starts[1:][sources] - np.arange(1, starts[-1] + 1)).astype(np.int16) * max_length
    x_offsets = np.maximum(y_offsets - y_counts[sources] * max_length, 0)
    x, y = (
        (values[sources] - np.minimum(np.maximum(sides[sources], -limits), limits)).astype(np.uint8)
        for values, sides, limits in ((polygons.x, dx, x_offsets), (polygons.y, dy, y_offsets))
    )
    return Polygons(x, y, starts[polygons.outline_starts], starts[polygons.shape_starts])


def encode_row_runs(bitmap: NDArray[np.bool_]) -> bytes:
    """Return a code with a rectangle for each horizontal run of ink in `bitmap`.

    It draws the same pixels as the result of `encode_shape`, but is longer and not comparable.
    """
    rows, columns = np.nonzero(np.diff(bitmap, prepend=False, append=False))
    x, y, widths = columns[::2], rows[::2], columns[1::2] - columns[::2]
    fields = np.broadcast_arrays(x, y, widths, 1, REVERSE, widths, REVERSE, 1, END)
    return np.column_stack(fields).astype(np.uint8).tobytes()
