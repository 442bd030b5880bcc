"""Ranking the best faces of a shortlist by aligning their glyphs with the line's."""

from collections import Counter
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.glyphs.model import SIZE
from fontnet.glyphs.polygons import pack_shapes
from fontnet.identification.alignment import ERROR_FLOOR, Alignment, AlignmentTarget, fit_to_boxes
from fontnet.identification.calibration import load_weight_vector
from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.ranking import Candidate, Ranking
from fontnet.identification.shortlist import MISSING_COST, Shortlist
from fontnet.identification.spacing import fit_layout
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.ocr.text_line import TextLine

_MAX_FITTED_GLYPHS = 12
_FITTED_FACE_COUNT, _REFINED_FACE_COUNT = 48, 12
_FITTED_FACES_PER_FAMILY = 6
_COMPLETED_FAMILY_COUNT = 2
"""The best families get all their _FITTED_FACES_PER_FAMILY, because thumbnails judge the weight
of small text poorly."""
_GLYPH_WINNER_BONUS = 1.5
_ADVANCE_STEP_EMS = 0.004
_COARSE_SMOOTHING, _FINE_SMOOTHING = 1.1, 0.5
_PIXELS_PER_BATCH = 400_000
_OUTLIER_RATIO = 3.0
"""A glyph whose error is this multiple of its face's median is probably misread or an alternate."""
_CAP_HEIGHT_EMS = 0.7
_DEFORMATION_TOLERANCES = (0.015, 0.02, 0.02, 0.15)
"""For the features from TRACKING to INK_RATIO."""


class RankingFeature(IntEnum):
    """Those before SPACING are logarithms of errors in pixels; the rest are 0 for a perfect fit."""

    GLYPH_ERROR = 0
    INLIER_ERROR = 1
    WEIGHT_INVARIANT_ERROR = 2
    TYPESET_ERROR = 3
    SPACING = 4
    TRACKING = 5
    STRETCH = 6
    SLANT = 7
    INK_RATIO = 8
    READING_COST = 9


def rank_shortlist(
    index: ThumbnailIndex, line: TextLine, shortlist: Shortlist, count: int
) -> Ranking:
    """Return `line` with up to `count` candidates from `shortlist`."""
    raise_if_cancelled()
    # A glyph that no face matches is misread or badly segmented.
    best_costs = shortlist.glyph_costs.min(axis=1)
    reliabilities = np.exp(-(best_costs - np.median(best_costs) - 0.5).clip(0))
    rows = shortlist.sample.select_best(_MAX_FITTED_GLYPHS, reliabilities)
    sample = shortlist.sample.take_rows(rows)
    candidates = _list_candidates(index, shortlist, rows, max(_FITTED_FACE_COUNT, count))

    coarse, fine = (
        AlignmentTarget(sample, sigma) for sigma in (_COARSE_SMOOTHING, _FINE_SMOOTHING)
    )
    transforms = fit_to_boxes(sample.boxes, np.array([item.metrics for item in candidates]))
    alignment = _align_candidates(
        coarse, candidates, transforms, float(np.hypot(0.5, sample.min_blur_sigma))
    )
    best_rows = alignment.sort_faces()[:count]
    candidates = [candidates[row] for row in best_rows]
    alignment = _align_candidates(
        fine, candidates, alignment.transforms[best_rows], alignment.blur_sigmas[best_rows[0]]
    )
    best_rows = alignment.sort_faces()[:_REFINED_FACE_COUNT]
    blur_sigma = float(alignment.blur_sigmas[best_rows[0]])
    refined = _align_candidates(
        fine, [candidates[row] for row in best_rows], alignment.transforms[best_rows], blur_sigma
    )
    for values, refined_values in zip(alignment, refined, strict=True):
        values[best_rows] = refined_values
    candidates, scale = _score_candidates(index, sample, fine, candidates, alignment)
    height = line.height / line.scale
    return Ranking(
        line.text, line.polygon, height, sample.coverage, candidates, sample, blur_sigma, scale
    )


