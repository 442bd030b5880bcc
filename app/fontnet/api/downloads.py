"""The optional downloads. Nothing else in fontnet uses the network, apart from Dask."""

import os
from contextlib import suppress
from pathlib import Path

from fontnet.collection.user_collections import get_collection_path, translate_write_errors
from fontnet.core.cancellation import CancelledError
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.ingest.report import BuildReport
lazy from fontnet.api.collection import Collection
lazy from fontnet.downloads.google_fonts import install_google_fonts
lazy from fontnet.downloads.ocr_models import install_ocr_models
lazy from fontnet.recognition.legibility import LegibilityFilter

GOOGLE_FONTS_NAME = "Google Fonts"
GOOGLE_FONTS_URL = "https://github.com/google/fonts/archive/main.zip"
GOOGLE_FONTS_SIZE = "over 1 GB"
OCR_SIZE = "31 MB"


def download_google_fonts(
    location: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> tuple[Path, BuildReport]:
    """Create or update a collection of all of Google Fonts. Returns its path and the report.

    Parameters
    ----------
    location
        A URL, a zip or a checkout of the google/fonts repository. By default its zip is downloaded
        from GitHub.
    output
        The collection file; by default "Google Fonts" in the data directory. The font files are
        always kept in the data directory.
    progress
        Called with the stage, the steps done and the total steps. If it raises, the download stops
        and nothing has changed.
    """
    path = get_collection_path(GOOGLE_FONTS_NAME) if output is None else Path(output)
    if output is None:
        with translate_write_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
    location = GOOGLE_FONTS_URL if location is None else os.fspath(location)
    report = install_google_fonts(location, path, LegibilityFilter(), progress)
    with suppress(CancelledError):  # The collection is installed, and this only fills a cache.
        Collection(path).load_style_index(progress)
    return path, report


def download_ocr(
    source_directory: str | os.PathLike[str] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Path:
    """Install the PP-OCRv6 models in the data directory, and return where they are.

    They are copied from `source_directory`, or else downloaded from their makers.
    """
    return install_ocr_models(
        None if source_directory is None else Path(source_directory), progress
    )


def describe_size(location: str) -> str:
    """Return the size of a local zip, or else that of the complete repository."""
    if Path(location).is_file():
        return f"{Path(location).stat().st_size / 10**6:,.0f} MB"
    return f"the complete repository is {GOOGLE_FONTS_SIZE}"
