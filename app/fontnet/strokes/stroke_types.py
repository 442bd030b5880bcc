"""The standard stroke types, each a state diagram over the directions of segments (3.1).

A stroke passes through its states in order and may stay in each for any number of segments, so
one diagram accepts both a sharp corner and a rounded one. A gap in the ink is crossed as if it
were a segment. All diagrams run at once: a set of states is the bits of one integer, and a
transition is a shift. A set of types is likewise a bit mask, with bit `i` for `STROKE_TYPES[i]`.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.geometry import IndexArray, compute_lengths


class State(NamedTuple):
    direction: int
    """Degrees clockwise from the positive x axis."""
    tolerance: int
    """The largest deviation of a segment from `direction`, in degrees."""
    is_optional: bool = False
    """True for a final hook, which writers often omit."""


class StrokeType(NamedTuple):
    symbols: str
    """The characters of Unicode's CJK Strokes block that the diagram models."""
    states: tuple[State, ...]
    is_cyclic: bool = False
    """True if a path may begin and end in any state, and wrap from the last to the first."""


_RIGHT, _DOWN, _RISE = State(0, 46), State(90, 46), State(-40, 45)
_SWEEP, _PRESS, _LEANING_DOWN = State(135, 58), State(45, 55), State(105, 60)
_HOOK_LEFT, _HOOK_UP = State(205, 75, is_optional=True), State(-85, 60, is_optional=True)
_CIRCLE = (_RIGHT, _DOWN, State(180, 46), State(270, 46))

STROKE_TYPES = (
    StrokeType("㇔", (State(55, 75),)),  # noqa: RUF001
    StrokeType("㇐", (_RIGHT,)),
    StrokeType("㇑", (_DOWN,)),
    StrokeType("㇀", (_RISE,)),
    StrokeType("㇒", (_SWEEP,)),
    StrokeType("㇏", (_PRESS,)),
    StrokeType("㇚㇁", (_DOWN, _HOOK_LEFT)),
    StrokeType("㇂㇃", (_PRESS, _HOOK_UP)),
    StrokeType("㇇㇖", (_RIGHT, State(125, 80))),
    StrokeType("㇕㇆", (_RIGHT, _DOWN, _HOOK_LEFT)),
    StrokeType("㇙㇗", (_DOWN, State(-20, 66))),
    StrokeType("㇄㇟", (_DOWN, _RIGHT, _HOOK_UP)),
    StrokeType("㇜㇛", (_SWEEP, State(15, 65))),
    StrokeType("㇊㇅", (_RIGHT, _LEANING_DOWN, State(-20, 70))),
    StrokeType("㇍㇈㇠", (_RIGHT, _LEANING_DOWN, State(15, 50), _HOOK_UP)),
    StrokeType("㇞㇉", (_LEANING_DOWN, _RIGHT, _LEANING_DOWN, _HOOK_LEFT)),
    StrokeType("㇋㇌㇎㇡", (_RIGHT, _SWEEP, State(25, 60), State(125, 60), _HOOK_LEFT)),
    StrokeType("", _CIRCLE, is_cyclic=True),
    StrokeType("", _CIRCLE[::-1], is_cyclic=True),
)
"""The 17 stroke types of Han characters, then the two arcs that other scripts need."""

DOT_TYPE = 1
ALL_TYPES = (1 << len(STROKE_TYPES)) - 1
STANDARD_TYPES = sum(1 << bit for bit, kind in enumerate(STROKE_TYPES) if not kind.is_cyclic)
SHORT_LENGTH = 0.045
"""The direction of a segment under this fraction of the character's size is unreliable."""


def _build_state_masks() -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    accepting, initial, final = np.zeros(360, np.int64), [], []
    for offset, kind in zip(_STATE_OFFSETS, STROKE_TYPES, strict=False):
        bits = [1 << offset + index for index in range(len(kind.states))]
        initial.append(sum(bits) if kind.is_cyclic else bits[0])
        final.append(sum(bits if kind.is_cyclic else bits[-1 - kind.states[-1].is_optional :]))
        for bit, (direction, tolerance, _) in zip(bits, kind.states, strict=True):
            accepting[np.arange(direction - tolerance, direction + tolerance + 1) % 360] |= bit
    return accepting, np.array(initial), np.array(final)


_STATE_OFFSETS = [0, *accumulate(len(kind.states) for kind in STROKE_TYPES)]
_ACCEPTING_STATES, _INITIAL_STATES, _FINAL_STATES = _build_state_masks()
"""The states that accept each whole degree, and those in which each type may begin and end."""
_FIRST_STATES = sum(1 << offset for offset in _STATE_OFFSETS[:-1])
_LAST_STATES = sum(1 << offset - 1 for offset in _STATE_OFFSETS[1:])
_CYCLIC_STATES = int(_INITIAL_STATES[[kind.is_cyclic for kind in STROKE_TYPES]].sum())
_CYCLE_SHIFT = len(_CIRCLE) - 1
ANY_FINAL_STATE = int(_FINAL_STATES.sum())


def advance_states(states: int, accepting: int, is_short: bool, is_backward: bool) -> int:
    """Return the states after one more segment, which the states in `accepting` accept.

    A short segment may also leave the states unchanged.
    """
    if is_backward:
        wrapped = (states & _FIRST_STATES & _CYCLIC_STATES) << _CYCLE_SHIFT
        moved = (states & ~_FIRST_STATES) >> 1
    else:
        wrapped = (states & _LAST_STATES & _CYCLIC_STATES) >> _CYCLE_SHIFT
        moved = (states & ~_LAST_STATES) << 1
    return (states | moved | wrapped) & accepting | states * is_short


def compute_directions(vectors: NDArray[np.floating]) -> IndexArray:
    """Return the direction of each (dx, dy), in whole degrees from 0 to 359."""
    degrees = np.degrees(np.arctan2(vectors[:, 1], vectors[:, 0]))
    return np.asarray(degrees.round().astype(np.intp) % 360)


def find_accepting_states(vectors: NDArray[np.floating]) -> NDArray[np.int64]:
    """Return, for each (dx, dy), the states that accept a segment in that direction."""
    return _ACCEPTING_STATES[compute_directions(vectors)]


def get_initial_states(type_mask: int) -> int:
    """Return the states in which a stroke of any type in `type_mask` may begin."""
    return int(_INITIAL_STATES @ (type_mask >> np.arange(len(STROKE_TYPES)) & 1))


def find_completed_types(states: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return, for each set of states, the mask of the types that may end in one of them."""
    is_complete = states[:, None] & _FINAL_STATES != 0
    return np.asarray(is_complete @ (1 << np.arange(len(STROKE_TYPES))), np.int64)


def find_accepting_types(path: NDArray[np.floating]) -> int:
    """Return the mask of the types that accept `path`: N × (x, y), in character sizes."""
    vectors = np.diff(path, axis=0)
    lengths = compute_lengths(vectors)
    if lengths.sum() < 2 * SHORT_LENGTH:
        return DOT_TYPE
    start = int(np.argmax(lengths >= lengths.max().clip(max=SHORT_LENGTH)))
    first, *others = find_accepting_states(vectors[start:]).tolist()
    states = get_initial_states(ALL_TYPES) & first
    for accepting, length in zip(others, lengths[start + 1 :].tolist(), strict=True):
        states = advance_states(states, accepting, length < SHORT_LENGTH, False)
    return int(find_completed_types(np.array([states]))[0])
