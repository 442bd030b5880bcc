"""The dependency rules of the JavaScript modules."""

import re
from pathlib import Path

STATIC = Path(__file__).parents[2] / "static"
LAYERS = ["lib", "store", "components", "map", "views", "controls", "main.js"]


def list_imports():
    """Return (importer, imported) pairs of paths relative to STATIC."""
    imports = [
        (path.relative_to(STATIC), (path.parent / specifier).resolve().relative_to(STATIC))
        for path in STATIC.rglob("*.js")
        if path.parent.name != "vendor"
        for specifier in re.findall(r'(?:from |import\(?\s*)"(\.[^"]+)"', path.read_text("utf-8"))
    ]
    assert (Path("main.js"), Path("map/map.js")) in imports
    return imports


def test_a_module_imports_only_its_own_layer_and_lower_ones():
    assert [
        (importer, imported)
        for importer, imported in list_imports()
        if LAYERS.index(imported.parts[0]) > LAYERS.index(importer.parts[0])
    ] == []


def test_views_never_import_each_other():
    def is_allowed(importer, imported):
        if imported.name == "index.js":
            return importer == Path("controls/panel.js")
        if "export default" in (STATIC / imported).read_text("utf-8"):
            return importer == imported.with_name("index.js")
        return importer.parent == imported.parent

    assert [
        (importer, imported)
        for importer, imported in list_imports()
        if imported.parts[0] == "views" and not is_allowed(importer, imported)
    ] == []


def test_every_module_is_reachable():
    modules = {path.relative_to(STATIC) for path in STATIC.rglob("*.js")}
    entry_points = {Path("main.js"), Path("vendor/d3.min.js")}
    assert modules - {imported for _, imported in list_imports()} == entry_points


def test_user_select_has_the_prefix_that_safari_needs():
    styles = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.css"))
    assert styles.count(" -webkit-user-select:") == styles.count(" user-select:") > 0
