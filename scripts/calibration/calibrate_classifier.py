"""Fit the weights that combine the evidence for a bundled label, and the thresholds of `sure`.

    python -m scripts.calibration.calibrate_classifier WORK_DIRECTORY [STAGE...]

Run it after all training, without PP-OCRv6 installed. By default it runs all of STAGES. The images
are held-out font glyphs, and synthetic handwriting that is faster than most training images.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from fontnet.core.options import Script
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.imaging.binarize import extract_ink
from fontnet.models.han_classifier import read_han_classes
from fontnet.models.latin_recognizer import LETTER_COUNT, OTHER_CASE_INDEX
from fontnet.models.runtime import FloatArray, find_top_indices
from fontnet.recognition import han
from fontnet.recognition.classifier import Classifier, compute_script_features
from fontnet.recognition.confidence import compute_confidence
from fontnet.recognition.hypotheses import CharacterImage
from fontnet.recognition.latin import LetterImage, compute_latin_features
from scripts.calibration.regression import (
    fit_logistic_weights,
    fit_ranking_weights,
    fit_threshold,
    save_recognition_weights,
    save_sure_threshold,
    stack_features,
)
from scripts.synthesis.han_dataset import HanDataset
from scripts.synthesis.han_scans import STYLES, sample_scan
from scripts.synthesis.latin_dataset import LatinDataset

IMAGE_COUNT = 2000
_NEGATIVE_COUNT, _PRIOR_NEGATIVE_COUNT = 4, 20
_FREQUENCY_EXPONENT = 0.42
"""Queries are assumed to be distributed as this power of the characters' frequencies in text."""
_MAX_ERROR_RATES = {"han": 0.005, "latin": 0.01}
"""The targets among sure answers. They leave a margin below 3%, which is wider for Han because real
handwriting is further from its synthesis."""
_STRUCTURAL_DISCOUNT = 0.5
"""Half the weight of maximum likelihood is more accurate on both sets of `han_scans`."""
_LATIN_PRIOR_LOG_ODDS = 1.5
"""Most images of one character are of a letter, and the two training sets are equal in size."""

type LabelledImage = tuple[int, FloatArray]
"""A class index and a darkness image."""


class CalibrationData:
    def __init__(self, work_directory: Path) -> None:
        self._work_directory = work_directory

    @cached_property
    def han_images(self) -> list[LabelledImage]:
        dataset = HanDataset(self._work_directory, 2, held_out=True)
        weights = 10 ** (_FREQUENCY_EXPONENT * read_han_classes()[1].astype(float))
        indices = dataset.rng.choice(len(weights), IMAGE_COUNT, p=weights / weights.sum()).tolist()
        # Mostly fonts: synthetic handwriting is made from the matcher's own templates.
        style = STYLES["fast"]._replace(font_fraction=0.8)
        scans = (sample_scan(dataset, dataset.labels[index], style) for index in indices)
        return [
            (index, np.asarray(scan / -255, np.float32))
            for index, scan in zip(indices, scans, strict=True)
        ]

    @cached_property
    def latin_images(self) -> list[LabelledImage]:
        dataset = LatinDataset(self._work_directory, 3, held_out=True)
        images = (
            (index, dataset.render_letter(LETTERS_AND_DIGITS[index], dataset.rng.random() < 0.4))
            for index in dataset.rng.integers(LETTER_COUNT, size=IMAGE_COUNT).tolist()
        )
        return [(index, image / np.ptp(image)) for index, image in images if np.ptp(image)]


def list_alternatives(
    log_probs: FloatArray, correct_indices: list[int], count: int
) -> np.typing.NDArray[np.intp]:
    """Return the best of `correct_indices`, followed by the `count` best of the other indices."""
    ranked = find_top_indices(log_probs, count + len(correct_indices))
    best = max(correct_indices, key=lambda index: log_probs[index])
    return np.append(best, ranked[~np.isin(ranked, correct_indices)][:count])


def calibrate_han(data: CalibrationData) -> None:
    samples = [(index, CharacterImage(extract_ink(image))) for index, image in data.han_images]
    rows = []
    for index, character in samples:
        features = han.compute_prior_features(character)
        indices = list_alternatives(-features["network_cost"], [index], _PRIOR_NEGATIVE_COUNT)
        rows.append({name: values[indices] for name, values in features.items()})
    save_recognition_weights("han_prior", [*rows[0]], fit_ranking_weights(stack_features(rows), 0))
    tables = []
    for index, character in samples:
        log_probs = han.compute_han_log_probs(character)
        # A label outside the shortlist is never rescored, and would bias the network's weight.
        is_shortlisted = index in find_top_indices(log_probs, _NEGATIVE_COUNT + 1)
        if is_shortlisted and log_probs.max() < np.log(han.CERTAIN_PROBABILITY):
            indices = list_alternatives(log_probs, [index], _NEGATIVE_COUNT)
            tables.append(han.compute_han_features(character, log_probs, indices))
    weights = fit_ranking_weights(stack_features(tables), 0) * [1, _STRUCTURAL_DISCOUNT]
    save_recognition_weights("han", [*tables[0]], weights)


def calibrate_latin(data: CalibrationData) -> None:
    tables = []
    for index, image in data.latin_images:
        log_probs = (letter := LetterImage(image)).log_probs[:LETTER_COUNT]
        cases = [*{index, int(OTHER_CASE_INDEX[index])}]
        if np.logaddexp.reduce(log_probs[cases]) < np.log(0.98):
            indices = list_alternatives(log_probs, cases, _NEGATIVE_COUNT)
            tables.append(compute_latin_features(letter, indices))
    save_recognition_weights("latin", [*tables[0]], fit_ranking_weights(stack_features(tables), 0))


def calibrate_script(data: CalibrationData) -> None:
    latin_rows, han_rows = (
        [
            compute_script_features(CharacterImage(extract_ink(image)), LetterImage(image))
            | {"intercept": 1.0}
            for _, image in images
        ]
        for images in (data.latin_images, data.han_images)
    )
    weights = fit_logistic_weights(stack_features(latin_rows), stack_features(han_rows))
    weights[-1] += _LATIN_PRIOR_LOG_ODDS
    save_recognition_weights("script", [*han_rows[0]], weights)


def calibrate_threshold(script: Script, images: list[LabelledImage], labels: Sequence[str]) -> None:
    confidences, is_correct, classifier = [], [], Classifier()
    for index, image in images:
        ranking = classifier.rank_labels(image, script, "combined", 2)
        confidences.append(compute_confidence(ranking.hypotheses, "combined"))
        is_correct.append(ranking.hypotheses[0].label.lower() == labels[index].lower())
    save_sure_threshold(script, fit_threshold(confidences, is_correct, _MAX_ERROR_RATES[script]))


def calibrate_han_sure(data: CalibrationData) -> None:
    calibrate_threshold("han", data.han_images, read_han_classes()[0])


def calibrate_latin_sure(data: CalibrationData) -> None:
    calibrate_threshold("latin", data.latin_images, LETTERS_AND_DIGITS)


STAGES: dict[str, Callable[[CalibrationData], None]] = {
    "han": calibrate_han,
    "latin": calibrate_latin,
    "script": calibrate_script,
    "han_sure": calibrate_han_sure,
    "latin_sure": calibrate_latin_sure,
}

if __name__ == "__main__":
    cv2.setNumThreads(1)
    calibration_data = CalibrationData(Path(sys.argv[1]))
    for stage in sys.argv[2:] or STAGES:
        print(stage, flush=True)
        STAGES[stage](calibration_data)
