"""From ink to segments: straight pieces of the skeleton, cut at junctions and bends (5.1).

The paper calls them image cells. Together they form a graph whose vertices are the free ends,
junctions and bends.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.union_find import group_connected
from fontnet.imaging.components import Mask, remove_specks
from fontnet.imaging.resample import resize_image
from fontnet.imaging.skeleton import (
    NEIGHBOR_OFFSETS,
    encode_neighborhoods,
    estimate_stroke_width,
    skeletonize,
)
from fontnet.strokes.geometry import FloatArray, IndexArray, compute_lengths
lazy from fontnet.strokes.drawing import draw_lines_svg

WORKING_SIZE = 96
"""The longer side of the ink's bounding box after resizing, in pixels."""
MAX_SEGMENT_COUNT = 160
BEND_TOLERANCE = 0.022 * WORKING_SIZE
"""A line is cut where it deviates from straight by this many pixels."""
_MAX_SEGMENT_LENGTH = 0.3 * WORKING_SIZE
_MARGIN = 4

_CROP_THRESHOLD = 0.35
"""The fraction of the maximum coverage that defines the bounding box."""
_BLUR_SIGMA = 0.6
_FOREGROUND_THRESHOLD, _INK_LEVEL_PERCENTILE = 0.2, 85
_LOCAL_THRESHOLD, _GLOBAL_THRESHOLD = 0.5, 0.25
"""Ink exceeds these fractions of the maximum in a window around it, and of the ink level."""
_LOCAL_WINDOW = np.ones((5, 5), np.uint8)
_MIN_HOLE_AREA, _MIN_COMPONENT_AREA = 3, 4
_MIN_RELATIVE_COMPONENT_AREA = 0.3
"""In squared stroke widths."""

# In units of the distance from a skeleton pixel to the background, which is half a stroke width.
_MAX_JUNCTION_GAP, _MAX_SPUR_LENGTH, _END_EXTENSION = 0.55, 0.9, 0.6
_MIN_JUNCTION_GAP_PIXELS = 2
_END_TANGENT_PIXELS = 4
_OUTLINE_STEP_PIXELS = 7
_OUTLINE_INSET = 0.35
"""In stroke widths."""


class Segments(NamedTuple):
    """A character's ink, its skeleton and the graph of the skeleton's straight segments."""

    ink: Mask
    """Height × width, at most 104 pixels a side."""
    skeleton: Mask
    vertices: FloatArray
    """Vertices × (x, y), in the pixels of `ink`."""
    edges: IndexArray
    """Segments × 2: indices into `vertices`."""

    def __repr__(self) -> str:
        return f"<Segments: {len(self.edges)} between {len(self.vertices)} vertices>"

    def _repr_svg_(self) -> str:
        return draw_lines_svg(f"Segments: {len(self.edges)}", [*self.vertices[self.edges]])


class _Branch(NamedTuple):
    """A polyline of the skeleton between two nodes, which are free ends or junctions."""

    points: FloatArray
    start_node: int
    end_node: int


def find_segments(coverage: FloatArray) -> Segments:
    """Segment one character. `coverage` is height × width, from 0 (background) to 1 (ink)."""
    ink = binarize_coverage(coverage)
    skeleton = skeletonize(ink)
    radii = _compute_radii(ink).ravel()
    branches = _repair_branches([*_trace_chains(skeleton)], radii, ink.shape[1])
    vertices, edges = _split_branches(branches)
    lengths = compute_lengths(vertices[edges[:, 0]] - vertices[edges[:, 1]])
    longest = np.argsort(-lengths, kind="stable")[:MAX_SEGMENT_COUNT]
    return Segments(ink, skeleton, vertices, edges[np.sort(longest)])


