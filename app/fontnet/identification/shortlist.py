"""The coarse stage: a cascade of thumbnail comparisons that leaves a few hundred faces.

A few glyphs are compared with every face, and the rest with the faces that did best on those. A
glyph may have several readings. Each face takes those that suit it, so the text and the font are
decided together.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.thumbnail_distance import GlyphQuery, prepare_queries
from fontnet.identification.thumbnail_index import ThumbnailIndex, Thumbnails
from fontnet.models.runtime import FloatArray, find_top_indices

type FaceRows = NDArray[np.intp]
"""Rows of the thumbnail index."""

MISSING_COST = 2.0
"""The cost of a glyph that a face lacks, which is about that of a different character."""
_MAX_GLYPHS = 28
_PROBE_COUNT = 5
"""The number of glyphs that are compared with every face."""
_SHORTLIST_DESIGN_COUNT, _MAX_SHORTLIST_SIZE = 192, 800
_SAME_DESIGN_TOLERANCE = 0.02
_FACES_PER_PROBE_PAIR = 16
"""These keep the faces of a line that changes font."""
_EXPANDED_FAMILY_FACES = 8
"""The families of this many of the best faces are shortlisted with all their styles."""
_MAX_EXPANDED_FACES = 160
_SUFFICIENT_GLYPH_COUNT = 8
"""A line with this many glyphs of built characters needs no font file."""
_MAX_UNBUILT_CHARS = 6
_MAX_UNBUILT_FACES = 32
"""The number of font files that are read for the characters that were not built."""
_MAX_UNRANKED_FACES = 160
"""Likewise, when no built character can rank the faces first."""
_HOMOGLYPHS = {
    **dict(zip("АВЕКМНОРСТХаеорсух", "ABEKMHOPCTXaeopcyx", strict=True)),  # noqa: RUF001
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo", strict=True)),  # noqa: RUF001
}
"""Cyrillic and Greek letters that nearly all fonts draw as they draw a Latin one."""

_ERROR_FLOOR = 0.008
"""The tangent distance that even the right face has."""
_READING_WEIGHT = 0.12
_HEIGHT_WEIGHT = 0.4
_HEIGHT_TOLERANCE = 0.06
_OUTLIER_FRACTION, _OUTLIER_WEIGHT = 0.2, 0.3


class Shortlist(NamedTuple):
    """The comparison of N glyphs with C faces."""

    sample: GlyphSample
    thumbnails: Mapping[str, Thumbnails]
    face_rows: NDArray[np.intp]
    """(C,) Rows of the thumbnail index."""
    glyph_costs: FloatArray
    """(N, C) About the logarithm of the tangent distance."""
    reading_indices: NDArray[np.intp]
    """(N, C) Which of each glyph's readings the face took."""

    def compute_face_costs(self) -> FloatArray:
        """Return each face's mean cost, in which its worst glyphs count for little."""
        best_costs = self.glyph_costs.min(axis=1, keepdims=True)
        weights = np.ones(len(best_costs), np.float32)
        weights[len(weights) - round(_OUTLIER_FRACTION * len(weights)) :] = _OUTLIER_WEIGHT
        excesses = np.sort(self.glyph_costs - best_costs, axis=0)
        return np.asarray(weights @ excesses / weights.sum() + best_costs.mean(), np.float32)

    def label_designs(self, columns: NDArray[np.intp]) -> NDArray[np.intp]:
        """Label the faces at `columns`, which are sorted by cost, from 0. Successive faces with
        nearly the same cost for every glyph get the same label."""
        changes = abs(np.diff(self.glyph_costs[:, columns], axis=1)).max(axis=0)
        return np.cumsum([False, *(changes > _SAME_DESIGN_TOLERANCE)])[: len(columns)]


def find_shortlist(
    index: ThumbnailIndex, sample: GlyphSample, readable_rows: FaceRows | None
) -> Shortlist | None:
    """Return the faces worth fitting to `sample`, or None if no face has any of its characters.

    If none of them was built, only the font files of `readable_rows` are read; by default those of
    the first _MAX_UNRANKED_FACES that cover them.
    """
    built_chars = index.source.built_chars
    sample = sample.take_rows(sample.select_spread(_MAX_GLYPHS))
    queries = prepare_queries(sample)
    chars = sample.chars.tolist()
    built_forms = {
        char: built_form
        for readings in sample.readings
        for char in readings
        if (built_form := char if char in built_chars else _HOMOGLYPHS.get(char, char))
        in built_chars
    }
    loaded = index.load_thumbnails(built_forms.values())
    thumbnails = {char: loaded[built_form] for char, built_form in built_forms.items()}
    unbuilt = "".join(dict.fromkeys(char for char in chars if char not in thumbnails))
    unbuilt = unbuilt[:_MAX_UNBUILT_CHARS]

    def compare_rows(rows: NDArray[np.intp], face_rows: NDArray[np.intp]) -> Shortlist:
        return compare_faces(
            sample.take_rows(rows), [queries[row] for row in rows], thumbnails, face_rows
        )

    def find_comparable_rows() -> NDArray[np.intp]:
        present = {char for char, table in thumbnails.items() if table.shape_indices.max() >= 0}
        return np.flatnonzero([not present.isdisjoint(readings) for readings in sample.readings])

    if len(built_rows := find_comparable_rows()):
        probe_rows = built_rows[sample.take_rows(built_rows).select_spread(_PROBE_COUNT)]
        face_rows = _select_faces(index, compare_rows(probe_rows, np.arange(len(index.faces))))
        shortlist = compare_rows(built_rows, face_rows)
        if len(built_rows) >= _SUFFICIENT_GLYPH_COUNT:
            return shortlist
        face_rows = face_rows[np.argsort(shortlist.compute_face_costs(), kind="stable")]
        face_rows = _keep_covering(index, face_rows, unbuilt)[:_MAX_UNBUILT_FACES]
        if not (unbuilt and len(face_rows)):
            return shortlist
    else:
        shortlist = None
        face_rows = _interleave_families(index) if readable_rows is None else readable_rows
        face_rows = _keep_covering(index, face_rows, unbuilt)[:_MAX_UNRANKED_FACES]
    thumbnails |= index.read_thumbnails(unbuilt, face_rows)
    rows = find_comparable_rows()
    return compare_rows(rows, face_rows) if len(rows) > len(built_rows) else shortlist


