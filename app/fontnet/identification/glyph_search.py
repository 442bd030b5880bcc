"""The faces nearest to an image of one character, by exact Chamfer distance."""

import unicodedata

import cv2
import numpy as np

from fontnet.collection.protocol import GlyphSource
from fontnet.core.errors import NotFoundError
from fontnet.glyphs.model import LETTERS_AND_DIGITS, Bitmap, find_ink_slices
from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.lone_letter import LoneLetter
from fontnet.identification.ranking import Candidate, Ranking
from fontnet.identification.shortlist import MISSING_COST, compare_faces
from fontnet.identification.thumbnail_distance import prepare_queries
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.normalize import normalize_coverage
from fontnet.imaging.text_effects import remove_text_effects
from fontnet.models.latin_recognizer import LETTER_COUNT, OTHER_CASE_INDEX
from fontnet.models.runtime import find_top_indices
from fontnet.recognition.latin import LetterImage
lazy from fontnet.models.han_classifier import load_han_classifier
lazy from fontnet.recognition.han import compute_han_log_probs

_MAX_LATIN_READINGS = 4
_MAX_READING_COST = 6.0
_MAX_HAN_READINGS = 12
_MAX_OTHER_READINGS = 200
_MAX_ACCENTED_READINGS = 1
_LAST_LATIN_1_CODE_POINT, _LAST_LATIN_CODE_POINT = 0xFF, 0x17F
_COMMON_SYMBOLS = "&@"
_LETTER_SIZED_SYMBOLS = "?!#$%€£"
_SYMBOLS_BY_READING = {
    **dict.fromkeys("B38", "ßþ"),
    **dict.fromkeys("O0Q", "Øø©®ð"),
    **dict.fromkeys("CEFL", "€£¢"),
    **dict.fromkeys("S5", "$§"),
    **dict.fromkeys("27", "?"),
    **dict.fromkeys("6D", "ðÐ"),
    **{"H": "#", "P": "Þþ¶", "U": "µ", "Y": "¥"},
}
"""The characters that the Latin classifier, which lacks them, reads confidently as each key."""
_LIGATURES, _MIN_LIGATURE_ASPECT_RATIO = "æÆœŒ", 1.1
_SYMBOL_COST = 4.0
_MAX_SYMBOL_CONFIDENCE = 0.5
"""An image that is more probably a letter or digit is not compared with any other symbols."""
_EFFECTS_COST = 0.7
"""How much better the ink must match with its text effects removed for that form to be used."""


def rank_letter(index: ThumbnailIndex, lone: LoneLetter, char: str, count: int) -> Ranking:
    """Return the nearest `count` glyphs to a letter. `char` is "" if it is not known."""
    letter = lone.letter
    readings = {char: 0.0} if char else _list_readings(index.source, letter)
    char, bitmap = _choose_reading(index, letter, readings)
    thumbnails = index.load_thumbnails(char)[char]
    legible_shapes = np.unique(thumbnails.shape_indices[thumbnails.shape_indices >= 0])
    nearest = index.load_shape_search(char).find_nearest(bitmap, legible_shapes, count)
    candidates = [
        Candidate(
            face_rows=np.flatnonzero(thumbnails.shape_indices == shape).tolist(),
            letters=char,
            shapes=[thumbnails.shapes.get_shape(shape)],
            thumbnails=[thumbnails.pixels[shape]],
            distance=distance,
        )
        for distance, shape in nearest
    ]
    rows, columns = find_ink_slices(letter.coverage >= 0.5)
    size = max(rows.stop - rows.start, columns.stop - columns.start)
    corners = np.array([columns.start, rows.start, columns.stop, rows.stop], np.float32)
    polygon = corners[[[0, 1], [2, 1], [2, 3], [0, 3]]] + np.array(lone.origin, np.float32)
    return Ranking(
        char, polygon / lone.scale, size / lone.scale, bitmap.astype(np.float32), candidates
    )


