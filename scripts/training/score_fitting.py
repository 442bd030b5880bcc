"""Fitting a `ScoreModel`, so that the correct template has the lowest cost among similar ones.

The perceptrons are so small that NumPy trains them in a minute, with no need for PyTorch.
"""

from collections.abc import Sequence
from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from fontnet.strokes.geometry import FloatArray, IndexArray
from fontnet.strokes.match_features import MatchFeatures
from fontnet.strokes.scoring import Layers, ScoreModel, compute_activations
from scripts.calibration.regression import fit_logistic_weights

_HIDDEN_SIZES = (64, 32), (32, 16)
"""For strokes, and for segments."""
_BATCH_SIZE = 24
_LEARNING_RATE, _WEIGHT_DECAY = 0.003, 0.05
_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99
"""Of Adam's moving averages."""
_LIKELIHOOD_FLOOR = 0.003
"""Added to each likelihood, so that an illegible image has a bounded loss."""
_VERIFICATION_WEIGHT = 0.05
"""Of the logistic loss that makes costs comparable between images."""
_STATISTICS_SAMPLE_COUNT = 500


class RankingSample(NamedTuple):
    """One image against several templates. Every sample has the same number of them."""

    values: list[NDArray[np.float16]]
    """The `values` of each of the `MatchFeatures`."""
    row_counts: list[IndexArray]
    is_correct: NDArray[np.bool_]
    """For each template. One may have several consecutive pairs, whose costs are summed."""

    @staticmethod
    def from_features(features: MatchFeatures, is_correct: NDArray[np.bool_]) -> RankingSample:
        return RankingSample(
            [np.ascontiguousarray(table.values, np.float16) for table in features],
            [np.diff(table.ranges).reshape(len(is_correct), -1).sum(axis=1) for table in features],
            is_correct,
        )


class _Standardization(NamedTuple):
    means: FloatArray
    deviations: FloatArray

    def fold_into(self, layers: Layers) -> Layers:
        """Return layers that take raw features, from `layers` that take standardized ones."""
        weights = layers[0][:-1] / self.deviations[:, None]
        return [np.vstack([weights, layers[0][-1] - self.means @ weights]), *layers[1:]]

    def unfold_from(self, layers: Layers) -> list[FloatArray]:
        """Invert `fold_into`, and copy."""
        weights, biases = layers[0][:-1], layers[0][-1]
        first = np.vstack([weights * self.deviations[:, None], biases + self.means @ weights])
        return [first, *map(np.copy, layers[1:])]


def fit_score_model(
    samples: Sequence[RankingSample],
    epoch_count: int,
    negative_rank: int,
    initial: ScoreModel | None = None,
) -> ScoreModel:
    """Fit by AdamW, from random weights or from `initial`.

    Log odds of 0 separate correct templates from the incorrect ones with `negative_rank`.
    """
    rng, scales = np.random.default_rng(0), _measure_scales(samples[:_STATISTICS_SAMPLE_COUNT])
    perceptrons = [
        scale.unfold_from(initial.perceptrons[index])
        if initial
        else _create_layers(rng, (len(scale.means), *_HIDDEN_SIZES[index], 1))
        for index, scale in enumerate(scales)
    ]
    parameters = [layer for layers in perceptrons for layer in layers]
    means, squares = ([*map(np.zeros_like, parameters)] for _ in range(2))
    order = np.concatenate([rng.permutation(len(samples)) for _ in range(epoch_count)])
    batches = [*batched(order.tolist(), _BATCH_SIZE, strict=False)]
    for step, batch in enumerate(batches, 1):
        gradients = compute_gradients(perceptrons, scales, [samples[index] for index in batch])
        rate = _LEARNING_RATE * min(step / 50, 1 - step / len(batches))
        for layer, gradient, mean, square in zip(
            parameters, gradients, means, squares, strict=True
        ):
            mean += (1 - _MEAN_DECAY) * (gradient - mean)
            square += (1 - _SQUARE_DECAY) * (gradient * gradient - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-6) + _WEIGHT_DECAY * layer)

    subset = samples[: 4 * _STATISTICS_SAMPLE_COUNT]
    costs, _ = _compute_costs(perceptrons, scales, subset)
    is_correct = np.array([sample.is_correct for sample in subset])
    positives = np.where(is_correct, costs, np.inf).min(axis=1)
    negatives = np.sort(np.where(is_correct, np.inf, costs), axis=1)
    print(f"  top-1 accuracy {np.mean(positives < negatives[:, 0]):.1%}", flush=True)
    coefficients = fit_logistic_weights(
        *(np.vander(cost, 2, increasing=True) for cost in (positives, negatives[:, negative_rank]))
    )
    return ScoreModel(
        [*map(_Standardization.fold_into, scales, perceptrons, strict=True)], coefficients
    )


