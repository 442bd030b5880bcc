"""Fit how a face's fit to a line is scored, and when the best face is called the font itself.

    python -m scripts.calibration.calibrate_identification FONTS COLLECTION WORDS

The arguments are those of scripts/synthesis/word_dataset.py. Only synthetic images are used.
"""

import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fontnet.api.collection import Collection
from fontnet.core.errors import FontnetError
from fontnet.identification.calibration import WEIGHTS_PATH
from fontnet.identification.fine_ranking import RankingFeature, combine_features
from fontnet.identification.image_search import ImageSearch
from fontnet.identification.ranking import (
    Candidate,
    ConfidenceFeature,
    Ranking,
    compute_confidence_features,
)
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.decode import load_image
from fontnet.ocr.engine import load_builtin_engine
from scripts.calibration.regression import (
    RealArray,
    fit_logistic_weights,
    fit_ranking_weights,
    save_weights,
)
from scripts.synthesis.word_dataset import (
    KINDS,
    Sample,
    WordDataset,
    are_sibling_families,
    is_correct_face,
)

LINE_COUNTS = {"headlines": 400, "words": 150, "small": 150}
LETTER_COUNT = 200
CANDIDATE_COUNT = 30
NEGATIVE_COUNT = 28
SEED = 100
FALSE_CLAIM_RATE = 0.01
"""The number of wrong claims allowed, as a fraction of the right matches, when every line is
searched once with its family in the collection and once without."""


class Trial(NamedTuple):
    sample: Sample
    ranking: Ranking


def run_trials(index: ThumbnailIndex, samples: Iterator[Sample]) -> Iterator[Trial]:
    for sample in samples:
        pixels = load_image(sample.image).pixels
        search = ImageSearch(index, load_builtin_engine(), pixels, CANDIDATE_COUNT)
        try:
            yield Trial(sample, next(search.rank_lines("")).ranking)
        except FontnetError:
            continue


def fit_ranking(index: ThumbnailIndex, trials: Sequence[Trial]) -> RealArray:
    tables = []
    for sample, ranking in trials:
        row = index.face_ids.index(sample.face_id)
        right = [item.features for item in ranking.candidates if row in item.face_rows]
        wrong = [item.features for item in ranking.candidates if row not in item.face_rows]
        if right and len(wrong) >= NEGATIVE_COUNT:
            tables.append([right[0], *wrong[:NEGATIVE_COUNT]])
    return fit_ranking_weights(np.array(tables), min_weight=0.1)


def rescore_trial(trial: Trial) -> Trial:
    """Return `trial` under the ranking weights that are now in the weights file."""
    candidates = [
        item._replace(
            distance=float(combine_features(item.features)) * trial.ranking.distance_scale
        )
        for item in trial.ranking.candidates
    ]
    candidates.sort(key=lambda item: item.distance)
    return trial._replace(ranking=trial.ranking._replace(candidates=candidates))


def list_wrong_candidates(
    index: ThumbnailIndex, sample: Sample, ranking: Ranking
) -> list[Candidate]:
    """Return the candidates that a collection without the true face's family would give."""
    family = index.source.face(sample.face_id).family

    def is_correct(item: Candidate) -> bool:
        face_id = index.face_ids[item.face_rows[0]]
        return is_correct_face(index.source, sample.face_id, face_id, sample.text)

    others = (
        item
        for item in ranking.candidates
        if not any(are_sibling_families(index.faces[row].family, family) for row in item.face_rows)
    )
    return [*dropwhile(is_correct, others)]


def fit_confidence(index: ThumbnailIndex, trials: Sequence[Trial]) -> RealArray:
    positives, negatives = list[RealArray](), list[RealArray]()
    for sample, ranking in trials:
        wrong = list_wrong_candidates(index, sample, ranking)
        features = compute_confidence_features(index, ranking)
        (negatives if wrong and wrong[0] is ranking.candidates[0] else positives).append(features)
        if wrong:
            negatives.append(compute_confidence_features(index, ranking._replace(candidates=wrong)))
    weights = fit_logistic_weights(np.array(positives), np.array(negatives))
    allowed_count = int(FALSE_CLAIM_RATE * len(positives))
    threshold = np.sort(np.array(negatives) @ weights)[-1 - allowed_count]
    weights[ConfidenceFeature.BIAS] -= threshold
    claim_rate = np.mean(np.array(positives) @ weights > 0)
    print(f"  threshold at log odds {threshold:.2f}; {claim_rate:.1%} of right matches pass it")
    return weights


def save_section(section: str, features: type[IntEnum], weights: RealArray) -> None:
    named = {feature.name.lower(): float(weights[feature]) for feature in features}
    save_weights(WEIGHTS_PATH, section, named)


def main(font_directory: Path, collection_path: Path, word_list: Path) -> None:
    index = ThumbnailIndex(Collection(collection_path))
    dataset = WordDataset(index.source, font_directory, word_list)
    trials = [
        trial
        for seed, (kind, count) in enumerate({**LINE_COUNTS, "letters": LETTER_COUNT}.items(), SEED)
        for trial in run_trials(index, dataset.generate_samples(KINDS[kind], count, seed))
    ]
    lines = [trial for trial in trials if trial.ranking.sample]
    letters = [trial for trial in trials if not trial.ranking.sample]
    save_section("line_ranking", RankingFeature, fit_ranking(index, lines))
    save_section(
        "line_is_font", ConfidenceFeature, fit_confidence(index, [*map(rescore_trial, lines)])
    )
    save_section("letter_is_font", ConfidenceFeature, fit_confidence(index, letters))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
