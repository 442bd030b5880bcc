import random

from fontnet.recognition import legibility
from fontnet.recognition.legibility import LegibilityFilter
from fontnet.recognition.letter_templates import match_templates


def test_most_legible_letters_match_a_template_of_their_own_character(bundled):
    glyphs = bundled.read_char_glyphs("R")
    face_ids = random.Random(0).sample(sorted(glyphs.keys() - bundled.set_aside.keys()), 200)
    matches = [match_templates("R2", [glyphs[face_id].shape] * 2) for face_id in face_ids]
    assert sum(match["R"] for match in matches) > 150
    assert sum(match["2"] for match in matches) < 10


def test_the_templates_change_no_result_of_the_network(bundled, monkeypatch):
    rng, legibility_filter = random.Random(0), LegibilityFilter()
    face_ids = rng.sample(sorted(bundled.faces), 40) + rng.sample(sorted(bundled.set_aside), 10)
    glyph_sets = bundled.read_glyphs(face_ids, legibility_filter.probe_chars).values()
    results = [*map(legibility_filter, glyph_sets)]
    monkeypatch.setattr(legibility, "match_templates", lambda chars, _: dict.fromkeys(chars, False))
    assert results == [*map(legibility_filter, glyph_sets)]
    assert sum(map(bool, results)) >= 5
