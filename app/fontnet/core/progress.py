"""Progress reporting for long jobs."""

from collections.abc import Callable

type ProgressCallback = Callable[[str, int, int], None]
"""Called with the name of the stage, the completed step count and the total step count."""


def ignore_progress(stage: str, done: int, total: int) -> None:
    """The default `ProgressCallback`, which does nothing."""
