import gc
from functools import partial

import cv2
import numpy as np
import pytest

import fontnet
from tests.support.images import (
    HAN_STROKES,
    draw_strokes,
    encode_coverage,
    make_variants,
    render_line,
)

METHODS = ["combined", "structural", "statistical"]


def predict_char(image, *arguments, **options):
    return fontnet.classify(image, *arguments, **options).candidates[0].char


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("script", ["auto", "han"])
def test_a_written_character_ranks_above_similar_ones(script, method):
    image = encode_coverage(draw_strokes(HAN_STROKES, 1))
    result = fontnet.classify(image, script, method=method, top=20)
    scores = [candidate.score for candidate in result.candidates]
    assert (result.candidates[0].char, len(scores)) == ("阿", 20)
    assert fontnet.classify(image, script, method=method).sure
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[1] < scores[0] <= 1


def test_the_explanation_lists_every_stroke_and_marks_the_missing_one():
    image = encode_coverage(draw_strokes(HAN_STROKES[:5] + HAN_STROKES[6:]))
    result = fontnet.classify(image, "han", top=10, explain=True)
    (strokes,) = (item.explanation.strokes for item in result.candidates if item.char == "阿")
    assert [stroke.image_path is None for stroke in strokes] == [False] * 5 + [True, False]
    assert strokes[5].name == "horizontal"
    assert strokes[0].component == strokes[1].component != strokes[2].component
    assert result.figure.candidate_count > len(result.figure.segments) > 10


@pytest.mark.parametrize("clutter", ["rule", "grid", "specks", "neighbour"])
def test_a_character_is_recognized_amid_clutter(clutter):
    ink = np.pad(draw_strokes(HAN_STROKES, 2), 12)
    if clutter == "rule":
        ink[88:90] = ink[150:152] = 1
    elif clutter == "grid":
        for offset in (4, 78, 158):
            ink[offset, 4:159] = ink[4:159, offset] = 0.9
    elif clutter == "specks":
        for x, y in np.random.default_rng(0).integers(0, 164, (30, 2)).tolist():
            cv2.circle(ink, (x, y), 1, 1, -1)
    else:
        ink[:, :14], ink[:, -14:] = ink[:, 100:114], ink[:, 36:50]
    assert predict_char(encode_coverage(ink), "han") == "阿"


@pytest.mark.parametrize("method", ["combined", "structural"])
def test_noise_and_scribbles_are_not_sure(method):
    rng = np.random.default_rng(3)
    noise = [
        cv2.resize(rng.random((size, size)), (120, 120), interpolation=cv2.INTER_CUBIC) > 0.6
        for size in (9, 14, 25)
    ]
    scribbles = [draw_strokes([rng.integers(0, 110, (16, 2))], stroke_width=2) for _ in range(3)]
    images = [encode_coverage(np.float32(ink)) for ink in noise + scribbles]
    results = [fontnet.classify(image, method=method) for image in images]
    assert [(result.sure, len(result.candidates)) for result in results] == [(False, 5)] * 6


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("text", ["Hi", "to", "42", "Garden"])
def test_a_word_is_not_sure(bundled, face_id_by_name, text, method):
    image = encode_coverage(render_line(bundled, face_id_by_name("Nunito Bold"), text))
    assert not fontnet.classify(image, method=method).sure


@pytest.mark.parametrize("method", METHODS)
def test_two_han_characters_are_not_sure(method):
    word = np.hstack([draw_strokes(HAN_STROKES, 1)] * 2)
    assert not fontnet.classify(encode_coverage(word), method=method).sure


@pytest.mark.parametrize("script", ["auto", "latin", "han"])
@pytest.mark.parametrize("radius", [1, 5, 30])
def test_a_dot_is_not_sure(radius, script):
    dot = cv2.circle(np.zeros((100, 100), np.float32), (50, 50), radius, 1, -1)
    assert not fontnet.classify(encode_coverage(dot), script).sure


@pytest.mark.parametrize("margin", [0, 12])
@pytest.mark.parametrize("char", "2R7")
def test_a_frame_around_a_letter_is_ignored(bundled, face_id_by_name, char, margin):
    letter = render_line(bundled, face_id_by_name("Nunito Regular"), char, 80)
    framed = np.pad(np.pad(np.pad(letter, 8), 3, constant_values=1), margin)
    assert predict_char(encode_coverage(framed)) == char


def test_a_small_letter_is_found_in_a_large_image_with_a_dark_edge(bundled, face_id_by_name):
    letter = render_line(bundled, face_id_by_name("Nunito Bold"), "R", 70)
    coverage = np.pad(letter, ((120, 200), (260, 140)))
    coverage[:, :40] = coverage[-30:] = 1
    assert predict_char(encode_coverage(coverage), "latin") == "R"


@pytest.mark.parametrize("variant", make_variants(np.eye(200, dtype=np.float32)))
def test_every_image_variant_gives_the_same_letter(bundled, face_id_by_name, variant):
    coverage = render_line(bundled, face_id_by_name("Nunito Bold"), "R", 160)
    assert predict_char(make_variants(coverage)[variant]()) == "R"


@pytest.mark.parametrize(
    "variant",
    ["light on dark", "equally bright", "gradient", "half in shadow", "white on transparent"],
)
def test_handwriting_is_recognized_in_any_lighting(variant):
    assert predict_char(make_variants(draw_strokes(HAN_STROKES, 1))[variant]()) == "阿"


@pytest.mark.parametrize("char", "ag4")
def test_a_letter_is_recognized_by_strokes_and_by_neighbours(bundled, face_id_by_name, char):
    image = encode_coverage(render_line(bundled, face_id_by_name("Nunito Regular"), char, 100))
    assert predict_char(image, "latin", method="structural") == char
    neighbours = fontnet.classify(image, explain=True).figure.neighbours
    assert sum(neighbour.weight for neighbour in neighbours) == pytest.approx(1)
    assert sum(neighbour.weight for neighbour in neighbours if neighbour.char == char) > 0.5
    parents = [
        neighbours[item.parent_index] for item in neighbours if item.parent_index is not None
    ]
    assert {parent.parent_index for parent in parents} == {None}


@pytest.mark.parametrize(
    ("option", "value"), [("script", "cyrillic"), ("method", "guess"), ("top", 0)]
)
def test_an_invalid_option_is_named_in_the_error(option, value):
    with pytest.raises(fontnet.FontnetError, match=f"{option} must be .*{value}"):
        fontnet.classify(encode_coverage(draw_strokes(HAN_STROKES)), **{option: value})


@pytest.mark.parametrize("function", [fontnet.classify, fontnet.identify])
@pytest.mark.parametrize("text", ["R", "Garden"])
def test_no_array_is_left_in_a_reference_cycle(bundled, face_id_by_name, function, text):
    image = encode_coverage(render_line(bundled, face_id_by_name("Nunito Bold"), text))
    if function is fontnet.identify:  # An open collection and its indexes refer to each other.
        function = partial(function, collection=bundled)
    function(image)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        function(image)
        gc.collect()
        arrays = [item for item in gc.get_referents(*gc.garbage) if isinstance(item, np.ndarray)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert arrays == []
