"""Laying out text in lines, whatever shapes it.

Each paragraph is split into runs of one direction and one script. It is shaped once to measure it
and choose its line breaks. Each line is then shaped on its own and its runs are reordered.
Distances are in ems, with y upwards.
"""

import unicodedata
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple, Protocol

lazy from fontTools.unicodedata import script

from fontnet.glyphs.bidi import is_right_to_left, reorder_runs, resolve_levels

_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")
_NO_BREAK_SPACES = "\u00a0\u2007\u202f"
_BREAK_AFTER = "-\u2010\u2013\u2014\u200b"
# Closing punctuation and modifier letters cannot start a line, nor opening punctuation end one.
_NO_BREAK_BEFORE, _NO_BREAK_AFTER = ("Pe", "Pf", "Po", "Lm"), ("Ps", "Pi")


class ShapedGlyph(NamedTuple):
    key: Hashable
    """Identifies the glyph to its shaper. None is a character that cannot be drawn."""
    cluster: int
    """The index of the first character that the glyph stands for."""
    advance: float
    x_offset: float = 0.0
    y_offset: float = 0.0


class Run(NamedTuple):
    """Characters of one direction and one script, such as "Latn"."""

    start: int
    stop: int
    level: int
    script: str


class Shaper(Protocol):
    def shape_run(self, text: str, run: Run) -> list[ShapedGlyph]:
        """Return the glyphs of one run of `text`, from left to right."""


class Line(NamedTuple):
    glyphs: list[tuple[Hashable, float, float]]
    """Each glyph's key, x and y, from the left end of the baseline."""
    width: float
    is_rtl: bool


class _Paragraph(NamedTuple):
    text: str
    runs: tuple[Run, ...]
    is_rtl: bool


def lay_out_text(text: str, shaper: Shaper, max_width: float | None = None) -> list[Line]:
    """Return the lines of `text`, broken at its line ends and wrapped to `max_width` if given."""
    lines = []
    for paragraph in map(_analyse_paragraph, text.expandtabs(1).splitlines() or [""]):
        if max_width is None:
            lines.append(_shape_line(paragraph, 0, len(paragraph.text), shaper))
        else:
            spans = _wrap_paragraph(paragraph, shaper, max_width)
            lines += [_shape_line(paragraph, start, stop, shaper) for start, stop in spans]
    return lines


@lru_cache(64)
def _analyse_paragraph(text: str) -> _Paragraph:
    scripts = [*map(script, text)]
    # Spaces, punctuation and marks join the script before them, or at the start the one after.
    current = next((name for name in scripts if name not in _SHARED_SCRIPTS), "Latn")
    for index, name in enumerate(scripts):
        scripts[index] = current = current if name in _SHARED_SCRIPTS else name
    runs, start = [], 0
    for (level, name), members in groupby(zip(resolve_levels(text), scripts, strict=True)):
        runs.append(Run(start, start := start + len([*members]), level, name))
    return _Paragraph(text, tuple(runs), is_right_to_left(text))


def _shape_line(paragraph: _Paragraph, start: int, stop: int, shaper: Shaper) -> Line:
    text = paragraph.text[start:stop]
    runs = [
        run._replace(start=max(run.start - start, 0), stop=min(run.stop, stop) - start)
        for run in paragraph.runs
        if max(run.start, start) < min(run.stop, stop)
    ]
    glyphs, x = [], 0.0
    for index in reorder_runs([run.level for run in runs]):
        for glyph in shaper.shape_run(text, runs[index]):
            glyphs.append((glyph.key, x + glyph.x_offset, glyph.y_offset))
            x += glyph.advance
    return Line(glyphs, x, paragraph.is_rtl)


def _wrap_paragraph(
    paragraph: _Paragraph, shaper: Shaper, max_width: float
) -> Iterator[tuple[int, int]]:
    """Yield the start and stop of each line, without its trailing spaces.

    A word that is wider than `max_width` is broken between graphemes.
    """
    text = paragraph.text
    advances = [0.0] * len(text)
    for run in paragraph.runs:
        for glyph in shaper.shape_run(text, run):
            advances[glyph.cluster] += glyph.advance
    offsets = [0.0, *accumulate(advances)]
    start = last_break = 0
    for index, stop, can_break in _find_graphemes(text):
        if can_break:
            last_break = index
        while (
            index > start
            and not _is_breaking_space(text[index])
            and offsets[stop] - offsets[start] > max_width
        ):
            end = last_break if last_break > start else index
            yield start, start + len(text[start:end].rstrip())
            start = end
    yield start, start + len(text[start:].rstrip())


@lru_cache(64)
def _find_graphemes(text: str) -> tuple[tuple[int, int, bool], ...]:
    """Return each grapheme's start and stop, and whether a line may start with it."""
    stops = accumulate(len(str(grapheme)) for grapheme in unicodedata.iter_graphemes(text))
    return tuple(
        (start, stop, start > 0 and _can_break(text[start - 1], text[start]))
        for start, stop in pairwise([0, *stops])
    )


def _is_breaking_space(char: str) -> bool:
    return char.isspace() and char not in _NO_BREAK_SPACES


def _can_break(before: str, after: str) -> bool:
    if after.isspace() or before in _NO_BREAK_SPACES:
        return False
    if before.isspace():
        # French sets a space before these.
        return after not in "!?:;»%"
    if (
        unicodedata.category(after) in _NO_BREAK_BEFORE
        or unicodedata.category(before) in _NO_BREAK_AFTER
    ):
        return False
    is_ideographic = any(unicodedata.east_asian_width(char) in "WF" for char in (before, after))
    return (before in _BREAK_AFTER and not after.isdigit()) or (
        is_ideographic and script(after) != "Hang"
    )
