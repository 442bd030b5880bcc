"""The input and output formats of the two built-in OCR networks.

The training scripts import this module, so it depends on nothing else in fontnet.

The line recognizer maps 3 × LINE_HEIGHT × width to one vector for each COLUMN_WIDTH pixels: logits
of the CTC blank and ALPHABET, the box of the column's character, and logits of the ink mask.
The text detector maps 3 × height × width to the logits of each line's kernel, which is its band
shrunk by KERNEL_INSET times its thickness, at one value for each KERNEL_STRIDE pixels.
"""

import string

import cv2
import numpy as np
from numpy.typing import NDArray

ACCENTED_LETTERS = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x100)))) + "Œœ"
SYMBOLS = string.punctuation + "¡¿£¥€§©®°«»·×÷‘’“”–—•™"  # noqa: RUF001
ALPHABET = " " + string.ascii_letters + string.digits + SYMBOLS + ACCENTED_LETTERS
"""The character at `index` has the class `index + 1`. Class 0 is the CTC blank."""
CLASS_COUNT = len(ALPHABET) + 1
LINE_HEIGHT = 32
COLUMN_WIDTH = 4
LINE_PADDING = 8
"""Pixels of zeros on either side of a line."""
BOX_UNIT = 8.0
"""A box is left, top, right and bottom from the column's centre, in units of this many pixels."""
BOX_CHANNELS = slice(CLASS_COUNT, CLASS_COUNT + 4)
MASK_CHANNELS = slice(CLASS_COUNT + 4, None)
"""Ordered by row parity, x within the column, and row // 2."""

LUMA_CHROMA = np.array(
    [[0.299, 0.587, 0.114], [-0.06, -0.115, 0.175], [0.175, -0.147, -0.028]], np.float32
)
"""RGB to YCbCr, with the chroma weighted by 0.35 because JPEG blurs it."""

KERNEL_INSET = 0.25
KERNEL_STRIDE = 2
_FEATURE_TABLE = (np.sqrt(np.arange(256, dtype=np.float32) + 1) - 1) / 4
PAGE_ALIGNMENT = 32
"""The detector's input height and width are multiples of this."""


def standardize_line(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return the recognizer's 3 × height × width input for an RGB `image` of a line.

    Channel 0 is the projection on the principal colour axis of the edges, with the sign that makes
    it skewed upwards, so that the ink is usually bright. Channel 1 is the distance from the median
    colour, in which ink of any colour is bright. Channel 2 is the part of that distance which
    channel 0 lacks. Negating channel 0 gives the input for the opposite polarity.
    """
    colours = image.astype(np.float32) @ LUMA_CHROMA.T
    edges = (colours[:, 2:] - colours[:, :-2]).reshape(-1, 3)
    axis = np.linalg.eigh(edges.T @ edges)[1][:, -1]
    colours -= np.median(colours[::2, ::2].reshape(-1, 3), axis=0)
    projection, squared_distance = colours @ axis, np.square(colours) @ np.ones(3, np.float32)
    residual = np.sqrt((squared_distance - projection**2).clip(0))
    channels = np.stack([projection, np.sqrt(squared_distance), residual])
    channels -= channels.mean(axis=(1, 2), keepdims=True)
    channels /= channels[0].std() + 0.5
    border = channels[0, [0, 1, -2, -1]].mean()
    channels[0] *= np.float32(1 if (channels[0] * channels[0] ** 2).mean() > 2 * border else -1)
    return channels.clip(-5, 5, out=channels)


def compute_edge_features(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return the detector's 2 × height × width input for an RGB `image`.

    The channels are the square roots of the colour distances from the local mean, at the scale of
    an edge and at the scale of a stroke. They do not depend on polarity or hue.
    """
    features = np.empty((2, *image.shape[:2]), np.float32)
    for feature, side in zip(features, (3, 17), strict=True):
        differences = cv2.absdiff(image, cv2.blur(image, (side, side)))
        cv2.LUT(cv2.cvtColor(differences, cv2.COLOR_RGB2GRAY), _FEATURE_TABLE, feature)
    return features
