"""Installing the optional PP-OCRv6 models in the data directory."""

import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fontnet.core.errors import FontnetError
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.downloads.fetch import download_file
from fontnet.ocr.engine import (
    ALPHABET_FILE,
    DETECTOR_FILE,
    PPOCR_FILES,
    RECOGNIZER_FILE,
    get_ppocr_directory,
)
from fontnet.ocr.ppocr import PpOcrDetector, PpOcrRecognizer
from fontnet.ocr.rectification import rectify_region

REPOSITORY_URL = "https://huggingface.co/PaddlePaddle/PP-OCRv6_small_{part}_onnx/resolve/main"
"""`part` is det or rec."""
TEST_LINE = "Fontnet 2468"
_MAX_FILE_BYTES = 200 * 10**6


def install_ocr_models(
    source_directory: Path | None = None, progress: ProgressCallback = ignore_progress
) -> Path:
    """Download the models, or copy them from `source_directory`, and return where they now are.

    They are installed only if they find and read a generated line of text. Otherwise FontnetError
    is raised, and any models that were installed before stay as they are.
    """
    target = get_ppocr_directory()
    if source_directory and (
        missing := [name for name in PPOCR_FILES if not (source_directory / name).is_file()]
    ):
        raise FontnetError(f"{source_directory} has no {', '.join(missing)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".incoming-") as name:
            staged = Path(name, "new")
            _fetch_files(source_directory, staged, progress)
            progress("Testing the OCR models", 0, 1)
            try:
                verify_models(staged)
            except FontnetError as error:
                message = str(error).replace(str(staged), str(source_directory or "download"))
                raise FontnetError(f"the OCR models were not installed: {message}") from error
            progress("Testing the OCR models", 1, 1)
            if target.exists():
                target.rename(Path(name, "old"))
            staged.rename(target)
    except OSError as error:
        raise FontnetError(
            f"cannot install the OCR models in {target}: {error.strerror}"
        ) from error
    return target


def verify_models(directory: Path) -> None:
    """Raise FontnetError unless the models in `directory` find and read TEST_LINE."""
    image = Image.new("RGB", (320, 96), "white")
    ImageDraw.Draw(image).text((32, 26), TEST_LINE, "black", ImageFont.load_default(36))
    pixels = np.asarray(image)
    detector = PpOcrDetector(directory / DETECTOR_FILE)
    recognizer = PpOcrRecognizer(directory / RECOGNIZER_FILE, directory / ALPHABET_FILE)
    try:
        regions = sorted(detector.detect_regions(pixels), key=lambda region: region.top[0, 0])
        lines = [rectify_region(pixels, region).image for region in regions]
        text = " ".join(recognizer.read_line(line).text for line in lines)
    except (cv2.error, IndexError) as error:
        raise FontnetError("they do not have PP-OCR's inputs and outputs") from error
    if TEST_LINE.replace(" ", "") not in text.replace(" ", ""):
        raise FontnetError(f"they read the line {TEST_LINE!r} as {text[:40]!r}")


def _fetch_files(source_directory: Path | None, target: Path, progress: ProgressCallback) -> None:
    for name in PPOCR_FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if source_directory:
            shutil.copyfile(source_directory / name, target / name)
        else:
            part, file_name = name.split("/")
            url, stage = f"{REPOSITORY_URL.format(part=part)}/{file_name}", f"Downloading {name}"
            download_file(url, target / name, progress, stage=stage, max_bytes=_MAX_FILE_BYTES)
