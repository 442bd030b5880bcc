"""The normalized coordinate frame in which strokes are compared, and polyline resampling.

Many polylines are stored as one array of points and an array of offsets: polyline `i` is
`points[offsets[i]:offsets[i + 1]]`.
"""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float32]
type IndexArray = NDArray[np.intp]

POINT_COUNT = 6
"""The number of equally spaced points that represent a stroke."""
_CHARACTER_SPAN = 3.6
"""The width of a character, in standard deviations of its ink."""
_ASPECT_EXPONENT = 0.7
"""0 preserves a character's aspect ratio, and 1 stretches it to a square."""
_MIN_ASPECT_RATIO = 0.3
_MIN_VARIANCE = 1e-2


def compute_lengths(vectors: NDArray[np.floating]) -> FloatArray:
    """Return the Euclidean length of each (x, y) on the last axis."""
    return np.asarray(np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2), np.float32)


def get_ranges(counts: IndexArray) -> IndexArray:
    """Return the (start, stop) of consecutive runs with these lengths."""
    ranges = np.empty((len(counts), 2), np.intp)
    ranges[:, 1] = counts.cumsum()
    ranges[:, 0] = ranges[:, 1] - counts
    return ranges


def expand_ranges(ranges: IndexArray) -> IndexArray:
    """Return the concatenation of `range(start, stop)` for each row of `ranges`."""
    counts = ranges[:, 1] - ranges[:, 0]
    return np.asarray((ranges[:, 1] - counts.cumsum()).repeat(counts) + np.arange(counts.sum()))


def subdivide_lines(endpoints: FloatArray, max_length: float) -> tuple[FloatArray, IndexArray]:
    """Cut lines (N × 2 ends × (x, y)) into equal pieces. Return them, and each one's line index."""
    vectors = endpoints[:, 1] - endpoints[:, 0]
    counts = 1 + (compute_lengths(vectors) / max_length).astype(np.intp)
    owners = np.repeat(np.arange(len(endpoints)), counts)
    positions = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    fractions = (positions[:, None] + (0, 1)) / counts[owners, None]
    pieces = endpoints[owners, :1] + fractions[..., None] * vectors[owners, None]
    return pieces.astype(np.float32), owners


def compute_frames(endpoints: FloatArray, offsets: IndexArray) -> tuple[FloatArray, FloatArray]:
    """Return the centre and the size of each character, both characters × (x, y).

    `endpoints` is lines × 2 ends × (x, y), and `offsets` delimits each character's lines. In
    `(point - centre) / size`, a character is about 1 across.
    """
    start, end = endpoints[:, 0].astype(float), endpoints[:, 1].astype(float)
    weights = compute_lengths(end - start)[:, None] + 1e-3
    totals = np.add.reduceat(weights, offsets[:-1])
    centers = np.add.reduceat(weights * (start + end) / 2, offsets[:-1]) / totals
    squares = np.add.reduceat(weights * (start**2 + start * end + end**2) / 3, offsets[:-1])
    deviations = np.sqrt(np.maximum(squares / totals - centers**2, _MIN_VARIANCE))
    larger = deviations.max(axis=1, keepdims=True)
    aspect = np.maximum(deviations / larger, _MIN_ASPECT_RATIO) ** _ASPECT_EXPONENT
    return centers.astype(np.float32), (_CHARACTER_SPAN * larger * aspect).astype(np.float32)


def resample_polylines(
    points: FloatArray, offsets: IndexArray, point_count: int = POINT_COUNT
) -> tuple[FloatArray, FloatArray]:
    """Return polylines × `point_count` × (x, y) at equal arc lengths, and each one's length."""
    steps = compute_lengths(np.diff(points, axis=0, prepend=points[:1]))
    steps[offsets[:-1]] = 1  # Any positive gap keeps consecutive polylines apart.
    arc = steps.cumsum(dtype=float)
    start, end = arc[offsets[:-1]], arc[offsets[1:] - 1]
    targets = np.linspace(start, end, point_count, axis=1)
    resampled = [np.interp(targets, arc, points[:, axis]) for axis in range(2)]
    return np.stack(resampled, axis=2, dtype=np.float32), (end - start).astype(np.float32)
