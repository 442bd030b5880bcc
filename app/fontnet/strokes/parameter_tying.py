"""Finding the components that characters have in common, so that training pools their samples."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from fontnet.strokes.geometry import FloatArray
from fontnet.strokes.packed_templates import normalize_strokes
from fontnet.strokes.templates import TemplateSet

_MAX_SHAPE_DISTANCE = 0.085
"""The largest RMS distance between tied components' points, with each stretched to a square."""
_MAX_BOX_DISTANCE = 0.2
"""The largest difference between tied components' bounding boxes, in character sizes."""
_MAX_NAMING_DISTANCE = 0.11
"""The largest RMS distance between a component and the character that it is named after."""
_MIN_ASPECT_RATIO = 0.25


def tie_components(templates: TemplateSet) -> TemplateSet:
    """Return `templates` with like components tied, and named if they are characters themselves.

    A component is written differently on the left and on top, so its position must agree too.
    """
    points, _ = normalize_strokes(templates)
    # Both are keyed by stroke count.
    components, characters = defaultdict(list), defaultdict(list)
    ranges = pairwise(templates.stroke_offsets)
    for label, (first, end) in zip(templates.labels, ranges, strict=True):
        characters[end - first].append((label, _stretch_to_square(points[first:end])))
        for component in np.unique(templates.components[first:end]):
            strokes = first + np.flatnonzero(templates.components[first:end] == component)
            components[len(strokes)].append(strokes)

    tie_groups, names = np.empty_like(templates.tie_groups), list[str]()
    for stroke_count, instances in components.items():
        instance_points = points[np.array(instances)]
        shapes = np.array([*map(_stretch_to_square, instance_points)])
        boxes = np.hstack([instance_points.min(axis=(1, 2)), instance_points.max(axis=(1, 2))])
        labels, squares = zip(*characters[stroke_count] or [("", shapes[0])], strict=True)
        character_shapes, pending = np.array(squares), np.arange(len(instances))
        while len(pending):
            leader = pending[0]
            nearby = pending[abs(boxes[pending] - boxes[leader]).max(axis=1) < _MAX_BOX_DISTANCE]
            tied = nearby[_compute_distances(shapes[nearby], shapes[leader]) < _MAX_SHAPE_DISTANCE]
            for member in tied:
                tie_groups[instances[member]] = len(names) + np.arange(stroke_count)
            distances = _compute_undirected_distances(character_shapes, shapes[tied].mean(axis=0))
            name = labels[distances.argmin()] if distances.min() < _MAX_NAMING_DISTANCE else ""
            names += [name] * stroke_count
            pending = np.setdiff1d(pending, tied, assume_unique=True)
    return templates._replace(tie_groups=tie_groups, component_names=np.array(names))


def _stretch_to_square(points: FloatArray) -> FloatArray:
    low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
    size = np.maximum(high - low, _MIN_ASPECT_RATIO * (high - low).max() + 1e-6)
    return np.asarray((points - (low + high) / 2) / size)


def _compute_distances(shapes: FloatArray, shape: FloatArray) -> FloatArray:
    return np.asarray(np.sqrt(((shapes - shape) ** 2).sum(axis=3).mean(axis=(1, 2))))


def _compute_undirected_distances(shapes: FloatArray, shape: FloatArray) -> FloatArray:
    """Compare each stroke in the direction that fits better."""
    squares = [
        ((shapes - other) ** 2).sum(axis=3).mean(axis=2) for other in (shape, shape[:, ::-1])
    ]
    return np.asarray(np.sqrt(np.minimum(*squares).mean(axis=1)))
