"""Fit the scores of few-shot classification to synthetic alphabets.

    python -m scripts.calibration.calibrate_few_shot WORK_DIRECTORY [STAGE...]

Run it after `scripts.training.train_stroke_matcher`. By default it runs all of STAGES. The first
adapts the structural score to templates that are extracted from one image. The others use scripts
that neither that score nor the embedder was trained on.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from fontnet.core.options import Method
from fontnet.recognition.confidence import compute_confidence
from fontnet.recognition.examples_file import TaughtExample
from fontnet.recognition.few_shot import FewShotModel
from fontnet.recognition.hypotheses import CharacterImage
from fontnet.strokes.bundled import TAUGHT_SCORE_MODEL_PATH, load_bundled_score_model
from scripts.calibration.regression import (
    fit_logistic_weights,
    fit_ranking_weights,
    fit_threshold,
    save_recognition_weights,
    save_sure_threshold,
)
from scripts.synthesis.symbol_dataset import SymbolDataset
from scripts.training.score_fitting import RankingSample, fit_score_model

SYMBOL_COUNT = 18
TRAINING_ALPHABET_COUNT, EPOCH_COUNT = 150, 5
WEIGHT_ALPHABET_COUNT, SURE_ALPHABET_COUNT = 30, 25
_TEMPLATE_COUNT = 7
_MAX_ERROR_RATE = 0.005
"""The target among sure answers. It leaves a margin below 3% for real handwriting."""

type Trial = tuple[FewShotModel, CharacterImage, int]
"""A model with one example of each symbol, a second copy of one symbol, and its index."""


@cache
def load_dataset(work_directory: Path, held_out: bool) -> SymbolDataset:
    return SymbolDataset(work_directory, 0, held_out)


def generate_trials(dataset: SymbolDataset, alphabet_count: int) -> Iterator[Trial]:
    for _ in range(alphabet_count):
        pairs = dataset.sample_pairs(SYMBOL_COUNT)
        pngs = (cv2.imencode(".png", (255 - 255 * ink).astype(np.uint8))[1] for ink, _ in pairs)
        model = FewShotModel(
            [TaughtExample(str(index), png.tobytes()) for index, png in enumerate(pngs)]
        )
        for index, (_, coverage) in enumerate(pairs):
            yield model, CharacterImage(coverage), index


def create_ranking_sample(trial: Trial) -> RankingSample:
    """Match the correct example, and the others that are most like the image."""
    model, character, index = trial
    nearest = model.select_by_descriptor(character, _TEMPLATE_COUNT)
    indices = np.append(index, nearest[nearest != index])[:_TEMPLATE_COUNT]
    features = model.compute_stroke_features(character, indices)
    return RankingSample.from_features(features, indices == index)


def train_score(work_directory: Path) -> None:
    trials = generate_trials(load_dataset(work_directory, False), TRAINING_ALPHABET_COUNT)
    samples = [*map(create_ranking_sample, trials)]
    score_model = fit_score_model(samples, EPOCH_COUNT, 0, load_bundled_score_model())
    score_model.write_file(TAUGHT_SCORE_MODEL_PATH)


def calibrate_weights(work_directory: Path) -> None:
    trials = generate_trials(load_dataset(work_directory, True), WEIGHT_ALPHABET_COUNT)
    similarities = np.array(
        [np.roll(model.compute_similarities(image), -index) for model, image, index in trials]
    )
    embedding_weights = fit_ranking_weights(-similarities[..., None])
    save_recognition_weights("few_shot_embedding", ["embedding_cost"], embedding_weights)
    positives, negatives = (
        np.vander(values, 2, increasing=True)
        for values in (similarities[:, 0], similarities[:, 1:].max(axis=1))
    )
    fit_weights = fit_logistic_weights(positives, negatives)
    save_recognition_weights("few_shot_embedding_fit", ["intercept", "similarity"], fit_weights)
    # The embedder was trained on this synthesis, so a joint fit would overweight it. The two
    # models' log odds are averaged instead.
    weights = np.append(embedding_weights, 1) / 2
    save_recognition_weights("few_shot", ["embedding_cost", "structural_cost"], weights)


def calibrate_sure(work_directory: Path) -> None:
    trials = [*generate_trials(load_dataset(work_directory, True), SURE_ALPHABET_COUNT)]
    methods: dict[str, Method] = {"taught": "combined", "taught_structural": "structural"}
    for name, method in methods.items():
        confidences, is_correct = [], []
        for model, character, index in trials:
            hypotheses = model.rank_labels(character, method, 2)
            confidences.append(compute_confidence(hypotheses, method))
            is_correct.append(hypotheses[0].example_index == index)
        save_sure_threshold(name, fit_threshold(confidences, is_correct, _MAX_ERROR_RATE))


STAGES = {"score": train_score, "weights": calibrate_weights, "sure": calibrate_sure}

if __name__ == "__main__":
    for stage in sys.argv[2:] or STAGES:
        print(stage, flush=True)
        STAGES[stage](Path(sys.argv[1]))
