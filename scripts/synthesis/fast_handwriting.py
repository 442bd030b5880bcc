"""Synthetic Han handwriting, from careful to running script.

It extends `handwriting` with the traits of pen writing at speed. The fewer strokes a character
has, the more each of them varies.

- Proportions: unevenly stretched axes, shrunken components, and steeply rising horizontals.
- Stroke length has a heavy tail: the last stroke or the longest horizontal may triple.
- Short strokes shrink to dots, and runs of dots merge into one line.
- Consecutive strokes are joined by curved ligatures, or leave partial ones as hooks.
- The pen undershoots its targets, and a phase lag between x and y turns cusps into loops, as in
  oscillation models of handwriting.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from scripts.synthesis.handwriting import (
    POINTS_PER_STROKE,
    Points,
    append_stroke,
    is_straight,
    jitter_components,
    jitter_points,
    modulate_pressure,
    rasterize_path,
    reshape_stroke,
    shear_path,
    smooth_path,
    warp_path,
)

_TRANSITION_POINTS = 6
_SHORT_STROKE = 0.24
"""A stroke with a shorter chord, in units of the character's size, may become a dot."""
_FREE_END_DISTANCE = 0.08
_AXIS_CELL_COUNT = 4


@kernel
def render_fast_handwriting(
    strokes: Points, components: NDArray[np.intp], speed: float, deformation: float
) -> NDArray[np.float32]:
    """Return the coverage of one random copy of a template.

    The parameters and the result are those of `handwriting.render_handwriting`.
    """
    normal, uniform = np.random.normal, np.random.uniform
    strokes = strokes.copy()
    spacing = min(1.7, max(0.7, (9 / len(strokes)) ** 0.5))
    amount = deformation * uniform(0.5, 1.2) + 0.3 * speed
    _extend_strokes(strokes, deformation * spacing)
    _stretch_axes(strokes.reshape(-1, 2), 0.15 * amount * spacing)
    jitter_components(strokes, components, 0.02 * amount, 0.09 * amount, 0.05 * amount)
    if components.max() > 0 and uniform(0, 1) < 0.2 * deformation:
        _shrink_component(strokes, components)
    straightness = uniform(0, 1) if uniform(0, 1) < 0.3 else 0.0
    for stroke in strokes:
        reshape_stroke(stroke, amount * spacing**0.5, straightness)
        jitter_points(stroke, 0.011 * amount * spacing, 0.09 * amount, 0.055 * amount)
    _swap_strokes(strokes, components, 0.06 * speed)
    path = _join_strokes(strokes, components, speed, spacing)
    _lag_phase(path, normal(0, 0.6 * speed))
    _undershoot_targets(path, uniform(0.1, 1.0) * speed)
    smooth_path(path, int(uniform(0, 1) * 7 * speed + uniform(0, 1.5)))
    warp_path(path, 0.013 * amount * spacing**0.5)
    slant, rise, aspect_ratio = sample_shear(deformation * spacing**0.5)
    shear_path(path, slant, rise + 0.08 * straightness, aspect_ratio)
    # A long stroke shrinks the rest of the character in the image, and the pen shrinks with it.
    extent = max(path[:, 0].max() - path[:, 0].min(), path[:, 1].max() - path[:, 1].min())
    pen_scale = min(1.0, 4.2 * np.sqrt(path[:, 0].std() * path[:, 1].std()) / extent)
    if uniform(0, 1) < 0.14:
        modulate_pressure(path)
        return rasterize_path(path, uniform(2.4, 4.3) * min(spacing, 1.0) * pen_scale, 1.0, 0.0)
    sensitivity = uniform(0, 1)
    radius = uniform(0.7, max(1.0, 2.9 * min(spacing, 1.3) * pen_scale))
    return rasterize_path(path, radius, sensitivity, 0.7 * sensitivity)


@kernel
def sample_shear(amount: float) -> tuple[float, float, float]:
    """Return a random slant, rise and aspect ratio for `handwriting.shear_path`."""
    normal = np.random.normal
    rise = normal(-0.03, 0.07 * amount)
    if np.random.uniform(0, 1) < 0.45:
        rise -= min(0.45, abs(normal(0, 0.2 * amount)))
    return normal(-0.03, 0.11 * amount), rise, np.exp(normal(-0.05, 0.19 * amount))


