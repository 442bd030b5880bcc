"""Synthetic handwriting: a template's strokes, randomly deformed, joined and rasterized.

Coordinates are in units of the character's size, with y downwards. A pen path has rows of x, y and
pressure, which is 0 where the pen is lifted. The kernels use numba's random state, which
`seed_random` sets.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
lazy from fontnet.strokes.templates import Template

type Points = NDArray[np.float64]

IMAGE_SIZE = 96
POINTS_PER_STROKE = 14
TRANSITION_POINTS = 4
"""The points of a pen path between one stroke and the next."""
_MARGIN = 7
_TEMPLATE_SIZE = 255


def resample_strokes(template: Template) -> Points:
    """Return a template's strokes as a centred array of shape (strokes, POINTS_PER_STROKE, 2)."""
    resampled = np.empty((len(template.strokes), POINTS_PER_STROKE, 2))
    for output, points in zip(resampled, template.strokes, strict=True):
        distances = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        targets = np.linspace(0, distances[-1], POINTS_PER_STROKE)
        for axis in range(2):
            output[:, axis] = np.interp(targets, distances, points[:, axis])
    return (resampled - resampled.max(axis=(0, 1)) / 2) / _TEMPLATE_SIZE


@kernel
def seed_random(seed: int) -> None:
    np.random.seed(seed)


@kernel
def render_handwriting(
    strokes: Points, components: NDArray[np.intp], speed: float, deformation: float
) -> NDArray[np.float32]:
    """Return the coverage of one random copy of a template, IMAGE_SIZE pixels square.

    Parameters
    ----------
    strokes
        The result of `resample_strokes`.
    components
        The component index of each stroke.
    speed
        0 for careful writing. At 1, most neighbouring strokes are joined.
    deformation
        Scales the displacement of components and strokes. 1 is typical.
    """
    normal, uniform = np.random.normal, np.random.uniform
    strokes = strokes.copy()
    amount = deformation * uniform(0.5, 1.2) + 0.4 * speed
    jitter_components(strokes, components, 0.02 * amount, 0.08 * amount, 0.05 * amount)
    spacing = min(1.5, (9 / len(strokes)) ** 0.4)
    straightness = uniform(0, 1) if uniform(0, 1) < 0.35 else 0.0
    for stroke in strokes:
        reshape_stroke(stroke, amount, straightness)
        jitter_points(stroke, 0.012 * amount * spacing, 0.09 * amount, 0.055 * amount)
    path = _join_strokes(strokes, components, speed)
    smooth_path(path, int(uniform(0, 1) * 11 * speed + uniform(0, 1.5)))
    warp_path(path, 0.014 * amount)
    rise = normal(-0.07 * speed + 0.06 * straightness, 0.075)
    shear_path(path, normal(-0.03, 0.09), rise, np.exp(normal(0, 0.14)))
    if uniform(0, 1) < 0.22:
        modulate_pressure(path)
        return rasterize_path(path, uniform(2.4, 4.3) * min(spacing, 1.0), 1.0, 0.0)
    sensitivity = uniform(0, 1)
    radius = np.exp(uniform(np.log(0.6), np.log(3.2 * min(spacing, 1.2))))
    return rasterize_path(path, radius, sensitivity, 0.6 * sensitivity)


@kernel
def jitter_points(points: Points, shift: float, log_scale: float, rotation: float) -> None:
    """Apply a random affine map about the centroid. The arguments are standard deviations."""
    normal = np.random.normal
    centre_x, centre_y = points[:, 0].mean(), points[:, 1].mean()
    size, angle = normal(0, log_scale), normal(0, rotation)
    xx, yy = np.exp(size + normal(0, log_scale * 0.7)), np.exp(size + normal(0, log_scale * 0.7))
    xy, yx = normal(-angle, rotation * 0.5), normal(angle, rotation * 0.5)
    dx, dy = normal(0, shift), normal(0, shift)
    for point in points:
        x, y = point[0] - centre_x, point[1] - centre_y
        point[0], point[1] = centre_x + dx + xx * x + xy * y, centre_y + dy + yx * x + yy * y