def binarize_coverage(coverage: FloatArray) -> Mask:
    """Return the ink at the working size, without pinholes or specks far thinner than a stroke."""
    is_dark = coverage >= _CROP_THRESHOLD * coverage.max()
    left, top, width, height = cv2.boundingRect(is_dark.view(np.uint8))
    scale = WORKING_SIZE / max(width, height)
    cropped = coverage[top : top + height, left : left + width]
    resized = resize_image(cropped, width * scale, height * scale)
    grey = cv2.GaussianBlur(np.pad(resized, _MARGIN), (0, 0), _BLUR_SIGMA)
    # A local threshold preserves both faint lines and the narrow gaps between heavy ones.
    level = np.percentile(grey[grey > _FOREGROUND_THRESHOLD * grey.max()], _INK_LEVEL_PERCENTILE)
    local_max = cv2.dilate(grey, _LOCAL_WINDOW)
    ink = grey > np.maximum(_LOCAL_THRESHOLD * local_max, _GLOBAL_THRESHOLD * level)
    stroke_width = estimate_stroke_width(ink)
    ink = ~remove_specks(~ink, _MIN_HOLE_AREA, connectivity=4)
    min_area = max(_MIN_COMPONENT_AREA, _MIN_RELATIVE_COMPONENT_AREA * stroke_width**2)
    return remove_specks(ink, min_area)


