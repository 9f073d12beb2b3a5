"""What the app adds to Streamlit's server: files that never sit in memory, and news of jobs."""

from __future__ import annotations

import secrets
from collections import Counter
from pathlib import Path
from typing import Any

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from engine.errors import SoundsightError
from engine.files import whole_or_nothing
from engine.server.cookie import COOKIE
from engine.server.signed_urls import Subject, subject_of
from engine.server.workspaces import Workspace
from engine.workers import Job

_REPORT_EVERY_S = 0.4
_LOOK_EVERY_S = 0.02
_PRIVATE = {"cache-control": "private, no-cache", "x-content-type-options": "nosniff"}
# By visitor, so that uploads side by side cannot pass a cap together.
_arriving_bytes: Counter[str] = Counter()


def routes(base_path: str) -> list[Route]:
    base = f"/{base_path.strip('/')}".rstrip("/")
    return [
        Route(base + "/files/{code}", _send_file),
        Route(base + "/uploads/{code}", _take_upload, methods=["PUT"]),
        Route(base + "/jobs/{code}", _follow_job, methods=["GET", "DELETE"]),
        # Streamlit serves its default page only at the root.
        Route(base + "/locate", lambda request: RedirectResponse(f"./?{request.url.query}")),
    ]


def upload_path(workspace: Workspace, receipt: str) -> Path:
    """Where an upload waits for its page. The receipt comes from the browser, so it is read as a number."""
    return workspace.folder / "uploads" / str(int(receipt, 16))


def job_state(job: Job) -> dict[str, Any]:
    """What assets/scripts/progress.js shows."""
    update, place = job.update, job.place
    stage = "Cancelling" if job.unwanted else f"Number {place} in the queue" if place else update.stage
    return {"share": update.share, "stage": stage, "finished": job.finished, "partial": job.partial_count}


def _subject(request: Request) -> Subject | None:
    return subject_of(request.path_params["code"], request.cookies.get(COOKIE))


async def _follow_job(request: Request) -> Response:
    """Answers as soon as the job ends or has more to show, or else after a moment."""
    if not isinstance(job := _subject(request), Job):
        return PlainTextResponse("There is no such job.", 404)
    if request.method == "DELETE":
        job.cancel()
    partial_count = job.partial_count
    with anyio.move_on_after(_REPORT_EVERY_S):
        while not job.finished and job.partial_count == partial_count:
            await anyio.sleep(_LOOK_EVERY_S)
    return JSONResponse(job_state(job), headers=_PRIVATE)


def _send_file(request: Request) -> Response:
    if not isinstance(file := _subject(request), Path) or not file.is_file():
        return PlainTextResponse("There is no such file.", 404)
    return FileResponse(file, filename=file.name, headers=_PRIVATE)


async def _take_upload(request: Request) -> Response:
    if not isinstance(workspace := _subject(request), Workspace):
        return PlainTextResponse("Reload the page and try again.", 404)
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        return PlainTextResponse("An upload must state its size.", 411)
    size_bytes, receipt = int(request.headers["content-length"]), secrets.token_hex(8)
    _arriving_bytes[workspace.id] += size_bytes
    try:
        await anyio.to_thread.run_sync(workspace.make_room, _arriving_bytes[workspace.id])
        await _store(request, upload_path(workspace, receipt))
    except SoundsightError as error:
        return PlainTextResponse(str(error), 413)
    except ClientDisconnect:
        return PlainTextResponse("The upload broke off.", 400)
    finally:
        _arriving_bytes[workspace.id] -= size_bytes
        if not _arriving_bytes[workspace.id]:
            del _arriving_bytes[workspace.id]
    return PlainTextResponse(receipt, 201)


async def _store(request: Request, target: Path) -> None:
    with whole_or_nothing(target) as draft:
        async with await anyio.open_file(draft, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
