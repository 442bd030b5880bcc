import dataclasses
import json
import pickle
from xml.etree import ElementTree

import fontnet
from tests.support.images import HAN_STROKES, SYMBOL_STROKES, draw_strokes, encode_coverage


def test_a_classification_has_a_short_repr_and_converts_to_records():
    result = fontnet.classify(encode_coverage(draw_strokes(HAN_STROKES)), top=40, explain=True)
    assert repr(result).startswith("<Classification, sure: '阿' ")
    assert max(len(repr(item)) for item in (result, result.figure, result.candidates[0])) < 120
    records = result.to_records()
    assert records[0] == {
        "rank": 1,
        "char": "阿",
        "score": result.candidates[0].score,
        "sure": True,
    }
    assert [record["sure"] for record in records] == [True] + [False] * 39


def test_a_classification_draws_its_strokes_without_explain_even_after_pickling():
    result = fontnet.classify(encode_coverage(draw_strokes(HAN_STROKES)))
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert ElementTree.fromstring(copy.draw_svg()).tag.endswith("svg")
    assert copy.draw_svg() in result._repr_html_()
    assert json.loads(json.dumps(dataclasses.asdict(result)))["sure"] is True


def test_a_taught_label_is_escaped_in_the_notebook_display(tmp_path):
    image = encode_coverage(draw_strokes(SYMBOL_STROKES["kite"]))
    fontnet.learn([(image, "<b>&")], tmp_path / "examples.json")
    html = fontnet.classify(image, examples=tmp_path / "examples.json")._repr_html_()
    assert "<svg" in html
    assert "&lt;b&gt;&amp;" in html
    assert "<b>" not in html
