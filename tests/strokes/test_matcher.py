"""Matching, scoring, explaining and training."""

from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from fontnet.recognition.hypotheses import CharacterImage
from fontnet.recognition.structural import rank_by_structure
from fontnet.strokes.beam_search import select_options
from fontnet.strokes.bundled import (
    load_bundled_matcher,
    load_bundled_mixtures,
    load_bundled_prefilter,
    load_bundled_score_model,
)
from fontnet.strokes.candidates import grow_candidates
from fontnet.strokes.explanation import explain_match
from fontnet.strokes.matcher import StrokeMatcher, compute_pair_features
from fontnet.strokes.mixtures import Quantity, compute_costs, create_initial_mixtures
from fontnet.strokes.packed_templates import Refinement
from fontnet.strokes.segments import find_segments
from fontnet.strokes.stroke_types import ALL_TYPES, STANDARD_TYPES
from fontnet.strokes.template_extraction import extract_pen_template
from fontnet.strokes.templates import TemplateSet
from fontnet.strokes.training import run_em_step
from tests.support.images import HAN_STROKES, SYMBOL_STROKES, draw_strokes

THREE = [[(15, 0), (85, 0)], [(22, 45), (78, 45)], [(0, 95), (100, 95)]]
JOINED_THREE = [[*THREE[0], *THREE[1]], THREE[2]]


def find_candidates(coverage):
    return grow_candidates(find_segments(coverage), ALL_TYPES)


def make_templates(label, strokes):
    paths = [np.array(stroke, np.float32) for stroke in strokes]
    return TemplateSet.from_templates([extract_pen_template(label, paths)])


def make_matcher(label, strokes):
    templates = make_templates(label, strokes)
    return StrokeMatcher(templates, load_bundled_mixtures(), Refinement.create_initial(templates))


def explain_strokes(matcher, strokes):
    segments = find_segments(draw_strokes(strokes, stroke_width=3))
    return explain_match(matcher, 0, segments, grow_candidates(segments, ALL_TYPES))


def compute_cost(matcher, strokes):
    candidates = find_candidates(draw_strokes(strokes, stroke_width=3))
    features = matcher.compute_features(candidates, np.zeros(1, np.intp))
    return load_bundled_score_model().compute_costs(features)[0]


def recognize_strokes(strokes):
    character = CharacterImage(draw_strokes(strokes, stroke_width=2))
    return rank_by_structure(character, "han", 1)[0].label


def test_options_are_the_nearest_candidates_by_the_reference_formula():
    rng = np.random.default_rng(0)
    shapes, candidates = (
        rng.normal(0, 0.06, (2, 6, count)).astype(np.float32) for count in (5, 30)
    )
    for shape, options in zip(shapes.T, select_options(shapes, candidates), strict=True):
        center, chord, *bends = (candidates.T - shape).transpose(1, 0, 2)
        cosine, sine = shape[1] / np.hypot(*shape[1])
        distances = 2 * np.square(center).sum(axis=1) + 4 * np.square(bends).sum(axis=(0, 2))
        distances += 0.3 * (chord @ (cosine, sine)) ** 2 + (chord @ (-sine, cosine)) ** 2
        expected = [index if distances[index] < 0.2 else -1 for index in distances.argsort()[:12]]
        assert options.tolist() == expected
        assert options[0] >= 0


def test_cost_is_the_negative_log_density_of_the_likeliest_gaussian():
    mixtures, values = create_initial_mixtures(), np.linspace(-0.6, 0.6, 31, dtype=np.float32)
    costs = compute_costs(mixtures.build_cost_tables(), np.tile(values, (len(Quantity), 1)))
    for quantity in Quantity:
        expected = -np.log(mixtures.compute_densities(values, quantity).max(axis=1))
        assert costs[quantity] == pytest.approx(expected - expected.min(), abs=1e-3)


def test_fewer_strokes_are_allowed_more_displacement():
    few, many = make_matcher("三", THREE).packed, make_matcher("阿", HAN_STROKES).packed
    assert few.inverse_scales[Quantity.ACROSS].mean() < many.inverse_scales[Quantity.ACROSS].mean()


def test_missing_stroke_and_extra_ink_are_reported_and_raise_the_cost():
    matcher = make_matcher("阿", HAN_STROKES)
    versions = HAN_STROKES, HAN_STROKES[:3] + HAN_STROKES[4:], [*HAN_STROKES, [(28, 82), (60, 76)]]
    complete, reduced, extended = (explain_strokes(matcher, strokes) for strokes in versions)
    assert all(stroke.image_path for stroke in complete.strokes)
    (missing,) = (stroke for stroke in reduced.strokes if stroke.image_path is None)
    assert missing.template_path[0] == pytest.approx((101, 71), abs=2)
    assert len(extended.unexplained_segments) > len(complete.unexplained_segments)
    costs = [compute_cost(matcher, strokes) for strokes in versions]
    assert costs[0] + 1 < min(costs[1:])


