"""The Debian and npm packages that the bundled collection is built from, and their font files."""

import gzip
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.data.download_packages import fetch_debian_package, fetch_npm_package

TEX_PACKAGES = ("texlive-fonts-extra", "texlive-fonts-recommended")
OTHER_DEBIAN_PACKAGES = {
    "fonts-aenigma": "http://www.aenigmafonts.com/",
    "fonts-noto-core": "https://fonts.google.com/noto",
    "fonts-noto-extra": "https://fonts.google.com/noto",
}
FONTSOURCE_PACKAGES = (
    *("archivo-black", "barlow", "bebas-neue", "black-ops-one", "bricolage-grotesque", "dm-sans"),
    *("figtree", "hind", "inconsolata", "jetbrains-mono", "jost", "kanit", "karla", "lora"),
    *("manrope", "mulish", "nunito-sans", "outfit", "plus-jakarta-sans", "poppins", "prompt"),
    *("quicksand", "rubik", "saira", "share-tech", "smooch-sans", "source-sans-3"),
    *("space-grotesk", "ubuntu", "work-sans"),
)
FONTSOURCE_SCOPE = "@fontsource/"


class Package(NamedTuple):
    """The upstream package of a font: one of TeX Live's, or a whole Debian or npm package."""

    name: str
    url: str
    doc_directories: tuple[Path, ...]
    """Where its README and licence files are."""
    listed_licences: str = ""
    """The codes that TeX Live's catalog lists for it, such as "ofl lppl"."""


def list_font_files(work_directory: Path) -> Iterator[tuple[Path, Package]]:
    """Fetch every package, and yield each font file with its upstream package."""
    for name in TEX_PACKAGES:
        yield from _list_tex_fonts(name, work_directory)
    for name, url in OTHER_DEBIAN_PACKAGES.items():
        root = fetch_debian_package(name, work_directory)
        package = Package(name, url, (root / "usr/share/doc" / name,))
        yield from ((path, package) for path in _find_fonts(root))
    for name in FONTSOURCE_PACKAGES:
        root = fetch_npm_package(FONTSOURCE_SCOPE + name, "5", work_directory)
        package = Package(FONTSOURCE_SCOPE + name, f"https://fontsource.org/fonts/{name}", (root,))
        yield from ((path, package) for path in sorted(root.glob("files/*-latin-[1-9]*.woff")))


def read_google_categories(work_directory: Path) -> dict[str, str]:
    """Return the category of each family on Google Fonts, by the family's name."""
    root = fetch_npm_package("google-font-metadata", "6", work_directory)
    families = json.loads((root / "data/api-response.json").read_bytes())
    return {family["family"]: family["category"] for family in families}


def _find_fonts(root: Path) -> list[Path]:
    paths = (path for path in root.rglob("*") if path.suffix in (".otf", ".ttf", ".pfb"))
    return sorted(path for path in paths if not path.is_symlink())


def _list_tex_fonts(name: str, work_directory: Path) -> Iterator[tuple[Path, Package]]:
    root = fetch_debian_package(name, work_directory)
    doc_root = fetch_debian_package(f"{name}-doc", work_directory) / "usr/share/doc/texlive-doc"
    packages = _read_tex_catalog(root / "usr/share/doc" / name / "Licenses.gz", doc_root)
    # TeX keeps a Type 1 font's kerning in another directory; fontnet looks beside the font.
    metrics_paths = {path.stem: path for path in sorted(root.rglob("*.afm"), reverse=True)}
    for path in _find_fonts(root):
        if path.stem in metrics_paths and not path.with_suffix(".afm").exists():
            shutil.copy(metrics_paths[path.stem], path.with_suffix(".afm"))
        parts = path.parts[path.parts.index("texmf-dist") :] if "texmf-dist" in path.parts else ()
        keys = ("/".join(parts), "/".join(parts[:-1]), *parts[-2:2:-1])
        if package := next((packages[key] for key in keys if key in packages), None):
            yield path, package


def _read_tex_catalog(listing_path: Path, doc_root: Path) -> dict[str, Package]:
    """Return TeX Live's packages by font file, by font directory and by name."""
    packages: dict[str, Package] = {}
    package = None
    for line in gzip.decompress(listing_path.read_bytes()).decode().splitlines():
        if match := re.fullmatch(r"(\S+):(.*)", line):
            name, licences = match.groups()
            directories = tuple(sorted(doc_root.glob(f"*/{name}")))
            package = Package(name, f"https://ctan.org/pkg/{name}", directories, licences.strip())
            packages[name] = package
        elif package and line.startswith("texmf-dist/fonts/"):
            packages[line.removesuffix("/*")] = package
    return packages
