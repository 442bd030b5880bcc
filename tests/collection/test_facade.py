import pickle
from pathlib import Path

import numpy as np
import pytest

import fontnet
from fontnet.collection.records import ParsedSource, Source, SourceState
from fontnet.collection.writer import write_sources
from fontnet.glyphs.composites import compress_composite, is_composite
from fontnet.glyphs.model import Face, ParsedFace
from tests.support.builds import write_file
from tests.support.fonts import make_box, make_font, make_letters


def test_an_index_is_computed_once_for_each_instance_and_factory(small):
    calls = []

    def count_faces(source):
        calls.append(source)
        return len(source.faces)

    first, second = fontnet.Collection(small.path), fontnet.Collection(small.path)
    assert [source.get_index(count_faces) for source in (first, first, second)] == [15] * 3
    assert calls == [first, second]


def test_a_union_reads_and_changes_each_face_in_its_own_collection(small, directory, output):
    write_file(directory / "own.ttf", make_font(make_letters(33), "Own", kerning={"HL": -20}))
    write_file(directory / "copy.ttf", make_font(make_letters(40), "Block Copy"))
    fontnet.build(directory, output, "HL", keep_all=True)
    union = fontnet.Collection(output).among(small)
    user_id, shared_id, other_id = (
        fontnet.find_faces(union, name)[0].id for name in ("own", "copy", "W3")
    )
    assert (len(union.faces), set(union.user_faces)) == (len(small.faces) + 1, {user_id, shared_id})
    assert len(union.read_char_glyphs("H")) == len(union.faces)
    assert set(union.read_face_glyphs(shared_id)) == {"A", "H", "L"}
    assert [
        round(union.read_kerning(i).get_adjustment("H", "L"), 2) for i in (user_id, other_id)
    ] == [
        -0.02,
        -0.05,
    ]
    assert union.read_font_file(other_id) == small.read_font_file(other_id) is not None
    assert union.reload_if_changed() is union
    with pytest.raises(fontnet.NotFoundError):
        union.remove([other_id])
    reduced = union.remove([user_id])
    assert reduced.faces.keys() == small.faces.keys()
    assert reduced.cache_key != union.cache_key


def test_composite_glyphs_are_expanded_by_every_read(directory, output, tmp_path):
    letter = make_letters(slant=0.2)["A"]
    write_file(
        directory / "a.ttf", make_font({"A": letter, "Á": [*letter, make_box(300, 800, 400, 900)]})
    )
    fontnet.build(directory, tmp_path / "plain", "AÁ", keep_all=True)
    plain = fontnet.Collection(tmp_path / "plain")
    glyphs = plain.read_face_glyphs(*plain.faces)
    composite = compress_composite(glyphs["Á"], glyphs["A"])
    assert is_composite(composite)
    parsed_face = ParsedFace(Face(1, "Test", ""), glyphs | {"Á": composite})
    write_sources(
        output,
        [(ParsedSource(Source(Path("x")), b"", (parsed_face,)), SourceState(0, 0, "AÁ", ""))],
    )
    collection = fontnet.Collection(output)
    expanded = collection.read_glyph(1, "Á")
    assert collection.read_char_glyphs("Á") == {1: expanded}
    assert np.mean(np.asarray(expanded) != np.asarray(glyphs["Á"])) < 0.02


def test_a_collection_has_a_short_repr_and_flat_records(small):
    assert repr(small) == "<Collection 'small': 15 faces, 3 characters>"
    record = next(record for record in small.to_records() if record["file"] == "block3.ttf")
    assert (record["name"], record["weight"]) == ("Block W3", 310)


def test_a_face_or_a_numpy_integer_stands_for_an_id(small):
    network = small.network("A")
    first, last = network.faces[0], network.faces[-1]
    assert network.path(first, last).nodes == network.path(first.id, last.id).nodes
    assert small.read_glyph(first, "A") == small.read_glyph(np.int64(first.id), "A")
    assert fontnet.find_similar(np.int64(first.id), small).font == first.name
    with pytest.raises(fontnet.NotFoundError, match="find_faces searches by name"):
        small.face(first.name)


def test_a_collection_is_named_from_the_home_directory_and_pickled(directory, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(directory))
    for family in "ab":
        write_file(directory / f"{family}.ttf", make_font(make_letters(), family))
    fontnet.build("~", "~/c.fontnet", keep_all=True)
    first, second = fontnet.find_faces("~/c.fontnet")
    collection = fontnet.Collection(directory / "c.fontnet").remove(first.id)
    assert pickle.loads(pickle.dumps(collection)).faces == {second.id: second}
