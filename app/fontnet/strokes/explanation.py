"""Why a template scored as it did: the paper's figures 7 to 9, as data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

lazy from fontnet.strokes.candidates import NO_CANDIDATE, CandidateStrokes
lazy from fontnet.strokes.drawing import draw_explanation_svg
lazy from fontnet.strokes.matcher import StrokeMatcher
lazy from fontnet.strokes.mixtures import COMPONENT_QUANTITIES, STROKE_QUANTITIES
lazy from fontnet.strokes.segments import Segments
lazy from fontnet.strokes.stroke_names import name_stroke

type Polyline = list[list[float]]
"""Points as [x, y], with y downwards."""

_MAX_CANDIDATE_PATHS = 8
_STROKE_COST_SCALE, _COMPONENT_COST_SCALE = 12.0, 24.0
"""The cost at which the score of a stroke, and of a component's position, falls to 1/e."""


@dataclass
class MatchedStroke:
    name: str
    symbol: str
    """The stroke's character in Unicode's CJK Strokes block, or "" if it has none."""
    component: int
    """An index into `Explanation.components`."""
    score: float
    """From 0 to 1."""
    template_path: Polyline
    """In a box 255 across."""
    image_path: Polyline | None
    """In the pixels of the figure. None if the stroke is missing."""
    candidate_paths: list[Polyline]
    """The candidate strokes that were most like it."""

    def __repr__(self) -> str:
        outcome = f"score {self.score:.2f}" if self.image_path else "missing"
        return f"<MatchedStroke {f'{self.symbol} {self.name}'.strip()}: {outcome}>"


@dataclass
class MatchedComponent:
    name: str
    """The character that the radical or component is, or ""."""
    score: float


@dataclass
class Explanation:
    label: str
    strokes: list[MatchedStroke]
    """In writing order."""
    components: list[MatchedComponent]
    ligatures: list[Polyline]
    """The ink that leads from the end of one stroke to the start of the next."""
    unexplained_segments: list[Polyline]
    """The segments that are in no stroke and no ligature."""

    def __repr__(self) -> str:
        found_count = sum(stroke.image_path is not None for stroke in self.strokes)
        return (
            f"<Explanation {self.label!r}: {found_count} of {len(self.strokes)} strokes found, "
            f"ligatures: {len(self.ligatures)}, "
            f"unexplained segments: {len(self.unexplained_segments)}>"
        )

    def _repr_svg_(self) -> str:
        return draw_explanation_svg(self)


def explain_match(
    matcher: StrokeMatcher, template_index: int, segments: Segments, candidates: CandidateStrokes
) -> Explanation:
    """Match one template. Image paths have the coordinates of `segments.vertices`."""
    templates, match = (
        matcher.templates,
        matcher.match_image(candidates, np.array([template_index])),
    )
    template, assignment = templates.get_template(template_index), match.assignment
    costs = match.fit.costs
    scores = (
        np.exp(-costs[STROKE_QUANTITIES].sum(axis=0) / _STROKE_COST_SCALE) * assignment.is_found
    )
    placements = np.exp(-costs[COMPONENT_QUANTITIES].sum(axis=0) / _COMPONENT_COST_SCALE)

    def get_path(candidate: np.intp) -> Polyline:
        return _to_polyline(segments.vertices[candidates.get_path(candidate)])

    strokes = []
    for index, stroke in enumerate(template.strokes):
        options = assignment.options[index, :_MAX_CANDIDATE_PATHS]
        strokes.append(
            MatchedStroke(
                *name_stroke(stroke),
                template.components[index],
                float(scores[index]),
                _to_polyline(stroke),
                get_path(assignment.strokes[index]) if assignment.is_found[index] else None,
                [*map(get_path, options[options != NO_CANDIDATE])],
            )
        )
    tie_groups = templates.tie_groups[templates.stroke_offsets[template_index] :]
    components = []
    for component in range(max(template.components) + 1):
        members = np.flatnonzero(np.equal(template.components, component))
        name = str(templates.component_names[tie_groups[members[0]]])
        components.append(MatchedComponent(name, float((placements * scores)[members].mean())))
    is_explained = (match.usage.use_counts[0] > 0) | match.usage.is_in_ligature[0]
    is_unexplained = ~is_explained[candidates.segment_first_bits]
    return Explanation(
        template.label,
        strokes,
        components,
        [*map(get_path, assignment.ligatures[match.usage.ligature_lengths > 0])],
        [*map(_to_polyline, segments.vertices[segments.edges[is_unexplained]])],
    )


def _to_polyline(points: NDArray[np.floating]) -> Polyline:
    return list(points.astype(float).round(1).tolist())
