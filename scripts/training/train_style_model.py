"""Fit the style model of `fontnet.similarity.model`, and cross-validate it by family.

python -m scripts.training.train_style_model COLLECTION TAGS.csv [--labels LABELS.tsv]

COLLECTION comes from `fontnet download google-fonts --from LOCATION -o COLLECTION`, and TAGS.csv is
tags/all/families.csv in the same checkout or zip. The principal components and the whitening use no
tags, and are fitted on the bundled collection too. LABELS.tsv has a family and its style tag on
each line, and is used only to score the cross-validation.
"""

import argparse
import csv
import io
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve

from fontnet import Collection
from fontnet.collection.query import CATEGORIES
from fontnet.core.atomic_write import write_atomically
from fontnet.core.paths import get_package_path
from fontnet.core.vectors import normalize_rows
from fontnet.glyphs.model import Face
from fontnet.network.baselines import compute_principal_components
from fontnet.similarity.descriptors import FaceSample, compute_sample_features, read_samples
from fontnet.similarity.features import LETTERS, LOWERCASE, UPPERCASE, FaceFeatures
from fontnet.similarity.index import StyleIndex, measure_irregularity, pool_families
from fontnet.similarity.model import (
    BLOCKS,
    SHAPE_SIZE,
    TAG_COUNT,
    Matrix,
    StyleModel,
    assemble_descriptors,
    compute_kernel,
    get_block_pattern,
)

STYLE_GROUPS = ("Sans", "Serif", "Slab", "Script", "Monospace", "Theme")
IGNORED_TAG = "Theme/Wacky"
"""It says nothing about shape."""
COMPONENT_COUNT = 224
FACES_PER_FAMILY = 3
BUNDLED_FACES_PER_FAMILY = 2
DEVIATION_FLOOR = 0.2
"""Added to each feature's standard deviation, as a fraction of their mean."""
LETTER_GROUP_WEIGHTS = ((128, 1.0), (48, 0.8), (5, 0.5))
"""The size and the total weight of each letter's directions, turns and metrics."""
SECONDARY_TAG_WEIGHT = 0.15
RIDGE = 0.15
COMPLETION_RIDGE = 1e-3
WHITENING_FLOOR = 1.0
FOLD_COUNT = 5
NEIGHBOUR_COUNT = 8


def read_tags(path: Path) -> dict[str, dict[str, float]]:
    """Return the weight of each style tag, by family."""
    tags: dict[str, dict[str, float]] = defaultdict(dict)
    with path.open(encoding="utf-8", newline="") as stream:
        for family, *_, tag, weight in csv.reader(stream):
            if (tag := tag.lstrip("/")).partition("/")[0] in STYLE_GROUPS and tag != IGNORED_TAG:
                tags[family][tag] = max(float(weight), tags[family].get(tag, 0))
    return dict(tags)


def select_training_samples(samples: Sequence[FaceSample], per_family: int) -> list[FaceSample]:
    """Return each family's most regular face and a few others, of those that have all LETTERS."""
    families, rng = defaultdict(list), np.random.default_rng(0)
    for sample in sorted(samples, key=lambda sample: measure_irregularity(sample.face)):
        if len(sample.glyphs) == len(LETTERS):
            families[sample.face.family].append(sample)
    return [
        members[index]
        for members in families.values()
        for index in [0, *(1 + rng.permutation(len(members) - 1))[: per_family - 1]]
    ]


def fit_components(features: Sequence[FaceFeatures]) -> StyleModel:
    """Return a model with the statistics and the basis of each block."""
    model, standardized = StyleModel({}), []
    for block in BLOCKS:
        values = np.array([getattr(face, block) for face in features])
        deviations, weights = values.std(axis=0), np.ones(values.shape[1:], np.float32)
        groups = [(values.shape[-1], 1.0)] if block == "pooled" else LETTER_GROUP_WEIGHTS
        end = 0
        for size, weight in groups:
            columns = np.s_[..., end : (end := end + size)]
            floored = deviations[columns] + DEVIATION_FLOOR * deviations[columns].mean()
            total_variance = np.square(deviations[columns] / floored).sum()
            weights[columns] = weight / np.sqrt(total_variance * (1 if block == "pooled" else 2))
            deviations[columns] = floored
        statistics = np.array([values.mean(axis=0), deviations, weights]).reshape(3, -1)
        model.parameters[f"{block}_statistics"] = statistics
        standardized.append(model.standardize_block(block, values.reshape(len(values), -1)))
    vectors = np.hstack(standardized)
    scores, _ = compute_principal_components(vectors, COMPONENT_COUNT)
    basis = normalize_rows(scores.T.astype(np.float32) @ vectors).T
    ends = np.cumsum([block.shape[1] for block in standardized])
    for block, rows in zip(BLOCKS, np.split(basis, ends[:-1]), strict=True):
        model.parameters[f"{block}_basis"] = rows.astype(np.float16).astype(np.float32)
    return model


