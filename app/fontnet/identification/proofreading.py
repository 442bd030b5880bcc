"""Correcting a line's reading once its face is known.

The face settles what a recognizer finds hard: I or l, O or 0, the case of o, s and w, accents,
small punctuation, doubled letters and spaces. The line is decoded again with the face's glyphs,
with the recognizer's reading as the prior. A difference is accepted only where the new glyphs fit
as well as the rest do, so an alternate form or a ligature stays as it was read.
"""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.identification.ranking import Ranking
from fontnet.identification.template_decoding import (
    MIN_GLYPH_COUNT,
    Peaks,
    TemplateDecoder,
    has_regular_layout,
)
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.models.ocr_format import ACCENTED_LETTERS
from fontnet.ocr.text_line import TextLine

_PUNCTUATION, _SMALL_PUNCTUATION = ".,:;'’\"-/!?()@&%", ".,:'-"
_BORDER_CHARS = frozenset("()[]{}|")
"""What the edge of a box around the text can be read as."""
_MIN_ERROR, _MAX_ERROR = 0.02, 0.3
"""Of a typical glyph, as a fraction of its energy. A face that fits worse corrects nothing."""
_NATS_PER_ERROR = 5.0
"""The log likelihood of an improvement as large as a typical glyph's squared error."""
_MAX_ERROR_RATIO = 2.2
"""A corrected glyph may have this multiple of a typical glyph's error."""
_READ_CHAR_BONUS = 3.0
_UNREAD_CHAR_COST, _UNREAD_PUNCTUATION_COST, _VARIANT_COST = 7.0, 2.5, 4.0
_MIN_SPACE_GAP, _MAX_LETTER_GAP = 0.3, 0.6
"""Extra gaps, as fractions of the face's space. Between these the recognizer's choice stands."""
_MIN_SPACE_EMS = 0.2
_TRACKING_QUANTILE = 0.4
_MIN_SPAN_ENERGY = 0.02
"""A character whose box has less ink was lost in separating the ink, and not misread."""


class _Letter(NamedTuple):
    char: str
    centre: float
    origin: float = np.nan
    end: float = np.nan
    """The pen's positions before and after it, if a glyph was fitted. All are in the strip."""


def proofread_line(index: ThumbnailIndex, line: TextLine, ranking: Ranking) -> str:
    """Return the text of `line`, given that it is set in the first face of `ranking`."""
    if not (ranking.sample and has_regular_layout(ranking)):
        return line.text
    face = index.faces[ranking.candidates[0].face_rows[0]]
    glyphs = index.source.read_glyphs([face.id], _list_possible_chars(index, line))[face.id]
    is_known = np.array([char in glyphs for char in line.letters])
    if is_known.sum() < MIN_GLYPH_COUNT:
        return line.text
    ink = ranking.coverage.clip(0) * np.append(is_known, True)[ranking.sample.labels]
    decoder = TemplateDecoder(ranking, ink, glyphs, "".join(filter(glyphs.get, line.letters)))
    spans, peaks = decoder.map_boxes(line.boxes), decoder.find_peaks()
    priors = _compute_priors(decoder, peaks, line, spans)
    is_kept = (priors >= -_UNREAD_PUNCTUATION_COST) | ~decoder.find_dominated_peaks(peaks)
    peaks, priors = peaks.take_peaks(np.flatnonzero(is_kept)), priors[is_kept]

    # The first pass, for which the reading counts most, measures the tracking and the error.
    path = decoder.select_peaks(peaks, priors * _MAX_ERROR / _NATS_PER_ERROR, 0)
    errors = decoder.compute_column_errors(path)
    error = float(np.median([_sum_errors(errors, span) for span in spans[is_known]]))
    if error > _MAX_ERROR or len(path.origins) < MIN_GLYPH_COUNT:
        return line.text
    gaps = np.diff(path.origins) - decoder.advances[path.char_indices[:-1]]
    error, tracking = max(error, _MIN_ERROR), float(np.quantile(gaps, _TRACKING_QUANTILE))
    path = decoder.select_peaks(peaks, priors * error / _NATS_PER_ERROR, min(tracking, 0))
    letters = [*_merge_readings(decoder, path, line, spans, error)]

    kerning = index.source.read_kerning(face.id)
    word_ends = np.cumsum([*map(len, line.text.split())])[:-1]
    space_positions = (spans[word_ends - 1, 1] + spans[word_ends, 0]) / 2

    def get_separator(first: _Letter, second: _Letter) -> str:
        gap = (second.origin - first.end - tracking) / decoder.em_size
        gap -= kerning.get_adjustment(first.char, second.char)
        gap /= max(face.space_advance, _MIN_SPACE_EMS)
        was_space = ((first.centre < space_positions) & (space_positions < second.centre)).any()
        is_space = gap > _MAX_LETTER_GAP or (was_space and (np.isnan(gap) or gap > _MIN_SPACE_GAP))
        return " " if is_space else ""

    return (
        "".join(
            (get_separator(letters[position - 1], letter) if position else "") + letter.char
            for position, letter in enumerate(letters)
        )
        or line.text
    )


