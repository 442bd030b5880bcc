"""The values that the stages of recognition exchange: a character's image and scored labels."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.models.han_classifier import load_han_classifier
from fontnet.models.runtime import FloatArray, find_top_indices, log_softmax
lazy from fontnet.imaging.declutter import propose_decluttered
lazy from fontnet.strokes.candidates import CandidateStrokes, grow_candidates
lazy from fontnet.strokes.segments import Segments, find_segments

MAX_LOG_GAP = 7.0
"""A label whose log probability is this far below the best is not rescored."""
MIN_FIT = -4.0
"""A hypothesis whose `fit` is below this does not match the image."""
MIN_FIT_GAIN = 1.0
"""The increase in `Hypothesis.fit` that makes a decluttered image replace the whole one."""
_GOOD_FIT = 0.0


class CharacterImage:
    """The ink of one character. Each derived value is computed on first use."""

    def __init__(self, coverage: Coverage) -> None:
        self.coverage = coverage
        self._candidates_by_mask: dict[int, CandidateStrokes] = {}

    def get_candidate_strokes(self, type_mask: int) -> CandidateStrokes:
        """Return the skeleton paths that the stroke types in `type_mask` accept."""
        if type_mask not in self._candidates_by_mask:
            self._candidates_by_mask[type_mask] = grow_candidates(self.segments, type_mask)
        return self._candidates_by_mask[type_mask]

    @cached_property
    def segments(self) -> Segments:
        return find_segments(self.coverage)

    @cached_property
    def log_probs(self) -> FloatArray:
        """The Han classifier's log probability for each of its labels."""
        return load_han_classifier().predict_log_probs(self.coverage)


class Hypothesis(NamedTuple):
    label: str
    score: float
    fit: float
    """The log odds that the label matches at all, whatever the alternatives. It is infinite if
    no structural match was needed."""
    character: CharacterImage
    """The ink that was scored, which may exclude clutter."""
    example_index: int | None = None
    """The taught example that was matched, or None for a bundled label."""


def select_best(hypotheses: Iterable[Hypothesis], max_count: int) -> list[Hypothesis]:
    """Return the best hypothesis of up to `max_count` labels, in descending order of score."""
    best_by_label: dict[str, Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
        best_by_label.setdefault(hypothesis.label, hypothesis)
    return [*best_by_label.values()][:max_count]


def scale_scores(hypotheses: Iterable[Hypothesis], factor: float) -> list[Hypothesis]:
    return [hypothesis._replace(score=hypothesis.score * factor) for hypothesis in hypotheses]


def select_shortlist(log_probs: FloatArray, max_count: int) -> NDArray[np.intp]:
    """Return up to `max_count` indices whose log probability is within MAX_LOG_GAP of the best."""
    indices = find_top_indices(log_probs, max_count)
    return indices.compress(log_probs[indices] > log_probs[indices[0]] - MAX_LOG_GAP)


def rescore_shortlist(
    log_probs: FloatArray, shortlist: NDArray[np.intp], logits: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Return probabilities in which the total of `shortlist` is redistributed by `logits`."""
    probabilities = np.exp(log_probs.astype(np.float64))
    probabilities[shortlist] = probabilities[shortlist].sum() * np.exp(log_softmax(logits))
    return probabilities


def rank_with_decluttering(
    character: CharacterImage, rank: Callable[[CharacterImage], list[Hypothesis]]
) -> list[Hypothesis]:
    """Return `rank(character)`, unless it fits poorly and a decluttered image fits much better."""
    hypotheses = rank(character)
    if hypotheses[0].fit >= _GOOD_FIT:
        return hypotheses
    min_fit = max(hypotheses[0].fit + MIN_FIT_GAIN, _GOOD_FIT - MIN_FIT_GAIN)
    for coverage in propose_decluttered(character.coverage):
        alternatives = rank(CharacterImage(coverage))
        if alternatives[0].fit > min_fit:
            hypotheses, min_fit = alternatives, alternatives[0].fit
    return hypotheses
