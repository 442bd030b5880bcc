from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import special

import fontnet
from fontnet.core.paths import get_package_path
from fontnet.models.runtime import OnnxModel, find_top_indices, log_softmax, sigmoid

LINE_MODEL_PATH = get_package_path("data/line_recognizer.onnx")


def test_concurrent_calls_with_different_shapes_match_a_new_model():
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal((1, 3, 32, width), np.float32) for width in (12, 64, 200, 64)]
    expected = [OnnxModel(LINE_MODEL_PATH).run(batch) for batch in inputs]
    with ThreadPoolExecutor(4) as executor:
        outputs = [*executor.map(OnnxModel(LINE_MODEL_PATH).run, inputs * 10)]
    for output, expected_output in zip(outputs, expected * 10, strict=True):
        np.testing.assert_allclose(output, expected_output, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "message"), [(None, "cannot read"), (b"", "damaged"), (b"text", "damaged")]
)
def test_a_bad_model_file_is_named_in_the_error(tmp_path, content, message):
    path = tmp_path / "model.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(fontnet.FontnetError, match=message) as error:
        OnnxModel(path)
    assert "model.onnx" in str(error.value)


def test_the_logit_functions_match_scipy():
    logits = np.array([[1000, 998, -np.inf], [0, 1, 2]], np.float32)
    np.testing.assert_allclose(log_softmax(logits), special.log_softmax(logits, axis=1), 1e-5)
    log_odds = [-np.inf, -3, 0, 2, np.inf]
    np.testing.assert_allclose([*map(sigmoid, log_odds)], special.expit(log_odds))


@pytest.mark.parametrize(("count", "expected"), [(1, [2]), (3, [2, 0, 3]), (9, [2, 0, 3, 1])])
def test_top_indices_are_in_descending_order(count, expected):
    assert find_top_indices(np.array([3.0, 1, 4, 2]), count).tolist() == expected
