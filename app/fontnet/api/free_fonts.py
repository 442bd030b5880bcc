"""The user's choice of which collection stands for "the free fonts", in place of the bundle."""

from pathlib import Path

from fontnet.collection.user_collections import list_names, translate_write_errors
from fontnet.core.atomic_write import write_atomically
from fontnet.core.errors import NotFoundError
from fontnet.core.paths import get_data_directory


def _get_choice_path() -> Path:
    return get_data_directory() / "free-fonts.txt"


def read_free_fonts_name() -> str | None:
    """Return the name of the chosen collection, or None if there is none or it was deleted."""
    try:
        name = _get_choice_path().read_text("utf-8", errors="replace").strip()
    except OSError:
        return None
    return name if name in list_names() else None


def choose_free_fonts(name: str | None) -> None:
    """Choose a collection of the data directory by `name`, or the bundled one by None."""
    if name is not None and name not in list_names():
        raise NotFoundError(f"the data directory has no collection named {name!r}")
    with translate_write_errors():
        if name is None:
            _get_choice_path().unlink(missing_ok=True)
        else:
            write_atomically(_get_choice_path(), name.encode())