def compute_gradients(
    perceptrons: Sequence[Layers],
    scales: Sequence[_Standardization],
    samples: Sequence[RankingSample],
) -> list[FloatArray]:
    """Return the gradient of the mean loss for each layer of each perceptron in turn."""
    costs, traces = _compute_costs(perceptrons, scales, samples)
    is_correct = np.array([sample.is_correct for sample in samples])
    probabilities = softmax(-costs, axis=1)
    posteriors = softmax(np.where(is_correct, -costs, -np.inf), axis=1)
    likelihoods = (probabilities * is_correct).sum(axis=1, keepdims=True)
    slopes = (posteriors - probabilities) * likelihoods / (likelihoods + _LIKELIHOOD_FLOOR)
    negative_weights = softmax(np.where(is_correct, -np.inf, -costs), axis=1)
    slopes += _VERIFICATION_WEIGHT * (posteriors * expit(costs) - negative_weights * expit(-costs))
    gradients = []
    for layers, (activations, row_counts) in zip(perceptrons, traces, strict=True):
        errors = (slopes / len(samples)).astype(np.float32).repeat(row_counts)[:, None]
        backwards = []
        for layer, inputs in zip(layers[::-1], activations[-2::-1], strict=True):
            bias_gradient = np.ones(len(errors), np.float32) @ errors
            backwards.append(np.vstack([inputs.T @ errors, bias_gradient]))
            if layer is not layers[0]:
                errors = np.dot(errors, layer[:-1].T)
                errors *= inputs > 0
        gradients += backwards[::-1]
    return gradients


def _compute_costs(
    perceptrons: Sequence[Layers],
    scales: Sequence[_Standardization],
    samples: Sequence[RankingSample],
) -> tuple[NDArray[np.float64], list[tuple[list[FloatArray], IndexArray]]]:
    """Return samples × templates, and each perceptron's activations and row counts."""
    sums, traces = [], []
    for index, (layers, scale) in enumerate(zip(perceptrons, scales, strict=True)):
        inputs = np.concatenate([sample.values[index] for sample in samples], dtype=np.float32)
        inputs -= scale.means
        inputs /= scale.deviations
        counts = np.concatenate([sample.row_counts[index] for sample in samples])
        activations = compute_activations(layers, inputs)
        sums.append(np.add.reduceat(activations[-1][:, 0], counts.cumsum() - counts))
        traces.append((activations, counts))
    return np.sum(sums, axis=0, dtype=float).reshape(len(samples), -1), traces


def _measure_scales(samples: Sequence[RankingSample]) -> list[_Standardization]:
    tables = zip(*(sample.values for sample in samples), strict=True)
    return [
        _Standardization(values.mean(axis=0), values.std(axis=0) + np.float32(1e-3))
        for values in (np.concatenate(parts, dtype=np.float32) for parts in tables)
    ]


def _create_layers(rng: np.random.Generator, sizes: Sequence[int]) -> list[FloatArray]:
    layers = [
        rng.standard_normal((inputs + 1, outputs), np.float32) / np.float32(np.sqrt(inputs))
        for inputs, outputs in pairwise(sizes)
    ]
    layers[-1] *= 0.1
    return layers