@kernel
def _measure_chord(stroke: Points) -> float:
    return float(np.hypot(stroke[-1, 0] - stroke[0, 0], stroke[-1, 1] - stroke[0, 1]))


@kernel
def _scale_points(points: Points, scale_x: float, scale_y: float) -> None:
    centre_x, centre_y = points[:, 0].mean(), points[:, 1].mean()
    for point in points:
        point[0] = centre_x + scale_x * (point[0] - centre_x)
        point[1] = centre_y + scale_y * (point[1] - centre_y)


@kernel
def _stretch_axes(points: Points, log_deviation: float) -> None:
    """Apply a random increasing piecewise linear map to each axis."""
    for axis in range(2):
        widths = np.exp(np.random.normal(0, log_deviation, _AXIS_CELL_COUNT))
        widths /= widths.sum()
        for point in points:
            position = (point[axis] + 0.5) * _AXIS_CELL_COUNT
            cell = min(max(int(position), 0), _AXIS_CELL_COUNT - 1)
            point[axis] = widths[:cell].sum() + (position - cell) * widths[cell] - 0.5


@kernel
def _shrink_component(strokes: Points, components: NDArray[np.intp]) -> None:
    start = np.random.randint(len(strokes))
    stop = start + 1
    while start > 0 and components[start - 1] == components[start]:
        start -= 1
    while stop < len(strokes) and components[stop] == components[start]:
        stop += 1
    scale, aspect = np.random.uniform(0.55, 0.85), np.exp(np.random.normal(0, 0.15))
    _scale_points(strokes[start:stop].reshape(-1, 2), scale * aspect, scale / aspect)


@kernel
def _extend_strokes(strokes: Points, amount: float) -> None:
    """Lengthen some strokes at their free ends, so that the topology does not change."""
    uniform = np.random.uniform
    widest = np.argmax(strokes[:, -1, 0] - strokes[:, 0, 0])
    lowest = np.argmax(strokes[:, -1, 1])
    for index in range(len(strokes)):
        is_prominent = index == len(strokes) - 1 or index in (widest, lowest)
        if uniform(0, 1) < amount * (0.17 if is_prominent else 0.04):
            limit = min(1.4, 0.65 * amount**1.5) if is_prominent else 0.4
            growth = limit * uniform(0.3, 1) ** 2
            _extend_end(strokes, index, False, growth)
            if index == widest and is_straight(strokes[index]):
                _extend_end(strokes, index, True, growth * uniform(0.2, 1))
        elif uniform(0, 1) < 0.06 * amount:
            _extend_end(strokes, index, uniform(0, 1) < 0.4, uniform(-0.25, 0.35))


@kernel
def _extend_end(strokes: Points, index: int, at_start: bool, growth: float) -> None:
    """Stretch the last half of a stroke by `growth` chords, unless its end touches a stroke."""
    last = POINTS_PER_STROKE - 1
    stroke, end, middle = strokes[index], 0 if at_start else last, last // 2
    for other in range(len(strokes)):
        for point in strokes[other]:
            distance = np.hypot(point[0] - stroke[end, 0], point[1] - stroke[end, 1])
            if other != index and distance < _FREE_END_DISTANCE:
                return
    dx, dy = stroke[end, 0] - stroke[middle, 0], stroke[end, 1] - stroke[middle, 1]
    for step in range(POINTS_PER_STROKE):
        factor = 2 * growth * max(0.0, (step - middle) / (end - middle))
        stroke[step, 0] += factor * dx
        stroke[step, 1] += factor * dy


@kernel
def _swap_strokes(strokes: Points, components: NDArray[np.intp], probability: float) -> None:
    """Vary the stroke order within components, which changes the ligatures."""
    for index in range(1, len(strokes)):
        if components[index] == components[index - 1] and np.random.uniform(0, 1) < probability:
            for step in range(POINTS_PER_STROKE):
                for axis in range(2):
                    value = strokes[index, step, axis]
                    strokes[index, step, axis] = strokes[index - 1, step, axis]
                    strokes[index - 1, step, axis] = value


