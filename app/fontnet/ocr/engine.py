"""Choosing the OCR engine: PP-OCRv6 once it is installed, and the built-in one until then."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fontnet.core.paths import get_data_directory
lazy from fontnet.ocr.builtin import BuiltinDetector, BuiltinRecognizer
lazy from fontnet.ocr.ppocr import PpOcrDetector, PpOcrRecognizer
lazy from fontnet.ocr.protocols import TextDetector, TextRecognizer

DETECTOR_FILE = "det/inference.onnx"
RECOGNIZER_FILE = "rec/inference.onnx"
ALPHABET_FILE = "rec/inference.yml"
PPOCR_FILES = (DETECTOR_FILE, RECOGNIZER_FILE, ALPHABET_FILE)


class OcrEngine(NamedTuple):
    name: str
    detector: TextDetector
    recognizer: TextRecognizer


def get_ppocr_directory() -> Path:
    """Return the directory in which `fontnet download ocr` installs PPOCR_FILES."""
    return get_data_directory() / "models" / "PP-OCRv6"


def is_ppocr_installed() -> bool:
    return all((get_ppocr_directory() / name).is_file() for name in PPOCR_FILES)


def load_engine() -> OcrEngine:
    """Return PP-OCRv6 if it is installed, and otherwise the built-in engine."""
    if is_ppocr_installed():
        return load_ppocr_engine(get_ppocr_directory())
    return load_builtin_engine()


def load_builtin_engine() -> OcrEngine:
    return OcrEngine("built-in", BuiltinDetector(), BuiltinRecognizer())


def load_ppocr_engine(directory: Path) -> OcrEngine:
    """Return the engine whose PPOCR_FILES are in `directory`."""
    signature = _read_signature(directory)
    return OcrEngine(
        "PP-OCRv6", _load_detector(directory, signature), _load_recognizer(directory, signature)
    )


def load_installed_recognizer() -> PpOcrRecognizer | None:
    """Return PP-OCRv6's recognizer if it is installed, without loading its detector."""
    directory = get_ppocr_directory()
    return _load_recognizer(directory, _read_signature(directory)) if is_ppocr_installed() else None


def _read_signature(directory: Path) -> tuple[int, ...]:
    """Return a cache key that changes when the files are replaced."""
    paths = (directory / name for name in PPOCR_FILES)
    return tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in paths)


@lru_cache(maxsize=1)
def _load_detector(directory: Path, signature: tuple[int, ...]) -> PpOcrDetector:
    return PpOcrDetector(directory / DETECTOR_FILE)


@lru_cache(maxsize=1)
def _load_recognizer(directory: Path, signature: tuple[int, ...]) -> PpOcrRecognizer:
    return PpOcrRecognizer(directory / RECOGNIZER_FILE, directory / ALPHABET_FILE)
