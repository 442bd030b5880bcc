"""Templates: a character's strokes, grouped into components (the paper's examples, 2.1)."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.geometry import FloatArray, IndexArray, compute_lengths
from fontnet.strokes.segments import BEND_TOLERANCE, WORKING_SIZE
from fontnet.strokes.stroke_types import STANDARD_TYPES, find_accepting_types

type Stroke = FloatArray
"""The pen's path as N × (x, y), with y downwards."""

TEMPLATE_SIZE = 255
"""The longer side of a template's bounding box."""
_STORAGE_TOLERANCE = 1.0
_MAX_UNSPLIT_STROKE_COUNT = 4
_MAX_COMPONENT_OVERLAP = 0.3


class Template(NamedTuple):
    label: str
    strokes: list[Stroke]
    """In writing order."""
    components: list[int]
    """For each stroke, the index of its radical or other component."""


def assign_components(strokes: Sequence[Stroke], radical: Sequence[int] = ()) -> list[int]:
    """Return each stroke's component index. `radical` indexes strokes known to form a component.

    A component is written without interruption and occupies its own area. So the other strokes are
    split, in writing order, wherever the earlier and the later ones lie side by side or stacked.
    """
    boxes = np.array([[*stroke.min(axis=0), *stroke.max(axis=0)] for stroke in strokes])
    others = [index for index in range(len(strokes)) if index not in radical]
    groups = sorted(filter(None, [list(radical), *_split_strokes(others, boxes)]), key=min)
    components = {index: component for component, group in enumerate(groups) for index in group}
    return [components[index] for index in range(len(strokes))]


def _split_strokes(indices: list[int], boxes: NDArray[np.floating]) -> list[list[int]]:
    if len(indices) <= _MAX_UNSPLIT_STROKE_COUNT:
        return [indices]
    overlap, split = min(
        (_compute_overlap(boxes[indices[:split]], boxes[indices[split:]]), split)
        for split in range(2, len(indices) - 1)
    )
    if overlap > _MAX_COMPONENT_OVERLAP:
        return [indices]
    return _split_strokes(indices[:split], boxes) + _split_strokes(indices[split:], boxes)


def _compute_overlap(first: NDArray[np.floating], second: NDArray[np.floating]) -> float:
    """Return two groups' overlap on the better separating axis, relative to the smaller group."""
    lows = np.array([first[:, :2].min(axis=0), second[:, :2].min(axis=0)])
    highs = np.array([first[:, 2:].max(axis=0), second[:, 2:].max(axis=0)])
    overlaps = highs.min(axis=0) - lows.max(axis=0)
    return float((overlaps / ((highs - lows).min(axis=0) + 1e-6)).min())


def create_template(label: str, strokes: Sequence[Stroke], components: Sequence[int]) -> Template:
    """Scale `strokes` to TEMPLATE_SIZE, and split any that no stroke type accepts."""
    points = np.concatenate(strokes)
    origin, scale = points.min(axis=0), TEMPLATE_SIZE / (np.ptp(points, axis=0).max() or 1)
    pieces = [
        (piece, component)
        for stroke, component in zip(strokes, components, strict=True)
        for piece in _split_by_type(_simplify_stroke((stroke - origin) * scale, _STORAGE_TOLERANCE))
    ]
    return Template(label, [piece for piece, _ in pieces], [component for _, component in pieces])


def approximate_stroke(stroke: Stroke) -> FloatArray:
    """Return the vertices that segmenting an image of `stroke` would give, in character sizes."""
    tolerance = BEND_TOLERANCE / WORKING_SIZE * TEMPLATE_SIZE
    return _simplify_stroke(stroke, tolerance) / np.float32(TEMPLATE_SIZE)


def _find_types(stroke: Stroke) -> int:
    return find_accepting_types(approximate_stroke(stroke))