def test_one_path_serves_two_strokes_and_its_ligature_is_explained():
    matcher = make_matcher("三", THREE)
    explanation = explain_strokes(matcher, JOINED_THREE)
    first, second, _ = (stroke.image_path for stroke in explanation.strokes)
    (ligature,) = explanation.ligatures
    assert sorted([ligature[0], ligature[-1]]) == sorted([first[-1], second[0]])
    # The mirror image of that ligature is not on the pen's path.
    mirrored = [[*THREE[0][::-1], *THREE[1][::-1]], THREE[2]]
    assert not explain_strokes(matcher, mirrored).ligatures
    assert compute_cost(matcher, JOINED_THREE) + 1 < compute_cost(matcher, mirrored)


@pytest.mark.parametrize(
    "transform",
    [[[1, 0], [0, 1]], [[0.9, -0.3], [0, 0.7]], [[0.45, 0], [0, 1]], [[0.7, 0], [-0.25, 1]]],
    ids=["plain", "climbing", "tall", "italic"],
)
def test_character_is_recognized_at_any_slant_and_aspect_ratio(transform):
    strokes = [(np.array(stroke) - 50) @ transform + 50 for stroke in HAN_STROKES]
    assert recognize_strokes(strokes) == "阿"


def test_character_is_recognized_with_an_elongated_stroke():
    box = [[(25, 15), (27, 38)], [(25, 15), (75, 13), (72, 36)], [(27, 37), (72, 35)]]
    assert recognize_strokes([*box, [(50, 0), (50, 115)]]) == "中"


def test_han_character_precedes_its_katakana_homoglyph():
    strokes = [[(20, 20), (80, 15)], [(50, 18), (49, 75)], [(0, 78), (100, 74)]]
    assert recognize_strokes(strokes) == "工"


def test_features_do_not_depend_on_the_batch():
    drawings = THREE, HAN_STROKES, SYMBOL_STROKES["kite"]
    matchers = [make_matcher("", strokes) for strokes in drawings]
    images = [find_candidates(draw_strokes(strokes, 1)) for strokes in drawings]
    pairs = [(matcher, candidates) for matcher in matchers for candidates in images]
    separate = [matcher.compute_features(image, np.zeros(1, np.intp)) for matcher, image in pairs]
    for table, *parts in zip(compute_pair_features(pairs), *separate, strict=True):
        expected = np.concatenate([part.values for part in parts])
        assert table.values == pytest.approx(expected, abs=1e-2)


def test_explanation_has_a_short_repr_and_draws_its_strokes():
    explanation = explain_strokes(make_matcher("<三&>", THREE), JOINED_THREE)
    assert repr(explanation).startswith("<Explanation '<三&>': 3 of 3 strokes found, ligatures: 1")
    assert len(repr(explanation.strokes)) < 150
    svg = ElementTree.fromstring(explanation._repr_svg_())
    titles = [title.text for title in svg.findall(".//{*}title")]
    assert (sum("㇐ horizontal" in title for title in titles), titles.count("ligature")) == (6, 1)
    assert "Template of <三&>" in svg.itertext()


def test_em_raises_the_likelihood_of_training_and_unseen_samples():
    fork = SYMBOL_STROKES["fork"]
    variant = [[(10, 0), (10, 58), (90, 58), (90, 0)], *fork[1:]]
    templates = make_templates("fork", fork)
    unseen, *samples = [(0, find_candidates(draw_strokes(variant, seed))) for seed in range(12)]
    initial = create_initial_mixtures(), Refinement.create_initial(templates)
    results = [run_em_step(templates, *initial, samples)]
    for _ in range(2):
        results.append(run_em_step(templates, *results[-1][:2], samples))
    assert results[0].log_likelihood < results[1].log_likelihood < results[2].log_likelihood
    before, after = (
        run_em_step(templates, *parameters, [unseen]).log_likelihood
        for parameters in (initial, results[-1][:2])
    )
    assert after > before + 1


def test_em_learns_where_ligatures_occur():
    templates = make_templates("三", THREE)
    samples = [(0, find_candidates(draw_strokes(JOINED_THREE, seed, 3))) for seed in range(8)]
    initial = Refinement.create_initial(templates)
    refinement = run_em_step(templates, load_bundled_mixtures(), initial, samples).refinement
    _, joined, separate = refinement.ligature_probabilities
    assert joined > 2 * initial.ligature_probabilities[0] > 2 * separate


@pytest.mark.filterwarnings("error")
def test_any_ink_gives_finite_costs():
    rng, matcher = np.random.default_rng(1), load_bundled_matcher()
    inks = [np.ones((1, 1)), np.ones((1, 300)), np.ones((40, 40)), np.eye(500)]
    inks += [rng.random((90, 90)) > 0.5, np.indices((96, 96)).sum(axis=0) % 2]
    inks += [cv2.resize(rng.random(rng.integers(2, 30, 2)), (80, 80)) > 0.6 for _ in range(20)]
    for ink in map(np.float32, inks):
        assert 5 <= len(load_bundled_prefilter().select_labels(ink, "auto")) <= 48
        for type_mask in (STANDARD_TYPES, ALL_TYPES):
            candidates = grow_candidates(find_segments(ink), type_mask)
            features = matcher.compute_features(candidates, rng.integers(9000, size=3))
            costs = load_bundled_score_model().compute_costs(features)
            assert costs.shape == (3,)
            assert np.isfinite(costs).all()
