"""Fit the shortlist's prototypes, refine the bundled templates by EM, and fit the score.

    python -m scripts.training.train_stroke_matcher WORK_DIRECTORY [STAGE...]

Run it after `scripts.data.build_stroke_templates`. By default it runs all of STAGES, in about a
quarter of an hour on one core. Everything is fitted to synthetic handwriting and font glyphs.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fontnet.models.han_classifier import read_han_classes
from fontnet.recognition.structural import get_template_indices, get_type_mask
from fontnet.strokes import bundled
from fontnet.strokes.candidates import CandidateStrokes, grow_candidates
from fontnet.strokes.geometry import FloatArray
from fontnet.strokes.mixtures import create_initial_mixtures
from fontnet.strokes.packed_templates import Refinement
from fontnet.strokes.prefilter import Prefilter, describe_image, project_descriptors
from fontnet.strokes.segments import find_segments
from fontnet.strokes.training import run_em_step
from scripts.synthesis.han_dataset import HanDataset, simulate_scan
from scripts.training.score_fitting import RankingSample, fit_score_model

EM_IMAGE_COUNT, EM_STEP_COUNT = 15_000, 2
RANKING_IMAGE_COUNT, EPOCH_COUNT = 9_000, 6
_GLYPH_FRACTION = 0.35
"""Of the images, beyond the dataset's own: only fonts show how people abbreviate components."""
_MIN_PEAK_COVERAGE = 0.3
_LATIN_FRACTION = 0.06
_TEMPLATE_COUNT = 12
"""Of a ranking sample: the correct templates, then those that the prefilter ranks highest."""
_MAX_PREFILTER_RANK = 100
"""An image whose label the prefilter ranks lower is too deformed to learn from."""
_NEGATIVE_RANK = 1
"""A score of one half separates correct matches from the incorrect ones with this rank."""

_GLYPHS_PER_PROTOTYPE, _DRAWINGS_PER_PROTOTYPE = 8, 12
_PROTOTYPE_SIZE, _WHITENING_RIDGE = 96, 0.1
_FREQUENCY_RANGE, _BIAS_PER_DECADE = (2.0, 6.5), 0.02


class Sample(NamedTuple):
    label: str
    coverage: FloatArray

    def find_candidates(self) -> CandidateStrokes:
        return grow_candidates(find_segments(self.coverage), get_type_mask(self.label))


def generate_samples(dataset: HanDataset, latin_fraction: float) -> Iterator[Sample]:
    """Yield labelled images without end."""
    rng, weights = dataset.rng, dataset.class_probabilities[: dataset.han_count].cumsum()
    while True:
        label = dataset.labels[np.searchsorted(weights, rng.uniform(0, weights[-1]))]
        if rng.random() < latin_fraction:
            label = dataset.labels[rng.integers(dataset.han_count, len(dataset.labels) - 1)]
        if dataset.has_glyph(label) and rng.random() < _GLYPH_FRACTION:
            image = dataset.render_glyph(label, rng.uniform(0.1, 0.9))
        else:
            image = dataset.sample_image(label)
        if image.max() > _MIN_PEAK_COVERAGE:
            yield Sample(label, image)


def describe_label(dataset: HanDataset, label: str) -> list[FloatArray]:
    """Return the descriptors of some font glyphs of `label`, then of some drawings."""
    rng, descriptors = dataset.rng, list[FloatArray]()
    while len(descriptors) < _GLYPHS_PER_PROTOTYPE + _DRAWINGS_PER_PROTOTYPE:
        if len(descriptors) < _GLYPHS_PER_PROTOTYPE and dataset.has_glyph(label):
            image = dataset.render_glyph(label, rng.uniform(0.1, 1))
        else:
            speed = rng.uniform(0, 0.4 if label.isascii() else 1.3)
            image = simulate_scan(rng, dataset.render_strokes(label, speed, rng.uniform(0.6, 1.2)))
        if image.max() > _MIN_PEAK_COVERAGE:
            descriptors.append(describe_image(image))
    return descriptors


def fit_prefilter(labels: list[str], descriptors: FloatArray) -> Prefilter:
    """Apply linear discriminant analysis to labels × samples × descriptor size."""
    means = descriptors.mean(axis=1)
    residuals = (descriptors - means[:, None]).reshape(-1, means.shape[1])
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    whitening = axes / np.sqrt(variances + _WHITENING_RIDGE * variances.mean())
    matrix = whitening @ np.linalg.eigh(np.cov((means @ whitening).T))[1][:, -_PROTOTYPE_SIZE:]
    projection = np.vstack([matrix, -means.mean(axis=0) @ matrix], dtype=np.float32)
    frequencies = dict(zip(*read_han_classes(), strict=True))
    clipped = np.clip([frequencies.get(label, np.inf) for label in labels], *_FREQUENCY_RANGE)
    biases = (_BIAS_PER_DECADE * clipped).astype(np.float32)
    return Prefilter(np.array(labels), projection, project_descriptors(means, projection), biases)


def generate_ranking_samples(dataset: HanDataset) -> Iterator[RankingSample]:
    matcher, prefilter = bundled.load_bundled_matcher(), bundled.load_bundled_prefilter()
    for sample in generate_samples(dataset, _LATIN_FRACTION):
        nearest = prefilter.select_labels(sample.coverage, "auto", _MAX_PREFILTER_RANK)
        if sample.label in nearest:
            labels = dict.fromkeys([sample.label, *nearest[:_TEMPLATE_COUNT]])
            indices = np.concatenate([*map(get_template_indices, labels)])[:_TEMPLATE_COUNT]
            folded = np.strings.lower([matcher.templates.labels[index] for index in indices])
            features = matcher.compute_features(sample.find_candidates(), indices)
            yield RankingSample.from_features(features, folded == sample.label.lower())


def train_prefilter(dataset: HanDataset) -> None:
    labels = dataset.labels[:-1]
    descriptors = np.array([describe_label(dataset, label) for label in labels])
    fit_prefilter(labels, descriptors).write_file(bundled.PREFILTER_PATH)


def train_templates(dataset: HanDataset) -> None:
    templates = bundled.load_bundled_templates()
    samples = [
        (int(get_template_indices(sample.label)[0]), sample.find_candidates())
        for sample in islice(generate_samples(dataset, 0), EM_IMAGE_COUNT)
    ]
    mixtures, refinement = create_initial_mixtures(), Refinement.create_initial(templates)
    for _ in range(EM_STEP_COUNT):
        mixtures, refinement, log_likelihood = run_em_step(templates, mixtures, refinement, samples)
        print(f"  mean log likelihood of a stroke: {log_likelihood:.2f}", flush=True)
    bundled.save_bundled_parameters(mixtures, refinement)


def train_score(dataset: HanDataset) -> None:
    samples = [*islice(generate_ranking_samples(dataset), RANKING_IMAGE_COUNT)]
    fit_score_model(samples, EPOCH_COUNT, _NEGATIVE_RANK).write_file(bundled.SCORE_MODEL_PATH)


STAGES = {"prefilter": train_prefilter, "templates": train_templates, "score": train_score}

if __name__ == "__main__":
    for stage in sys.argv[2:] or STAGES:
        print(stage, flush=True)
        # Each stage has its own seed: the score must be fitted to images that EM has not seen.
        STAGES[stage](HanDataset(Path(sys.argv[1]), [*STAGES].index(stage)))
