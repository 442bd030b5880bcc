"""Finding the fonts that are installed on each operating system."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_WINDOWS_REGISTRY_KEY = r"SOFTWARE\Microsoft\Windows NT\CurrentVersion\Fonts"
_FC_LIST_TIMEOUT_SECONDS = 120


def find_system_fonts(system: str = sys.platform) -> list[Path]:
    """Return the font directories that exist on `system`, and the files registered elsewhere."""
    list_paths = {"win32": _list_windows_paths, "darwin": _list_macos_paths}
    paths = dict.fromkeys(list_paths.get(system, _list_unix_paths)())
    return [path for path in paths if os.path.exists(path)]  # noqa: PTH110


def _get_directory(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _list_windows_paths() -> list[Path]:
    shared = _get_directory("WINDIR", Path("C:/Windows")) / "Fonts"
    local = _get_directory("LOCALAPPDATA", Path.home() / "AppData/Local")
    roaming = _get_directory("APPDATA", Path.home() / "AppData/Roaming")
    return [
        shared,
        local / "Microsoft/Windows/Fonts",
        local / "Microsoft/FontCache/4/CloudFonts",
        roaming / "Adobe/CoreSync/plugins/livetype/r",
        *(shared / file for file in _list_registered_files()),
    ]


def _list_registered_files() -> list[str]:
    """Return the files in the registry, since Windows can install a font from any directory."""
    files: list[str] = []
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            with suppress(OSError), winreg.OpenKey(root, _WINDOWS_REGISTRY_KEY) as key:
                value_count = winreg.QueryInfoKey(key)[1]
                values = (winreg.EnumValue(key, index)[1] for index in range(value_count))
                files += [value for value in values if value and isinstance(value, str)]
    return files


def _list_macos_paths() -> list[Path]:
    library = Path.home() / "Library"
    return [
        *map(Path, ("/System/Library/Fonts", "/Library/Fonts", "/Network/Library/Fonts")),
        *sorted(Path("/System/Library").glob("Assets*/com_apple_MobileAsset_Font*")),
        library / "Fonts",
        library / "Application Support/Adobe/CoreSync/plugins/livetype/.r",
    ]


def _list_unix_paths() -> list[Path]:
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(os.pathsep)
    user = _get_directory("XDG_DATA_HOME", Path.home() / ".local/share")
    directories = [Path(root, "fonts") for root in [*shared, str(user)] if root]
    return [*directories, Path.home() / ".fonts", *_list_fontconfig_files()]


def _list_fontconfig_files() -> list[Path]:
    """Return the files that fontconfig knows, since its configuration can name any directory."""
    if program := shutil.which("fc-list"):
        with suppress(OSError, subprocess.SubprocessError):
            output = subprocess.check_output(
                [program, "--format", "%{file}\n"], timeout=_FC_LIST_TIMEOUT_SECONDS
            )
            return sorted(Path(os.fsdecode(line)) for line in output.splitlines() if line)
    return []