def _list_possible_chars(index: ThumbnailIndex, line: TextLine) -> str:
    """Return the characters that `line` may hold. Those that were not built cost a read of the font
    file, so they are included only if the reading has one."""
    chars = set(LETTERS_AND_DIGITS + _PUNCTUATION + line.letters)
    chars.update(
        char
        for options in line.alternatives
        for char in options
        if char.isascii() or not char.isalpha()
    )
    bases = {_fold_char(char) for char in line.letters if not char.isascii()}
    chars.update(char for char in ACCENTED_LETTERS if _fold_char(char) in bases)
    built_chars = set(index.source.built_chars)
    return "".join(sorted(chars & built_chars if built_chars >= set(line.letters) else chars))


def _fold_char(char: str) -> str:
    """Return the small letter of `char`, without its accent or stroke."""
    return unicodedata.normalize("NFD", char.lower())[0].replace("ø", "o")


def _compute_priors(
    decoder: TemplateDecoder, peaks: Peaks, line: TextLine, spans: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the log odds of each of `peaks` under the reading of `line`, which is at `spans`."""
    default = [
        -_UNREAD_PUNCTUATION_COST if char in _SMALL_PUNCTUATION else -_UNREAD_CHAR_COST
        for char in decoder.chars
    ]
    table = np.tile(default, (len(spans) + 1, 1))
    folded = np.array([*map(_fold_char, decoder.chars)])
    for row, char, options in zip(table, line.letters, line.alternatives, strict=False):
        row[folded == _fold_char(char)] = _READ_CHAR_BONUS - _VARIANT_COST
        for option, log_prob in (options | {char: 0.0}).items():
            if (column := decoder.chars.find(option)) >= 0:
                row[column] = max(row[column], _READ_CHAR_BONUS + log_prob)
    offsets = abs(decoder.get_spans(peaks).mean(axis=1)[:, None] - spans.mean(axis=1))
    is_inside = offsets < np.ptp(spans, axis=1) / 2 + 0.05 * decoder.em_size
    log_odds = np.where(is_inside, table[:-1, peaks.char_indices].T, -np.inf)
    return np.asarray(np.maximum(log_odds.max(axis=1), table[-1, peaks.char_indices]))


def _sum_errors(column_errors: NDArray[np.float64], spans: NDArray[np.float64]) -> float:
    return float(column_errors[max(int(spans.min()) - 1, 0) : int(spans.max()) + 2].sum())


def _merge_readings(
    decoder: TemplateDecoder, path: Peaks, line: TextLine, spans: NDArray[np.float64], error: float
) -> Iterator[_Letter]:
    """Yield the letters of `path` where they agree with `line` or fit well, and else the line's."""
    new_spans, errors = decoder.get_spans(path), decoder.compute_column_errors(path)
    chars = "".join(decoder.chars[index] for index in path.char_indices)
    old = [*map(_Letter, line.letters, spans.mean(axis=1), strict=True)]
    ends = path.origins + decoder.advances[path.char_indices]
    new = [*map(_Letter, chars, new_spans.mean(axis=1), path.origins, ends, strict=True)]
    is_replaceable = [
        char in decoder.chars and _sum_errors(decoder.column_energies, span) > _MIN_SPAN_ENERGY
        for char, span in zip(line.letters, spans, strict=True)
    ]
    opcodes = SequenceMatcher(None, line.letters, chars, autojunk=False).get_opcodes()
    for operation, start, stop, new_start, new_stop in opcodes:
        removed, added = line.letters[start:stop], new[new_start:new_stop]
        changed_spans = np.concatenate([spans[start:stop], new_spans[new_start:new_stop]])
        fits = _sum_errors(errors, changed_spans) < _MAX_ERROR_RATIO * error * max(len(added), 1)
        is_border = removed in _BORDER_CHARS and removed in decoder.chars
        if operation == "equal" or (fits and all(is_replaceable[start:stop])):
            yield from added
        elif not (is_border and (start == 0 or stop == len(old))):
            yield from old[start:stop]
