"""The HTML pages: the explorer and the API reference."""

from functools import cache

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.templating import Jinja2Templates

from fontnet.api.faces import summarize_collection
from fontnet.api.results import to_json_data
from fontnet.collection.user_collections import MAX_NAME_LENGTH
from fontnet.core import limits
from fontnet.core.errors import FontnetError
from fontnet.core.paths import get_package_path
from fontnet.fonts.formats import FONT_SUFFIXES
from fontnet.web.dependencies import Registry
from fontnet.web.openapi import summarize_schema

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

_PAGE_LIMITS = {
    "max_text_length": limits.MAX_TEXT_LENGTH,
    "max_image_bytes": limits.MAX_IMAGE_BYTES,
    "max_collection_name_length": MAX_NAME_LENGTH,
    "max_k_means_clusters": limits.MAX_K_MEANS_CLUSTERS,
}


@cache
def _load_templates() -> Jinja2Templates:
    return Jinja2Templates(get_package_path("templates"))


def _list_modules() -> list[str]:
    directory = get_package_path("static")
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*.js"))


@router.get("/")
def get_explorer(
    request: Request, registry: Registry, collection: str = "", among: bool = False
) -> Response:
    try:
        state = registry.get_state(collection, among)
        summary = summarize_collection(
            state.collection, registry.writable, registry.get_free_fonts_name()
        )
    except FontnetError as error:
        if not collection:
            raise
        # A bookmark may outlive its collection.
        context = {"cause": str(error)}
        return _load_templates().TemplateResponse(request, "missing.html", context, 404)
    collection_data = to_json_data(summary) | {
        "key": collection,
        "among": among and not summary.bundled,
        "writable": registry.writable,
        "local": registry.local,
        "limits": _PAGE_LIMITS,
        "font_suffixes": sorted({*FONT_SUFFIXES, ".zip"}),
    }
    return _load_templates().TemplateResponse(
        request,
        "explorer.html",
        {
            "collection": collection_data,
            # Preloaded, so that the browser need not discover them one import at a time.
            "modules": _list_modules(),
        },
    )


@router.get("/docs")
def get_reference(request: Request) -> Response:
    context = {"spec": request.app.openapi(), "summarize_schema": summarize_schema}
    return _load_templates().TemplateResponse(request, "reference.html", context)


@router.get("/health")
async def get_health() -> str:
    return "ok"
