"""Data augmentation for greyscale ink: display styles, backgrounds and camera degradation."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Image = NDArray[np.float32]


def make_smooth_noise(rng: Generator, image: Image, cell_size: float) -> Image:
    """Return noise shaped like `image`, smooth over `cell_size` pixels, with unit variance."""
    samples = rng.standard_normal([2 + int(side / cell_size) for side in image.shape], np.float32)
    return np.asarray(cv2.resize(samples, image.shape[::-1], interpolation=cv2.INTER_CUBIC))


def dilate_ink(ink: Image, pixels: float) -> Image:
    """Dilate by `pixels`, or erode if `pixels` is negative."""
    side = 1 + round(2 * abs(pixels))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return np.asarray((cv2.dilate if pixels > 0 else cv2.erode)(ink, disc))


def translate_image(ink: Image, dx: float, dy: float) -> Image:
    return np.asarray(cv2.warpAffine(ink, np.array([[1, 0, dx], [0, 1, dy]]), ink.shape[::-1]))


def warp_elastically(rng: Generator, ink: Image, pixels: float, cell_size: float) -> Image:
    flow = np.dstack(
        [make_smooth_noise(rng, ink, cell_size), make_smooth_noise(rng, ink, cell_size)]
    ) * np.float32(pixels)
    return np.asarray(cv2.remap(ink, flow, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP))


def apply_display_style(rng: Generator, ink: Image, plain_probability: float) -> Image:
    """Outline, shade, distress or stripe `ink`, which is about 50 pixels high."""
    uniform = rng.uniform
    if uniform() < 0.2:
        ink = dilate_ink(ink, uniform(0.4, 2.4))
    elif uniform() < 0.1:
        ink = np.maximum(dilate_ink(ink, -uniform(0.4, 1.2)), ink * np.float32(uniform(0.2, 0.5)))
    if uniform() < plain_probability:
        return ink
    style, fill = rng.integers(9), np.float32(rng.choice([0, 0, uniform(0.2, 0.7)]))
    if style < 4:
        body = dilate_ink(ink, uniform(0, 1.6))
        outline = dilate_ink(body, uniform(0.9, 2.6))
        if style >= 2:  # A shadow, or the sides of a solid letter.
            dx, dy = uniform(-6, 6), uniform(-3, 6)
            outline = np.maximum(
                translate_image(outline, dx, dy),
                np.maximum(outline, translate_image(outline, dx / 2, dy / 2)) * (uniform() < 0.8),
            )
        return outline * (1 - body) + fill * body
    if style == 4:  # A line within each stroke, or around it.
        body = dilate_ink(ink, uniform(0.5, 1.5))
        return (
            dilate_ink(body, uniform(2, 3))
            - dilate_ink(body, uniform(0, 1))
            + dilate_ink(body, -uniform(0.5, 1.5))
        )
    if style == 5:
        holes = np.clip(
            (make_smooth_noise(rng, ink, uniform(1.5, 6)) - uniform(-0.1, 1.1)) * 4, 0, 1
        )
        return dilate_ink(ink, uniform(0, 2)) * (1 - holes)  # type: ignore[no-any-return]
    if style == 6:
        return warp_elastically(rng, ink, uniform(0.5, 1.4), uniform(2, 7))
    rows, columns = np.ogrid[: ink.shape[0], : ink.shape[1]]
    angle, frequency = rng.choice([0, 0, 1.57, uniform(0, 3.14)]), uniform(0.35, 1.5)
    waves = np.sin(frequency * (rows * np.cos(angle) + columns * np.sin(angle)))
    if uniform() < 0.4:
        waves = np.minimum(
            waves, np.sin(frequency * (columns * np.cos(angle) - rows * np.sin(angle)))
        )
    body = dilate_ink(ink, uniform(0, 2))
    striped = body * np.clip(3 * waves + uniform(1, 3), 0, 1).astype(np.float32)
    return np.asarray(np.maximum(striped, dilate_ink(body, 1) - body) if style == 7 else striped)


def place_on_badge(rng: Generator, ink: Image) -> Image:
    """Enclose tightly cropped `ink` in a ring, box or diamond, or cut it out of one."""
    power, side = rng.choice([1.2, 2, 2, 4, 12]), max(ink.shape)
    radius = round(side * 2 ** (1 / power) * rng.uniform(0.5, 0.75))
    steps = np.abs(np.linspace(-1, 1, 2 * radius)) ** power
    inside = radius * (1 - (steps + steps[:, None]) ** (1 / power))
    letter = np.pad(ink, [((padding := 2 * radius - n) // 2, -(-padding // 2)) for n in ink.shape])
    plate = np.clip(inside + 1, 0, 1)
    outline = plate * np.clip(rng.uniform(1.5, 7) - inside, 0, 1)
    badge = plate * (1 - letter) if rng.random() < 0.5 else np.maximum(outline, letter)
    return np.asarray(badge, np.float32)


def composite_on_background(rng: Generator, ink: Image) -> Image:
    """Draw `ink` on an unevenly lit background, at times with an outline or a shadow."""
    uniform = rng.uniform
    background = make_smooth_noise(rng, ink, 60) * np.float32(uniform(0, 0.4) ** 2 * 1.6)
    if uniform() < 0.3:
        background += make_smooth_noise(rng, ink, uniform(2, 16)) * np.float32(uniform(0.02, 0.16))
    if uniform() < 0.15:
        background += (make_smooth_noise(rng, ink, uniform(20, 70)) > 0.7) * np.float32(
            uniform(-0.5, 0.6)
        )
    for _ in range(rng.geometric(0.85) - 1):
        ends = [(int(uniform(0, ink.shape[1])), int(uniform(0, ink.shape[0]))) for _ in range(2)]
        cv2.line(background, ends[0], ends[1], uniform(-0.5, 0.7), int(uniform(1, 3)))
    if uniform() < 0.3:
        outline = dilate_ink(ink, uniform(0.5, 3))
        if uniform() < 0.6:
            outline = translate_image(outline, uniform(-4, 4), uniform(-3, 4))
        if uniform() < 0.3:
            outline = np.asarray(cv2.blur(outline, (7, 7)))
        background += outline * (np.float32(uniform(-1.2, 0.6)) - background)
    ink_level = 1 + make_smooth_noise(rng, ink, uniform(6, 50)) * np.float32(uniform(0, 0.55) ** 2)
    return np.asarray(background + ink * (ink_level - background))


def simulate_camera(rng: Generator, image: Image, severity: float) -> Image:
    """Blur, reduce, add noise and compress. `severity` runs from 0 to 1."""
    uniform = rng.uniform
    if uniform() < 0.6 * severity:
        image = np.asarray(
            cv2.GaussianBlur(image, (0, 0), uniform(0.5, 2.2), None, uniform(0.5, 2.2))
        )
    scale = min(1.0, 48 * uniform(1 - 0.76 * severity, 1) ** 1.1 / len(image))
    size = [max(3, round(side * scale)) for side in image.shape[::-1]]
    image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    if uniform() < 0.25 * severity:  # Sharpened.
        image = image + (image - cv2.blur(image, (3, 3))) * np.float32(uniform(0.3, 2))
    image = image + rng.standard_normal(image.shape, np.float32) * np.float32(
        0.13 * severity * uniform() ** 2
    )
    if uniform() < 0.6 * severity:
        levels = cv2.convertScaleAbs(
            image - image.min(), alpha=uniform(50, 255) / float(np.ptp(image) + 1e-6)
        )
        encoded = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, int(uniform(30, 90))])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.float32)
    return image
