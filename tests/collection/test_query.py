import random
import string
from pathlib import Path

import pytest

import fontnet
from fontnet.collection.languages import list_languages, load_languages
from fontnet.collection.records import ParsedSource, Source, SourceState
from fontnet.collection.store import CollectionStore
from fontnet.collection.substitutes import find_substitutes
from fontnet.collection.writer import write_sources
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import Face, Glyph, Metrics, ParsedFace, Traits

LATIN_1 = "".join(map(chr, [*range(32, 127), *range(160, 256)]))


def make_store(path, *faces):
    glyphs = {"A": Glyph(bytes([20, 10, 3, 5, 255, 3, 255, 5, 0]), Metrics(0, 0, 1, 1, 1))}
    parsed = ParsedSource(Source(Path("x")), b"", tuple(ParsedFace(face, glyphs) for face in faces))
    write_sources(path, [(parsed, SourceState(0, 0, "A", ""))])
    return CollectionStore(path)


def make_face(face_id, family, chars):
    return Face(face_id, family, "", coverage=Coverage.from_code_points(map(ord, chars)))


def find_names(source, query="", **filters):
    return [face.name for face in fontnet.find_faces(source, query, fontnet.Wanted(**filters))]


def test_search_ignores_case_accents_and_punctuation_and_finds_aliases(bundled, small):
    matches = fontnet.find_faces(bundled, "  PLAYFAIR-dísplay regular")
    assert matches[0].name == "Playfair Display Regular"
    assert [face.family for face in fontnet.find_faces(small, "copy")] == ["Block Copy"]
    assert fontnet.find_faces(small, "%") == []


def test_filters_combine(bundled):
    wanted = fontnet.Wanted(weight=["bold", "black"], slant=["slanted"], pitch=["monospace"])
    names = {face.name.casefold() for face in fontnet.find_faces(bundled, "source code", wanted)}
    assert names == {f"source code pro {weight} italic" for weight in ("semibold", "bold", "black")}


def test_faces_are_filtered_by_language_and_by_sample(output):
    store = make_store(
        output,
        make_face(1, "ASCII", string.printable),
        make_face(2, "Latin-1", LATIN_1),
        make_face(3, "Western", LATIN_1 + "ŒœŸ€"),
        Face(4, "Unknown", ""),
    )
    assert find_names(store, language="en") == ["ASCII", "Latin-1", "Western"]
    assert find_names(store, language="German") == ["Latin-1", "Western"]
    assert find_names(store, language=["de_Latn", "fr-Latn"]) == ["Western"]
    assert find_names(store, language="ru") == []
    assert find_names(store, covers="Cafe\u0301 au lait\n") == ["Latin-1", "Western"]
    assert find_names(store, covers="€4.50") == ["Western"]
    assert len(find_names(store, covers="A")) == 4
    with pytest.raises(fontnet.FontnetError, match="got 'Elvish'"):
        find_names(store, language="Elvish")


def test_language_counts_equal_a_set_comparison(output):
    rng = random.Random(0)
    languages = [language for language in load_languages() if len(language.chars) <= 1000]
    char_sets = [
        set("".join(language.chars for language in rng.sample(languages, 20))[:-1])
        for _ in range(10)
    ]
    store = make_store(output, *(make_face(i, f"F{i}", c) for i, c in enumerate(char_sets, 1)))
    expected = {
        language.id: count
        for language in languages
        if (count := sum(chars.issuperset(language.chars) for chars in char_sets))
    }
    assert {language.id: language.count for language in list_languages(store)} == expected


def test_a_category_is_a_filter_and_a_search_word(output):
    store = make_store(
        output,
        Face(1, "Arvo", "Bold", category="slab"),
        Face(2, "Arvo", "Regular", category="slab"),
        Face(3, "Slabo", "Regular", category="serif"),
        Face(4, "Lato", "Regular", category="sans"),
    )
    assert find_names(store, category=["sans", "serif"]) == ["Lato Regular", "Slabo Regular"]
    assert find_names(store, "slab") == ["Slabo Regular", "Arvo Regular", "Arvo Bold"]
    assert find_names(store, "bold slab") == ["Arvo Bold"]
    assert find_names(store, "slab regular") == ["Slabo Regular"]
    assert find_names(store, "Sans-Serif") == ["Lato Regular"]


@pytest.mark.parametrize("field", ["weight", "width", "slant", "pitch", "category"])
def test_an_unknown_filter_value_is_an_error(output, field):
    store = make_store(output, Face(1, "Arvo", "Bold"))
    with pytest.raises(fontnet.FontnetError, match=f"{field} must be one of .* got 'gothic'"):
        find_names(store, **{field: ["gothic"]})


def test_a_substitute_is_the_regular_face_of_its_family(output):
    store = make_store(
        output,
        Face(1, "TeXGyreHeros", "Bold", declared=Traits(weight=700)),
        Face(2, "TeXGyreHeros", "Regular"),
        Face(3, "Arimo", "Regular"),
    )
    expected = [(2, "TeXGyreHeros Regular", "Helvetica"), (3, "Arimo Regular", "Helvetica")]
    assert find_substitutes(store, "helv") == find_substitutes(store, "Helvetica Neue") == expected
    assert find_substitutes(store, "he") == find_substitutes(store, "Futura") == []


@pytest.mark.parametrize(
    "name", ["Helvetica", "Arial", "Times New Roman", "Courier", "Calibri", "Palatino", "Futura"]
)
def test_the_bundle_has_a_substitute_for_each_well_known_font(bundled, name):
    assert {substitute.substitute_for for substitute in find_substitutes(bundled, name)} == {name}
