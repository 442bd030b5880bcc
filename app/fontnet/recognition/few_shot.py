"""Few-shot classification among taught examples.

Every example is a template, since one symbol may be written in ways that share no structure. The
embedding network ranks them. Stroke matching rescores the close calls, and only the examples in
those are ever prepared for it.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fontnet.core.options import Method
from fontnet.models.calibration import Features, apply_weights
from fontnet.models.runtime import FloatArray, find_top_indices, log_softmax, sigmoid
from fontnet.models.symbol_embedder import embed_symbol
from fontnet.recognition.example_features import ExampleFeatureCache, RefinedMatcher
from fontnet.recognition.examples_file import TaughtExample
from fontnet.recognition.hypotheses import (
    CharacterImage,
    Hypothesis,
    rescore_shortlist,
    select_shortlist,
)
lazy from fontnet.strokes.bundled import load_bundled_mixtures, load_taught_score_model
lazy from fontnet.strokes.match_features import MatchFeatures
lazy from fontnet.strokes.matcher import StrokeMatcher, compute_pair_features
lazy from fontnet.strokes.packed_templates import Refinement
lazy from fontnet.strokes.prefilter import describe_image
lazy from fontnet.strokes.stroke_types import ALL_TYPES
lazy from fontnet.strokes.template_extraction import extract_image_template
lazy from fontnet.strokes.templates import TemplateSet

_STRUCTURAL_SHORTLIST_SIZE, _COMBINED_SHORTLIST_SIZE = 24, 10
_CERTAIN_PROBABILITY, _CERTAIN_FIT = 0.99, 1.0
"""If the embedding alone gives the best label both of these, it is not rescored."""
_MAX_TRAINING_EXAMPLES = 8
"""A template is refined on this many of the latest examples of its label."""

type _Indices = NDArray[np.intp]


class FewShotModel:
    """A classifier among the labels of `examples`. Constructing one computes nothing.

    Parameters
    ----------
    examples
    feature_cache
        Share one between models whose examples overlap.
    training_examples
        The images that refine the templates of their label by EM. By default, `examples`.
    """

    def __init__(
        self,
        examples: Sequence[TaughtExample],
        feature_cache: ExampleFeatureCache | None = None,
        training_examples: Sequence[TaughtExample] | None = None,
    ) -> None:
        self.examples = examples
        self._cache = feature_cache or ExampleFeatureCache()
        self._classes = np.unique([example.label for example in examples], return_inverse=True)[1]
        self._training_examples = defaultdict(list)
        for example in examples if training_examples is None else training_examples:
            self._training_examples[example.label].append(example)

    def rank_labels(self, character: CharacterImage, method: Method, top: int) -> list[Hypothesis]:
        """Return the `top` labels, each by its best example."""
        if method == "structural":
            indices = self.select_by_descriptor(character, max(top, _STRUCTURAL_SHORTLIST_SIZE))
            fits = load_taught_score_model().compute_log_odds(
                self.compute_costs(character, indices)
            )
            best = self._select_best_of_each_label(indices, fits)
            indices, scores, fits = indices[best], np.array([*map(sigmoid, fits[best])]), fits[best]
        else:
            scores, fits = self._score_by_embedding(character, method == "combined")
            indices = self._select_best_of_each_label(np.arange(len(scores)), scores)
            scores, fits = scores[indices] / scores[indices].sum(), fits[indices]
        return [
            Hypothesis(self.examples[index].label, score, fit, character, int(index))
            for index, score, fit in zip(indices[:top], scores, fits, strict=False)
        ]

    def select_by_descriptor(self, character: CharacterImage, max_count: int) -> _Indices:
        """Return the structural method's shortlist, which must not depend on a network."""
        return find_top_indices(self._descriptors @ describe_image(character.coverage), max_count)

    def compute_similarities(self, character: CharacterImage) -> FloatArray:
        """Return the cosine similarity of the embeddings of `character` and of each example."""
        return self._embeddings @ embed_symbol(character.coverage)

    def compute_stroke_features(
        self, character: CharacterImage, indices: _Indices
    ) -> MatchFeatures:
        """Return two consecutive pairs for each of the examples at `indices`.

        A taught example is as noisy as the image, so each is matched as the other's template.
        """
        candidates = character.get_candidate_strokes(ALL_TYPES)
        templates = TemplateSet.from_templates([extract_image_template("", character.segments)])
        refinement = Refinement.create_initial(templates)
        reverse_matcher, pairs = StrokeMatcher(templates, load_bundled_mixtures(), refinement), []
        for index in indices:
            pairs.append((self.get_refined_matcher(index).matcher, candidates))
            pairs.append((reverse_matcher, self._cache.get_candidates(self.examples[index])))
        return compute_pair_features(pairs)

    def compute_costs(self, character: CharacterImage, indices: _Indices) -> NDArray[np.float64]:
        """Return the structural cost of each of the examples at `indices`."""
        features = self.compute_stroke_features(character, indices)
        return np.asarray(load_taught_score_model().compute_costs(features).reshape(-1, 2).sum(1))

    def get_refined_matcher(self, index: int) -> RefinedMatcher:
        """Return the matcher of the example at `index`, refined on others of its label."""
        example = self.examples[index]
        latest = self._training_examples[example.label][-_MAX_TRAINING_EXAMPLES:]
        return self._cache.get_matcher(example, [other for other in latest if other is not example])

    def _score_by_embedding(
        self, character: CharacterImage, is_combined: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return each example's probability and fit."""
        similarities = self.compute_similarities(character)
        fits = apply_weights("few_shot_embedding_fit", {"similarity": similarities})
        costs = apply_weights("few_shot_embedding", {"embedding_cost": -similarities})
        log_probs, best = log_softmax(-costs), similarities.argmax()
        probabilities = np.exp(log_probs, dtype=float)
        label_probability = probabilities[self._classes == self._classes[best]].sum()
        if not is_combined or (
            label_probability > _CERTAIN_PROBABILITY and fits[best] > _CERTAIN_FIT
        ):
            return probabilities, fits
        shortlist = select_shortlist(log_probs, _COMBINED_SHORTLIST_SIZE)
        stroke_costs = self.compute_costs(character, shortlist)
        features: Features = {
            "embedding_cost": -similarities[shortlist],
            "structural_cost": stroke_costs,
        }
        fits[shortlist] += load_taught_score_model().compute_log_odds(stroke_costs)
        fits[shortlist] /= 2
        return rescore_shortlist(log_probs, shortlist, -apply_weights("few_shot", features)), fits

    def _select_best_of_each_label(
        self, indices: _Indices, scores: NDArray[np.float64]
    ) -> _Indices:
        """Return the position in `indices` of each label's best example, in descending order."""
        order = np.argsort(-scores, kind="stable")
        return order[np.sort(np.unique(self._classes[indices[order]], return_index=True)[1])]

    @cached_property
    def _embeddings(self) -> FloatArray:
        return self._cache.get_embeddings(self.examples)

    @cached_property
    def _descriptors(self) -> FloatArray:
        return np.array([*map(self._cache.get_descriptor, self.examples)])
