"""Classification of one character, among the bundled scripts and the taught examples."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from fontnet.core.errors import FontnetError
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.core.options import Method, Script
from fontnet.imaging.binarize import compute_darkness, extract_ink
from fontnet.imaging.decode import ImageSource, decode_image
from fontnet.models.calibration import apply_weights
from fontnet.models.han_classifier import load_han_classifier
from fontnet.models.latin_recognizer import LETTER_COUNT, NonLetter
from fontnet.models.runtime import FloatArray, sigmoid
from fontnet.recognition.confidence import is_sure
from fontnet.recognition.example_features import ExampleFeatureCache
from fontnet.recognition.examples_file import TaughtExample, read_examples
from fontnet.recognition.few_shot import FewShotModel
from fontnet.recognition.figure import build_figure, defer_drawing, explain_hypothesis
from fontnet.recognition.frames import crop_to_frame_interior
from fontnet.recognition.han import rank_han
from fontnet.recognition.hypotheses import (
    CharacterImage,
    Hypothesis,
    rank_with_decluttering,
    scale_scores,
    select_best,
)
from fontnet.recognition.latin import LetterImage, find_letter, rank_latin
from fontnet.recognition.results import Candidate, Classification
lazy from fontnet.recognition.structural import rank_by_structure

_MIN_SCRIPT_LOG_ODDS = -3.0
"""A script whose log odds are lower is not searched."""
_MAX_SCRIPT_FEATURE = 12.0
_CLEAR_HAN_MIN_PROBABILITY, _CLEAR_HAN_MAX_LATIN_LOG_PROB = 0.15, -6.0
_MAX_BUNDLED_FIT = 1.0
"""A taught example that fits better than this beats a bundled label, however well that fits."""
_TAUGHT_FIT_SLOPE = 3.0
_MIN_INTERIOR_SCORE = 0.5
"""With a higher score, the reading inside a box beats any letter that includes the box."""
_MAX_CACHED_CLASSIFIERS = 4


class Ranking(NamedTuple):
    hypotheses: list[Hypothesis]
    """At least two if there are two labels, in descending order of score."""
    sure: bool
    letter: LetterImage | None
    """The Latin network's reading, if it was used."""


class Classifier:
    """Classifies images among the bundled labels and those of `examples`. Thread-safe."""

    def __init__(
        self,
        examples: Sequence[TaughtExample] = (),
        feature_cache: ExampleFeatureCache | None = None,
    ) -> None:
        self._few_shot_model = FewShotModel(examples, feature_cache)

    def classify(
        self,
        image: ImageSource,
        script: Script | None = "auto",
        method: Method = "combined",
        top: int = 5,
        explain: bool = False,
    ) -> Classification:
        """Return the `top` labels for an image of one character.

        Parameters
        ----------
        script
            The bundled labels to search. With None, only the taught labels are searched.
        method
            "statistical" ranks by the networks, "structural" by stroke matching, and "combined"
            by both.
        explain
            Whether to add the stroke figure and each candidate's matched strokes.
        """
        self._validate_options(script, method, top)
        darkness = compute_darkness(decode_image(image))
        hypotheses, sure, letter = self.rank_labels(darkness, script, method, top)
        best, model = hypotheses[0], self._few_shot_model
        result = Classification(sure, [*map(self._make_candidate, hypotheses[:top])])
        if explain:
            has_votes = letter and best.character is letter.character and method == "combined"
            neighbours = letter.neighbours if letter and has_votes else []
            result.figure = build_figure(best, model, neighbours)
            for hypothesis, candidate in zip(hypotheses, result.candidates, strict=False):
                candidate.explanation = explain_hypothesis(hypothesis, best.character, model)
        result.draw_svg = defer_drawing(best, model)
        return result

    def rank_labels(
        self, darkness: FloatArray, script: Script | None, method: Method, top: int
    ) -> Ranking:
        """Rank the labels for a result of `compute_darkness`, with or without a box around it."""
        character = CharacterImage(extract_ink(darkness))
        whole = self._rank_character(darkness, character, script, method, top)
        # A box is part of 国, and may be part of a taught symbol, but not of a letter.
        best = whole.hypotheses[0]
        if whole.sure and not (best.label.isascii() and best.example_index is None):
            return whole
        interior = crop_to_frame_interior(darkness, character.coverage)
        if interior is None:
            return whole
        character = CharacterImage(extract_ink(interior))
        inner = self._rank_character(interior, character, script, method, top)
        return inner if inner.hypotheses[0].score > min(best.score, _MIN_INTERIOR_SCORE) else whole

    def _rank_character(
        self,
        darkness: FloatArray,
        character: CharacterImage,
        script: Script | None,
        method: Method,
        top: int,
    ) -> Ranking:
        count = max(top, 2)
        uses_latin_network = method != "structural" and (
            script == "latin" or (script == "auto" and not _is_clearly_han(character))
        )
        letter = find_letter(darkness) if uses_latin_network else None
        hypotheses = _rank_bundled(character, letter, script, method, count) if script else []
        if self._few_shot_model.examples:
            taught = rank_with_decluttering(
                character, lambda ink: self._few_shot_model.rank_labels(ink, method, count)
            )
            hypotheses = _merge_taught(hypotheses, taught) if hypotheses else taught
        hypotheses = select_best(hypotheses, count)
        return Ranking(hypotheses, is_sure(hypotheses, method), letter)

    def _make_candidate(self, hypothesis: Hypothesis) -> Candidate:
        index = hypothesis.example_index
        example_id = None if index is None else self._few_shot_model.examples[index].id
        return Candidate(hypothesis.label, min(1.0, float(hypothesis.score)), example_id=example_id)

    def _validate_options(self, script: Script | None, method: Method, top: int) -> None:
        if script not in (None, *get_args(Script)):
            raise FontnetError(f"script must be one of {get_args(Script)}, got {script!r}")
        if method not in get_args(Method):
            raise FontnetError(f"method must be one of {get_args(Method)}, got {method!r}")
        if top < 1:
            raise FontnetError(f"top must be at least 1, got {top}")
        if not (script or self._few_shot_model.examples):
            raise FontnetError("no example has been taught")


