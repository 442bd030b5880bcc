"""Han characters and kana.

The network's log probabilities are combined linearly with each character's log frequency, and with
PP-OCRv6's log probabilities if it is installed. Structural matching then rescores the shortlist.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.models.calibration import apply_weights
from fontnet.models.han_classifier import load_han_classifier
from fontnet.models.runtime import FloatArray, find_top_indices, log_softmax, sigmoid
from fontnet.recognition.hypotheses import (
    MIN_FIT,
    MIN_FIT_GAIN,
    CharacterImage,
    Hypothesis,
    rescore_shortlist,
    select_shortlist,
)
lazy from fontnet.imaging.declutter import propose_decluttered
lazy from fontnet.ocr.engine import load_installed_recognizer
lazy from fontnet.ocr.ppocr import PpOcrRecognizer
lazy from fontnet.recognition.structural import compute_match_costs
lazy from fontnet.strokes.bundled import load_bundled_score_model

SHORTLIST_SIZE = 4
"""Rescoring more labels by structure gains no accuracy."""
CERTAIN_PROBABILITY = 0.8
"""Above this, the best label is not rescored by structure."""
_DECLUTTER_BELOW_SCORE = 0.5
_FREQUENCY_RANGE = 2.0, 6.5
"""Zipf frequencies are clipped to this, so that a clearly written rare character can win."""
_MIN_KNOWN_PROBABILITY = 0.2
"""The network sometimes rejects an unusual hand, whose best label must still beat Latin ones."""
_OCR_WEIGHT, _WEIGHT_BESIDE_OCR = 0.8, 0.6
"""The exponents of PP-OCRv6's probabilities and of the built-in ones in their product. They are
not fitted: synthetic images would favour the network that was trained on them."""
_MIN_OCR_LOG_PROB = -12.0
_ABSENT_OCR_LOG_GAP = 3.0
"""A label that PP-OCRv6 lacks scores this far below its best label."""


def compute_prior_features(character: CharacterImage) -> dict[str, FloatArray]:
    """Return the costs that the "han_prior" weights combine, for every Han label."""
    classifier = load_han_classifier()
    return {
        "network_cost": -character.log_probs[: classifier.han_count],
        "rarity": -classifier.frequencies.clip(*_FREQUENCY_RANGE),
    }


def compute_han_log_probs(character: CharacterImage) -> FloatArray:
    """Return each Han label's log probability, given that the image is not a Latin letter.

    They include the frequency prior. Their total is less than 1 by the probability that the image
    is none of the labels.
    """
    costs = apply_weights("han_prior", compute_prior_features(character)).astype(np.float32)
    return log_softmax(-costs) + _compute_known_log_prob(character)


def compute_han_features(
    character: CharacterImage, log_probs: FloatArray, shortlist: NDArray[np.intp]
) -> dict[str, NDArray[np.floating]]:
    """Return the costs that the "han" weights combine, for the labels at `shortlist`."""
    labels = load_han_classifier().labels
    return {
        "network_cost": -log_probs[shortlist],
        "structural_cost": compute_match_costs(character, [labels[index] for index in shortlist]),
    }


def rank_han(character: CharacterImage, is_combined: bool, top: int) -> list[Hypothesis]:
    """Return the `top` Han labels.

    With `is_combined`, PP-OCRv6 and structure are used too, and clutter is removed if that helps.
    """
    hypotheses = _rank_image(character, is_combined, top)
    best = hypotheses[0]
    if not is_combined or (best.score >= _DECLUTTER_BELOW_SCORE and best.fit >= MIN_FIT):
        return hypotheses
    # The network is faster than the matcher, so it chooses the one proposal that is matched.
    proposals = map(CharacterImage, propose_decluttered(character.coverage))
    proposal = max(proposals, key=_get_best_log_prob, default=character)
    if _get_best_log_prob(proposal) > max(_get_best_log_prob(character), np.log(0.5)):
        alternatives = _rank_image(proposal, is_combined, top)
        if _compute_quality(alternatives[0]) > _compute_quality(best) + MIN_FIT_GAIN:
            return alternatives
    return hypotheses


def _rank_image(character: CharacterImage, is_combined: bool, top: int) -> list[Hypothesis]:
    log_probs = compute_han_log_probs(character)
    if is_combined and (recognizer := load_installed_recognizer()):
        ocr_log_probs = _compute_ocr_log_probs(recognizer, character.coverage)
        log_probs = log_softmax(_WEIGHT_BESIDE_OCR * log_probs + _OCR_WEIGHT * ocr_log_probs)
        log_probs += _compute_known_log_prob(character)
    scores, fits = np.exp(log_probs.astype(np.float64)), np.full(len(log_probs), np.inf)
    if is_combined and scores.max() < CERTAIN_PROBABILITY:
        shortlist = select_shortlist(log_probs, SHORTLIST_SIZE)
        features = compute_han_features(character, log_probs, shortlist)
        scores = rescore_shortlist(log_probs, shortlist, -apply_weights("han", features))
        fits[:] = -np.inf
        fits[shortlist] = load_bundled_score_model().compute_log_odds(features["structural_cost"])
    labels = load_han_classifier().labels
    return [
        Hypothesis(labels[index], scores[index], fits[index], character)
        for index in find_top_indices(scores, top)
    ]


def _compute_known_log_prob(character: CharacterImage) -> np.float32:
    """Return the log probability that the image is a Han label, given that it is not Latin."""
    han_log_probs = character.log_probs[: load_han_classifier().han_count]
    known = han_log_probs.max() - log_softmax(han_log_probs).max()
    probability = sigmoid(known - character.log_probs[-1])
    return np.float32(np.log(_MIN_KNOWN_PROBABILITY + (1 - _MIN_KNOWN_PROBABILITY) * probability))


def _compute_ocr_log_probs(recognizer: PpOcrRecognizer, coverage: Coverage) -> FloatArray:
    """Return PP-OCRv6's log probability for each Han label."""
    image = (255 - 255 * coverage).astype(np.uint8)
    class_indices = _map_labels_to_alphabet(recognizer)
    log_probs = recognizer.classify_character(image).log_probs[class_indices]
    is_absent = class_indices < 0
    log_probs[is_absent] = log_probs[~is_absent].max(initial=-np.inf) - _ABSENT_OCR_LOG_GAP
    return np.maximum(log_probs, _MIN_OCR_LOG_PROB)


@lru_cache(maxsize=1)
def _map_labels_to_alphabet(recognizer: PpOcrRecognizer) -> NDArray[np.intp]:
    """Return each Han label's index in the alphabet of `recognizer`, or -1."""
    classifier = load_han_classifier()
    indices = {char: index for index, char in enumerate(recognizer.alphabet)}
    return np.array([indices.get(label, -1) for label in classifier.labels[: classifier.han_count]])


def _get_best_log_prob(character: CharacterImage) -> float:
    return float(compute_han_log_probs(character).max())


def _compute_quality(hypothesis: Hypothesis) -> float:
    return float(0.5 * hypothesis.fit + np.log(hypothesis.score + 1e-9))
