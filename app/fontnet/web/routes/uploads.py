"""Adding fonts: sending files under a token, then starting, polling and cancelling the build."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from fontnet.collection.user_collections import translate_write_errors
from fontnet.core.atomic_write import open_atomically
from fontnet.core.errors import FontnetError
from fontnet.web.dependencies import CollectionKey, Registry
from fontnet.web.error_handlers import ForbiddenError
from fontnet.web.registry import SERVED_KEY
from fontnet.web.responses import BINARY_MEDIA_TYPE, returns_json
from fontnet.web.uploads import UploadStatus

router = APIRouter(tags=["Your own fonts"])

_MAX_CLIENT_PATH_LENGTH = 1000
_BINARY_BODY = {
    "requestBody": {
        "content": {BINARY_MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}
    }
}

Token = Annotated[
    str, Path(pattern=r"^[0-9a-f]{8,32}$", description="Random hex digits of the client's choice.")
]
ClientPath = Annotated[
    str,
    Query(min_length=1, max_length=_MAX_CLIENT_PATH_LENGTH, description="Its name on the client."),
]


@router.put("/additions/{token}/files", status_code=204, openapi_extra=_BINARY_BODY)
async def receive_file(
    request: Request, registry: Registry, token: Token, name: ClientPath
) -> None:
    """Send one font, glyph image or zip, as the body."""
    job = await run_in_threadpool(registry.upload_jobs.get_or_create_job, token)
    path = job.allocate_path(name)
    try:
        with translate_write_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open_atomically(path) as stream:
                async for chunk in request.stream():
                    job.record_bytes(len(chunk))
                    await run_in_threadpool(stream.write, chunk)
    except ClientDisconnect as error:
        raise FontnetError("the upload was interrupted") from error


@router.put("/additions/{token}", status_code=202)
@returns_json
def start_addition(
    registry: Registry,
    token: Token,
    collection: CollectionKey = SERVED_KEY,
    installed: Annotated[bool, Query(description="Add this machine's installed fonts.")] = False,
    create: Annotated[bool, Query(description="Fail if the collection exists.")] = False,
) -> UploadStatus:
    """Start reading the sent files into a collection. A new name creates a collection."""
    if installed and not registry.local:
        raise ForbiddenError("installed fonts can be added only on the machine that has them")
    path = registry.get_writable_path(collection)
    job = registry.upload_jobs.get_or_create_job(token)
    if create and job.status.state == "receiving":
        registry.check_name_is_unused(collection)
    job.start(registry.upload_jobs.queue, collection, path, installed)
    return job.status


@router.get("/additions/{token}")
@returns_json
async def get_addition(registry: Registry, token: Token) -> UploadStatus:
    """The state and progress of an addition, and finally its report."""
    return registry.upload_jobs.get_job(token).status


@router.delete("/additions/{token}", status_code=204)
def cancel_addition(registry: Registry, token: Token) -> None:
    """Stop an addition, and return once it has stopped. The fonts already read stay."""
    job = registry.upload_jobs.get_or_create_job(token)
    job.cancel()
    job.wait_until_stopped()
