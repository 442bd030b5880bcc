"""Reading and ranking the lines of an image, the primary line first.

Regions are read in order of prominence until one of them matches a font well, so the primary line
is ready before the rest have been read.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, pairwise, starmap

import numpy as np

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import NotFoundError
from fontnet.core.executors import map_in_threads
from fontnet.core.limits import MAX_IMAGE_LINES
from fontnet.identification.grouping import GroupedLine, LineGrouper
from fontnet.identification.line_search import LineSearch
from fontnet.identification.lone_letter import are_words, find_clear_letter, find_lone_letter
from fontnet.identification.ranking import Ranking, compute_confidence, compute_log_odds
from fontnet.identification.results import NoTextError
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.ocr.engine import OcrEngine
from fontnet.ocr.given_text import assume_text
from fontnet.ocr.lines import find_regions, read_region
from fontnet.ocr.protocols import RgbImage
from fontnet.ocr.text_line import TextLine
lazy from fontnet.identification.glyph_search import rank_letter

NO_TEXT = "no text was found in the image"
_FIRST_BATCH_STOPS, _BATCH_SIZE = (2, 4), 6
"""Batches start small, so that the primary line is ready early."""
_MAX_WORK, _WORK_PER_LINE = 2400, 20
"""Reading and matching a region costs about its aspect ratio plus _WORK_PER_LINE."""
_RETRIED_REGION_COUNT = 6
"""Only this many of the most prominent regions get the slower searches."""
_READABLE_FACES = 6
"""Reading font files is slow, so later lines read only this many matches of each first line."""
_MIN_AGREEMENT, _MAX_ASSUMED_REGIONS = 0.5, 3
_MAX_LETTER_PARTS = 4
"""An image with this many lines is not one character."""
_MIN_CROP_FILL, _MIN_CHAR_CONFIDENCE, _SPURIOUS_LOG_ODDS = 0.35, 0.97, -6.0
_MAX_PRIMARY_LINES = 10
"""The primary line is among about this many of the most prominent."""
_PROMINENT_GLYPH_COUNT = 8
"""A line's prominence grows with its length up to this."""
_RUNNER_UP_COUNT = 4
"""A popular font has derivatives that fit nearly as well, but is far ahead of the rest."""
_CONFIDENCE_EXPONENT, _CONFIDENCE_FLOOR = 3.0, 0.2
"""The primary line maximizes prominence × (floor + confidence of its match) ^ exponent."""


