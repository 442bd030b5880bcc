"""Extracting a template from pen strokes or from an image (the paper's memorization, 2.2)."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fontnet.core.union_find import group_connected
from fontnet.strokes.geometry import compute_lengths
from fontnet.strokes.segments import Segments
from fontnet.strokes.templates import Stroke, Template, assign_components, create_template

_MIN_CONTINUATION_COSINE = np.cos(np.radians(55))
_MAX_CURVE_LENGTH = 0.95
"""In character sizes. POINT_COUNT points cannot represent a longer curve, so it is split."""
_MIN_STRAIGHTNESS = 0.85
"""A stroke is straight if its chord is at least this fraction of its length."""


def extract_pen_template(label: str, strokes: Sequence[Stroke]) -> Template:
    """Return the template of pen `strokes`, each N × (x, y) in any unit, in writing order."""
    return _create_with_short_curves(label, strokes, assign_components(strokes))


def extract_image_template(label: str, segments: Segments) -> Template:
    """Return the template whose strokes are `trace_paths`. Connected ink is one component."""
    groups = group_connected(segments.edges.tolist())
    paths = sorted(trace_paths(segments), key=lambda path: (min(groups[path[0]]), min(path)))
    roots = [groups[path[0]][0] for path in paths]
    components = [[*dict.fromkeys(roots)].index(root) for root in roots]
    return _create_with_short_curves(label, [segments.vertices[path] for path in paths], components)


def trace_paths(segments: Segments) -> Iterator[list[int]]:
    """Partition the segments into paths of vertex indices, each turning as little as possible."""
    # Half-edge `h` leaves vertex `sources[h]`, and `h ^ 1` is its reverse.
    sources = segments.edges.ravel().tolist()
    directions = segments.vertices[segments.edges[:, ::-1].ravel()] - segments.vertices[sources]
    directions /= compute_lengths(directions)[:, None] + 1e-9
    outgoing, continuations = defaultdict(list), dict[int, int]()
    for half_edge, vertex in enumerate(sources):
        outgoing[vertex].append(half_edge)
    pairs = [
        (-directions[first] @ directions[second], first, second)
        for half_edges in outgoing.values()
        for first, second in itertools.combinations(half_edges, 2)
    ]
    for cosine, first, second in sorted(pairs, reverse=True):
        if cosine > _MIN_CONTINUATION_COSINE and continuations.keys().isdisjoint((first, second)):
            continuations[first], continuations[second] = second, first
    visited_edges = set()
    for start in sorted(range(len(sources)), key=continuations.__contains__):  # Loops come last.
        path, half_edge = [sources[start]], start
        while half_edge >= 0 and half_edge // 2 not in visited_edges:
            visited_edges.add(half_edge // 2)
            path.append(sources[half_edge ^ 1])
            half_edge = continuations.get(half_edge ^ 1, -1)
        if len(path) > 1:
            yield path


def _create_with_short_curves(
    label: str, strokes: Sequence[Stroke], components: Sequence[int]
) -> Template:
    size = float(np.ptp(np.concatenate(strokes), axis=0).max())
    pieces = [
        (piece, component)
        for stroke, component in zip(strokes, components, strict=True)
        for piece in _split_long_curve(stroke, _MAX_CURVE_LENGTH * size)
    ]
    return create_template(
        label, [piece for piece, _ in pieces], [component for _, component in pieces]
    )


def _split_long_curve(stroke: Stroke, max_length: float) -> list[Stroke]:
    if len(stroke) < 3:
        return [stroke]
    arc = np.cumsum(compute_lengths(np.diff(stroke, axis=0)))
    if arc[-1] <= max_length or np.hypot(*(stroke[-1] - stroke[0])) > _MIN_STRAIGHTNESS * arc[-1]:
        return [stroke]
    middle = 1 + int(np.abs(arc[:-1] - arc[-1] / 2).argmin())
    halves = stroke[: middle + 1], stroke[middle:]
    return [piece for half in halves for piece in _split_long_curve(half, max_length)]
