import json
import os
import shutil
import socket
import subprocess
import sys
from importlib.metadata import version
from unittest.mock import Mock

import httpx2
import pytest

import fontnet
from fontnet.api import building
from fontnet.glyphs.codec import decode_shape
from tests.support.fonts import encode_image, make_box, make_font, make_letters
from tests.support.servers import create_client, run_server


@pytest.fixture
def letter_png(small):
    return encode_image(decode_shape(small.network("H").shapes[0][0]))


def test_build_names_skipped_files_and_succeeds(run_command, tmp_path):
    (tmp_path / "good.ttf").write_bytes(make_font(make_letters()))
    (tmp_path / "bad.ttf").write_bytes(b"")
    status, stdout, stderr = run_command("build", ".", "-o", "c.fontnet")
    assert (status, stdout) == (0, "c.fontnet holds 1 face: read 1 file, 1 skipped.\n")
    assert stderr.endswith("bad.ttf: the file is empty\n")
    export = run_command("export", "-c", "c.fontnet", "--text", "H", "--td", "1", "-o", "n.json")
    assert export.status == 0
    assert json.loads((tmp_path / "n.json").read_bytes())["nodes"][0]["cluster"] == 0


def test_identify_continues_after_a_bad_image(run_command, small, tmp_path, letter_png):
    (tmp_path / "h.png").write_bytes(letter_png)
    status, stdout, _ = run_command(
        "identify", "missing.png", "h.png", "-c", small.path, "--top", 2, "--json"
    )
    failure, result = map(json.loads, stdout.splitlines())
    assert (status, failure["image"]) == (1, "missing.png")
    assert "No such file or directory" in failure["error"]
    assert (result["image"], result["text"], len(result["matches"])) == ("h.png", "H", 2)
    assert result["matches"][0]["distance"] == 0


@pytest.mark.parametrize("command", ["identify", "classify"])
def test_json_output_equals_the_http_response(run_command, small, tmp_path, letter_png, command):
    (tmp_path / "h.png").write_bytes(letter_png)
    options = ["-c", small.path] if command == "identify" else []
    printed = json.loads(run_command(command, "h.png", "--json", *options).stdout)
    with create_client(small) as client:
        assert client.post(command, files={"image": ("h.png", letter_png)}).json() == printed


@pytest.mark.parametrize("kind", ["an examples file", "a collection", "read-only"])
def test_export_never_replaces_user_data(run_command, small, tmp_path, letter_png, kind):
    output = tmp_path / "signs.json"
    if kind == "an examples file":
        fontnet.learn([(letter_png, "sign")], output)
    elif kind == "a collection":
        shutil.copy(small.path, output)
    else:
        output.write_text("{}")
        output.chmod(0o444)
    original_bytes = output.read_bytes()
    status, _, stderr = run_command("export", "-c", small.path, "-o", "signs.json")
    assert (status, output.read_bytes()) == (1, original_bytes)
    assert kind in stderr


def test_export_replaces_an_earlier_export(run_command, small, tmp_path):
    for text in "AH":
        assert run_command("export", "-c", small.path, "--text", text, "-o", "n.json").status == 0
    assert json.loads((tmp_path / "n.json").read_bytes())["text"] == "H"


def test_export_warns_of_fonts_whose_files_are_missing(run_command, tmp_path):
    for stem in (50, 90):
        glyphs = make_letters(stem) | {"-": [make_box(0, 300, 800, 300 + stem)]}
        (tmp_path / f"{stem}.ttf").write_bytes(make_font(glyphs, f"S{stem}"))
    run_command("build", "50.ttf", "90.ttf", "-o", "c.fontnet", "--keep-all")
    (tmp_path / "90.ttf").rename(tmp_path / "moved")
    export = ("export", "-c", "c.fontnet", "--text", "-", "-o", "n.json")
    assert run_command(*export).stderr.startswith("warning: 1 of 2 faces ")
    (tmp_path / "moved").rename(tmp_path / "90.ttf")
    assert run_command(*export).stderr == ""
    assert len(json.loads((tmp_path / "n.json").read_bytes())["nodes"]) == 2


