"""Teaching characters over HTTP."""

import json

import pytest

import fontnet
from fontnet.recognition.examples_file import read_examples
from tests.support.images import HAN_STROKES, SYMBOL_STROKES, draw_strokes, encode_coverage
from tests.support.servers import create_client

HAN_FILES = {"image": ("a.png", encode_coverage(draw_strokes(HAN_STROKES)))}
KITE_PNG = encode_coverage(draw_strokes(SYMBOL_STROKES["kite"]))


def classify_han(client):
    return client.post("classify", files=HAN_FILES).json()["candidates"][0]["char"]


def test_teaching_corrects_at_once_and_is_stored(client, data_directory):
    assert classify_han(client) == "阿"
    form = {"label": "mine", "strokes": json.dumps(HAN_STROKES)}
    example = client.put("examples", files=HAN_FILES, data=form).json()
    assert classify_han(client) == "mine"
    (stored,) = read_examples(data_directory / "taught.json")
    assert stored.strokes[1] == [[*point] for point in HAN_STROKES[1]]
    assert client.get("examples").json() == [example]
    assert [client.delete(f"examples/{example['id']}").status_code for _ in range(2)] == [204, 404]
    assert classify_han(client) == "阿"


@pytest.mark.parametrize(
    "form",
    [{"label": " "}, *({"label": "x", "strokes": strokes} for strokes in ("[[[1]]]", "{", "[[]]"))],
)
def test_an_invalid_label_or_drawing_is_rejected(client, form):
    assert client.put("examples", files=HAN_FILES, data=form).status_code == 422
    assert client.get("examples").json() == []


@pytest.mark.parametrize("query", ["top=0", "script=greek", "method=guess", "script=taught"])
def test_an_invalid_classification_option_is_rejected(client, query):
    assert client.post(f"classify?{query}", files=HAN_FILES).status_code == 422


@pytest.mark.parametrize("is_local", [True, False])
def test_other_machines_do_not_see_the_examples(small, data_directory, is_local):
    data_directory.mkdir()
    fontnet.learn([(KITE_PNG, "kite")], data_directory / "taught.json")
    with create_client(small, local=is_local) as client:
        assert len(client.get("examples").json()) == is_local
        assert ("kite" in client.get("examples.json").text) == is_local
        assert ("kite" in client.post("classify", files={"image": KITE_PNG}).text) == is_local


def test_a_label_is_renamed_and_an_example_relabelled(client):
    for files in (HAN_FILES, {"image": KITE_PNG}):
        client.put("examples", files=files, data={"label": "old"})
    assert client.patch("examples?label=old&new_label=new").status_code == 204
    assert classify_han(client) == "new"
    first, second = client.get("examples").json()
    relabelled = client.patch(f"examples/{first['id']}?label=other").json()
    assert (relabelled["label"], second["label"]) == ("other", "new")
    assert client.get("examples").json() == [relabelled, second]
    assert classify_han(client) == "other"
    assert client.patch("examples?label=old&new_label=x").status_code == 404
    assert client.patch(f"examples/{second['id']}?label=%20").status_code == 422
