from collections import Counter
from pathlib import Path

import pytest

import fontnet
from fontnet.core import disk_cache
from fontnet.recognition import example_features
from fontnet.recognition.classifier import Classifier, ClassifierCache
from fontnet.recognition.examples_file import (
    add_examples,
    make_example,
    read_examples,
    relabel_example,
    remove_example,
)
from tests.support.images import HAN_STROKES, SYMBOL_STROKES, draw_strokes, encode_coverage


def draw_symbols(seed):
    return [
        (encode_coverage(draw_strokes(strokes, seed)), label)
        for label, strokes in SYMBOL_STROKES.items()
    ]


@pytest.fixture
def examples_path(tmp_path):
    fontnet.learn(draw_symbols(0), tmp_path / "examples.json")
    return tmp_path / "examples.json"


@pytest.fixture
def call_counts(monkeypatch, tmp_path):
    """The number of examples that have been embedded and that have been skeletonized."""
    counts = Counter()
    monkeypatch.setattr(disk_cache, "get_cache_directory", lambda: tmp_path / "cache")

    def count_calls(name):
        function = getattr(example_features, name)

        def wrapper(*arguments):
            counts[name] += 1
            return function(*arguments)

        monkeypatch.setattr(example_features, name, wrapper)

    count_calls("embed_symbol")
    count_calls("grow_candidates")
    return counts


@pytest.mark.parametrize("method", ["combined", "structural", "statistical"])
@pytest.mark.parametrize("script", [None, "auto"])
def test_one_example_is_enough(examples_path, script, method):
    assert fontnet.evaluate(draw_symbols(1), script, examples_path, method=method).accuracy == 1


def test_only_taught_labels_are_searched_unless_a_script_is_given(examples_path):
    image = encode_coverage(draw_strokes(HAN_STROKES))
    result = fontnet.classify(image, examples=examples_path, top=9)
    assert {candidate.char for candidate in result.candidates} == set(SYMBOL_STROKES)
    assert not result.sure
    assert fontnet.classify(image, "auto", examples_path).candidates[0].char == "阿"


def test_learning_adds_and_corrects(examples_path):
    kite = draw_symbols(0)[0][0]
    assert fontnet.classify(kite, examples=examples_path).candidates[0].char == "kite"
    result = fontnet.learn([*draw_symbols(1), (kite, "balloon"), (b"no", "bad")], examples_path)
    assert (result.labels, result.samples, len(result.skipped)) == (5, 8, 1)
    assert fontnet.classify(kite, examples=examples_path).candidates[0].char == "balloon"


def test_the_example_that_wins_can_be_relabelled(examples_path):
    image = draw_symbols(1)[0][0]
    best = fontnet.classify(image, examples=examples_path).candidates[0]
    assert best.char == "kite"
    relabelled = relabel_example(examples_path, best.example_id, "balloon")
    best = fontnet.classify(image, examples=examples_path).candidates[0]
    assert (best.char, best.example_id) == ("balloon", relabelled.id)


def test_a_file_of_format_1_opens_whole():
    path = Path(__file__).parents[1] / "formats/examples-1.json"
    assert [(example.label, example.strokes is not None) for example in read_examples(path)] == [
        (label, label == "fork") for label in SYMBOL_STROKES
    ]
    assert fontnet.evaluate(draw_symbols(2), examples=path).accuracy == 1


def test_a_change_to_the_file_recomputes_few_examples(tmp_path, call_counts):
    path, query = tmp_path / "examples.json", draw_symbols(1)[0][0]
    examples = [
        make_example(f"{label}{seed}", image)
        for seed in range(100, 150)
        for image, label in draw_symbols(seed)
    ]
    add_examples(path, examples)
    cache = ClassifierCache()
    cache.get_classifier(path).classify(query, None)
    assert call_counts["embed_symbol"] == len(examples) == 200
    assert call_counts["grow_candidates"] < 30

    call_counts.clear()
    add_examples(path, [make_example("new", query)])
    remove_example(path, examples[1].id)
    result = cache.get_classifier(path).classify(query, None)
    assert result.candidates[0].char == "new"
    assert call_counts["embed_symbol"] < 100
    assert call_counts["grow_candidates"] == 1

    call_counts.clear()
    assert ClassifierCache().get_classifier(path).classify(query, None) == result
    assert call_counts["embed_symbol"] == 0


@pytest.mark.parametrize("method", ["combined", "structural"])
def test_the_result_does_not_depend_on_what_was_cached(examples_path, method):
    cache, query = ClassifierCache(), draw_symbols(3)[1][0]
    for seed in (1, 2):
        cache.get_classifier(examples_path).classify(query, None, method)
        fontnet.learn(draw_symbols(seed), examples_path)
    expected = Classifier(read_examples(examples_path)).classify(query, None, method)
    assert cache.get_classifier(examples_path).classify(query, None, method) == expected
