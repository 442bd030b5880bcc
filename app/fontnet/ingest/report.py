"""The outcome of a build."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fontnet.core.errors import FontnetError
from fontnet.core.markup import format_html_table

_MAX_DISPLAYED_ROWS = 20


class Skipped(NamedTuple):
    file: str
    cause: str


@dataclass(repr=False)
class BuildReport:
    faces: int = 0
    """The number of faces in the collection after the build."""
    read: int = 0
    """The number of new or changed files that gave glyphs."""
    unchanged: int = 0
    """The number of files that had nothing to add."""
    set_aside: int = 0
    """The number of faces that had glyphs excluded as illegible in this build."""
    skipped: list[Skipped] = field(default_factory=list)
    """The files that gave nothing because of an error."""
    partial: list[Skipped] = field(default_factory=list)
    """The files that were read except for a damaged member or glyph."""
    without_chars: list[str] = field(default_factory=list)
    """The fonts that have none of the characters."""

    def __repr__(self) -> str:
        return f"<BuildReport {self._summarize_counts()}>"

    def _repr_html_(self) -> str:
        records, caption = self.to_records(), self._summarize_counts()
        if len(records) > _MAX_DISPLAYED_ROWS:
            caption += f" (the first {_MAX_DISPLAYED_ROWS} problems are listed)"
        return format_html_table(caption, records[:_MAX_DISPLAYED_ROWS])

    def to_records(self) -> list[dict[str, str]]:
        """Return a dict for each file that was not read in full, as `pandas.DataFrame` accepts."""
        without_chars = [
            Skipped(file, "it has none of the characters") for file in self.without_chars
        ]
        outcomes = {
            "skipped": self.skipped,
            "partial": self.partial,
            "without_chars": without_chars,
        }
        return [
            {"file": file, "outcome": outcome, "cause": cause}
            for outcome, files in outcomes.items()
            for file, cause in files
        ]

    def _summarize_counts(self) -> str:
        counts = {"faces": self.faces, "read": self.read, "unchanged": self.unchanged}
        problem_counts = {
            "skipped": len(self.skipped),
            "partial": len(self.partial),
            "without_chars": len(self.without_chars),
            "set_aside": self.set_aside,
        }
        counts |= {name: count for name, count in problem_counts.items() if count}
        return ", ".join(f"{name}={count}" for name, count in counts.items())


class NothingToBuildError(FontnetError):
    """No source gave a glyph, so no collection was created. `report` has the causes."""

    def __init__(self, message: str, report: BuildReport) -> None:
        super().__init__(message)
        self.report = report
