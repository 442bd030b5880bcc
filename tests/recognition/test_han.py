import cv2
import numpy as np
import pytest

import fontnet
from fontnet.models.han_classifier import load_han_classifier
from fontnet.ocr.ppocr import CharacterReading
from fontnet.recognition import han
from fontnet.recognition.structural import get_template_indices
from fontnet.strokes.bundled import load_bundled_templates
from tests.support.images import draw_strokes, encode_coverage


def draw_template(char, shear=0.0):
    """Return a PNG of the bundled template of `char`, whose horizontals rise by `shear`."""
    strokes = load_bundled_templates().get_template(get_template_indices(char)[0]).strokes
    ink = np.zeros((400, 320), np.uint8)
    paths = [(stroke @ [[1, -shear], [0, 1]] + [30, 120]).astype(np.int32) for stroke in strokes]
    cv2.polylines(ink, paths, False, 255, 9, cv2.LINE_AA)
    return encode_coverage(ink / np.float32(255))


def predict_char(image, **options):
    return fontnet.classify(image, **options).candidates[0].char


class FakeRecognizer:
    """Stands in for PP-OCRv6, with fixed probabilities."""

    def __init__(self, probabilities):
        self.alphabet = tuple(probabilities)
        self._log_probs = np.log([*probabilities.values()], dtype=np.float32)

    def classify_character(self, image):
        return CharacterReading(self._log_probs, self.alphabet[0])


def test_the_network_and_the_templates_have_the_same_labels():
    classifier = load_han_classifier()
    assert {*classifier.labels[:-1]} == {*load_bundled_templates().labels}
    assert len(classifier.predict_log_probs(np.eye(9, dtype=np.float32))) == len(classifier.labels)


@pytest.mark.parametrize("char", "駅桜図気読働込あゆネ")
def test_joyo_kanji_and_kana_are_recognized(char):
    assert predict_char(draw_template(char)) == char


@pytest.mark.parametrize("char", "国回囚")
def test_a_frame_that_is_part_of_a_character_is_kept(char):
    assert predict_char(draw_template(char)) == char


@pytest.mark.parametrize("char", "七人中世也")
def test_steeply_rising_characters_are_recognized(char):
    assert predict_char(draw_template(char, shear=0.35), script="han") == char


@pytest.mark.parametrize("char", "匕孑鬯龠")
def test_a_clearly_written_rare_character_beats_the_frequency_prior(char):
    assert predict_char(draw_template(char), script="han") == char


def test_the_common_one_of_two_homoglyphs_is_first():
    assert predict_char(draw_template("カ"), script="han") in "力カ"
    assert predict_char(draw_template("力"), script="han") == "力"


@pytest.mark.parametrize("char", "土士")
def test_an_installed_ocr_model_decides_an_ambiguous_image(monkeypatch, char):
    equal_bars = [[(10, 50), (100, 50)], [(55, 10), (55, 100)], [(10, 100), (100, 100)]]
    recognizer = FakeRecognizer({"土": 1e-4, "士": 1e-4, "A": 1e-4} | {char: 0.99})
    monkeypatch.setattr(han, "load_installed_recognizer", lambda: recognizer)
    assert predict_char(encode_coverage(draw_strokes(equal_bars)), script="han") == char


def test_a_character_that_the_ocr_model_lacks_can_win(monkeypatch):
    monkeypatch.setattr(han, "load_installed_recognizer", lambda: FakeRecognizer({"动": 0.9}))
    assert predict_char(draw_template("働"), script="han") == "働"
