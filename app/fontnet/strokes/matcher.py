"""A set of templates with everything that is needed to match an image to them."""

from collections.abc import Sequence

import numpy as np

from fontnet.strokes.candidates import CandidateStrokes
from fontnet.strokes.geometry import IndexArray
from fontnet.strokes.image_batch import create_image_batch
from fontnet.strokes.match_features import MatchFeatures, compute_match_features
from fontnet.strokes.matching import Match, match_templates
from fontnet.strokes.mixtures import Mixtures
from fontnet.strokes.packed_templates import PackedTemplates, Refinement, pack_templates
from fontnet.strokes.templates import TemplateSet


class StrokeMatcher:
    """Matches the candidate strokes of images to `templates`. It is safe to share among threads."""

    def __init__(self, templates: TemplateSet, mixtures: Mixtures, refinement: Refinement) -> None:
        self.templates = templates
        self.packed = pack_templates(templates, mixtures, refinement)
        self.cost_tables = mixtures.build_cost_tables()

    def match_image(self, candidates: CandidateStrokes, template_indices: IndexArray) -> Match:
        images = create_image_batch([candidates], np.zeros(len(template_indices), np.intp))
        templates = self.packed.select_templates(template_indices)
        return match_templates(templates, images, self.cost_tables)

    def compute_features(
        self, candidates: CandidateStrokes, template_indices: IndexArray
    ) -> MatchFeatures:
        """Match each of `template_indices`. One call for many is faster than many calls."""
        return compute_match_features(self.match_image(candidates, template_indices))


def compute_pair_features(pairs: Sequence[tuple[StrokeMatcher, CandidateStrokes]]) -> MatchFeatures:
    """Match each of `pairs`, whose matchers have one template each.

    The first matcher's mixtures serve for all. EM on a few images hardly changes them.
    """
    templates = PackedTemplates.concatenate([matcher.packed for matcher, _ in pairs])
    images = {id(candidates): candidates for _, candidates in pairs}
    index_by_id = {key: index for index, key in enumerate(images)}
    indices = np.array([index_by_id[id(candidates)] for _, candidates in pairs])
    batch = create_image_batch([*images.values()], indices)
    return compute_match_features(match_templates(templates, batch, pairs[0][0].cost_tables))
