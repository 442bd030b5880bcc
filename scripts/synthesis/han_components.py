"""New glyphs of a Han character, assembled from the halves of other characters' glyphs.

Few open fonts are in running script, and a network memorizes their glyphs. But most characters are
two components side by side, or one above the other, and a font writes each component many times.
Cutting the glyphs apart and recombining them gives each character hundreds of running forms.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from scripts.synthesis.handwriting import Points

type Bitmap = NDArray[np.uint8]
type ComponentKey = tuple[str, bool, int]
"""A component's name, whether it is stacked on another, and whether it is first (0) or second."""

_MAX_CUT_PIXELS = 7
"""A seam through more ink than this would cut a stroke lengthwise, or several strokes."""
_MAX_INK_FRACTION_ERROR = 0.14
_OFFSET_COST, _STEP_COST = 0.004, 0.02
"""A seam's cost per pixel from its expected position, and per sideways step. Ink costs 1."""
_MIN_FRAGMENT_AREA = 8
_BOX_JITTER = 0.025


class Decomposition(NamedTuple):
    char: str
    is_stacked: bool
    names: tuple[str, str]
    """The left and right components, or the top and bottom ones."""


class _Layout(NamedTuple):
    """A character's two components. Stacked ones are transposed, so that they are side by side."""

    decomposition: Decomposition
    boxes: NDArray[np.float64]
    """2 components × (minimum, maximum) × (x, y), from 0 to 1."""
    first_ink_fraction: float

    def get_key(self, position: int) -> ComponentKey:
        return self.decomposition.names[position], self.decomposition.is_stacked, position


class ComponentLibrary:
    """Glyph halves, indexed by component. `strokes_by_char` gives the characters' layouts."""

    def __init__(
        self, decompositions: Iterable[Decomposition], strokes_by_char: Mapping[str, Points]
    ) -> None:
        layouts = (_find_layout(item, strokes_by_char) for item in decompositions)
        self._layouts = {layout.decomposition.char: layout for layout in layouts if layout}
        self._halves: dict[ComponentKey, list[Bitmap]] = defaultdict(list)

    def add_glyph(self, char: str, bitmap: Bitmap, weight: int) -> None:
        """Store the halves of `bitmap`, `weight` times each, if a seam separates them cleanly."""
        if (layout := self._layouts.get(char)) is None:
            return
        ink = _crop_ink(bitmap.T if layout.decomposition.is_stacked else bitmap)
        expected_x = ink.shape[1] * (layout.boxes[0, 1, 0] + layout.boxes[1, 0, 0]) / 2
        seam = _find_seam(ink, expected_x)
        is_first = np.arange(ink.shape[1]) < seam[:, None]
        cut_count = np.count_nonzero(ink[np.arange(len(ink)), seam])
        error = abs(np.count_nonzero(ink & is_first) / ink.sum() - layout.first_ink_fraction)
        if cut_count > _MAX_CUT_PIXELS or error > _MAX_INK_FRACTION_ERROR:
            return
        for position, mask in enumerate([is_first, ~is_first]):
            if (half := _remove_fragments(ink & mask)).any():
                self._halves[layout.get_key(position)] += [_crop_ink(half)] * weight

    def can_compose(self, char: str) -> bool:
        layout = self._layouts.get(char)
        return layout is not None and all(self._halves[layout.get_key(side)] for side in range(2))

    def compose_glyph(self, rng: Generator, char: str, size: int) -> NDArray[np.float32]:
        """Return the coverage of a random glyph of `char`, `size` pixels square."""
        layout, glyph = self._layouts[char], np.zeros((size, size), np.float32)
        boxes = layout.boxes + rng.normal(0, _BOX_JITTER, layout.boxes.shape)
        for position, box in enumerate(boxes):
            halves = self._halves[layout.get_key(position)]
            half = halves[rng.integers(len(halves))]
            # Midway between the template's proportions and the writer's own.
            sides = np.sqrt(np.ptp(box, axis=0) * size * half.shape[::-1])
            width, height = sides.clip(2, size).astype(int).tolist()
            corner = box.mean(axis=0) * size - sides / 2
            left, top = corner.clip(0, [size - width, size - height]).astype(int).tolist()
            region = glyph[top : top + height, left : left + width]
            np.maximum(region, cv2.resize(half * np.float32(1), (width, height)), out=region)
        return np.ascontiguousarray(glyph.T) if layout.decomposition.is_stacked else glyph


def _find_layout(item: Decomposition, strokes_by_char: Mapping[str, Points]) -> _Layout | None:
    """Divide the character's strokes by a component's stroke count, if either one is known."""
    strokes = strokes_by_char[item.char]
    first, second = (len(strokes_by_char.get(name, ())) for name in item.names)
    first_count = first or len(strokes) - second
    if not 0 < first_count < len(strokes) or (first and second and first + second != len(strokes)):
        return None
    points = strokes[..., ::-1] if item.is_stacked else strokes
    points = (points - points.min(axis=(0, 1))) / np.ptp(points, axis=(0, 1))
    parts = points[:first_count], points[first_count:]
    boxes = np.array([[part.min(axis=(0, 1)), part.max(axis=(0, 1))] for part in parts])
    # The components are interlocked, or are not written in this order.
    if boxes[0, 1, 0] - boxes[1, 0, 0] > 0.25:
        return None
    lengths = np.linalg.norm(np.diff(strokes, axis=1), axis=2).sum(axis=1)
    return _Layout(item, boxes, lengths[:first_count].sum() / lengths.sum())


def _crop_ink(bitmap: Bitmap) -> Bitmap:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(bitmap))
    return bitmap[top : top + height, left : left + width].copy()


def _remove_fragments(bitmap: Bitmap) -> Bitmap:
    labels = np.asarray(cv2.connectedComponents(bitmap)[1], np.intp)
    return np.asarray(bitmap & (np.bincount(labels.ravel()) >= _MIN_FRAGMENT_AREA)[labels])


@kernel
def _find_seam(ink: Bitmap, expected_x: float) -> NDArray[np.intp]:
    """Return the x in each row of the cheapest connected path from the top to the bottom."""
    height, width = ink.shape
    costs, steps = np.zeros((height + 1, width)), np.zeros((height, width), np.intp)
    for y in range(height):
        for x in range(width):
            best = costs[y, x]
            for step in range(max(-1, -x), min(2, width - x)):
                if costs[y, x + step] + _STEP_COST < best:
                    best = costs[y, x + step] + _STEP_COST
                    steps[y, x] = step
            costs[y + 1, x] = best + ink[y, x] + _OFFSET_COST * abs(x - expected_x)
    seam, column = np.empty(height, np.intp), int(np.argmin(costs[height]))
    for y in range(height - 1, -1, -1):
        seam[y] = column
        column += steps[y, column]
    return seam