def compare_faces(
    sample: GlyphSample,
    queries: Sequence[GlyphQuery],
    thumbnails: Mapping[str, Thumbnails],
    face_rows: NDArray[np.intp],
) -> Shortlist:
    """Compare each glyph of `sample`, given as `queries`, with the faces at `face_rows`."""
    shape = len(sample), max(map(len, sample.readings)), len(face_rows)
    distances, heights = np.full(shape, np.inf, np.float32), np.ones(shape, np.float32)
    reading_costs = np.zeros((*shape[:2], 1), np.float32)
    for row, (query, readings) in enumerate(zip(queries, sample.readings, strict=True)):
        for column, (char, reading_cost) in enumerate(readings.items()):
            if (table := thumbnails.get(char)) and len(table.pixels):
                shapes = table.shape_indices[face_rows]
                distances[row, column] = query.compute_distances(table, shapes)
                distances[row, column, shapes < 0] = np.inf
                heights[row, column] = (table.metrics[:, 3] - table.metrics[:, 1])[face_rows]
                reading_costs[row, column] = _READING_WEIGHT * reading_cost
    costs = np.log(_ERROR_FLOOR + distances) + reading_costs
    # Thumbnails all have one size, so heights are scored separately. The em may grow along x.
    boxes = sample.boxes
    log_ems = np.log((boxes[:, 3] - boxes[:, 1])[:, None, None] / heights.clip(0.01))
    best_ems = np.take_along_axis(log_ems, costs.argmin(axis=1)[:, None], 1)[:, 0]
    x = boxes[:, :1] - boxes[:, :1].mean()
    plausible = find_top_indices(-costs.min(axis=1).clip(None, MISSING_COST).sum(axis=0), 64)
    trend = x * np.median(x.T @ best_ems[:, plausible]) / (x.T @ x + 1e-6) * (len(boxes) > 3)
    medians = np.sort(best_ems - trend, axis=0)[[(len(boxes) - 1) // 2, len(boxes) // 2]].mean(0)
    costs += _HEIGHT_WEIGHT * np.log1p(
        ((log_ems - (medians + trend)[:, None]) / _HEIGHT_TOLERANCE) ** 2
    )
    best_costs = costs.min(axis=1)
    glyph_costs = np.where(
        np.isinf(best_costs), MISSING_COST, best_costs.clip(None, MISSING_COST - 0.1)
    )
    return Shortlist(sample, thumbnails, face_rows, glyph_costs, costs.argmin(axis=1))


def _select_faces(index: ThumbnailIndex, probes: Shortlist) -> NDArray[np.intp]:
    """Return the rows of the faces that did best on `probes`, which cover all faces."""
    scores = -probes.compute_face_costs()
    best = find_top_indices(scores, _MAX_SHORTLIST_SIZE)
    # Hundreds of families can share one Latin alphabet, which must not fill the shortlist.
    best = best[probes.label_designs(best) < _SHORTLIST_DESIGN_COUNT]
    families = index.family_indices[best[:_EXPANDED_FAMILY_FACES]]
    siblings = np.flatnonzero(np.isin(index.family_indices, families))
    selections = [best, siblings[find_top_indices(scores[siblings], _MAX_EXPANDED_FACES)]]
    for first, second in pairwise(probes.glyph_costs):
        selections.append(find_top_indices(-first - second, _FACES_PER_PROBE_PAIR))
    return np.unique(np.concatenate(selections))


def _keep_covering(index: ThumbnailIndex, rows: NDArray[np.intp], chars: str) -> NDArray[np.intp]:
    """Return those of `rows` whose font files may have at least half of `chars`."""
    if not (chars and len(rows)):
        return rows
    coverages = (index.faces[row].coverage for row in rows)
    return rows[
        [
            coverage is None or 2 * len(coverage.find_missing(chars)) <= len(chars)
            for coverage in coverages
        ]
    ]


def _interleave_families(index: ThumbnailIndex) -> NDArray[np.intp]:
    """Return all rows: each family's most regular face first, then each one's second, and so on."""
    irregularities = [
        abs((face.traits.weight or 400) - 400) + 50 * abs(face.traits.slant or 0)
        for face in index.faces
    ]
    order = np.lexsort((np.array(irregularities), index.family_indices))
    families = index.family_indices[order]
    ranks = np.arange(len(order)) - np.searchsorted(families, families)
    return order[np.argsort(ranks, kind="stable")]
