"""The cost of a match: the sum of a cost for each template stroke and for each image segment (4.2).

A stroke's cost rises with its deformation, and a segment's if no stroke explains it. By how much
depends on the context: a short stroke is often missing from joined writing, and thin ink between
two strokes is harmless. So each cost is a small perceptron over the `match_features`. It is the
same for every stroke of every template, and has no parameter for any character.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.geometry import FloatArray
lazy from fontnet.strokes.match_features import MatchFeatures

LAYER_COUNT = 3

type Layers = Sequence[FloatArray]
"""Each is (inputs + 1) × outputs, with the biases in its last row. The last has one output."""


def compute_activations(layers: Layers, inputs: FloatArray) -> list[FloatArray]:
    """Return `inputs` and then each layer's outputs, all but the last rectified."""
    activations = [inputs]
    for layer in layers:
        outputs = activations[-1] @ layer[:-1]
        outputs += layer[-1]
        activations.append(outputs if layer is layers[-1] else np.maximum(outputs, 0, out=outputs))
    return activations


class ScoreModel(NamedTuple):
    perceptrons: Sequence[Layers]
    """One for each field of `MatchFeatures`."""
    logit_coefficients: NDArray[np.floating]
    """The intercept and the slope of `compute_log_odds`."""

    def compute_costs(self, features: MatchFeatures) -> NDArray[np.float64]:
        """Return each pair's cost. A difference between two templates' costs is in log odds."""
        sums = [
            np.add.reduceat(compute_activations(layers, values)[-1][:, 0], ranges[:, 0])
            for layers, (values, ranges) in zip(self.perceptrons, features, strict=True)
        ]
        return np.asarray(np.sum(sums, axis=0, dtype=float))

    def compute_log_odds(self, costs: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return the log odds that each match is correct, whatever the alternatives."""
        intercept, slope = self.logit_coefficients
        return np.asarray(intercept + slope * costs, float)

    def write_file(self, path: Path) -> None:
        layers = [layer for perceptron in self.perceptrons for layer in perceptron]
        np.savez_compressed(path, *layers, self.logit_coefficients)

    @staticmethod
    def read_file(path: Path) -> ScoreModel:
        with np.load(path) as stored:
            *layers, coefficients = stored.values()
        return ScoreModel([layers[:LAYER_COUNT], layers[LAYER_COUNT:]], coefficients)