@kernel
def _join_strokes(
    strokes: Points, components: NDArray[np.intp], speed: float, spacing: float
) -> Points:
    """Return the pen path, with dots, omissions and ligatures that increase with `speed`."""
    uniform = np.random.uniform
    path = np.zeros((len(strokes) * (POINTS_PER_STROKE + _TRANSITION_POINTS), 3))
    length, was_short, merges_dots, local_speed = 0, False, False, speed
    curvature = uniform(0, 1) ** 2 * speed
    for index, stroke in enumerate(strokes):
        is_new_component = index == 0 or components[index] != components[index - 1]
        if is_new_component:
            local_speed = speed * uniform(0.5, 1.5)
            merges_dots = uniform(0, 1) < 0.55 * local_speed
        is_short = _measure_chord(stroke) < _SHORT_STROKE * spacing**0.5 and is_straight(stroke)
        if is_short and length and len(strokes) > 7 and uniform(0, 1) < 0.09 * local_speed**2:
            continue
        if is_short and (merges_dots or uniform(0, 1) < 0.08 + 0.2 * local_speed):
            scale = uniform(0.25, 0.8)
            _scale_points(stroke, scale, scale)
            jitter_points(stroke, 0.0, 0.0, 0.3)
        if length:
            gap = np.hypot(stroke[0, 0] - path[length - 1, 0], stroke[0, 1] - path[length - 1, 1])
            rate = local_speed * (0.55 if is_new_component else 1.5)
            is_joined = uniform(0, 1) < rate * np.exp(-gap / (0.45 * spacing))
            is_joined |= merges_dots and is_short and was_short and not is_new_component
            if is_joined:
                _pull_start(stroke, path[length - 1], min(0.6, uniform(0, 0.75) ** 2 * local_speed))
            _write_transition(path, length, stroke, curvature, is_joined, local_speed)
            length += _TRANSITION_POINTS
        length = append_stroke(path, length, stroke, uniform(0.8, 1.2), uniform(0.6, 1.15))
        was_short = is_short
    return path[:length]


@kernel
def _pull_start(stroke: Points, pen: Points, fraction: float) -> None:
    """Move the start of `stroke` towards `pen`, because a fast pen does not travel all the way."""
    dx, dy = fraction * (pen[0] - stroke[0, 0]), fraction * (pen[1] - stroke[0, 1])
    for index, point in enumerate(stroke):
        weight = (1 - index / (POINTS_PER_STROKE - 1)) ** 2
        point[0] += weight * dx
        point[1] += weight * dy


@kernel
def _write_transition(
    path: Points, length: int, stroke: Points, curvature: float, is_joined: bool, speed: float
) -> None:
    """Append a Hermite curve from the end of `path` to the start of `stroke`."""
    uniform = np.random.uniform
    pressure = uniform(0.45, 1.0)
    exit_count = np.random.randint(1, 4) if uniform(0, 1) < 0.25 * speed else 0
    entry_count = np.random.randint(1, 3) if uniform(0, 1) < 0.1 * speed else 0
    for step in range(_TRANSITION_POINTS):
        t = (step + 1) / (_TRANSITION_POINTS + 1)
        for axis in range(2):
            start = path[length - 1, axis]
            exit_tangent = 2 * curvature * (start - path[length - 4, axis])
            entry_tangent = 2 * curvature * (stroke[3, axis] - stroke[0, axis])
            bulge = t * (1 - t) * ((1 - t) * exit_tangent - t * entry_tangent)
            path[length + step, axis] = start + t * (stroke[0, axis] - start) + bulge
        is_down = is_joined or step < exit_count or step >= _TRANSITION_POINTS - entry_count
        path[length + step, 2] = pressure if is_down else 0.0


@kernel
def _lag_phase(path: Points, lag: float) -> None:
    """Resample x at `lag` points later than y."""
    x = path[:, 0].copy()
    for index in range(len(path)):
        position = min(max(index + lag, 0.0), len(path) - 1.001)
        before = int(position)
        path[index, 0] = x[before] + (position - before) * (x[before + 1] - x[before])


@kernel
def _undershoot_targets(path: Points, strength: float) -> None:
    """Blend the path with its moving average, by a weight that varies along it up to `strength`.

    The average includes the pen's travel in the air, and spans about one stroke.
    """
    original, radius = path.copy(), np.random.randint(3, 8)
    phase, frequency = np.random.uniform(0, 7), np.random.uniform(0.03, 0.12)
    for index in range(len(path)):
        reach = min(radius, index, len(path) - 1 - index)
        weight = min(1.0, strength * (0.55 + 0.45 * np.sin(phase + frequency * index)))
        for axis in range(2):
            mean = original[index - reach : index + reach + 1, axis].mean()
            path[index, axis] += weight * (mean - path[index, axis])
