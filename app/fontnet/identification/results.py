"""The results of identification, as the library, the command line and the HTTP API give them."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

from fontnet.core.errors import FontnetError
from fontnet.core.markup import escape_markup

_MAX_DISPLAYED_MATCHES = 5


class NoTextError(FontnetError):
    """The image holds no text."""


@dataclass
class OverlayGlyph:
    """One of a face's glyphs, aligned with the ink of the image."""

    shape: bytes
    transform: list[float]
    """The affine transform from the glyph's bitmap to the ink's pixels, in SVG's order."""


@dataclass
class Match:
    """A face that draws the text much as the image has it."""

    id: int
    name: str
    family: str
    style: str
    file: str
    licence: str
    url: str
    distance: float
    aliases: list[str]
    """The names of the faces that look the same in these characters."""
    overlay: list[OverlayGlyph] = field(repr=False)

    def __repr__(self) -> str:
        return f"<Match {self.name!r}, id={self.id}, distance={self.distance:.3f}>"

    def to_record(self) -> dict[str, object]:
        """Return the fields, except the overlay, as a flat dict."""
        record = {name: value for name, value in vars(self).items() if name != "overlay"}
        return record | {"aliases": ", ".join(self.aliases)}


@dataclass
class IdentifiedLine:
    """A line of text, or the part of one that is set in one face, with the faces that match it."""

    text: str
    polygon: list[list[float]]
    """The x and y of its corners in the image's pixels, clockwise from the text's top left."""
    likely_the_font: bool
    """Whether the first match is likely the font itself, and not just the nearest to it."""
    matches: list[Match]
    """Empty if no face has the line's characters."""
    group: int = field(repr=False)
    """Lines that are set in one face share this number. The primary line's is 0."""
    ink: bytes = field(repr=False)
    """The rectified ink, as a PNG that is transparent elsewhere."""
    char: str = field(repr=False)
    shape: bytes = field(repr=False)
    """The image's glyph for `char`, one of the line's characters, in the shape code."""

    def __repr__(self) -> str:
        return f"<IdentifiedLine {self.text!r}: {_summarize_match(self)}>"

    def _repr_html_(self) -> str:
        return _format_table([self])

    def to_records(self) -> list[dict[str, object]]:
        """Return a flat dict for each match, which `pandas.DataFrame` accepts."""
        line = {"text": self.text, "group": self.group, "likely_the_font": self.likely_the_font}
        return [
            line | {"rank": rank} | match.to_record() for rank, match in enumerate(self.matches, 1)
        ]


@dataclass
class Identification:
    """The lines of an image. The other fields are the primary line's: the most prominent of those
    that match a font well."""

    text: str
    likely_the_font: bool
    """Whether the first match is likely the font itself, and not just the nearest to it."""
    matches: list[Match]
    lines: list[IdentifiedLine]
    """The primary line, then the rest from the most prominent."""
    ink: bytes = field(repr=False)
    char: str = field(repr=False)
    shape: bytes = field(repr=False)

    @staticmethod
    def from_lines(lines: Sequence[IdentifiedLine]) -> Identification:
        """Collect `lines`, of which the first is the primary one."""
        primary = lines[0]
        return Identification(
            text=primary.text,
            likely_the_font=primary.likely_the_font,
            matches=primary.matches,
            lines=[*lines],
            ink=primary.ink,
            char=primary.char,
            shape=primary.shape,
        )

    def __repr__(self) -> str:
        line_count = f"{len(self.lines)} line{'s' * (len(self.lines) != 1)}"
        return f"<Identification {self.text!r}: {_summarize_match(self.lines[0])}; {line_count}>"

    def _repr_html_(self) -> str:
        return _format_table(self.lines)

    def to_records(self) -> list[dict[str, object]]:
        """Return a flat dict for each match of each line, which `pandas.DataFrame` accepts."""
        return [
            {"line": index} | record
            for index, line in enumerate(self.lines)
            for record in line.to_records()
        ]


def _summarize_match(line: IdentifiedLine) -> str:
    if not line.matches:
        return "no face has its characters"
    return f"{'likely' if line.likely_the_font else 'nearest to'} {line.matches[0].name}"


def _format_table(lines: Sequence[IdentifiedLine]) -> str:
    """Return an HTML table with each line's ink, text and matches."""
    rows = []
    for line in lines:
        source = f"data:image/png;base64,{base64.b64encode(line.ink).decode()}"
        image = (
            f'<img src="{source}" alt="" style="max-height:2.5em;max-width:24em;background:#fff">'
        )
        others = ", ".join(match.name for match in line.matches[1:_MAX_DISPLAYED_MATCHES])
        cells = image, *map(escape_markup, (line.text, _summarize_match(line), others))
        rows.append(
            f"<tr>{''.join(f'<td style="text-align:left">{cell}</td>' for cell in cells)}</tr>"
        )
    header = "<tr><th>Ink</th><th>Text</th><th>Font</th><th>Other matches</th></tr>"
    return f"<table>{header}{''.join(rows)}</table>"
