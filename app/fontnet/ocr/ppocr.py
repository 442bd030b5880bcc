"""PP-OCRv6, an optional engine that reads photographs more accurately, and other scripts too."""

import string
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
lazy import yaml

from fontnet.core.errors import FontnetError
from fontnet.imaging.resample import resize_image
from fontnet.models.runtime import FloatArray, OnnxModel
from fontnet.ocr.builtin import BUILTIN_KERNEL_MODEL
from fontnet.ocr.ctc import MIN_PROBABILITY, decode_columns
from fontnet.ocr.detection import KernelModel, detect_on_pyramid, suppress_duplicates
from fontnet.ocr.protocols import Reading, RgbImage, TextRegion
from fontnet.ocr.rectification import estimate_border_colour

_EXPANSION = 0.45
_MAX_DETECTOR_PIXELS = 250_000
_MAX_LOSSLESS_PIXELS = 400_000
_BUILTIN_PENALTY = 0.2
_FULL_WIDTH_OFFSET = ord("Ａ") - ord("A")  # noqa: RUF001
_LINE_HEIGHT, _COLUMN_WIDTH = 48, 8
_MIN_LINE_WIDTH, _MAX_LINE_WIDTH = 96, 2400
_CHARACTER_MARGIN = 0.1


class CharacterReading(NamedTuple):
    log_probs: FloatArray
    """For each item of the alphabet, its highest log probability in any column. They need not sum
    to 1: all are low if the image is no character."""
    text: str
    """The whole reading, which is longer than one character if the image is a word."""


class PpOcrDetector:
    def __init__(self, model_path: Path) -> None:
        self._model = OnnxModel(model_path)

    def detect_regions(self, pixels: RgbImage) -> list[TextRegion]:
        model = KernelModel(self._predict_kernels, _EXPANSION, _MAX_DETECTOR_PIXELS, level_ratio=4)
        detections = [*detect_on_pyramid(model, pixels)]
        # This network is too slow for a large image at full size, so the built-in one adds the
        # lines that the reduction has made illegible or has merged.
        if pixels.shape[0] * pixels.shape[1] > _MAX_LOSSLESS_PIXELS:
            detections += [
                detection._replace(priority=detection.priority - _BUILTIN_PENALTY)
                for detection in detect_on_pyramid(BUILTIN_KERNEL_MODEL, pixels)
            ]
        return suppress_duplicates(detections)

    def _predict_kernels(self, image: RgbImage) -> FloatArray:
        return np.asarray(self._model.run(_make_batch(image))[0, 0])


class PpOcrRecognizer:
    def __init__(self, model_path: Path, alphabet_path: Path) -> None:
        self._model = OnnxModel(model_path)
        self.alphabet = _read_alphabet(alphabet_path)
        """The character of each class after the CTC blank."""
        classes = {char: index + 1 for index, char in enumerate(self.alphabet)}
        self._full_width_classes = {
            classes[full_width]: classes[char]
            for char in string.ascii_letters + string.digits
            if char in classes and (full_width := chr(ord(char) + _FULL_WIDTH_OFFSET)) in classes
        }

    def read_line(self, line_image: RgbImage) -> Reading:
        probabilities, centres = self._predict_columns(line_image)
        # The network takes letter-spaced Latin text for the full-width forms of East Asian fonts.
        for full_width, plain in self._full_width_classes.items():
            probabilities[:, plain] += probabilities[:, full_width]
            probabilities[:, full_width] = 0
        return decode_columns(probabilities, self.alphabet, centres)

    def classify_character(self, image: RgbImage) -> CharacterReading:
        """Read a grey or RGB `image` of one character."""
        if image.ndim == 2:
            image = np.dstack([image] * 3)
        side = max(image.shape[:2]) * (1 + 2 * _CHARACTER_MARGIN)
        rows, columns = (round((side - length) / 2) for length in image.shape[:2])
        colour = estimate_border_colour(image)
        square = cv2.copyMakeBorder(
            image, rows, rows, columns, columns, cv2.BORDER_CONSTANT, value=colour
        )
        probabilities, centres = self._predict_columns(np.asarray(square, np.uint8))
        return CharacterReading(
            np.log(probabilities[:, 1:].max(axis=0) + np.float32(MIN_PROBABILITY)),
            decode_columns(probabilities, self.alphabet, centres).text,
        )

    def _predict_columns(self, image: RgbImage) -> tuple[FloatArray, FloatArray]:
        """Return each column's class probabilities, and its x coordinate in `image`."""
        width = min(max(1, round(image.shape[1] * _LINE_HEIGHT / len(image))), _MAX_LINE_WIDTH)
        batch = _make_batch(resize_image(image, width, _LINE_HEIGHT))
        padded_width = max(_MIN_LINE_WIDTH, (width // _COLUMN_WIDTH + 2) * _COLUMN_WIDTH)
        probabilities = self._model.run(np.pad(batch, [(0, 0)] * 3 + [(0, padded_width - width)]))[
            0
        ]
        if probabilities.shape[1:] != (len(self.alphabet) + 1,):
            raise FontnetError(
                f"the recognizer has {probabilities.shape[-1]} classes, but its character_dict "
                f"implies {len(self.alphabet) + 1}"
            )
        x = (np.arange(len(probabilities), dtype=np.float32) + 0.5) / len(probabilities)
        return probabilities, x * np.float32(padded_width * image.shape[1] / width)


def _make_batch(image: RgbImage) -> FloatArray:
    """Return `image` as 1 × BGR × height × width from −1 to 1."""
    batch = cv2.dnn.blobFromImage(image, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    return np.asarray(batch, np.float32)


def _read_alphabet(path: Path) -> tuple[str, ...]:
    """Return the listed characters and the final space, each as a single code point."""
    try:
        # The base loader keeps every scalar a string: the list has items such as 0, ~ and =.
        entries = yaml.load(path.read_bytes(), yaml.CBaseLoader)["PostProcess"]["character_dict"]
        return (*((entry or " ")[0] for entry in entries), " ")
    except OSError as error:
        raise FontnetError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise FontnetError(f"{path} has no list PostProcess.character_dict") from error
