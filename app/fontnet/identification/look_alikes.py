"""Ordering the look-alikes of a font that the collection lacks, with the style descriptor.

Pixels say which faces have a line's proportions and weight, but a serif and a sans can be equally
far from it. The nearest faces mostly agree on the style, so one that differs from them is demoted.
"""

import numpy as np

from fontnet.identification.ranking import Ranking
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.similarity.descriptors import describe_faces
from fontnet.similarity.distance import StyleMetric

_MIN_DESCRIBED_COUNT, _MAX_DESCRIBED_COUNT = 3, 12
_CONSENSUS_SCALE = 0.15
"""A face's vote on the style falls by a factor of e for each such step in log distance."""
_STYLE_WEIGHT = 0.3
"""The log distance that a unit of style distance from the consensus adds."""


def order_look_alikes(index: ThumbnailIndex, ranking: Ranking) -> Ranking:
    """Return `ranking` with the candidates after the first reordered by style too."""
    described = ranking.candidates[:_MAX_DESCRIBED_COUNT]
    if len(described) < _MIN_DESCRIBED_COUNT:
        return ranking
    face_ids = [index.face_ids[item.face_rows[0]] for item in described]
    descriptors = describe_faces(index.source, face_ids)
    if not descriptors.any(axis=1).all():  # A face has none of the described letters.
        return ranking
    style_distances = StyleMetric(descriptors).compute_rows(slice(None))
    distances = np.array([item.distance for item in described])
    votes = (distances[0] / distances) ** (1 / _CONSENSUS_SCALE)
    deviations = style_distances @ votes / votes.sum()
    factors = np.exp(_STYLE_WEIGHT * (deviations - deviations.min())).tolist()
    factors += [max(factors)] * (len(ranking.candidates) - len(factors))
    first, *others = ranking.candidates
    others = [
        item._replace(distance=item.distance * factor)
        for item, factor in zip(others, factors[1:], strict=True)
    ]
    return ranking._replace(candidates=[first, *sorted(others, key=lambda item: item.distance)])
