"""The result types of character recognition. Their field names are the JSON keys."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fontnet.core.markup import format_html_table
from fontnet.strokes.explanation import Explanation, Polyline

_REPR_CANDIDATE_COUNT = 5


@dataclass
class Neighbour:
    """A bundled glyph that votes for its own character."""

    char: str
    name: str
    """The name of the glyph's face."""
    weight: float
    """Its fraction of the vote. The weights sum to 1."""
    distance: float
    """The Chamfer distance in pixels from the image, or from the glyph at `parent_index`."""
    parent_index: int | None
    """The index of the neighbour that a tree edge joins it to; null for a nearest glyph."""
    shape: bytes

    def __repr__(self) -> str:
        return f"<Neighbour {self.char!r} of {self.name}: weight {self.weight:.2f}>"


@dataclass
class StrokeFigure:
    """The stages of structural matching, in a box 200 pixels wide."""

    ink: bytes
    skeleton: bytes
    segments: list[Polyline]
    candidate_count: int
    """The number of candidate strokes."""
    neighbours: list[Neighbour]

    def __repr__(self) -> str:
        return f"<StrokeFigure: {len(self.segments)} segments, {self.candidate_count} candidates>"


@dataclass
class Candidate:
    char: str
    score: float
    """From 0 to 1."""
    explanation: Explanation | None = field(default=None, repr=False)
    example_id: str | None = None
    """The taught example that matched; absent for a bundled label."""

    def __repr__(self) -> str:
        return f"<Candidate {self.char!r}: {self.score:.3f}>"


@dataclass
class Classification:
    sure: bool
    """Whether the first candidate is likely to be correct."""
    candidates: list[Candidate]
    """In descending order of score."""
    figure: StrokeFigure | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Not a field, so that comparison, `dataclasses.asdict` and JSON ignore it.
        self.draw_svg: Callable[[], str] | None = None
        """Returns the first candidate's strokes on the image, as SVG."""

    def to_records(self) -> list[dict[str, object]]:
        """Return a row for each candidate, for `pandas.DataFrame`."""
        return [
            {"rank": rank, "char": item.char, "score": item.score, "sure": self.sure and rank == 1}
            for rank, item in enumerate(self.candidates, 1)
        ]

    def __repr__(self) -> str:
        items = [f"{item.char!r} {item.score:.3f}" for item in self.candidates]
        if len(items) > _REPR_CANDIDATE_COUNT:
            items[_REPR_CANDIDATE_COUNT:] = [f"and {len(items) - _REPR_CANDIDATE_COUNT} more"]
        return f"<Classification, {'sure' if self.sure else 'not sure'}: {', '.join(items)}>"

    def _repr_html_(self) -> str:
        rows = [{"char": item.char, "score": f"{item.score:.3f}"} for item in self.candidates]
        table = format_html_table("Sure" if self.sure else "Not sure", rows)
        drawing = self.draw_svg() if self.draw_svg else ""
        return f'<div style="display:flex;flex-wrap:wrap;gap:2em">{drawing}{table}</div>'
