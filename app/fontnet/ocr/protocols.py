"""What an OCR engine provides: a detector that finds lines, and a recognizer that reads one."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fontnet.models.line_recognizer import LineAnalysis
from fontnet.models.runtime import FloatArray

type RgbImage = NDArray[np.uint8]
"""Height × width × RGB."""


@dataclass(frozen=True, eq=False)
class TextRegion:
    """The band that one line of text occupies."""

    polygon: FloatArray
    """(2k, 2) x, y in pixels: k points along the top edge in reading order, then k along the bottom
    edge in reverse. k is 2 unless the line is curved."""
    score: float = 1.0
    """The detector's confidence, from 0 to 1."""

    @property
    def top(self) -> FloatArray:
        return self.polygon[: len(self.polygon) // 2]

    @property
    def bottom(self) -> FloatArray:
        """In reading order, so that each point is opposite the same index of `top`."""
        return self.polygon[len(self.polygon) // 2 :][::-1]

    @property
    def height(self) -> float:
        return float(np.hypot(*(self.bottom - self.top).T).mean())

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.top + self.bottom, axis=0).T).sum() / 2)

    def reverse_direction(self) -> TextRegion:
        """Return the same band, read from its other end: the text is rotated by 180 degrees."""
        return join_edges(self.bottom[::-1], self.top[::-1], self.score)


def join_edges(
    top: NDArray[np.floating], bottom: NDArray[np.floating], score: float = 1.0
) -> TextRegion:
    """Return the region between two (k, 2) edges, both in reading order."""
    return TextRegion(np.concatenate([top, bottom[::-1]]).astype(np.float32), score)


def make_box_region(left: float, top: float, right: float, bottom: float) -> TextRegion:
    """Return the region of a horizontal line that fills a rectangle."""
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return TextRegion(np.array(corners, np.float32))


class Reading(NamedTuple):
    """A recognizer's result. Its sequences have one item for each character but the spaces."""

    text: str
    alternatives: list[dict[str, float]]
    """Log probabilities of the likeliest characters, in descending order."""
    confidences: FloatArray
    positions: FloatArray
    """An x coordinate inside each character, in the line image's pixels."""
    analysis: LineAnalysis | None = None
    """The built-in network's output for the line image, if reading has already computed it."""

    @property
    def letters(self) -> str:
        return self.text.replace(" ", "")

    @property
    def score(self) -> float:
        """Evidence that the image is this text: it grows with each confident letter or digit."""
        is_alphanumeric = [next(iter(options)).isalnum() for options in self.alternatives]
        return float((self.confidences**2 - 0.3) @ np.array(is_alphanumeric))


class TextDetector(Protocol):
    def detect_regions(self, pixels: RgbImage) -> list[TextRegion]:
        """Return a region for each line of text, in any order and either reading direction."""


class TextRecognizer(Protocol):
    def read_line(self, line_image: RgbImage) -> Reading:
        """Read a rectified line. The text is empty if there is none."""