@kernel
def jitter_components(
    strokes: Points, components: NDArray[np.intp], shift: float, log_scale: float, rotation: float
) -> None:
    """Apply `jitter_points` to each run of strokes that belong to one component."""
    start = 0
    for stop in range(1, len(strokes) + 1):
        if stop == len(strokes) or components[stop] != components[start]:
            jitter_points(strokes[start:stop].reshape(-1, 2), shift, log_scale, rotation)
            start = stop


@kernel
def reshape_stroke(stroke: Points, amount: float, straightness: float) -> None:
    """Bend a stroke by `amount`, at times drop its hook, and straighten it if it has no corner."""
    uniform = np.random.uniform
    if uniform(0, 1) < 0.3:
        _remove_hook(stroke, POINTS_PER_STROKE - np.random.randint(2, 4))
    x0, y0 = stroke[0, 0], stroke[0, 1]
    dx, dy = stroke[-1, 0] - x0, stroke[-1, 1] - y0
    pull = max(straightness, uniform(0, 0.8)) if is_straight(stroke) else 0.0
    bow, wave = np.random.normal(0, 0.035 * amount), np.random.normal(0, 0.012 * amount)
    for index in range(POINTS_PER_STROKE):
        fraction = index / (POINTS_PER_STROKE - 1)
        offset = bow * np.sin(np.pi * fraction) + wave * np.sin(2 * np.pi * fraction)
        stroke[index, 0] += pull * (x0 + fraction * dx - stroke[index, 0]) - offset * dy
        stroke[index, 1] += pull * (y0 + fraction * dy - stroke[index, 1]) + offset * dx


@kernel
def is_straight(stroke: Points) -> bool:
    """Return whether every point is within 13% of the chord's length from the chord."""
    x0, y0 = stroke[0, 0], stroke[0, 1]
    dx, dy = stroke[-1, 0] - x0, stroke[-1, 1] - y0
    for point in stroke:
        if abs((point[0] - x0) * dy - (point[1] - y0) * dx) >= 0.13 * (dx * dx + dy * dy):
            return False
    return True


@kernel
def _remove_hook(stroke: Points, corner: int) -> None:
    """End the stroke at the index `corner` if it turns sharply there."""
    in_x, in_y = (
        stroke[corner, 0] - stroke[corner - 2, 0],
        stroke[corner, 1] - stroke[corner - 2, 1],
    )
    out_x, out_y = stroke[-1, 0] - stroke[corner, 0], stroke[-1, 1] - stroke[corner, 1]
    if in_x * out_x + in_y * out_y < 0.6 * np.hypot(in_x, in_y) * np.hypot(out_x, out_y):
        for index in range(corner, POINTS_PER_STROKE):
            stroke[index, 0], stroke[index, 1] = stroke[corner, 0], stroke[corner, 1]


@kernel
def _join_strokes(strokes: Points, components: NDArray[np.intp], speed: float) -> Points:
    """Return the pen path. With speed, short strokes are omitted and near ones get ligatures."""
    uniform = np.random.uniform
    path = np.zeros((len(strokes) * (POINTS_PER_STROKE + TRANSITION_POINTS), 3))
    length = 0
    for index, stroke in enumerate(strokes):
        chord = np.hypot(stroke[-1, 0] - stroke[0, 0], stroke[-1, 1] - stroke[0, 1])
        if len(strokes) > 6 and chord < 0.3 and uniform(0, 1) < 0.01 + 0.08 * speed * speed:
            continue
        if length:
            dx, dy = stroke[0, 0] - path[length - 1, 0], stroke[0, 1] - path[length - 1, 1]
            rate = speed * (1.5 if components[index] == components[index - 1] else 0.525)
            is_joined = uniform(0, 1) < rate * np.exp(-np.hypot(dx, dy) / 0.4)
            pressure = uniform(0.45, 1.0) if is_joined else 0.0
            for _ in range(TRANSITION_POINTS):
                path[length, 0] = path[length - 1, 0] + dx / (TRANSITION_POINTS + 1)
                path[length, 1] = path[length - 1, 1] + dy / (TRANSITION_POINTS + 1)
                path[length, 2] = pressure
                length += 1
        length = append_stroke(path, length, stroke, uniform(0.8, 1.2), uniform(0.6, 1.15))
    return path[:length]


