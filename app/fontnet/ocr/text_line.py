"""A line of text that has been rectified and read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.models.line_recognizer import LineAnalysis
from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import RgbImage, make_box_region
from fontnet.ocr.rectification import MARGIN, LineMesh, map_band_to_image

_OUTLINE_POINT_COUNT = 9
_STRAIGHT_TOLERANCE = 0.05
"""In line heights: the largest deviation of an edge that is reported as straight."""


@dataclass(frozen=True, eq=False)
class TextLine:
    """Per-character sequences have one item for each of `letters`. Units are the line's pixels."""

    text: str
    """With single spaces between words."""
    alternatives: list[dict[str, float]]
    """Log probabilities of the likeliest characters, in descending order."""
    confidences: FloatArray
    boxes: FloatArray
    """Left, top, right and bottom."""
    image: RgbImage
    """Rectified."""
    values: FloatArray
    """Height × width: `coverage` before it is clipped to the range from 0 to 1."""
    coverage: Coverage
    """Without rules, borders or the ink of other lines."""
    mesh: LineMesh
    analysis: LineAnalysis

    @property
    def letters(self) -> str:
        return self.text.replace(" ", "")

    @property
    def scale(self) -> float:
        """Pixels of the line for each pixel of the image."""
        return self.mesh.scale

    @property
    def height(self) -> float:
        """Of the taller characters."""
        return float(np.percentile(self.boxes[:, 3] - self.boxes[:, 1], 80))

    @property
    def polygon(self) -> FloatArray:
        """The outline of the characters in the image, ordered as `TextRegion.polygon` is."""
        (left, top), (right, bottom) = self.boxes[:, :2].min(axis=0), self.boxes[:, 2:].max(axis=0)
        x = np.linspace(left, right, _OUTLINE_POINT_COUNT)
        if self.mesh.is_stacked:
            points = map_band_to_image(self.mesh, np.arange(left, right), top, bottom).polygon
            return make_box_region(*points.min(axis=0), *points.max(axis=0)).polygon
        region = map_band_to_image(self.mesh, x, top, bottom)
        chord = region.top[-1] - region.top[0]
        deviations = (region.top - region.top[0]) @ (chord[::-1] * (-1, 1)) / np.hypot(*chord)
        if abs(deviations).max() < _STRAIGHT_TOLERANCE * region.height:
            region = map_band_to_image(self.mesh, x[[0, -1]], top, bottom)
        return region.polygon

    def map_to_image(self, points: NDArray[Any]) -> FloatArray:
        """Map (..., 2) x, y coordinates in the line to the image."""
        return self.mesh.map_to_image(points)

    def slice_letters(self, start: int, stop: int) -> TextLine:
        """Return the line of `letters[start:stop]`, cut halfway to the adjacent characters."""
        boxes, margin = self.boxes[start:stop], MARGIN * self.mesh.height
        min_x, max_x = boxes[:, 0].min() - margin, boxes[:, 2].max() + margin
        if start > 0:
            min_x = max(min_x, (self.boxes[start - 1, 2] + boxes[0, 0]) / 2)
        if stop < len(self.boxes):
            max_x = min(max_x, (boxes[-1, 2] + self.boxes[stop, 0]) / 2)
        left = int(np.clip(min_x, 0, self.mesh.width - 1))
        right = int(np.clip(np.ceil(max_x), left + 1, self.mesh.width))
        offsets = [index for index, char in enumerate(self.text) if char != " "][start:stop]
        edges = slice(left, right + 1)
        return replace(
            self,
            text=self.text[offsets[0] : offsets[-1] + 1],
            alternatives=self.alternatives[start:stop],
            confidences=self.confidences[start:stop],
            boxes=boxes - np.array([left, 0, left, 0], np.float32),
            image=self.image[:, left:right].copy(),
            values=self.values[:, left:right].copy(),
            coverage=self.coverage[:, left:right].copy(),
            mesh=self.mesh._replace(top=self.mesh.top[edges], bottom=self.mesh.bottom[edges]),
            analysis=self.analysis.crop_columns(left, right),
        )
