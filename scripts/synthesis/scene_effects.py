"""Colour scenes for the OCR networks: procedural backgrounds, text styles and camera degradation.

Images are height × width × RGB bytes, and masks height × width bytes. Random numbers come from the
`random` module and from OpenCV, whose generators are much cheaper per call than NumPy's.
"""

import math
import random
from random import gauss, randint, uniform
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scripts.synthesis.augmentation import translate_image

type Image = NDArray[Any]
type Colour = tuple[float, float, float]

_TEXTURE_SIDE = 512
_TEXTURE_COUNT = 48


def sample_bernoulli(probability: float) -> bool:
    return random.random() < probability


def sample_log_uniform(low: float, high: float) -> float:
    return math.exp(uniform(math.log(low), math.log(high)))


def sample_colour() -> Colour:
    kind = random.random()
    if kind < 0.35:
        grey = random.choice([uniform(0, 50), uniform(210, 255), uniform(0, 255)])
        return perturb_colour((grey, grey, grey), 6)
    if kind < 0.7:
        return perturb_colour((uniform(30, 225),) * 3, 45)
    return uniform(0, 255), uniform(0, 255), uniform(0, 255)


def perturb_colour(colour: Colour, deviation: float) -> Colour:
    red, green, blue = (min(255, max(0, gauss(value, deviation))) for value in colour)
    return red, green, blue


def sample_contrasting_colour(other: Colour, min_contrast: float) -> Colour:
    """Return a colour whose luma, or less easily chroma, differs by `min_contrast` of 255."""
    while True:
        colour = sample_colour()
        red, green, blue = (first - second for first, second in zip(colour, other, strict=True))
        luma = 0.3 * red + 0.59 * green + 0.11 * blue
        if abs(luma) + 0.2 * math.hypot(red - luma, green - luma, blue - luma) >= min_contrast:
            return colour


def fill_image(shape: tuple[int, ...], colour: Colour) -> Image:
    return cv2.rectangle(np.empty((*shape[:2], 3), np.uint8), (0, 0), shape[1::-1], colour, -1)


def blend_paint(image: Image, paint: Image | Colour, mask: Image, opacity: float = 1) -> Image:
    """Return `image` with `paint` composited through `mask`."""
    weights = mask.astype(np.float32) * np.float32(opacity / 255)
    paint = fill_image(image.shape, paint) if isinstance(paint, tuple) else paint
    return cv2.blendLinear(paint, image, weights, 1 - weights)


def make_noise(shape: tuple[int, ...], cell_width: float, cell_height: float) -> Image:
    """Return a smooth random mask with mean 128 and a deviation of about 45."""
    samples = np.empty((2 + int(shape[0] / cell_height), 2 + int(shape[1] / cell_width)), np.uint8)
    cv2.randn(samples, np.array([128.0]), np.array([55.0]))
    return cv2.resize(samples, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def dilate_mask(mask: Image, radius: float) -> Image:
    side = 2 * max(1, round(radius)) + 1
    return cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))


def draw_random_shape(image: Image, x: float, y: float, radius: float, colour: Colour) -> None:
    """Draw a disc, rectangle, polygon, line or curve, filled or outlined."""
    kind, line_width = random.random(), max(1, int(radius * uniform(0.02, 0.25)))
    angle = random.choice([0, 0, 90, uniform(0, 360)])
    size = 2 * radius, 2 * radius * random.choice([1, uniform(0.1, 1)])
    if kind < 0.3:
        thickness = line_width if sample_bernoulli(0.15) else -1
        cv2.ellipse(image, ((x, y), size, angle), colour, thickness, cv2.LINE_AA)
        return
    if kind < 0.6:
        points = cv2.boxPoints(((x, y), size, angle))
    elif kind < 0.85:
        count, inner_radius = 2 * randint(2, 6), random.choice([1, uniform(0.3, 1)])
        angles = np.arange(count) * 2 * np.pi / count + angle
        radii = [radius * inner_radius ** (index % 2) * uniform(0.6, 1) for index in range(count)]
        points = np.column_stack([x + np.cos(angles) * radii, y + np.sin(angles) * radii])
    else:
        steps = np.linspace(-1, 1, 24)
        wave = np.sin(steps * uniform(0, 7) + angle) * random.choice([0, uniform(0, 0.4)])
        curve = (steps + 1j * wave) * 2 * radius * np.exp(1j * math.radians(angle))
        points = np.column_stack([x + curve.real, y + curve.imag])
    polygons = [points.astype(np.int32)]
    if kind >= 0.85 or sample_bernoulli(0.2):
        cv2.polylines(image, polygons, kind < 0.85, colour, min(line_width, 9), cv2.LINE_AA)
    else:
        cv2.fillPoly(image, polygons, colour, cv2.LINE_AA)