class ImageSearch:
    """The search for the fonts of one image."""

    def __init__(
        self, index: ThumbnailIndex, engine: OcrEngine, pixels: RgbImage, count: int
    ) -> None:
        """`count` is the number of candidates to rank for each line."""
        self._index, self._engine, self._pixels = index, engine, pixels
        self._search = LineSearch(index, count)
        regions = find_regions(engine, pixels)[:MAX_IMAGE_LINES]
        work = np.cumsum([_WORK_PER_LINE + item.length / max(item.height, 1) for item in regions])
        self._regions = regions[: 1 + np.count_nonzero(work[1:] <= _MAX_WORK)]
        self._lines: dict[int, TextLine | None] = {}

    def rank_lines(self, text: str) -> Iterator[GroupedLine]:
        """Yield the primary line, then the rest. `text`, unless "", is the primary one's."""
        grouper = LineGrouper(self._index)
        if lone_letter := self._rank_lone_letter(text):
            yield from grouper.add_lines([lone_letter])
            return
        given, rankings = None, []
        if text:
            given, given_ranking = self._rank_given_text(text)
            rankings.append(given_ranking)
        batches = self._rank_batches(given)
        for batch_rankings in batches:
            rankings += batch_rankings
            log_odds = [compute_log_odds(self._index, item) for item in rankings if item.candidates]
            if max(log_odds, default=0) > 0 or len(log_odds) >= _MAX_PRIMARY_LINES:
                break
        if not rankings:
            raise NoTextError(NO_TEXT)
        lines = grouper.add_lines(rankings)
        primary = (
            0
            if text
            else int(np.argmax([_score_primary(self._index, line.ranking) for line in lines]))
        )
        require_candidates(lines[primary].ranking)
        remaining = map(grouper.add_lines, batches)
        group_indices: dict[int, int] = {}
        for line in chain([lines.pop(primary)], lines, chain.from_iterable(remaining)):
            yield line._replace(group=group_indices.setdefault(line.group, len(group_indices)))

    def _batch_regions(self) -> Iterator[range]:
        count = len(self._regions)
        stops = {*_FIRST_BATCH_STOPS, *range(_FIRST_BATCH_STOPS[-1], count, _BATCH_SIZE)}
        return starmap(range, pairwise([0, *sorted(stop for stop in stops if stop < count), count]))

    def _read_line(self, region: int) -> TextLine | None:
        if region not in self._lines:
            raise_if_cancelled()
            self._lines[region] = read_region(self._engine, self._pixels, self._regions[region])
        return self._lines[region]

    def _rank_batches(self, skipped_region: int | None) -> Iterator[list[Ranking]]:
        """Yield the rankings of each batch of regions."""
        search = self._search

        def rank_region(region: int) -> list[Ranking]:
            line = None if region == skipped_region else self._read_line(region)
            line_search = search._replace(retries_poor_matches=region < _RETRIED_REGION_COUNT)
            rankings = line_search.rank_segments(line) if line else []
            return [] if line and self._is_spurious(line, rankings) else rankings

        for batch in self._batch_regions():
            rankings = [*chain.from_iterable(map_in_threads(rank_region, batch))]
            if rankings and search.readable_rows is None:
                best = chain.from_iterable(item.candidates[:_READABLE_FACES] for item in rankings)
                rows = np.unique(np.array([item.face_rows[0] for item in best], np.intp))
                search = search._replace(readable_rows=rows)
            yield rankings

    def _is_spurious(self, line: TextLine, rankings: list[Ranking]) -> bool:
        """Return whether `line` is a low-confidence reading of ornament, which no face fits."""
        is_crop = line.height / line.scale > _MIN_CROP_FILL * len(self._pixels)
        is_read = are_words([line]) or line.confidences.min() > _MIN_CHAR_CONFIDENCE
        log_odds = max(compute_log_odds(self._index, ranking) for ranking in rankings)
        return not (is_crop or is_read) and log_odds < _SPURIOUS_LOG_ODDS

    def _rank_lone_letter(self, text: str) -> Ranking | None:
        """Rank the image as one character, if that is what it holds."""
        if len(text) > 1:
            return None
        letter = find_clear_letter(self._pixels, self._regions)
        if not letter:
            lines: list[TextLine] = []
            for batch in self._batch_regions():
                lines += filter(None, map_in_threads(self._read_line, batch))
                if len(lines) >= _MAX_LETTER_PARTS or are_words(lines):
                    break
            letter = find_lone_letter(self._pixels, lines, self._index.source.built_chars, text)
        return (
            rank_letter(self._index, letter, text, self._search.candidate_count) if letter else None
        )

    def _rank_given_text(self, text: str) -> tuple[int, Ranking]:
        """Return the region that says `text`, and its ranking.

        That is the one whose reading agrees best. If none agrees well, the most prominent regions
        that cannot be read compete with it.
        """
        agreements = dict[int, float]()
        for batch in self._batch_regions():
            for region, line in zip(batch, map_in_threads(self._read_line, batch), strict=True):
                if line:
                    agreements[region] = _compute_agreement(line.text, text)
            if 1 in agreements.values():
                break
        rankings = dict[int, Ranking]()
        best = max(agreements, key=agreements.__getitem__, default=-1)
        if line := self._lines.get(best):
            rankings[best] = self._search.rank_with_text(line, text)
        if agreements.get(best, 0) < _MIN_AGREEMENT:
            unread = [region for region in sorted(self._lines) if not self._lines[region]]
            for region in unread[:_MAX_ASSUMED_REGIONS]:
                if line := assume_text(self._pixels, self._regions[region], text):
                    rankings[region] = self._search.rank_line(line)
        if not rankings:
            raise NoTextError(NO_TEXT)
        return max(rankings.items(), key=lambda item: compute_log_odds(self._index, item[1]))


def require_candidates(ranking: Ranking) -> None:
    if not ranking.candidates:
        raise NotFoundError(f"no face in the collection has the characters of {ranking.text!r}")


def _compute_agreement(reading: str, text: str) -> float:
    """Return a similarity from 0 to 1, which is high if `reading` is `text` or contains it."""
    reading, text = (string.replace(" ", "").casefold() for string in (reading, text))
    matcher = SequenceMatcher(None, reading, text, autojunk=False)
    return (matcher.ratio() + matcher.find_longest_match().size / len(text)) / 2


def _score_primary(index: ThumbnailIndex, ranking: Ranking) -> float:
    prominence = ranking.height * min(ranking.glyph_count, _PROMINENT_GLYPH_COUNT) ** 0.5
    confidence = _CONFIDENCE_FLOOR + compute_confidence(
        compute_log_odds(index, ranking, _RUNNER_UP_COUNT)
    )
    return float(prominence * confidence**_CONFIDENCE_EXPONENT) if ranking.candidates else 0.0
