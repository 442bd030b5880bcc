"""Refining the mixtures and templates from labelled images, by supervised EM (4.3).

The E step matches each image to its own template and divides each quantity among the Gaussians.
The M step updates each stroke's mean, its scale and its probabilities of being missing and of
following a ligature, then the mixtures. Every estimate has a conjugate prior at its initial value,
so that one outlying image cannot ruin a template.
"""

from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.candidates import CandidateStrokes
from fontnet.strokes.geometry import FloatArray, IndexArray, expand_ranges
from fontnet.strokes.image_batch import create_image_batch
from fontnet.strokes.matching import match_templates
from fontnet.strokes.mixtures import STROKE_QUANTITIES, Mixtures, Quantity
from fontnet.strokes.packed_templates import (
    PRIOR_LIGATURE_PROBABILITY,
    PRIOR_MISS_PROBABILITY,
    Refinement,
    pack_templates,
)
from fontnet.strokes.templates import TemplateSet

# The strength of each prior, in samples.
_SHIFT_PRIOR = 2.0
_SCALE_PRIOR = 10.0
_PROBABILITY_PRIOR = 12.0
_MIXTURE_PRIOR = 200.0

_BATCH_SIZE = 32


class EmResult(NamedTuple):
    mixtures: Mixtures
    refinement: Refinement
    log_likelihood: float
    """The mean over the matched strokes, before the step."""


def run_em_step(
    templates: TemplateSet,
    mixtures: Mixtures,
    refinement: Refinement,
    samples: Iterable[tuple[int, CandidateStrokes]],
) -> EmResult:
    """Each of `samples` is a template index and the candidates of an image of that template."""
    packed, cost_tables = (
        pack_templates(templates, mixtures, refinement),
        mixtures.build_cost_tables(),
    )
    indices, matches = list[int](), []
    for chunk in batched(samples, _BATCH_SIZE, strict=False):
        chunk_indices, images = zip(*chunk, strict=True)
        indices += chunk_indices
        batch = create_image_batch(images, np.arange(len(images)))
        matches.append(
            match_templates(packed.select_templates(np.array(chunk_indices)), batch, cost_tables)
        )
    strokes = expand_ranges(packed.ranges[indices])
    is_found = np.concatenate([match.assignment.is_found for match in matches])
    is_joined = np.concatenate([match.usage.is_joined for match in matches])
    groups, group_count = packed.tie_groups[strokes], len(refinement.shifts)
    miss_probabilities = _estimate_probabilities(
        groups, ~is_found, PRIOR_MISS_PROBABILITY, group_count
    )
    ligature_probabilities = _estimate_probabilities(
        groups, is_joined, PRIOR_LIGATURE_PROBABILITY, group_count
    )

    strokes, groups = strokes[is_found], groups[is_found]
    quantities = np.hstack([match.fit.quantities for match in matches])[:, is_found]
    mixtures, precisions, log_densities = _update_mixtures(mixtures, quantities)
    log_likelihood = (
        log_densities[STROKE_QUANTITIES] + np.log(packed.inverse_scales[:, strokes])
    ).sum()

    # Each standardized square has an expected value of 1 if its scale is right.
    squares, regressors = (
        (precisions * quantities**2)[STROKE_QUANTITIES],
        packed.scale_regressors[:, strokes],
    )
    hessian = 2 * (regressors @ regressors.T + _MIXTURE_PRIOR * np.eye(len(regressors)))
    exponent_step = np.linalg.solve(hessian, regressors @ (squares - 1).T)
    squares /= np.exp(2 * exponent_step.T @ regressors)
    square_sums = np.zeros_like(refinement.scales)
    np.add.at(square_sums, groups, squares.T * refinement.scales[groups] ** 2)
    counts = np.bincount(groups, minlength=group_count)[:, None]
    scales = np.sqrt((square_sums + _SCALE_PRIOR) / (counts + _SCALE_PRIOR))

    # A stroke that is an outlier in any quantity has little weight in the mean.
    weights = (precisions * mixtures.deviations[:, :1] ** 2)[STROKE_QUANTITIES].min(axis=0)
    residuals = np.hstack([match.fit.residuals for match in matches])[:, is_found].transpose(
        1, 2, 0
    )
    shift_sums = np.zeros_like(refinement.shifts)
    np.add.at(shift_sums, groups, weights[:, None, None] * (residuals + refinement.shifts[groups]))
    shifts = shift_sums / (np.bincount(groups, weights, group_count) + _SHIFT_PRIOR)[:, None, None]
    return EmResult(
        mixtures._replace(scale_exponents=mixtures.scale_exponents + exponent_step),
        Refinement(
            shifts.astype(np.float32),
            scales.astype(np.float32),
            miss_probabilities,
            ligature_probabilities,
        ),
        float(log_likelihood) / max(len(strokes), 1),
    )


def _estimate_probabilities(
    groups: IndexArray, outcomes: NDArray[np.bool_], prior: float, group_count: int
) -> FloatArray:
    successes = np.bincount(groups, outcomes, group_count) + _PROBABILITY_PRIOR * prior
    trials = np.bincount(groups, minlength=group_count) + _PROBABILITY_PRIOR
    return np.asarray(successes / trials, np.float32)


def _update_mixtures(
    mixtures: Mixtures, quantities: FloatArray
) -> tuple[Mixtures, NDArray[np.float64], NDArray[np.float64]]:
    """Return the new mixtures, and each value's expected precision and its old log density."""
    weights, deviations = mixtures.weights.copy(), mixtures.deviations.copy()
    precisions, log_densities = np.empty((2, *quantities.shape))
    for quantity, values in zip(Quantity, quantities, strict=True):
        densities = mixtures.compute_densities(values, quantity)
        totals = densities.sum(axis=1)
        responsibilities = densities / totals[:, None]
        prior_counts = _MIXTURE_PRIOR * weights[quantity]
        counts = responsibilities.sum(axis=0) + prior_counts
        square_sums = values**2 @ responsibilities + prior_counts * deviations[quantity] ** 2
        weights[quantity], deviations[quantity] = (
            counts / counts.sum(),
            np.sqrt(square_sums / counts),
        )
        precisions[quantity] = responsibilities @ deviations[quantity] ** -2
        log_densities[quantity] = np.log(totals)
    return mixtures._replace(weights=weights, deviations=deviations), precisions, log_densities
