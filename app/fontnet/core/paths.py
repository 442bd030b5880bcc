"""The directories that fontnet uses. The installed package is only ever read."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs


def get_package_path(name: str) -> Path:
    """Return the path of a file or directory that ships with fontnet, such as "static"."""
    return Path(str(files("fontnet").joinpath(name)))


def get_cache_directory() -> Path:
    """Return the resolved directory for results that can be recomputed."""
    return _resolve_directory("FONTNET_CACHE", platformdirs.user_cache_dir("fontnet", False))


def get_data_directory() -> Path:
    """Return the resolved directory for the user's collections, fonts, models and examples."""
    return _resolve_directory("FONTNET_DATA", platformdirs.user_data_dir("fontnet", False))


def _resolve_directory(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
