"""Downloading Google Fonts and the optional OCR models. A client cannot choose the address."""

from fastapi import APIRouter

from fontnet.web.dependencies import Registry
from fontnet.web.download_jobs import DownloadName, DownloadStatus
from fontnet.web.responses import returns_json

router = APIRouter(tags=["Downloads"])

_CANCEL_TIMEOUT_SECONDS = 5


@router.get("/downloads/{name}")
@returns_json
def get_download(registry: Registry, name: DownloadName) -> DownloadStatus:
    """Its size, whether it is installed, and the progress or outcome of its latest run."""
    return registry.download_jobs[name].get_status()


@router.put("/downloads/{name}")
@returns_json
def start_download(registry: Registry, name: DownloadName) -> DownloadStatus:
    """Start it in the background, unless it is running. If it is installed, this updates it."""
    job = registry.download_jobs[name]
    job.start()
    return job.get_status()


@router.delete("/downloads/{name}")
@returns_json
def cancel_download(registry: Registry, name: DownloadName) -> DownloadStatus:
    """Cancel it. Whatever was installed before stays as it was."""
    job = registry.download_jobs[name]
    job.cancel()
    job.wait_until_stopped(_CANCEL_TIMEOUT_SECONDS)
    return job.get_status()
