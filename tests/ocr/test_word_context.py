import numpy as np
import pytest

from fontnet.ocr.protocols import Reading
from fontnet.ocr.word_context import apply_word_context


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2OO1 bOOk", "2001 book"), ("BOOK Book", "BOOK Book"), ("Ox A4", "Ox A4")],
)
def test_a_doubtful_character_takes_the_kind_of_its_word(text, expected):
    doubtful = dict(zip("Oo0", np.log([0.45, 0.3, 0.25]), strict=True))
    alternatives = [doubtful if char == "O" else {char: 0.0} for char in text.replace(" ", "")]
    reading = apply_word_context(Reading(text, alternatives, np.ones(0), np.ones(0)))
    assert reading.text == expected
    for options in reading.alternatives:
        assert np.exp([*options.values()]).sum() == pytest.approx(1)
