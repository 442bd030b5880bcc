"""The measurements of a face that a typographer would name, and their differences in words."""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Measure(IntEnum):
    """The indices of a face's measurements. Lengths are in cap heights, and logs are natural."""

    WEIGHT = 0
    """The log of the thick strokes' width."""
    CONTRAST = 1
    """The log of the thick strokes' width over the thin strokes'."""
    WIDTH = 2
    """The log of the letters' mean advance."""
    X_HEIGHT = 3
    """NO_X_HEIGHT for a face without small letters."""
    SLANT = 4
    """In radians, to the right."""
    MONOSPACE = 5
    """1 for fixed pitch, and otherwise 0."""
    MISSING_LETTERS = 6
    """The fraction of the described Latin letters that the face lacks."""


NO_X_HEIGHT = 1.0
_MIN_ALL_CAPS_X_HEIGHT = 0.95
_NOTICEABLE_CHANGES = {
    Measure.WEIGHT: 0.1,
    Measure.CONTRAST: 0.2,
    Measure.WIDTH: 0.03,
    Measure.X_HEIGHT: 0.025,
    Measure.SLANT: math.radians(3),
    Measure.MONOSPACE: 0.1,
}


def describe_differences(source: NDArray[np.float32], target: NDArray[np.float32]) -> list[str]:
    """Return how `target` differs from `source`, most noticeable first, as in "8% narrower"."""
    changes = {m: float(target[m] - source[m]) for m in _NOTICEABLE_CHANGES}
    salience = {m: abs(change) / _NOTICEABLE_CHANGES[m] for m, change in changes.items()}
    lacks_lowercase = max(source[Measure.X_HEIGHT], target[Measure.X_HEIGHT]) > (
        _MIN_ALL_CAPS_X_HEIGHT
    )

    def describe_change(measure: Measure) -> str:
        change = changes[measure]
        is_greater, percent = change > 0, f"{abs(math.expm1(change)):.0%}"
        match measure:
            case Measure.WEIGHT:
                return f"{percent} {'bolder' if is_greater else 'lighter'}"
            case Measure.CONTRAST:
                return f"{'more' if is_greater else 'less'} contrast"
            case Measure.WIDTH:
                return f"{percent} {'wider' if is_greater else 'narrower'}"
            case Measure.X_HEIGHT if lacks_lowercase and salience[measure] > 4:
                return "capitals only" if is_greater else "has small letters"
            case Measure.X_HEIGHT:
                return f"{'higher' if is_greater else 'lower'} x-height"
            case Measure.SLANT:
                return f"{abs(math.degrees(change)):.0f}° {'more' if is_greater else 'less'} slant"
            case _:
                return "monospaced" if is_greater else "proportional"

    noticeable = [measure for measure in changes if salience[measure] >= 1]
    return [*map(describe_change, sorted(noticeable, key=salience.__getitem__, reverse=True))]
