"""Grouping the lines that are set in one face, and pooling their evidence.

A line's score for a face is the logarithm of its distance. An image seldom uses many fonts, so a
family that other lines identify gets a bonus, and a line joins a group if one face serves both
at little loss. The lines of a group are ranked by the weighted mean of their scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.identification.ranking import Ranking, compute_confidence, compute_log_odds
from fontnet.identification.thumbnail_index import ThumbnailIndex

_FAMILY_BONUS = 0.15
_ORIGINALITY_BONUS = 0.06
_MAX_SMALL_HEIGHT = 16
"""Lower text, in pixels, cannot tell a font from its derivatives, so the bonus is doubled."""
_MAX_JOIN_LOSS = 0.1
_UNRANKED_PENALTY = 0.3
"""A face that is not among a line's candidates scores this much worse than the last of them."""
_FULL_GLYPH_COUNT = 8
"""A line of this many glyphs has the weight 1."""


class GroupedLine(NamedTuple):
    ranking: Ranking
    """With its candidates in the group's order."""
    group: int
    log_odds: float
    """See `compute_log_odds`."""


@dataclass
class _Group:
    score_sums: NDArray[np.float64]
    """(F,) The weighted sum of its lines' scores."""
    weight: float
    published_row: int | None = None
    """The face that its lines were given, which later lines cannot change."""

    def compute_join_loss(self, other: _Group) -> float:
        sums = self.score_sums + other.score_sums
        if self.published_row is not None and sums.argmin() != self.published_row:
            return np.inf
        return float(sums.min() - self.score_sums.min() - other.score_sums.min())


class LineGrouper:
    """Groups an image's lines, one batch at a time."""

    def __init__(self, index: ThumbnailIndex) -> None:
        self._index = index
        self._groups: list[_Group] = []
        self._family_support = np.zeros(index.family_indices.max(initial=0) + 1)
        """The sum, over the lines so far, of the confidence that the family is the line's."""

    def add_lines(self, rankings: Sequence[Ranking]) -> list[GroupedLine]:
        """Return `rankings` in the same order, pooled with each other and with earlier lines."""
        log_odds = [compute_log_odds(self._index, ranking) for ranking in rankings]
        supports = [*map(self._compute_support, rankings, log_odds, strict=True)]
        self._family_support += sum(supports)
        groups = [0] * len(rankings)
        for line in np.argsort(np.negative(log_odds), kind="stable"):
            bonuses = _FAMILY_BONUS * (self._family_support - supports[line]).clip(0, 1)
            bonuses = bonuses[self._index.family_indices] + self._compute_priors(rankings[line])
            groups[line] = self._assign_group(rankings[line], bonuses)
        return [*map(self._publish_line, rankings, groups, strict=True)]

    def _compute_priors(self, ranking: Ranking) -> NDArray[np.float64]:
        """Return each face's bonus for originality. A lone letter keeps its exact distances."""
        factor = (1 + (ranking.height < _MAX_SMALL_HEIGHT)) if ranking.sample else 0
        return np.asarray(factor * _ORIGINALITY_BONUS * self._index.originality)

    def _compute_support(self, ranking: Ranking, log_odds: float) -> NDArray[np.float64]:
        support = np.zeros_like(self._family_support)
        if ranking.candidates:
            factors = np.exp(-self._compute_priors(ranking))
            best = min(
                ranking.candidates, key=lambda item: item.distance * factors[item.face_rows].min()
            )
            families = self._index.family_indices[best.face_rows]
            support[families] = compute_confidence(log_odds)
        return support

    def _assign_group(self, ranking: Ranking, bonuses: NDArray[np.float64]) -> int:
        """Add a line to the best group or to a new one, and return the group's index."""
        scores = np.zeros(len(bonuses))
        if ranking.candidates:
            log_distances = np.log([item.distance + 1e-9 for item in ranking.candidates])
            scores[:] = log_distances[-1] + _UNRANKED_PENALTY + _FAMILY_BONUS
            for candidate, score in zip(ranking.candidates, log_distances, strict=True):
                scores[candidate.face_rows] = score - bonuses[candidate.face_rows]
        weight = (ranking.glyph_count / _FULL_GLYPH_COUNT) ** 0.5
        line = _Group(weight * scores, weight if ranking.candidates else 0)
        losses = [
            group.compute_join_loss(line) if group.weight and line.weight else np.inf
            for group in self._groups
        ]
        if min(losses, default=np.inf) >= _MAX_JOIN_LOSS:
            self._groups.append(line)
            return len(self._groups) - 1
        group = self._groups[best := int(np.argmin(losses))]
        group.score_sums += line.score_sums
        group.weight += line.weight
        return best

    def _publish_line(self, ranking: Ranking, group_index: int) -> GroupedLine:
        if not ranking.candidates:
            return GroupedLine(ranking, group_index, -np.inf)
        group = self._groups[group_index]
        group.published_row = int(group.score_sums.argmin())
        scores = (group.score_sums / group.weight).tolist()
        pooled = [
            item._replace(face_rows=sorted(item.face_rows, key=lambda row: (scores[row], row)))
            for item in ranking.candidates
        ]
        pooled.sort(key=lambda item: (scores[item.face_rows[0]], item.face_rows[0]))
        # The first match keeps its own distance; the rest get the group's ratios to it.
        best_distance, best_score = pooled[0].distance, scores[pooled[0].face_rows[0]]
        if best_distance > 0:
            pooled = [
                item._replace(
                    distance=best_distance * np.exp(scores[item.face_rows[0]] - best_score)
                )
                for item in pooled
            ]
        ranking = ranking._replace(candidates=pooled)
        return GroupedLine(ranking, group_index, compute_log_odds(self._index, ranking))