class ClassifierCache:
    """A classifier for each examples file. When a file changes, only its new examples cost time."""

    def __init__(self) -> None:
        self._classifiers: ComputeOnceCache[Classifier] = ComputeOnceCache(_MAX_CACHED_CLASSIFIERS)
        self._feature_cache = ExampleFeatureCache()

    def get_classifier(self, examples_path: Path | None) -> Classifier:
        """Return the classifier for the current contents of `examples_path`, or for no examples."""
        if examples_path is None:
            return Classifier()
        try:
            status = examples_path.stat()
        except OSError as error:
            raise FontnetError(f"cannot read {examples_path.name}: {error.strerror}") from error
        key = examples_path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns
        return self._classifiers.get_or_compute(
            key, lambda: Classifier(read_examples(examples_path), self._feature_cache)
        )


def compute_script_features(character: CharacterImage, letter: LetterImage) -> dict[str, float]:
    """Return the features that the "script" weights turn into log odds of Latin against Han."""
    log_sum, han_count = np.logaddexp.reduce, load_han_classifier().han_count
    han_log_probs, latin_log_probs = np.split(character.log_probs[:-1], [han_count])
    features = {
        "latin_network_log_odds": log_sum(letter.log_probs[:LETTER_COUNT])
        - letter.log_probs[NonLetter.HAN],
        "han_network_log_odds": log_sum(latin_log_probs) - log_sum(han_log_probs),
        "best_han_log_prob": han_log_probs.max(),
    }
    limit = _MAX_SCRIPT_FEATURE
    return {name: float(min(max(value, -limit), limit)) for name, value in features.items()}


def _is_clearly_han(character: CharacterImage) -> bool:
    """Return whether the Han network alone rules out a letter, so that no other need be run."""
    han, latin = np.split(character.log_probs[:-1], [load_han_classifier().han_count])
    return bool(
        han.max() > np.log(_CLEAR_HAN_MIN_PROBABILITY)
        and np.logaddexp.reduce(latin) < _CLEAR_HAN_MAX_LATIN_LOG_PROB
    )


def _rank_bundled(
    character: CharacterImage, letter: LetterImage | None, script: Script, method: Method, top: int
) -> list[Hypothesis]:
    if method == "structural":
        return rank_with_decluttering(character, lambda ink: rank_by_structure(ink, script, top))
    is_combined = method == "combined"
    if letter is None:
        return rank_han(character, is_combined, top)
    if script == "latin":
        return rank_latin(letter, is_combined, top)
    latin_log_odds = float(apply_weights("script", compute_script_features(character, letter)))
    hypotheses = []
    if latin_log_odds > _MIN_SCRIPT_LOG_ODDS:
        hypotheses += scale_scores(rank_latin(letter, is_combined, top), sigmoid(latin_log_odds))
    if -latin_log_odds > _MIN_SCRIPT_LOG_ODDS:
        han_hypotheses = rank_han(character, is_combined, top)
        hypotheses += scale_scores(han_hypotheses, sigmoid(-latin_log_odds))
    return hypotheses


def _merge_taught(bundled: list[Hypothesis], taught: list[Hypothesis]) -> list[Hypothesis]:
    """Divide the score between the two lists by `fit`, since no network knows taught labels."""
    best_bundled = max(bundled, key=lambda hypothesis: hypothesis.score)
    score_log_odds = np.log((best_bundled.score + 1e-6) / (1.001 - best_bundled.score))
    bundled_fit = min(best_bundled.fit, score_log_odds, _MAX_BUNDLED_FIT)
    taught_probability = sigmoid(_TAUGHT_FIT_SLOPE * (taught[0].fit - bundled_fit))
    hypotheses = scale_scores(taught, taught_probability)
    hypotheses += scale_scores(bundled, 1 - taught_probability)
    # A label that is both taught and bundled gets the sum of its two scores.
    totals = dict.fromkeys((hypothesis.label for hypothesis in hypotheses), 0.0)
    for hypothesis in hypotheses:
        totals[hypothesis.label] += hypothesis.score
    return [
        hypothesis._replace(score=totals[hypothesis.label])
        for hypothesis in select_best(hypotheses, len(hypotheses))
    ]