def _make_texture() -> Image:
    """Return a photograph-like texture: dead leaves, fractal noise and periodic structure."""
    shape, palette = (_TEXTURE_SIDE, _TEXTURE_SIDE), [sample_colour() for _ in range(randint(2, 6))]
    image = fill_image(shape, palette[0])
    count, min_radius = int(sample_log_uniform(8, 900)), sample_log_uniform(2, 14)
    radii = [min(200, min_radius / uniform(1e-4, 1) ** 0.8) for _ in range(count)]
    for radius in sorted(radii, reverse=True):
        colour = perturb_colour(random.choice(palette), 14)
        draw_random_shape(image, uniform(0, shape[1]), uniform(0, shape[0]), radius, colour)
    for _ in range(random.choice([0, 0, 1, 2, 4])):
        _draw_periodic_pattern(image, random.choice(palette), sample_colour())
    if sample_bernoulli(0.6):
        cell = sample_log_uniform(5, 90)
        flow = cv2.merge([make_noise(shape, cell, cell) for _ in range(2)]).astype(np.float32)
        flow = (flow - 128) * np.float32(uniform(0.02, 0.4) * cell / 45)
        flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        image = cv2.remap(image, flow, None, flags, borderMode=cv2.BORDER_REFLECT)
    if sample_bernoulli(0.4):
        image = cv2.GaussianBlur(image, (0, 0), sample_log_uniform(0.6, 5))
    anisotropy = random.choice([1, 1, sample_log_uniform(0.1, 10)])
    for cell in (2, 5, 14, 45, 150):
        noise = make_noise(shape, max(1, cell * anisotropy), max(1, cell / anisotropy))
        gain = uniform(0, 0.75) ** 2
        image = cv2.addWeighted(image, 1, cv2.merge([noise] * 3), gain, -128 * gain)
    return image


def _draw_periodic_pattern(image: Image, colour: Colour, other_colour: Colour) -> None:
    """Draw windows, fence posts, bricks or dots, which are easily mistaken for rows of letters."""
    period_x, period_y = randint(5, 50), randint(8, 70)
    tile = fill_image((period_y, period_x), colour)
    if sample_bernoulli(0.6):
        corner = int(period_x * uniform(0.2, 0.9)), int(period_y * uniform(0.4, 1.2))
        cv2.rectangle(tile, (0, 0), corner, other_colour, -1)
    else:
        radius = min(period_x, period_y) * uniform(0.2, 0.5)
        draw_random_shape(tile, period_x / 2, period_y / 2, radius, other_colour)
    x, y = randint(0, _TEXTURE_SIDE - 100), randint(0, _TEXTURE_SIDE - 100)
    pattern = np.tile(tile, (random.choice([1, randint(1, 14)]), randint(4, 30), 1))
    window = image[y : y + pattern.shape[0], x : x + pattern.shape[1]]
    window[:] = pattern[: window.shape[0], : window.shape[1]]


class Backgrounds:
    """Crops of a pool of textures, which is renewed gradually."""

    def __init__(self) -> None:
        self._textures = [_make_texture()]

    def renew_texture(self) -> None:
        self._textures = [_make_texture(), *self._textures[: _TEXTURE_COUNT - 1]]

    def sample_texture(self, shape: tuple[int, ...]) -> Image:
        zoom = max(sample_log_uniform(0.7, 3), max(shape[:2]) / _TEXTURE_SIDE)
        height, width = (max(1, min(_TEXTURE_SIDE, int(side / zoom))) for side in shape[:2])
        x, y = randint(0, _TEXTURE_SIDE - width), randint(0, _TEXTURE_SIDE - height)
        crop = random.choice(self._textures)[y : y + height, x : x + width]
        return cv2.resize(crop, shape[1::-1])

    def sample_paint(self, shape: tuple[int, ...], colour: Colour, max_texture: float) -> Image:
        """Return `colour`, flat, as a gradient, or mixed with up to `max_texture` of a texture."""
        kind = random.random()
        if kind < 0.4:
            return fill_image(shape, colour)
        if kind < 0.6:
            corners = [[perturb_colour(colour, 45 * max_texture) for _ in "lr"] for _ in "tb"]
            return cv2.resize(np.array(corners, np.uint8), shape[1::-1])
        weight, flat = max_texture * random.random(), fill_image(shape, colour)
        return cv2.addWeighted(self.sample_texture(shape), weight, flat, 1 - weight, 0)