def trace_outline(segments: Segments) -> FloatArray:
    """Return the ink's outline, inset towards the centre lines, as lines × 2 ends × (x, y)."""
    contours, _ = cv2.findContours(
        segments.ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    polygons = [
        contour[:: min(_OUTLINE_STEP_PIXELS, (len(contour) + 1) // 2), 0] for contour in contours
    ]
    starts = np.concatenate(polygons)
    ends = np.concatenate([part for polygon in polygons for part in (polygon[1:], polygon[:1])])
    normals = (ends - starts)[:, ::-1] * (1, -1) / (compute_lengths(ends - starts)[:, None] + 1e-6)
    stroke_width = np.count_nonzero(segments.ink) / np.count_nonzero(segments.skeleton)
    lines = np.stack([starts, ends], axis=1) + _OUTLINE_INSET * stroke_width * normals[:, None]
    return np.asarray(lines, np.float32)


def measure_widths(segments: Segments) -> FloatArray:
    """Return the mean width of the ink along each segment, as a fraction of WORKING_SIZE."""
    radii = cv2.dilate(_compute_radii(segments.ink), np.ones((3, 3), np.uint8))
    start, end = segments.vertices[segments.edges.T]
    points = start + np.array([0.25, 0.5, 0.75])[:, None, None] * (end - start)
    x, y = points.round().astype(np.intp).clip(0, np.subtract(radii.shape[::-1], 1)).T
    return np.asarray(radii[y, x].mean(axis=1) * (2 / WORKING_SIZE), np.float32)


def _compute_radii(ink: Mask) -> FloatArray:
    return np.asarray(cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3), np.float32)


def _build_link_table() -> NDArray[np.uint8]:
    """Map each neighbourhood code to the neighbours that the pixel is linked to.

    A diagonal neighbour that two straight steps also reach is not linked, or every stair step of
    a line would be a junction.
    """
    codes = np.arange(256)
    straight = codes & 0b01010101
    return np.asarray(codes & ~(straight << 1 | straight >> 1 | straight << 7), np.uint8)


_LINK_TABLE = _build_link_table()


def _trace_chains(skeleton: Mask) -> Iterator[list[int]]:
    """Yield the runs of pixels between free ends and junctions, then loops, as flat indices."""
    link_image = cv2.LUT(encode_neighborhoods(skeleton.view(np.uint8)), _LINK_TABLE)
    links, degrees = bytearray(link_image.tobytes()), np.bitwise_count(link_image).tobytes()
    steps = [dy * skeleton.shape[1] + dx for dy, dx in NEIGHBOR_OFFSETS]
    pixels = np.flatnonzero(skeleton).tolist()
    nodes = [pixel for pixel in pixels if degrees[pixel] != 2]
    for start in nodes + [pixel for pixel in pixels if degrees[pixel] == 2]:
        if degrees[start] == 0:
            yield [start]
        while links[start]:
            chain, pixel = [start], start
            while remaining := links[pixel]:
                direction = (remaining & -remaining).bit_length() - 1
                links[pixel] ^= 1 << direction
                pixel += steps[direction]
                links[pixel] ^= 1 << (direction ^ 4)
                chain.append(pixel)
                if degrees[pixel] != 2:
                    break
            yield chain


def _repair_branches(
    chains: list[list[int]], radii: NDArray[np.floating], width: int
) -> list[_Branch]:
    """Undo the artifacts of thinning: remove spurs, merge split crossings and extend free ends."""
    degrees = Counter(node for chain in chains for node in (chain[0], chain[-1]))
    merged_pairs, retained = [(node, node) for node in degrees], []
    for chain in chains:
        junctions = [node for node in (chain[0], chain[-1]) if degrees[node] > 2]
        length, radius = len(chain) - 1, sum(float(radii[node]) for node in junctions)
        max_gap = max(_MIN_JUNCTION_GAP_PIXELS, _MAX_JUNCTION_GAP * radius)
        if len(junctions) == 2 and length <= max_gap:
            merged_pairs.append((chain[0], chain[-1]))
        elif len(junctions) != 1 or length > _MAX_SPUR_LENGTH * radius:
            retained.append(chain)
    groups = group_connected(merged_pairs)

    def compute_centroid(node: int) -> tuple[float, float]:
        group = groups[node]
        x, y = sum(pixel % width for pixel in group), sum(pixel // width for pixel in group)
        return x / len(group), y / len(group)

    branches = []
    for chain in retained or [chains[0][:1]]:
        first, last = chain[0], chain[-1]
        if len(chain) == 1:  # A round dot thins to one pixel, which becomes a short diagonal.
            points = compute_centroid(first) + radii[first] * np.array([[-0.5], [0.5]])
            branches.append(_Branch(points.astype(np.float32), first, -first))
            continue
        points = np.array([(pixel % width, pixel // width) for pixel in chain], np.float32)
        inset = min(_END_TANGENT_PIXELS, len(chain) - 1)
        for end, inner, node in ((0, inset, first), (-1, -1 - inset, last)):
            if degrees[node] == 1:
                tangent = points[end] - points[inner]
                points[end] += tangent * (
                    _END_EXTENSION * radii[node] / (math.hypot(*tangent) + 1e-6)
                )
            else:
                points[end] = compute_centroid(node)
        branches.append(_Branch(points, groups[first][0], groups[last][0]))
    return branches


def _split_branches(branches: list[_Branch]) -> tuple[FloatArray, IndexArray]:
    """Return the vertices and edges of the branches' polygonal approximations.

    Long straight lines are split too, since one stroke may continue straight into another.
    """
    vertices: list[tuple[float, float]] = []
    vertex_by_node: dict[int, int] = {}
    edges = []

    def add_vertex(x: float, y: float, node: int | None = None) -> int:
        if node is None or vertex_by_node.setdefault(node, len(vertices)) == len(vertices):
            vertices.append((x, y))
            return len(vertices) - 1
        return vertex_by_node[node]

    for points, start_node, end_node in branches:
        middle = len(points) // 2
        arcs = [points[: middle + 1], points[middle:]] if start_node == end_node else [points]
        bends = [
            bend
            for arc in arcs
            for bend in cv2.approxPolyDP(arc, BEND_TOLERANCE, False)[1:, 0].tolist()
        ]
        x, y = points[0].tolist()
        previous = add_vertex(x, y, start_node)
        for bend_number, (next_x, next_y) in enumerate(bends, 1):
            piece_count = 1 + int(math.hypot(next_x - x, next_y - y) / _MAX_SEGMENT_LENGTH)
            for piece in range(1, piece_count + 1):
                is_last = bend_number == len(bends) and piece == piece_count
                current = add_vertex(
                    x + (next_x - x) * piece / piece_count,
                    y + (next_y - y) * piece / piece_count,
                    end_node if is_last else None,
                )
                edges.append((previous, current))
                previous = current
            x, y = next_x, next_y
    if not edges:
        edges.append((0, add_vertex(vertices[0][0] + 1, vertices[0][1] + 1)))
    return np.array(vertices, np.float32), np.array(edges, np.intp)
