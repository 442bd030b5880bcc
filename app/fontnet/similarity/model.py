"""The trained map from a face's features to its style descriptor.

1. Each block of features is standardized and projected on common principal components.
2. A linear map for each combination of blocks estimates the components of a complete face, so that
   faces with only capitals, or with no Latin letters, land in the same space.
3. From those come the shape vector, which is whitened by the variation within families so that
   weight and slant matter little to it, and, by kernel ridge regression, the probabilities of
   Google Fonts' style tags and a score for each category.

`scripts/training/train_style_model.py` fits the parameters.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fontnet.collection.query import CATEGORIES
from fontnet.core.paths import get_package_path
from fontnet.core.vectors import normalize_rows
from fontnet.similarity.features import FaceFeatures
from fontnet.similarity.measures import Measure

type Matrix = NDArray[np.float32]

BLOCKS = ("pooled", "uppercase", "lowercase")
SHAPE_SIZE, TAG_COUNT = 48, 36
RESOLUTION = 2.0**-9
"""Descriptors are multiples of this, so that their float32 dot products are exact."""

# The columns of a descriptor.
MEASURES = slice(0, len(Measure))
SHAPE = slice(MEASURES.stop, MEASURES.stop + SHAPE_SIZE)
TAGS = slice(SHAPE.stop, SHAPE.stop + TAG_COUNT)
CATEGORY_SCORES = slice(TAGS.stop, TAGS.stop + len(CATEGORIES))
DESCRIPTOR_SIZE = CATEGORY_SCORES.stop

_MODEL_FILE = "data/style_model.npz"
_FEATURES_VERSION = b"features 1"
"""Change it with any code that alters a descriptor, to invalidate the cached ones."""
_MAX_DEVIATIONS = 6
_TAG_SHARPNESS = 9.0
"""The softmax scale that gives the regression's tag scores the best held-out likelihood."""


class StyleModel:
    """Wraps the arrays that the training script writes."""

    def __init__(self, parameters: Mapping[str, NDArray[np.floating]]) -> None:
        self.parameters = {
            name: np.asarray(array, np.float32) for name, array in parameters.items()
        }

    def standardize_block(self, block: str, rows: Matrix) -> Matrix:
        """Return the (faces, features) `rows` of one block, centred, clipped and weighted."""
        mean, deviation, weight = self.parameters[f"{block}_statistics"]
        scores = ((rows - mean) / deviation).clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        return np.asarray(scores * weight)

    def project_blocks(self, features: Sequence[FaceFeatures]) -> Matrix:
        """Return each face's projections of its blocks side by side, with zeros for absent ones."""
        parts = []
        for block in BLOCKS:
            basis, rows = self.parameters[f"{block}_basis"], [getattr(f, block) for f in features]
            part = np.zeros((len(features), basis.shape[1]), np.float32)
            if present := [index for index, row in enumerate(rows) if row is not None]:
                stacked = np.array([rows[index].ravel() for index in present])
                part[present] = self.standardize_block(block, stacked) @ basis
            parts.append(part)
        return np.hstack(parts)

    def compute_components(self, features: Sequence[FaceFeatures]) -> Matrix:
        """Return the (faces, components) unit vectors of steps 1 and 2."""
        projections = self.project_blocks(features)
        patterns = np.array([get_block_pattern(face) for face in features])
        completions = self.parameters["completions"]
        components = np.empty((len(features), completions.shape[2]), np.float32)
        for pattern in np.unique(patterns):
            components[patterns == pattern] = (
                projections[patterns == pattern] @ completions[pattern]
            )
        return normalize_rows(components)

    def compute_descriptors(self, features: Sequence[FaceFeatures]) -> Matrix:
        """Return a (faces, DESCRIPTOR_SIZE) array."""
        components = self.compute_components(features)
        scores = compute_kernel(components, self.parameters["anchors"]) @ self.parameters["duals"]
        return assemble_descriptors(features, components @ self.parameters["whitening"], scores)


def get_block_pattern(features: FaceFeatures) -> int:
    """Return 0 for a face with only the pooled block, plus 1 for capitals and 2 for lowercase."""
    return (features.uppercase is not None) + 2 * (features.lowercase is not None)


def compute_kernel(components: Matrix, anchors: Matrix) -> Matrix:
    """Return the Gaussian kernel between two sets of unit vectors."""
    return np.asarray(np.exp(1.5 * (components @ anchors.T - 1)))


def assemble_descriptors(
    features: Sequence[FaceFeatures], shapes: Matrix, scores: Matrix
) -> Matrix:
    """`scores` has the regression's outputs: the tags' columns, then the categories'."""
    tag_weights = np.exp(_TAG_SHARPNESS * scores[:, :TAG_COUNT])
    columns = [
        np.array([face.measures for face in features]),
        normalize_rows(shapes),
        tag_weights / tag_weights.sum(axis=1, keepdims=True),
        scores[:, TAG_COUNT:],
    ]
    return round_to_resolution(np.hstack(columns))


def round_to_resolution(values: NDArray[np.floating]) -> Matrix:
    return np.asarray(np.round(values / RESOLUTION) * RESOLUTION, np.float32)


@cache
def load_style_model() -> StyleModel:
    with np.load(get_package_path(_MODEL_FILE)) as arrays:
        return StyleModel(arrays)


@cache
def compute_model_digest() -> bytes:
    """Return a hash of the model, for the keys of cached descriptors."""
    return hashlib.sha256(_FEATURES_VERSION + get_package_path(_MODEL_FILE).read_bytes()).digest()