def _simplify_stroke(stroke: NDArray[np.floating], tolerance: float) -> Stroke:
    points = stroke.round().astype(np.float32)
    # OpenCV would treat a closed path as a polygon, so it is simplified in two halves.
    is_closed = len(points) > 2 and (points[0] == points[-1]).all()
    if is_closed and (farthest := int(compute_lengths(points - points[0]).argmax())):
        first_half = _simplify_stroke(points[: farthest + 1], tolerance)
        return np.concatenate([first_half, _simplify_stroke(points[farthest:], tolerance)[1:]])
    vertices = np.asarray(cv2.approxPolyDP(points, tolerance, False)[:, 0], np.float32)
    return vertices if len(vertices) > 1 else vertices.repeat(2, axis=0)


def _split_by_type(stroke: Stroke) -> list[Stroke]:
    """Repeatedly split off the longest prefix that a type accepts, in either direction."""
    pieces = []
    while len(stroke) > 1:
        for end in range(len(stroke), 1, -1):
            accepted = [path for path in (stroke[:end], stroke[:end][::-1]) if _find_types(path)]
            if accepted:
                break
        # An arc accepts any straight line, so a reversed standard stroke is preferred to an arc.
        pieces.append(
            max(accepted or [stroke[:end]], key=lambda path: _find_types(path) & STANDARD_TYPES > 0)
        )
        stroke = stroke[end - 1 :]
    return pieces


class TemplateSet(NamedTuple):
    """Many templates as flat arrays."""

    labels: list[str]
    stroke_offsets: IndexArray
    """Template `i` has the strokes from `stroke_offsets[i]` up to `stroke_offsets[i + 1]`."""
    point_offsets: IndexArray
    """Likewise, each stroke's range of `points`."""
    points: FloatArray
    components: IndexArray
    """For each stroke, the index of its component within its template."""
    type_masks: NDArray[np.int64]
    """For each stroke, the stroke types that accept it."""
    tie_groups: IndexArray
    """For each stroke, the index of its parameters, which like components' strokes share."""
    component_names: NDArray[np.str_]
    """For each tie group, the character that its component is, or an empty string."""

    @staticmethod
    def from_templates(templates: Sequence[Template]) -> TemplateSet:
        """Pack `templates`, with no parameters tied."""
        strokes = [stroke for template in templates for stroke in template.strokes]
        return TemplateSet(
            [template.label for template in templates],
            np.cumsum([0, *(len(template.strokes) for template in templates)]),
            np.cumsum([0, *map(len, strokes)]),
            np.concatenate(strokes),
            np.array([component for template in templates for component in template.components]),
            np.array([*map(_find_types, strokes)]),
            np.arange(len(strokes)),
            np.full(len(strokes), ""),
        )

    def get_template(self, index: int) -> Template:
        first, end = self.stroke_offsets[index : index + 2]
        ranges = pairwise(self.point_offsets[first : end + 1])
        strokes = [self.points[start:stop] for start, stop in ranges]
        return Template(self.labels[index], strokes, self.components[first:end].tolist())

    def write_file(self, path: Path) -> None:
        np.savez_compressed(
            path,
            labels=self.labels,
            stroke_counts=np.diff(self.stroke_offsets).astype(np.uint8),
            point_counts=np.diff(self.point_offsets).astype(np.uint8),
            points=self.points.astype(np.uint8),
            components=self.components.astype(np.uint8),
            type_masks=self.type_masks.astype(np.int32),
            tie_groups=self.tie_groups.astype(np.int32),
            component_names=self.component_names,
        )

    @staticmethod
    def read_file(path: Path) -> TemplateSet:
        with np.load(path) as stored:
            return TemplateSet(
                stored["labels"].tolist(),
                np.cumsum(np.append(0, stored["stroke_counts"]), dtype=np.intp),
                np.cumsum(np.append(0, stored["point_counts"]), dtype=np.intp),
                stored["points"].astype(np.float32),
                stored["components"].astype(np.intp),
                stored["type_masks"].astype(np.int64),
                stored["tie_groups"].astype(np.intp),
                stored["component_names"],
            )