@kernel
def append_stroke(
    path: Points, length: int, stroke: Points, start_pressure: float, end_pressure: float
) -> int:
    """Copy `stroke` into `path` at the index `length`, and return the path's new length."""
    for index, point in enumerate(stroke):
        pressure = start_pressure + (end_pressure - start_pressure) * index / len(stroke)
        path[length + index, 0], path[length + index, 1] = point[0], point[1]
        path[length + index, 2] = pressure
    return length + len(stroke)


@kernel
def smooth_path(path: Points, pass_count: int) -> None:
    """Round the corners with a three-point moving average, wherever the pen is down."""
    for _ in range(pass_count):
        previous_x, previous_y = path[0, 0], path[0, 1]
        for index in range(1, len(path) - 1):
            x, y = path[index, 0], path[index, 1]
            if min(path[index - 1, 2], path[index, 2], path[index + 1, 2]) > 0:
                path[index, 0] = (previous_x + x + path[index + 1, 0]) / 3
                path[index, 1] = (previous_y + y + path[index + 1, 1]) / 3
            previous_x, previous_y = x, y


@kernel
def warp_path(path: Points, amplitude: float) -> None:
    """Displace the path by the sum of three random plane waves."""
    waves = np.random.normal(0, 1, (3, 5))
    for point in path:
        x, y = point[0], point[1]
        for wave in waves:
            displacement = amplitude * np.sin(4 * (wave[0] * x + wave[1] * y) + 3 * wave[2])
            point[0] += displacement * wave[3]
            point[1] += displacement * wave[4]


@kernel
def shear_path(path: Points, slant: float, rise: float, aspect_ratio: float) -> None:
    """Map (x, y) to ((x + slant * y) * aspect_ratio, y + rise * x)."""
    for point in path:
        x, y = point[0], point[1]
        point[0], point[1] = (x + slant * y) * aspect_ratio, y + rise * x


@kernel
def modulate_pressure(path: Points) -> None:
    """Vary the pressure sinusoidally along the path, as a brush does."""
    phase, frequency = np.random.uniform(0, 7), np.random.uniform(0.1, 0.4)
    for index in range(len(path)):
        path[index, 2] *= 0.9 + 0.3 * np.sin(phase + frequency * index)


@kernel
def rasterize_path(
    path: Points, radius: float, width_gain: float, darkness_gain: float
) -> NDArray[np.float32]:
    """Draw a pen path, scaled to fill the image.

    `radius` is in pixels. The two gains are the effects of pressure on width and on darkness.
    """
    left, top = path[:, 0].min(), path[:, 1].min()
    extent = max(path[:, 0].max() - left, path[:, 1].max() - top, 1e-6)
    scale = (IMAGE_SIZE - 2 * _MARGIN) / extent
    coverage = np.zeros((IMAGE_SIZE, IMAGE_SIZE), np.float32)
    for index in range(len(path) - 1):
        start, end = path[index], path[index + 1]
        pressure = min(start[2], end[2])
        if pressure == 0:
            continue
        x0, y0 = _MARGIN + (start[0] - left) * scale, _MARGIN + (start[1] - top) * scale
        dx, dy = (end[0] - start[0]) * scale, (end[1] - start[1]) * scale
        outer_radius = min(radius * (1 + width_gain * (pressure - 1)) + 0.5, _MARGIN - 0.01)
        darkness = min(1.0, 1 + darkness_gain * (pressure - 1))
        inverse_square = 1 / (dx * dx + dy * dy + 1e-9)
        x_min, x_max = min(x0, x0 + dx) - outer_radius, max(x0, x0 + dx) + outer_radius
        y_min, y_max = min(y0, y0 + dy) - outer_radius, max(y0, y0 + dy) + outer_radius
        for y in range(int(y_min) + 1, int(y_max) + 1):
            for x in range(int(x_min) + 1, int(x_max) + 1):
                fraction = min(max(((x - x0) * dx + (y - y0) * dy) * inverse_square, 0.0), 1.0)
                distance = np.sqrt((x - x0 - fraction * dx) ** 2 + (y - y0 - fraction * dy) ** 2)
                coverage[y, x] = max(coverage[y, x], darkness * min(outer_radius - distance, 1.0))
    return coverage
