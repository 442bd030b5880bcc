"""Fitting the small linear models that combine evidence, and saving their named weights."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, softmax

from fontnet.models.calibration import WEIGHTS_PATH, Features, load_weights

type RealArray = NDArray[np.floating]

_RANKING_FLOOR, _LOGISTIC_FLOOR = 0.003, 0.002
"""Added to each likelihood, so that a few mislabelled samples have a bounded loss."""
_WEIGHT_DECAY = 3e-4


def save_weights(path: Path, section: str, weights: Mapping[str, float]) -> None:
    """Replace one section of the JSON file at `path`."""
    rounded = {name: round(float(weight), 4) for name, weight in weights.items()}
    sections = json.loads(path.read_bytes()) | {section: rounded}
    path.write_text(json.dumps(dict(sorted(sections.items())), indent=2) + "\n", "utf-8")
    load_weights.cache_clear()


def fit_ranking_weights(tables: RealArray, min_weight: float | None = None) -> RealArray:
    """Fit a softmax model under which row 0 of each table has the lowest cost.

    `tables` has the shape (samples, candidates, features). The result has a weight for each
    feature, in units of log odds.
    """
    differences = (tables - tables[:, :1]).astype(float)
    deviations = differences.std(axis=(0, 1)) + 1e-9
    differences /= deviations

    def compute_loss(weights: RealArray) -> tuple[float, RealArray]:
        probabilities = softmax(-differences @ weights, axis=1)
        likelihoods = probabilities[:, 0] + _RANKING_FLOOR
        sample_weights = probabilities[:, 0] / likelihoods / len(tables)
        gradient = -np.einsum("n,nk,nkf->f", sample_weights, probabilities, differences)
        loss = -np.log(likelihoods).mean() + _WEIGHT_DECAY * weights @ weights
        return loss, gradient + 2 * _WEIGHT_DECAY * weights

    bounds = [(min_weight, None)] * len(deviations)
    weights = minimize(compute_loss, np.full(len(deviations), 0.3), jac=True, bounds=bounds).x
    accuracy = np.mean((differences @ weights).argmin(axis=1) == 0)
    print(f"  top-1 accuracy {accuracy:.1%} on {len(tables)} samples", flush=True)
    return np.asarray(weights / deviations)


def fit_logistic_weights(positives: RealArray, negatives: RealArray) -> RealArray:
    """Fit weights that give a row's log odds of being positive, with the classes balanced."""

    def compute_loss(weights: RealArray) -> float:
        likelihoods = (expit(rows @ weights) + _LOGISTIC_FLOOR for rows in (positives, -negatives))
        return float(sum(-np.log(values).mean() for values in likelihoods))

    weights = minimize(compute_loss, np.zeros(positives.shape[1])).x
    sensitivity, specificity = np.mean(positives @ weights > 0), np.mean(negatives @ weights < 0)
    print(f"  sensitivity {sensitivity:.1%}, specificity {specificity:.1%}", flush=True)
    return np.asarray(weights)


def fit_threshold(
    confidences: Sequence[float], is_correct: Sequence[bool], max_error_rate: float
) -> float:
    """Return the lowest confidence at which the answers that reach it meet `max_error_rate`."""
    order = np.argsort(confidences)[::-1]
    error_rates = np.cumsum(~np.array(is_correct)[order]) / np.arange(1, len(order) + 1)
    last = int(np.flatnonzero(error_rates <= max_error_rate).max(initial=0))
    print(f"  {(last + 1) / len(order):.1%} of {len(order)} answers are sure", flush=True)
    return confidences[int(order[last])]


def stack_features(samples: Sequence[Features]) -> RealArray:
    """Return an array whose first axis is the sample and whose last axis is the feature."""
    return np.array([np.stack(np.broadcast_arrays(*row.values()), axis=-1) for row in samples])


def save_recognition_weights(section: str, names: Sequence[str], weights: RealArray) -> None:
    save_weights(WEIGHTS_PATH, section, dict(zip(names, weights.tolist(), strict=True)))


def save_sure_threshold(name: str, threshold: float) -> None:
    thresholds = {**load_weights("sure_thresholds"), name: threshold}
    save_weights(WEIGHTS_PATH, "sure_thresholds", thresholds)
