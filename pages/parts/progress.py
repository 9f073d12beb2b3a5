"""How a page shows a job: its progress, or why it failed."""

from __future__ import annotations

import time
from typing import Any

import streamlit as st

from engine.errors import AnalysisError, InputError, MediaError, SoundsightError
from engine.server import Job
from engine.server.markup import notice_html
from engine.server.routes import job_state
from pages.parts.components import mount
from pages.parts.tab import tab, url_for


def outcome(
    job: Job, doing: str, *, patience_s: float = 0.0, cancellable: bool = True, repeatable: bool = True
) -> Any:
    """The job's result. Until there is one, None, and its progress or its failure is shown in its place.

    `doing` must be unique on the page. A job that uses up an upload is not `repeatable`.
    """
    if not job.wait(patience_s):
        # A new number on each run has the script look again, should the run that it asked for have been lost.
        data = {"url": url_for(job), "doing": doing, "cancellable": cancellable, "run": time.monotonic()}
        mount("progress", f"progress-{doing}", data | job_state(job), ["news"])
        return None
    try:
        return job.result()
    except SoundsightError as error:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(notice_html(str(error), "note" if job.state == "cancelled" else "problem"))
            if repeatable and not isinstance(error, AnalysisError | InputError | MediaError):
                st.button("Try again", key=f"again-{doing}", on_click=tab().jobs.retry, args=(job,))
            mount("reveal", f"reveal-{doing}", {"news": url_for(job)}, width="content")
        return None