def test_paths_are_expanded_as_a_windows_shell_does_not(run_command, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    for stem, name in ((50, "a[wght].ttf"), (90, "b[wght].ttf"), (70, "c.ttf")):
        glyphs = make_letters(stem) | {"*": [make_box(0, 300, 800, 300 + stem)]}
        (home / name).write_bytes(make_font(glyphs, f"S{stem}"))
    result = run_command("build", "~/*[wght].ttf", "-o", "~/c.fontnet", "--chars", "*")
    assert (result.status, result.stderr) == (0, "")
    collection = fontnet.Collection(home / "c.fontnet")
    assert {face.family for face in collection.faces.values()} == {"S50", "S90"}
    assert run_command("export", "-c", "~/c.fontnet", "--text", "*", "-o", "~/n.json").status == 0
    assert json.loads((home / "n.json").read_bytes())["text"] == "*"


def test_tables_are_printed_with_control_characters_escaped(run_command, small):
    status, stdout, _ = run_command("tables", "-c", small.path, "--td", 9, "--td", 5, "--td", 2)
    assert status == 0
    assert all(title in stdout for title in ("table 1", "figure 11", "figure 8", "K-means", "PCA"))
    assert r"\x1b[31m[bold]" in stdout
    assert "\x1b" not in stdout


def test_tables_give_the_curve_and_a_path_between_named_fonts(run_command, small):
    command = ("tables", "-c", small.path)
    tables = json.loads(run_command(*command, "--json", "--path", "block w1", "W4").stdout)
    names = [tables["names"][str(node)] for node in tables["path"]["nodes"]]
    assert (names[0], names[-1]) == ("Block W1", "Block W4")
    assert (tables["nodes"], tables["curve"]["clusters"][-1]) == (13, 1)
    assert "figure 7" in run_command(*command, "--path", "W2", "W4").stdout
    ambiguous = run_command(*command, "--path", "block", "W4")
    assert ambiguous.status == 1
    assert "'block'" in ambiguous.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.fontnet"], "missing.fontnet does not exist"),
        (["export", "-o", "out.xyz"], "must end in one of .json"),
        (["export", "-o", "no/such/out.json"], "cannot write"),
        (["export", "--text", "永", "-o", "out.json"], "'永'"),
        (["export", "--td", "-1", "-o", "out.json"], "zero or more"),
        (["build", ".", "-o", "c"], "nothing to build"),
        (["build", ".", "-o", "c", "--chars", " "], "no visible character"),
    ],
)
def test_invalid_input_gets_one_line(run_command, arguments, message):
    status, stdout, stderr = run_command(*arguments)
    assert (status, stdout, stderr.count("\n")) == (1, "", 1)
    assert message in stderr


def test_a_port_in_use_is_reported(run_command, small):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        status, _, stderr = run_command(small.path, "--port", port)
    assert status == 1
    assert stderr == f"error: port {port} is already in use; choose another with --port\n"


def list_heavy_imports(program):
    check = "import sys; print(*{'numpy', 'numba', 'scipy', 'cv2', 'fastapi'} & set(sys.modules))"
    output = subprocess.check_output([sys.executable, "-c", f"{program}; {check}"], text=True)
    return set(output.split())


def test_the_command_line_and_the_first_map_need_no_heavy_import():
    assert "numba" not in list_heavy_imports("from fontnet import learn; learn")
    assert list_heavy_imports("import fontnet.cli") == set()
    first_map = "import fontnet.web.server; fontnet.Collection().network('A').to_dict()"
    assert list_heavy_imports(first_map) == {"numpy", "fastapi"}


def test_a_directory_is_built_and_served_in_any_locale(tmp_path):
    (tmp_path / "Fönts").mkdir()
    (tmp_path / "Fönts/a.ttf").write_bytes(make_font(make_letters()))
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with run_server(tmp_path / "Fönts", "--read-only", env=ascii_locale) as url:
        summary = httpx2.get(f"{url}api/collection", timeout=120, trust_env=False).json()
        assert (summary["name"], summary["faces"]) == ("Fönts", 1)
        assert httpx2.delete(f"{url}api/faces?ids=1", trust_env=False).status_code == 403
    assert [path.name for path in (tmp_path / "Fönts").iterdir()] == ["a.ttf"]


def test_build_requires_a_source_or_the_system(run_command):
    status, _, stderr = run_command("build", "-o", "c")
    assert status == 2
    assert "--system" in stderr


def test_an_interrupted_command_exits_with_status_130(run_command, monkeypatch):
    monkeypatch.setattr(building, "build", Mock(side_effect=KeyboardInterrupt))
    status, _, stderr = run_command("build", ".", "-o", "c")
    assert (status, stderr.strip()) == (130, "Interrupted.")


def test_the_version_is_the_installed_one(run_command):
    assert run_command("--version") == (0, f"fontnet {version('fontnet')}\n", "")


def test_help_lists_the_choices_of_an_option(run_command):
    stdout = run_command("classify", "-h").stdout
    assert "auto|latin|han" in stdout
    assert "combined|structural|statistical" in stdout
