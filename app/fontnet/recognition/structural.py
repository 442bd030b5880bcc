"""Structural matching against the bundled templates, by label."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fontnet.core.options import Script
from fontnet.models.runtime import sigmoid
from fontnet.recognition.hypotheses import CharacterImage, Hypothesis, select_best
from fontnet.strokes.bundled import (
    load_bundled_matcher,
    load_bundled_prefilter,
    load_bundled_score_model,
    load_bundled_templates,
)
from fontnet.strokes.prefilter import MIN_SHORTLIST_SIZE
from fontnet.strokes.stroke_types import ALL_TYPES, STANDARD_TYPES


def get_type_mask(label: str) -> int:
    """Return the stroke types of a bundled label: Latin letters have arcs, and Han has none."""
    return ALL_TYPES if label.isascii() else STANDARD_TYPES


def get_template_indices(label: str) -> NDArray[np.intp]:
    return np.array(_index_templates()[label], np.intp)


def compute_match_costs(character: CharacterImage, labels: Sequence[str]) -> NDArray[np.float64]:
    """Return the lowest cost among the templates of each of `labels`, in units of log odds.

    The labels must be of one script.
    """
    candidates = character.get_candidate_strokes(get_type_mask(labels[0]))
    indices = [*map(get_template_indices, labels)]
    features = load_bundled_matcher().compute_features(candidates, np.concatenate(indices))
    starts = np.cumsum([0, *map(len, indices[:-1])])
    # Rounded, so that identical templates tie whatever their positions in the batch.
    costs = load_bundled_score_model().compute_costs(features).round(2)
    return np.minimum.reduceat(costs, starts)


def rank_by_structure(character: CharacterImage, script: Script, top: int) -> list[Hypothesis]:
    """Return the `top` labels of `script` by structural score alone. No classifier is used."""
    count, labels_by_mask = max(MIN_SHORTLIST_SIZE, top), defaultdict(list)
    for label in load_bundled_prefilter().select_labels(character.coverage, script, count):
        labels_by_mask[get_type_mask(label)].append(label)
    hypotheses = []
    for labels in labels_by_mask.values():
        fits = load_bundled_score_model().compute_log_odds(compute_match_costs(character, labels))
        hypotheses += [
            Hypothesis(label, sigmoid(fit), fit, character)
            for label, fit in zip(labels, fits.tolist(), strict=True)
        ]
    # Katakana such as カ have the templates of Han characters, which come first in a tie.
    hypotheses.sort(key=lambda hypothesis: _index_templates()[hypothesis.label])
    return select_best(hypotheses, top)


@cache
def _index_templates() -> Mapping[str, list[int]]:
    indices_by_label = defaultdict(list)
    for index, label in enumerate(load_bundled_templates().labels):
        indices_by_label[label].append(index)
    return dict(indices_by_label)
