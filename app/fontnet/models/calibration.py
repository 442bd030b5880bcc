"""Linear models with named weights, which combine the outputs of the networks and the matchers.

A weights file is JSON of the form `{section: {feature name: weight}}`. The scripts in
scripts/calibration fit them.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fontnet.core.paths import get_package_path

type Features = Mapping[str, ArrayLike]
"""Values by feature name. The values broadcast to one shape."""

WEIGHTS_PATH = get_package_path("data/recognition_weights.json")


@cache
def load_weights(section: str, path: Path = WEIGHTS_PATH) -> Mapping[str, float]:
    """Return the weights of one section of the file at `path`, by feature name."""
    weights: dict[str, float] = json.loads(path.read_bytes())[section]
    return weights


def apply_weights(section: str, features: Features) -> NDArray[np.float64]:
    """Return the weighted sum of `features`, plus the section's "intercept" if it has one."""
    values: dict[str, Any] = {"intercept": 1.0, **features}
    terms = (weight * values[name] for name, weight in load_weights(section).items())
    return np.asarray(sum(terms), np.float64)