def fit_completions(
    model: StyleModel, samples: Sequence[FaceSample], features: Sequence[FaceFeatures]
) -> None:
    """Regress the components of complete faces on those of the same faces with letters removed."""
    summation = np.tile(np.eye(COMPONENT_COUNT, dtype=np.float32), (len(BLOCKS), 1))
    targets = model.project_blocks(features) @ summation
    completions, rng = np.array([summation] * 4), np.random.default_rng(0)
    for alphabets in ([UPPERCASE[1:], LOWERCASE[1:], LETTERS[1:-1]], [UPPERCASE], [LOWERCASE]):
        partial_samples = []
        for face, glyphs in samples:
            chars = alphabets[rng.integers(len(alphabets))]
            partial_samples.append(FaceSample(face, {char: glyphs[char] for char in chars}))
        partial_features = compute_sample_features(partial_samples)
        inputs = model.project_blocks(partial_features)
        covariance = inputs.T @ inputs
        ridge = COMPLETION_RIDGE * np.trace(covariance) / COMPONENT_COUNT * np.eye(len(covariance))
        solution = solve(covariance + ridge, inputs.T @ targets, assume_a="pos")
        completions[get_block_pattern(partial_features[0])] = solution
    model.parameters["completions"] = completions


def fit_whitening(components: Matrix, faces: Sequence[Face]) -> Matrix:
    """Return the projection on the directions that best tell families apart."""
    _, families = np.unique([face.family for face in faces], return_inverse=True)
    sums = np.zeros((families.max() + 1, components.shape[1]))
    np.add.at(sums, families, components)
    residuals = components - (sums / np.bincount(families)[:, None])[families]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    whitening = axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean())
    _, principal_axes = np.linalg.eigh(np.cov((components @ whitening).T))
    return np.asarray(whitening @ principal_axes[:, -SHAPE_SIZE:], np.float32)


def build_targets(faces: Sequence[Face], tags: dict[str, dict[str, float]]) -> Matrix:
    """Return a row a face: a distribution over the commonest tags, then its category."""
    counts = Counter(tag for weights in tags.values() for tag in weights)
    names = [tag for tag, _ in counts.most_common(TAG_COUNT)]
    targets = np.zeros((len(faces), TAG_COUNT + len(CATEGORIES)), np.float32)
    for row, face in zip(targets, faces, strict=True):
        weights = {tag: weight for tag, weight in tags[face.family].items() if tag in names}
        total = sum(weight**2 for weight in weights.values())
        for tag, weight in weights.items():
            row[names.index(tag)] = SECONDARY_TAG_WEIGHT * weight**2 / total
        row[names.index(max(weights, key=weights.__getitem__))] += 1 - SECONDARY_TAG_WEIGHT
        if face.category:
            row[TAG_COUNT + CATEGORIES.index(face.category)] = 1
    return targets


def fit_duals(anchors: Matrix, targets: Matrix) -> Matrix:
    """Return the coefficients of kernel ridge regression."""
    kernel = compute_kernel(anchors, anchors) + RIDGE * np.eye(len(anchors))
    return np.asarray(solve(kernel, targets, assume_a="pos"), np.float32)


def assign_folds(faces: Sequence[Face]) -> NDArray[np.intp]:
    return np.array([zlib.crc32(face.family.encode()) % FOLD_COUNT for face in faces])


