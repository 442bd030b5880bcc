"""The manual's links, options and examples, and the example notebook."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import get_args

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from fontnet.cli import app
from fontnet.core.options import FigureName
from tests.support.fonts import encode_image, make_font, make_letters
from tests.support.servers import run_server

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))


def read_examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


@pytest.fixture
def work_directory(tmp_path, bundled, face_id_by_name):
    """A directory with the files that the examples name."""
    glyph = bundled.read_glyph(face_id_by_name("Nunito Bold"), "R")
    (tmp_path / "letter.png").write_bytes(encode_image(np.asarray(glyph)))
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts/a.ttf").write_bytes(make_font(make_letters()))
    with zipfile.ZipFile(tmp_path / "fonts.zip", "w") as archive:
        archive.write(tmp_path / "fonts/a.ttf", "a.ttf")
    return tmp_path


@pytest.mark.parametrize(("name", "command"), app.commands.items())
def test_every_command_and_option_is_documented(name, command):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    sections = "".join(re.findall(rf"^## {name}\b.*?(?=^## |\Z)", manual, re.M | re.S))
    assert sections
    for subcommand in getattr(command, "commands", {name: command}).values():
        for option in subcommand.params:
            is_argument = option.param_type_name == "argument"
            assert is_argument or any(flag in sections for flag in option.opts), option.opts


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES], ids=lambda p: p.name
)
def test_every_link_has_a_target(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{file}#{anchor}"


def test_the_python_examples_run(work_directory, monkeypatch):
    monkeypatch.chdir(work_directory)
    exec("\n".join(read_examples("python.md", "python")), {})
    expected = {"mine.fontnet", "network.graphml", "curve.svg", "Midway.ttf"}
    assert expected <= {path.name for path in work_directory.iterdir()}


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="it needs curl")
def test_the_http_examples_run(work_directory):
    environment = os.environ | {"FONTNET_DATA": str(work_directory / "data"), "no_proxy": "*"}
    with run_server(env=environment) as url:
        script = "".join(read_examples("http.md", "sh")).replace("http://127.0.0.1:8000/", url)
        output = subprocess.check_output(["sh", "-ec", script], cwd=work_directory, env=environment)
    assert b'"name":"Nunito Bold"' in output
    assert output.count(b'"collection":"Mine"') == 2


def test_the_example_notebook_runs_and_draws_every_figure(tmp_path):
    notebook = nbformat.read(ROOT / "examples/font_network.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    results = [
        output.data
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "data" in output
    ]
    drawn = {result["text/plain"] for result in results if "image/png" in result}
    assert drawn >= {f"<Figure {name!r}>" for name in get_args(FigureName)}
    assert max(len(result["text/plain"]) for result in results) < 2000