def paint_text(
    image: Image, mask: Image, paint: Image, em: float, effect_probability: float
) -> tuple[Image, Image]:
    """Composite text of `em` pixels, at times with an outline, shadow, glow or worn paint.

    Returns the image and the mask of the letters' own ink, without their effects.
    """
    if not sample_bernoulli(effect_probability):
        return blend_paint(image, paint, mask), mask
    kind, radius = random.random(), em * uniform(0.015, 0.07)
    dx, dy = em * uniform(-0.09, 0.09), em * uniform(-0.05, 0.1)
    mean = cv2.mean(paint)
    effect_colour = sample_contrasting_colour((mean[0], mean[1], mean[2]), 50)
    if kind < 0.12:  # Hollow letters.
        mask = cv2.subtract(dilate_mask(mask, 0.6 * radius), mask)
    elif kind < 0.4:  # An outline, which may be doubled.
        outline = dilate_mask(mask, radius)
        if sample_bernoulli(0.3):
            image = blend_paint(
                image, sample_colour(), translate_image(dilate_mask(outline, 1), dx, dy)
            )
        image = blend_paint(image, effect_colour, outline)
    elif kind < 0.62:  # A drop shadow or a glow.
        shadow = (
            translate_image(mask, dx, dy) if sample_bernoulli(0.75) else dilate_mask(mask, radius)
        )
        shadow = cv2.blur(shadow, (randint(1, 2 + int(0.2 * em)),) * 2)
        image = blend_paint(image, effect_colour, shadow, uniform(0.4, 1))
    elif kind < 0.77:  # The sides of solid letters.
        sides = cv2.max(translate_image(mask, dx, dy), translate_image(mask, dx / 2, dy / 2))
        image = blend_paint(image, effect_colour, sides)
    elif kind < 0.88:  # Embossing.
        image = blend_paint(
            image, (255, 255, 255), translate_image(mask, -dx / 2, -dy / 2), uniform(0.3, 1)
        )
        image = blend_paint(
            image, (0, 0, 0), translate_image(mask, dx / 2, dy / 2), uniform(0.3, 1)
        )
        return blend_paint(image, paint, mask, uniform(0.5, 1)), mask
    else:  # Worn paint.
        cell = max(1, em * uniform(0.03, 0.15))
        noise = make_noise(mask.shape, cell, cell)
        intact = cv2.addWeighted(noise, 5, noise, 0, -5 * uniform(20, 90))
        return blend_paint(image, paint, cv2.min(mask, intact)), mask
    return blend_paint(image, paint, mask), mask


def add_lighting(image: Image) -> Image:
    """Put part of the image in shadow or glare, with a sharp or a soft edge."""
    cell = max(image.shape) * uniform(0.3, 1)
    noise, sharpness = make_noise(image.shape, cell, cell), sample_log_uniform(1.5, 40)
    region = cv2.addWeighted(noise, sharpness, noise, 0, 128 * (1 - sharpness))
    return blend_paint(
        image, (0, 0, 0) if sample_bernoulli(0.7) else (255, 255, 255), region, uniform(0.2, 0.65)
    )


def degrade_image(image: Image, scale: float, severity: float) -> Image:
    """Blur, resize by `scale`, sharpen, add noise and compress. `severity` is from 0 to 1."""
    if sample_bernoulli(0.6 * severity):
        sigma_x, sigma_y = (uniform(0.2, 0.8) / scale for _ in "xy")
        image = cv2.GaussianBlur(image, (0, 0), sigma_x, sigmaY=sigma_y)
    size = [max(2, round(side * scale)) for side in image.shape[1::-1]]
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    if sample_bernoulli(0.25 * severity):
        amount = uniform(0.3, 2)
        image = cv2.addWeighted(image, 1 + amount, cv2.blur(image, (3, 3)), -amount, 0)
    if sample_bernoulli(0.6 * severity):
        cell, gain = uniform(1, 1.6), 0.3 * random.random() ** 2
        noise = cv2.merge([make_noise(image.shape, cell, cell)] * 3)
        image = cv2.addWeighted(image, 1, noise, gain, -128 * gain)
    if sample_bernoulli(0.2 + 0.6 * severity):
        options = [cv2.IMWRITE_JPEG_QUALITY, randint(25, 95)]
        decoded = cv2.imdecode(cv2.imencode(".jpg", image, options)[1], cv2.IMREAD_COLOR)
        assert decoded is not None
        return decoded
    return image
