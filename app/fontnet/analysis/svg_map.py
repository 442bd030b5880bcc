"""Drawing the map of a network as SVG."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from fontnet.core.disk_cache import Arrays
from fontnet.core.markup import escape_markup
from fontnet.glyphs.model import SIZE
from fontnet.network.tree import Tree, get_sorted_edges
lazy from fontnet.glyphs.polygons import decode_polygons, pack_shapes
lazy from fontnet.network.clusters import Clustering

TEXT_COLOUR, SINGLETON_COLOUR, CUT_EDGE_COLOUR = "#1c1b19", "#45423d", "#bbb"
CLUSTER_COLOURS = ("#2055cc", "#d4610a", "#0b7d4b", "#b8458c", "#3b2b8b", "#1d8fe6", "#922b1d")
"""The page's light theme, by hue. A test keeps the two equal."""

_MAX_CLEARANCE = 200.0
_MAX_RELATIVE_SIZE = 1.15
"""No glyph is larger than this many times the median clearance."""
_GLYPH_FILL = 0.96
_EDGE_WIDTH = 1 / 24
"""As a fraction of the median clearance."""
_BATCH_SIZE = 256
_OUTLINE_TOLERANCE = 0.9
"""In pixels of the glyph's bitmap."""
_DOT_PATH = "M50 100a50 50 0 1 0 100 0a50 50 0 1 0-100 0"


class DrawableNetwork(Protocol):
    """The part of `graph.Network` that a map is drawn from."""

    names: list[str]
    shapes: list[list[bytes]]

    @property
    def tree(self) -> Tree: ...

    def load_arrays(self) -> Arrays: ...

    def compute_clustering(self, td: float) -> Clustering: ...


def draw_map(network: DrawableNetwork, td: float | None) -> str:
    """Return an SVG document with each node as its first glyph, or as a dot if it has none.

    Each is as large as it can be without touching another. With `td`, clusters are coloured.
    """
    positions, colours = network.load_arrays()["positions"], _list_node_colours(network, td)
    clearances = measure_clearances(positions)
    spacing = float(np.median(clearances)) if len(clearances) else 1.0
    sizes = _GLYPH_FILL * np.minimum(clearances, _MAX_RELATIVE_SIZE * spacing)
    low = positions.min(axis=0, initial=0) - 2 * spacing
    high = positions.max(axis=0, initial=0) + 2 * spacing
    view_box = " ".join(f"{number:.2f}" for number in (*low, *(high - low)))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view_box}" style="background:#fff">',
        f'<g stroke-width="{spacing * _EDGE_WIDTH:.3f}" stroke-opacity="0.4">',
    ]
    points = [f"{x:.2f} {y:.2f}" for x, y in positions.tolist()]
    columns = (column.tolist() for column in get_sorted_edges(network.tree))
    for lower, higher, weight in zip(*columns, strict=True):
        colour = colours[lower] if td is None or weight <= td else CUT_EDGE_COLOUR
        lines.append(f'<path d="M{points[lower]} {points[higher]}" stroke="{colour}"/>')
    # Outlines run through the centres of the boundary pixels, so a stroke of 1 px completes them.
    lines.append('</g><g stroke-linejoin="round" stroke-linecap="square">')
    paths = _outline_shapes(network.shapes[0]) if network.shapes else [_DOT_PATH] * len(colours)
    corners = (positions - sizes[:, None] / 2).tolist()
    for name, (x, y), size, colour, path in zip(
        network.names, corners, sizes.tolist(), colours, paths, strict=True
    ):
        lines.append(
            f'<path transform="translate({x:.2f} {y:.2f}) scale({size / SIZE:.5f})" fill="{colour}"'
            f' stroke="{colour}" d="{path}"><title>{escape_markup(name)}</title></path>'
        )
    return "\n".join([*lines, "</g></svg>\n"])


def _list_node_colours(network: DrawableNetwork, td: float | None) -> list[str]:
    """Return the colour that the page gives each node at the threshold `td`."""
    if td is None:
        return [TEXT_COLOUR] * len(network.names)
    cluster, arrays = network.compute_clustering(td).cluster, network.load_arrays()
    leaf_order = arrays["sequence"]
    _, starts, sizes = np.unique(cluster[leaf_order], return_index=True, return_counts=True)
    hue_colours = np.array(CLUSTER_COLOURS)[arrays["hue"][leaf_order[starts]]]
    return list(np.where(sizes > 1, hue_colours, SINGLETON_COLOUR)[cluster].tolist())


def measure_clearances(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each node's Chebyshev distance to its nearest other node.

    It sweeps along x, which for an even layout takes less time than importing SciPy's k-d tree.
    """
    order = np.argsort(positions[:, 0])
    x, y = positions[order].T
    clearances = np.full(len(x), _MAX_CLEARANCE)
    for offset in range(1, len(x)):
        dx = x[offset:] - x[:-offset]
        if (dx >= np.maximum(clearances[offset:], clearances[:-offset])).all():
            break
        distances = np.maximum(dx, np.abs(y[offset:] - y[:-offset]))
        for ends in (clearances[offset:], clearances[:-offset]):
            np.minimum(ends, distances, out=ends)
    return clearances[np.argsort(order)]


def _outline_shapes(shapes: Sequence[bytes]) -> Iterator[str]:
    for start in range(0, len(shapes), _BATCH_SIZE):
        for polygons in trace_polygons(shapes[start : start + _BATCH_SIZE]):
            yield "".join(f"M{str(p.ravel().tolist())[1:-1].replace(',', '')}z" for p in polygons)


def trace_polygons(shapes: Sequence[bytes]) -> list[list[NDArray[Any]]]:
    """Return each shape's outlines as (points, 2) polygons through its boundary pixels.

    They are much faster to make than `glyphs.vectorize`'s curves, and look the same when small.
    """
    polygons = decode_polygons(pack_shapes(shapes))
    dx, dy = polygons.compute_sides()
    x, y = polygons.x.astype(np.int16), polygons.y.astype(np.int16)
    # The first and the last pixel of the ink along each vertex's horizontal and vertical side.
    row, column = y - dy - (dx < 0), x - (dy > 0)
    coordinates = (
        *(x - dx - (dx < 0), row, x - (dx > 0), row),
        *(column, y - dy - (dy < 0), column, y - (dy > 0)),
    )
    pixels = np.stack(coordinates, axis=1, dtype=np.int32)
    outlines = [
        cv2.approxPolyDP(pixels[start + 1 : stop].reshape(-1, 2), _OUTLINE_TOLERANCE, True)[:, 0]
        for start, stop in pairwise(polygons.outline_starts.tolist())
    ]
    bounds = polygons.outline_starts.searchsorted(polygons.shape_starts).tolist()
    return [outlines[start:stop] for start, stop in pairwise(bounds)]
