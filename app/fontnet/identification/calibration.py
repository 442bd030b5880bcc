"""The weights that scripts/calibration/calibrate_identification.py fits."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.models.calibration import load_weights

WEIGHTS_PATH = get_package_path("data/identification_weights.json")


def load_weight_vector(section: str, features: type[IntEnum]) -> NDArray[np.float64]:
    """Return the weights in `section` of WEIGHTS_PATH, indexed by `features`."""
    weights = load_weights(section, WEIGHTS_PATH)
    return np.array([weights[feature.name.lower()] for feature in features])
