import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from fontnet.core.errors import FontnetError
from fontnet.downloads import ocr_models
from fontnet.downloads.ocr_models import TEST_LINE, install_ocr_models
from fontnet.ocr.engine import is_ppocr_installed, load_engine, load_installed_recognizer
from tests.support.ocr_models import write_ocr_models

BLANK = np.zeros((48, 200, 3), np.uint8)


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("FONTNET_DATA", str(tmp_path / "data"))
    return write_ocr_models(tmp_path / "source")


def test_installed_models_replace_the_built_in_engine(source):
    assert (load_engine().name, load_installed_recognizer()) == ("built-in", None)
    target = install_ocr_models(source)
    assert load_engine().name == "PP-OCRv6"
    assert load_engine().recognizer.read_line(BLANK).text == TEST_LINE
    assert [*target.parent.iterdir()] == [target]


def test_models_are_downloaded_from_their_two_repositories(source, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=source)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{{part}}"
        monkeypatch.setattr(ocr_models, "REPOSITORY_URL", url)
        install_ocr_models()
        server.shutdown()
    assert is_ppocr_installed()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: write_ocr_models(path, "to"), "read the line 'Fontnet 2468' as 'to"),
        (lambda path: (path / "rec/inference.yml").unlink(), "has no rec/inference.yml"),
        (lambda path: (path / "rec/inference.yml").write_text("a: ["), "has no list"),
        (
            lambda path: (path / "rec/inference.yml").write_text(
                "PostProcess: {character_dict: [a]}"
            ),
            "character_dict implies 3",
        ),
        (lambda path: (path / "det/inference.onnx").write_text("<html>"), "not an ONNX model"),
        (
            lambda path: (path / "rec/inference.onnx").copy(path / "det/inference.onnx"),
            "read the line 'Fontnet 2468' as ''",
        ),
    ],
)
def test_defective_models_are_rejected_and_the_installed_ones_stay(source, damage, message):
    target = install_ocr_models(source)
    damage(source)
    with pytest.raises(FontnetError, match=message):
        install_ocr_models(source)
    assert load_engine().recognizer.read_line(BLANK).text == TEST_LINE
    assert [*target.parent.iterdir()] == [target]