def _list_candidates(
    index: ThumbnailIndex, shortlist: Shortlist, rows: NDArray[np.intp], count: int
) -> list[Candidate]:
    """Return about `count` of the best faces, for the glyphs at `rows` of the shortlist's sample.

    Faces that draw and space those glyphs alike share a candidate.
    """
    costs = shortlist.compute_face_costs()
    order = np.argsort(costs, kind="stable")
    order = order[(shortlist.glyph_costs[rows] < MISSING_COST).any(axis=0)[order]]
    designs = shortlist.label_designs(order)
    # In a joined script few glyphs are cut cleanly, so the best face for any one glyph is fitted.
    is_winner = np.isin(designs, designs[shortlist.glyph_costs[:, order].argmin(axis=1)])
    priorities = np.argsort(costs[order] - _GLYPH_WINNER_BONUS * is_winner, kind="stable")
    order, designs = order[priorities], designs[priorities]
    face_rows, choices = shortlist.face_rows[order], shortlist.reading_indices[rows][:, order].T
    readings = [shortlist.sample.readings[row] for row in rows]
    options = [[*chars] for chars in readings]
    shape_indices, metrics = np.full(choices.shape, -1), np.ones((*choices.shape, 5), np.float32)
    for glyph, chars in enumerate(options):
        for choice, char in enumerate(chars):
            if table := shortlist.thumbnails.get(char):
                is_chosen = choices[:, glyph] == choice
                shape_indices[is_chosen, glyph] = table.shape_indices[face_rows[is_chosen]]
                metrics[is_chosen, glyph] = table.metrics[face_rows[is_chosen]]

    advances = np.round(metrics[..., 4] / _ADVANCE_STEP_EMS)
    keys = np.column_stack([designs, choices, advances])
    families = index.family_indices[face_rows].tolist()
    best_families = [*dict.fromkeys(families)][:_COMPLETED_FAMILY_COUNT]
    family_limit = _FITTED_FACES_PER_FAMILY if len(set(families)) >= count else count
    candidates, family_counts = dict[bytes, Candidate](), Counter[int]()
    for face, family in enumerate(families):
        if (key := keys[face].tobytes()) not in candidates:
            is_full = len(candidates) >= count and family not in best_families
            if is_full or family_counts[family] == family_limit:
                continue
            family_counts[family] += 1
            letters = "".join(map(list.__getitem__, options, choices[face].tolist(), strict=True))
            glyphs = [
                *zip(
                    map(shortlist.thumbnails.get, letters),
                    shape_indices[face].tolist(),
                    strict=True,
                )
            ]
            candidates[key] = Candidate(
                face_rows=[],
                letters=letters,
                shapes=[table.shapes.get_shape(shape) if table else b"" for table, shape in glyphs],
                thumbnails=[table.pixels[shape] for table, shape in glyphs if table and shape >= 0],
                metrics=metrics[face],
                reading_cost=sum(map(dict.__getitem__, readings, letters, strict=True)) / len(rows),
            )
        candidates[key].face_rows.append(int(face_rows[face]))
    return [*candidates.values()]


def _align_candidates(
    target: AlignmentTarget,
    candidates: list[Candidate],
    transforms: NDArray[np.float64],
    blur_sigma: float,
) -> Alignment:
    batch_size, batches = _PIXELS_PER_BATCH // (target.shape[0] * target.shape[1]) + 1, []
    for start in range(0, len(candidates), batch_size):
        batch = slice(start, start + batch_size)
        shapes = pack_shapes([shape for item in candidates[batch] for shape in item.shapes])
        batches.append(target.align_shapes(shapes, transforms[batch], blur_sigma))
    return Alignment(*map(np.concatenate, zip(*batches, strict=True)))


def _score_candidates(
    index: ThumbnailIndex,
    sample: GlyphSample,
    target: AlignmentTarget,
    candidates: list[Candidate],
    alignment: Alignment,
) -> tuple[list[Candidate], float]:
    """Return the candidates with their features, by ascending distance, and the distance scale."""
    kerning = np.zeros((len(candidates), len(sample) - 1), np.float32)
    for adjustments, candidate in zip(kerning, candidates, strict=True):
        table = index.source.read_kerning(index.face_ids[candidate.face_rows[0]])
        adjustments[:] = [table.get_adjustment(*pair) for pair in pairwise(candidate.letters)]
    errors = alignment.glyph_errors + ERROR_FLOOR
    inlier_weights = (
        np.minimum(_OUTLIER_RATIO * np.median(errors, axis=1)[:, None] / errors, 1) ** 2
    )
    metrics = np.array([candidate.metrics for candidate in candidates])
    layout = fit_layout(
        alignment.transforms, target.hessians, metrics, kerning, sample.is_adjacent, inlier_weights
    )
    deformations = np.transpose(
        [layout.tracking, layout.stretch, layout.slant, alignment.ink_ratios]
    )
    features = np.column_stack(
        [
            np.log(errors).mean(axis=1) / 2,
            np.log(np.average(errors, 1, inlier_weights * target.edge_energies)) / 2,
            np.log(alignment.weight_invariant_errors + ERROR_FLOOR).mean(axis=1) / 2,
            np.log(errors + layout.errors / target.edge_energies).mean(axis=1) / 2,
            layout.spacing,
            np.log1p((deformations / _DEFORMATION_TOLERANCES) ** 2) / 2,
            [candidate.reading_cost for candidate in candidates],
        ]
    )
    scale = SIZE / max(float(np.median(_CAP_HEIGHT_EMS * layout.em_size)), 1)
    distances = scale * combine_features(features)
    return [
        candidates[row]._replace(
            transforms=alignment.transforms[row],
            features=features[row],
            distance=float(distances[row]),
        )
        for row in np.argsort(distances, kind="stable")
    ], scale


def combine_features(features: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the distances in line pixels for `features`, whose last axis is a RankingFeature."""
    weights = load_weight_vector("line_ranking", RankingFeature)
    return np.exp(np.fmin(features @ weights / weights[: RankingFeature.SPACING].sum(), 9))
