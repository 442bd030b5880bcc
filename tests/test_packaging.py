"""fontnet as it is installed outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import httpx2
import numpy as np
import pytest

from tests.support.fonts import encode_image
from tests.support.servers import run_server

ROOT = Path(__file__).parents[1]


def build_wheel(directory):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(command, cwd=ROOT, check=True)
    return next(directory.glob("*.whl"))


def get_git_url(directory):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("it needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("get_requirement", [build_wheel, get_git_url])
def test_an_installed_copy_serves_the_map_and_identifies_and_is_never_written_to(
    get_requirement, tmp_path, bundled, face_id_by_name
):
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--quiet"]
    target, requirement = tmp_path / "site", get_requirement(tmp_path)
    pip = [sys.executable, "-m", "pip", "install", *options, "--target", target, requirement]
    subprocess.run(pip, check=True)
    installed_paths = set(target.rglob("*"))
    # A bare environment does not process the editable install's .pth file.
    venv.create(tmp_path / "bare", symlinks=os.name != "nt")
    scripts_directory = tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin")
    python_path = os.pathsep.join([str(target), *site.getsitepackages()])
    environment = os.environ | {"PYTHONPATH": python_path, "PYTHONDONTWRITEBYTECODE": "1"}
    image = encode_image(np.asarray(bundled.read_glyph(face_id_by_name("Lato Bold"), "g")))

    python = shutil.which("python", path=scripts_directory)
    with (
        run_server(python=python, cwd=tmp_path, env=environment) as url,
        httpx2.Client(base_url=url, timeout=300, trust_env=False) as client,
    ):
        for page in ("", "static/main.js", "static/vendor/d3.min.js", "api/map", "api/clusters"):
            assert client.get(page).status_code == 200
        result = client.post("api/identify", files={"image": image}).json()
    assert (result["text"], result["matches"][0]["name"]) == ("g", "Lato Bold")
    assert set(target.rglob("*")) == installed_paths
