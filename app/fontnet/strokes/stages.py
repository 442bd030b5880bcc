"""The stages of structural matching, as public calls on an image of one character.

All three share one coordinate system: the pixels of the ink after it is cropped, scaled to 96 on
its longer side and padded by 4, with x to the right and y downwards.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import compute_darkness, extract_ink
from fontnet.imaging.decode import ImageSource, decode_image
from fontnet.strokes.drawing import draw_lines_svg
from fontnet.strokes.geometry import FloatArray
from fontnet.strokes.segments import Segments, find_segments
from fontnet.strokes.stroke_types import ALL_TYPES, STROKE_TYPES
lazy from fontnet.strokes.candidates import grow_candidates


@dataclass(frozen=True, eq=False)
class CandidateStroke:
    """A path through the segments that could be one stroke."""

    points: FloatArray
    """N × (x, y), from where the pen would land to where it would lift."""
    symbols: str
    """The Unicode CJK strokes whose types accept the path. Empty if only an arc does."""

    def __repr__(self) -> str:
        start, end = (f"({x:.0f}, {y:.0f})" for x, y in self.points[[0, -1]])
        return f"<CandidateStroke {self.symbols or 'arc'} from {start} to {end}>"

    def _repr_svg_(self) -> str:
        return draw_lines_svg(self.symbols or "arc", [self.points])


def extract_skeleton(image: ImageSource) -> NDArray[np.bool_]:
    """Return the centre lines of a character's ink, one pixel wide.

    Parameters
    ----------
    image
        A path, the contents of an image file, a PIL image or an array, with ink of any colour.

    Returns
    -------
    ndarray of bool, shape (height, width)
        True on the skeleton. The longer side is 104 pixels.

    Raises
    ------
    FontnetError
        If the image cannot be decoded or is blank.
    """
    return extract_segments(image).skeleton


def extract_segments(image: ImageSource) -> Segments:
    """Return a character's skeleton as a graph of straight segments, the paper's image cells.

    Parameters
    ----------
    image
        As for `extract_skeleton`.

    Returns
    -------
    Segments
        `ink` and `skeleton` are boolean images. `vertices` is (vertex count, 2): the x and y of
        each free end, junction and bend. `edges` is (segment count, 2): indices into `vertices`.
    """
    return find_segments(extract_ink(compute_darkness(decode_image(image))))


def extract_candidate_strokes(image: ImageSource) -> list[CandidateStroke]:
    """Return every path through a character's segments that a stroke type accepts.

    Parameters
    ----------
    image
        As for `extract_skeleton`.

    Returns
    -------
    list of CandidateStroke
        Longest first. Candidates overlap: the matcher selects a few of them for each template.
    """
    segments = extract_segments(image)
    candidates = grow_candidates(segments, ALL_TYPES)
    return [
        CandidateStroke(
            segments.vertices[candidates.get_path(index)],
            "".join(
                kind.symbols
                for bit, kind in enumerate(STROKE_TYPES)
                if candidates.type_masks[index] >> bit & 1
            ),
        )
        for index in np.argsort(-candidates.lengths, kind="stable")
    ]
