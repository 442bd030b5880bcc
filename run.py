"""Run fontnet from a checkout, with nothing but Python. The first run installs it into .venv.

python run.py [ARGUMENTS]        what `fontnet` takes; none opens the map
python run.py test [ARGUMENTS]   what pytest takes
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_project(extra: str) -> None:
    """Install fontnet with this extra, unless it was installed from the same files before."""
    # A checkout without symbolic links, as is usual on Windows, can only be installed as a copy.
    is_editable = (ROOT / "app/fontnet/static").is_dir()
    sources = [] if is_editable else [*ROOT.glob("app/**/*.*"), *ROOT.glob("[st]*/**/*.*")]
    modification_times = [
        path.stat().st_mtime for path in sources if "__pycache__" not in path.parts
    ]
    inputs = (
        repr((ROOT, max(modification_times, default=0))).encode()
        + (ROOT / "pyproject.toml").read_bytes()
    )
    marker = VENV / f"installed-{extra}-{hashlib.sha256(inputs).hexdigest()[:16]}"
    if marker.exists():
        return
    print("Installing fontnet into .venv. This takes a minute, once.", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = f"{ROOT}[{extra}]" if extra else str(ROOT)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, *["--editable"] * is_editable, target], stdout=sys.stderr):
        sys.exit("The installation failed, for the reason above.")
    marker.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("fontnet needs Python 3.15 or newer.")
    is_test = arguments[:1] == ["test"]
    install_project("test" if is_test else "")
    command = [
        str(PYTHON),
        "-m",
        *(["pytest", *arguments[1:]] if is_test else ["fontnet", *arguments]),
    ]
    if is_test:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)
    try:
        return subprocess.call(command)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
