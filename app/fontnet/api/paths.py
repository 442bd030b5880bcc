"""The paths that users give, in Python and on the command line."""

import os
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`, which Python and Windows shells pass on, unless `path` exists."""
    return Path(path if os.path.lexists(path) else os.path.expanduser(path))  # noqa: PTH111