def _choose_reading(
    index: ThumbnailIndex, letter: LetterImage, readings: dict[str, float]
) -> tuple[str, Bitmap]:
    """Return the character, and the form of its ink, that is nearest to some face's thumbnail."""
    thumbnails, attempts = index.load_thumbnails(readings), []
    for ink in (letter.coverage, *remove_text_effects(letter.intensity, letter.coverage)):
        rows, columns = find_ink_slices(bitmap := normalize_coverage(ink))
        sample = GlyphSample(
            coverage=bitmap.astype(np.float32),
            labels=np.zeros(bitmap.shape, np.intp),
            positions=np.zeros(1, np.intp),
            word_indices=np.zeros(1, np.intp),
            boxes=np.array([[columns.start, rows.start, columns.stop, rows.stop]], np.float32),
            readings=[readings],
            information=np.ones(1),
        )
        scores = compare_faces(
            sample, prepare_queries(sample), thumbnails, np.arange(len(index.faces))
        )
        if (cost := scores.glyph_costs.min()) < MISSING_COST:
            char = [*readings][scores.reading_indices[0, scores.glyph_costs.argmin()]]
            attempts.append((cost + _EFFECTS_COST * (ink is not letter.coverage), char, bitmap))
    if not attempts:
        raise NotFoundError(f"no face in the collection has a legible glyph for {min(readings)!r}")
    return min(attempts, key=lambda attempt: attempt[0])[1:]


def _list_readings(source: GlyphSource, letter: LetterImage) -> dict[str, float]:
    """Return the likeliest letters and digits, and other characters, which cannot be ruled out."""
    log_probs = np.maximum(letter.log_probs[:LETTER_COUNT], letter.log_probs[OTHER_CASE_INDEX] - 1)
    costs = {
        LETTERS_AND_DIGITS[index]: float(log_probs.max() - log_probs[index])
        for index in np.argsort(-log_probs)
    }
    latin = [char for char in costs if char in source.built_chars][:_MAX_LATIN_READINGS]
    latin = [char for char in latin if costs[char] < costs[latin[0]] + _MAX_READING_COST]
    others = set(source.built_chars) - set(costs)
    if latin:
        others = {char for char in others if _is_plausible(char, letter, latin)}
    if len(others) > _MAX_OTHER_READINGS:
        labels = load_han_classifier().labels
        best = find_top_indices(compute_han_log_probs(letter.character), _MAX_HAN_READINGS)
        unclassified = sorted(others - set(labels))[:_MAX_OTHER_READINGS]
        others = others & {labels[index] for index in best} | set(unclassified)
    if not latin and not others:
        raise NotFoundError("the collection has none of the characters that the image could be")
    return {char: costs[char] for char in latin} | {
        char: _SYMBOL_COST * _is_latin_symbol(char) for char in sorted(others)
    }


def _is_latin_symbol(char: str) -> bool:
    """Return whether `char` is a rare Latin character that has no accent to set it apart."""
    return ord(char) <= _LAST_LATIN_CODE_POINT and unicodedata.is_normalized("NFD", char)


def _is_plausible(char: str, letter: LetterImage, latin_readings: list[str]) -> bool:
    """Return whether a character that the Latin classifier lacks is worth comparing with.

    Each costs a thumbnail of every face, and punctuation, once scaled, imitates letters.
    """
    base, *marks = list(unicodedata.normalize("NFD", char))
    if marks and base in LETTERS_AND_DIGITS:
        label_count, _ = cv2.connectedComponents((letter.coverage >= 0.5).view(np.uint8))
        has_mark = label_count > 2 or marks == ["\N{COMBINING CEDILLA}"]
        return has_mark and base in latin_readings[:_MAX_ACCENTED_READINGS]
    name, category = unicodedata.name(char, ""), unicodedata.category(char)
    is_latin_or_punctuation = name.startswith("LATIN") or category.startswith(("P", "Sc"))
    if char in _COMMON_SYMBOLS + _SYMBOLS_BY_READING.get(latin_readings[0].upper(), "") or (
        ord(char) > _LAST_LATIN_1_CODE_POINT and not is_latin_or_punctuation
    ):
        return True
    if char in _LIGATURES:
        _, _, width, height = cv2.boundingRect((letter.coverage >= 0.5).view(np.uint8))
        return width > _MIN_LIGATURE_ASPECT_RATIO * height
    is_large = char.isalpha() or char in _LETTER_SIZED_SYMBOLS
    return is_large and letter.confidence < _MAX_SYMBOL_CONFIDENCE