def cross_validate(
    collection: Collection,
    model: StyleModel,
    anchor_faces: Sequence[Face],
    targets: Matrix,
    labels: dict[str, str],
) -> None:
    """Describe every face by a regression that never saw its family, and print the scores."""
    samples = [sample for sample in read_samples(collection.store) if sample.glyphs]
    faces, features = [sample.face for sample in samples], compute_sample_features(samples)
    components, anchors = model.compute_components(features), model.parameters["anchors"]
    folds, anchor_folds = assign_folds(faces), assign_folds(anchor_faces)
    scores = np.empty((len(faces), targets.shape[1]), np.float32)
    for fold in range(FOLD_COUNT):
        seen = anchor_folds != fold
        kernel = compute_kernel(components[folds == fold], anchors[seen])
        scores[folds == fold] = kernel @ fit_duals(anchors[seen], targets[seen])
    descriptors = assemble_descriptors(features, components @ model.parameters["whitening"], scores)
    index = StyleIndex(
        collection, np.array([face.id for face in faces]), pool_families(faces, descriptors)
    )
    regular_faces = {
        face.family: face for face in sorted(faces, key=measure_irregularity, reverse=True)
    }
    predicted = index.predict_categories()
    correct = [predicted.get(f.id) == f.category for f in regular_faces.values() if f.category]
    print(f"category accuracy: {np.mean(correct):.3f} of {len(correct)} families")

    queries = [face for face in regular_faces.values() if face.family in labels]
    labelled_ids = [face.id for face in faces if face.family in labels]
    network = collection.network("A")
    queries = [face for face in queries if face.id in network]
    distances = network.matrix([face.id for face in queries]) + np.diag([np.inf] * len(queries))
    style_hits, chamfer_hits = [], []
    for face, row in zip(queries, distances, strict=True):
        query = index.get_descriptor(face.id)
        neighbours = index.find_similar(query, NEIGHBOUR_COUNT, face.family, labelled_ids)
        label = labels[face.family]
        style_hits += [labels[collection.face(n.id).family] == label for n in neighbours]
        chamfer_hits += [
            labels[queries[i].family] == label for i in row.argsort()[:NEIGHBOUR_COUNT]
        ]
    print(
        f"precision at {NEIGHBOUR_COUNT} among {len(queries)} families:"
        f' style {np.mean(style_hits):.3f}, Chamfer on "A" {np.mean(chamfer_hits):.3f}'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Collection)
    parser.add_argument("tags", type=Path)
    parser.add_argument("--labels", type=Path)
    arguments = parser.parse_args()
    tags = read_tags(arguments.tags)
    google_samples = select_training_samples(
        read_samples(arguments.collection.store), FACES_PER_FAMILY
    )
    bundle = Collection()
    legible = [s for s in read_samples(bundle.store) if s.face.id not in bundle.excluded_chars]
    samples = google_samples + select_training_samples(legible, BUNDLED_FACES_PER_FAMILY)
    faces, features = [sample.face for sample in samples], compute_sample_features(samples)

    model = fit_components(features)
    fit_completions(model, samples, features)
    components = model.compute_components(features)
    model.parameters["whitening"] = fit_whitening(components, faces)
    tagged = [row for row, sample in enumerate(google_samples) if sample.face.family in tags]
    anchor_faces = [faces[row] for row in tagged]
    anchors = model.parameters["anchors"] = components[tagged].astype(np.float16).astype(np.float32)
    targets = build_targets(anchor_faces, tags)
    model.parameters["duals"] = fit_duals(anchors, targets)

    stream = io.BytesIO()
    arrays = {
        name: array.astype(np.float16) if name.endswith(("basis", "anchors")) else array
        for name, array in model.parameters.items()
    }
    np.savez_compressed(stream, allow_pickle=False, **arrays)
    write_atomically(get_package_path("data/style_model.npz"), stream.getvalue())
    print(f"{len(samples)} faces, of which {len(anchors)} have tags")
    if arguments.labels:
        with arguments.labels.open(encoding="utf-8", newline="") as labels_stream:
            labels = {row[0]: row[1] for row in csv.reader(labels_stream, delimiter="\t")}
        cross_validate(arguments.collection, model, anchor_faces, targets, labels)


if __name__ == "__main__":
    main()
