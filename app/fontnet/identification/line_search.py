"""Ranking a collection's faces for one line: its parts, its readings and the forms of its ink."""

import re
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.identification.colour_layers import extract_silhouette, separate_colour_layers
from fontnet.identification.fine_ranking import rank_shortlist
from fontnet.identification.glyph_sample import GlyphSample, sample_glyphs
from fontnet.identification.proofreading import proofread_line
from fontnet.identification.ranking import Ranking, compute_log_odds
from fontnet.identification.shortlist import FaceRows, Shortlist, compare_faces, find_shortlist
from fontnet.identification.splitting import find_split_positions
from fontnet.identification.thumbnail_distance import prepare_queries
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.identification.typeset_search import find_typeset_matches
from fontnet.imaging.text_effects import remove_text_effects
from fontnet.ocr.given_text import align_text
from fontnet.ocr.segmentation import find_isolated_boxes
from fontnet.ocr.text_line import TextLine

_POOR_LOG_ODDS = -5.0
_MIN_RETRY_HEIGHT = 20
"""A line of at least this height in pixels, matched with lower log odds, is searched again."""
_MIN_SEGMENTATION_QUALITY = 0.75
_RETAINED_FACE_COUNT = 10
_EFFECTS_GLYPH_COUNT = 4
_MIN_EFFECTS_GAIN = 0.3
_RETRY_DISTANCE_RATIO = 0.9
"""The result of a slower search is used if it matches at this fraction of the distance."""


class LineSearch(NamedTuple):
    """The settings with which lines are ranked."""

    thumbnail_index: ThumbnailIndex
    candidate_count: int
    readable_rows: FaceRows | None = None
    """See `find_shortlist`."""
    retries_poor_matches: bool = True

    def rank_segments(self, line: TextLine) -> list[Ranking]:
        """Split `line` where its font changes, and rank each part."""
        shortlist = self._find_shortlist(sample_glyphs(line))
        word_starts = np.cumsum([0, *map(len, line.text.split())])
        if not (shortlist and (splits := find_split_positions(shortlist, word_starts))):
            return [self._rank_with_retries(line, shortlist)]
        bounds = pairwise([0, *splits, len(line.letters)])
        return [self.rank_line(line.slice_letters(start, stop)) for start, stop in bounds]

    def rank_line(self, line: TextLine) -> Ranking:
        """Rank the whole of `line`."""
        return self._rank_with_retries(line, self._find_shortlist(sample_glyphs(line)))

    def rank_with_text(self, line: TextLine, text: str) -> Ranking:
        """Rank `line`, which is known to say `text` or to contain it.

        The line's own reading competes with `text`, so a correct `text` cannot worsen the match.
        """
        pattern = re.escape(letters := text.replace(" ", ""))
        if len(letters) < len(line.letters) and (part := re.search(pattern, line.letters, re.I)):
            line = line.slice_letters(*part.span())
        rankings = self.rank_segments(line)
        score = partial(compute_log_odds, self.thumbnail_index)
        if line.text != text and max(map(score, rankings)) <= 0:
            rankings.insert(0, self.rank_line(align_text(line, text)))
        best = max(rankings, key=score)
        return best._replace(polygon=line.polygon)

    def _find_shortlist(self, sample: GlyphSample) -> Shortlist | None:
        raise_if_cancelled()
        return find_shortlist(self.thumbnail_index, sample, self.readable_rows)

    def _rank_with_retries(self, line: TextLine, shortlist: Shortlist | None) -> Ranking:
        """Rank `shortlist`. If that matches poorly, try the slower searches too."""
        if not shortlist:
            return Ranking(line.text, line.polygon, line.height / line.scale, line.coverage, [])
        ranking = rank_shortlist(self.thumbnail_index, line, shortlist, self.candidate_count)
        for search in (self._rank_typeset, self._rank_without_effects, self._rank_silhouette):
            is_matched = compute_log_odds(self.thumbnail_index, ranking) > _POOR_LOG_ODDS
            if is_matched or not self.retries_poor_matches or ranking.height < _MIN_RETRY_HEIGHT:
                break
            other = search(line, ranking)
            if other and other.best_distance < _RETRY_DISTANCE_RATIO * ranking.best_distance:
                ranking = other
        if ranking.coverage.shape != line.coverage.shape:  # One word was ranked.
            return ranking
        return ranking._replace(text=proofread_line(self.thumbnail_index, line, ranking))

    def _rank_typeset(self, line: TextLine, ranking: Ranking) -> Ranking | None:
        """Rank the faces that typeset a whole word best, together with the best of `ranking`."""
        index = self.thumbnail_index
        isolated_fraction = find_isolated_boxes(line.coverage, line.boxes).mean()
        if min(float(isolated_fraction), float(line.confidences.min())) > _MIN_SEGMENTATION_QUALITY:
            return None  # The glyphs were cut apart reliably.
        if not (matches := find_typeset_matches(index, line)):
            return None
        known_rows = [item.face_rows[0] for item in ranking.candidates[:_RETAINED_FACE_COUNT]]
        rows = np.unique([*matches.face_rows, *known_rows])
        sample = sample_glyphs(matches.word)
        thumbnails = index.load_thumbnails(matches.word.letters)
        shortlist = compare_faces(sample, prepare_queries(sample), thumbnails, rows)
        other = rank_shortlist(index, matches.word, shortlist, self.candidate_count)
        # The same face fits one word more closely than it fits the line, which proves nothing.
        if not other.candidates or other.candidates[0].face_rows[0] in known_rows[:1]:
            return None
        return other._replace(text=line.text, polygon=line.polygon)

    def _rank_without_effects(self, line: TextLine, ranking: Ranking) -> Ranking | None:
        """Rank on the ink without its shadow, outline or cuts, if that looks more like a font."""
        inks = chain(remove_text_effects(line.values, line.coverage), separate_colour_layers(line))
        if not ((samples := [sample_glyphs(line, ink) for ink in inks]) and ranking.sample):
            return None
        costs = [*map(self._estimate_cost, samples)]
        if min(costs) > self._estimate_cost(ranking.sample) - _MIN_EFFECTS_GAIN:
            return None
        return self._rank_sample(line, samples[np.argmin(costs)])

    def _rank_silhouette(self, line: TextLine, ranking: Ranking) -> Ranking | None:
        silhouette = extract_silhouette(line)
        return (
            None if silhouette is None else self._rank_sample(line, sample_glyphs(line, silhouette))
        )

    def _rank_sample(self, line: TextLine, sample: GlyphSample) -> Ranking | None:
        shortlist = self._find_shortlist(sample)
        return shortlist and rank_shortlist(
            self.thumbnail_index, line, shortlist, self.candidate_count
        )

    def _estimate_cost(self, sample: GlyphSample) -> float:
        """Return the best face's coarse cost on a few glyphs of `sample`."""
        shortlist = self._find_shortlist(
            sample.take_rows(sample.select_spread(_EFFECTS_GLYPH_COUNT))
        )
        return float(shortlist.compute_face_costs().min()) if shortlist else np.inf
