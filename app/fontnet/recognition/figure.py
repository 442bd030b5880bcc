"""The stroke figure and the per-candidate explanations of a classification."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import centre_ink, compute_centring_offset
from fontnet.imaging.resample import resize_image
from fontnet.recognition.examples_file import TaughtExample
from fontnet.recognition.few_shot import FewShotModel
from fontnet.recognition.hypotheses import CharacterImage, Hypothesis
from fontnet.recognition.results import Neighbour, StrokeFigure
lazy from fontnet.glyphs.codec import encode_shape
lazy from fontnet.recognition.structural import get_template_indices, get_type_mask
lazy from fontnet.strokes.bundled import load_bundled_matcher, load_bundled_score_model
lazy from fontnet.strokes.drawing import draw_explanation_svg
lazy from fontnet.strokes.explanation import Explanation, explain_match
lazy from fontnet.strokes.matcher import StrokeMatcher
lazy from fontnet.strokes.segments import Segments
lazy from fontnet.strokes.stroke_types import ALL_TYPES

_MAX_STORED_SIZE = 128


class _Templates(NamedTuple):
    matcher: StrokeMatcher
    indices: NDArray[np.intp]
    type_mask: int


def build_figure(
    best: Hypothesis, few_shot_model: FewShotModel, neighbours: list[Neighbour]
) -> StrokeFigure:
    """Return the stages of matching the ink that `best` was scored on."""
    segments = _centre_segments(best.character)
    type_mask = _find_templates(best, few_shot_model).type_mask
    return StrokeFigure(
        encode_shape(centre_ink(segments.ink)),
        encode_shape(centre_ink(segments.skeleton)),
        segments.vertices[segments.edges].astype(float).round(1).tolist(),
        best.character.get_candidate_strokes(type_mask).stroke_count,
        neighbours,
    )


def explain_hypothesis(
    hypothesis: Hypothesis, character: CharacterImage, few_shot_model: FewShotModel
) -> Explanation:
    """Match the best template of `hypothesis` to `character`, in the figure's coordinates."""
    matcher, indices, type_mask = _find_templates(hypothesis, few_shot_model)
    candidates = character.get_candidate_strokes(type_mask)
    costs = load_bundled_score_model().compute_costs(matcher.compute_features(candidates, indices))
    return explain_match(matcher, indices[costs.argmin()], _centre_segments(character), candidates)


def defer_drawing(best: Hypothesis, few_shot_model: FewShotModel) -> Callable[[], str]:
    """Return a function that draws the match of `best` as SVG.

    It retains only a small copy of the ink and the matched example, so results stay small and can
    be pickled.
    """
    coverage = best.character.coverage
    if (scale := _MAX_STORED_SIZE / max(coverage.shape)) < 1:
        coverage = resize_image(coverage, coverage.shape[1] * scale, coverage.shape[0] * scale)
    examples = [] if best.example_index is None else [few_shot_model.examples[best.example_index]]
    return partial(_draw_match, (255 * coverage).astype(np.uint8), best.label, examples)


def _draw_match(ink: NDArray[np.uint8], label: str, examples: list[TaughtExample]) -> str:
    character, model = CharacterImage(np.asarray(ink / 255, np.float32)), FewShotModel(examples)
    hypothesis = Hypothesis(label, 1.0, np.inf, character, 0 if examples else None)
    explanation = explain_hypothesis(hypothesis, character, model)
    return draw_explanation_svg(explanation, build_figure(hypothesis, model, []).ink)


def _find_templates(hypothesis: Hypothesis, few_shot_model: FewShotModel) -> _Templates:
    if hypothesis.example_index is not None:
        matcher = few_shot_model.get_refined_matcher(hypothesis.example_index).matcher
        return _Templates(matcher, np.zeros(1, np.intp), ALL_TYPES)
    label = hypothesis.label
    return _Templates(load_bundled_matcher(), get_template_indices(label), get_type_mask(label))


def _centre_segments(character: CharacterImage) -> Segments:
    """Move the vertices to the pixel centres of the ink as `centre_ink` positions it."""
    segments = character.segments
    offset = compute_centring_offset(np.array(segments.ink.shape[::-1])) + 0.5
    return segments._replace(vertices=(segments.vertices + offset).astype(np.float32))
