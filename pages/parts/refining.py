"""Fine masks in the place of rough ones, as they arrive."""

from __future__ import annotations

from functools import partial

import streamlit as st

from engine.calls.correct import prepare_frame
from engine.results import Location
from engine.segment.choice import asked_quality
from engine.segment.correction import clock_of
from engine.server.layers import masks_key
from engine.server.markup import notice_html
from engine.server.presentation import Panel
from engine.server.refinement import Refinement, can_be_refined, refine
from engine.server.session import ClipSession
from pages.parts.canvas import paused_at
from pages.parts.components import latest, news
from pages.parts.player import player_key
from pages.parts.progress import outcome

_REFINEMENTS_KEPT = 2  # the automatic result and the corrected one


def refined_for_drawing(session: ClipSession, panel: Panel, location: Location | None) -> Panel:
    """As `refined`, but the paused frame is made ready for strokes first.

    While the visitor stays on the frame that they drew on, the models are kept free for their next stroke.
    """
    paused_s, last = paused_at(session), session.work.strokes[-1:]
    if location and paused_s is not None and asked_quality(None) == "fine":
        call = partial(prepare_frame, session.clip, clock_of(location), paused_s)
        session.jobs.ask("prepare", session.key("prepare", paused_s), call, needs_models=True)
    if news(player_key(session.project, "canvas"), "view") is not None:
        st.session_state.played_after = last
    is_there = any(
        paused_s is not None and abs(each.time - paused_s) < 0.5 / session.clip.fps for each in last
    )
    wait = is_there and st.session_state.get("played_after") != last
    return refined(session, panel, location, player="canvas", wait=wait)


def refined(
    session: ClipSession,
    panel: Panel,
    location: Location | None,
    *,
    player: str = "player",
    wait: bool = False,
) -> Panel:
    """The panel with the location's fine masks so far. Unless it is to `wait`, it asks for more."""
    if location is None or asked_quality(None) == "rough" or not can_be_refined(location):
        return panel
    key = session.key(masks_key(location))
    refinement = session.refinements.pop(key, None) or Refinement.of(location)
    session.refinements = dict([*session.refinements.items(), (key, refinement)][-_REFINEMENTS_KEPT:])
    view_s = latest(player_key(session.project, player), "view") or session.clip.start_s
    job = session.jobs.held("refine", key)
    if job and job.state == "done":
        refinement.add(job.result(), view_s)
        session.jobs.drop("refine")
        job = None
    if not wait and (missing := refinement.missing(view_s)):
        call = partial(refine, session.clip, refinement.location, missing, len(refinement.made))
        job = job or session.jobs.ask("refine", f"{key}-{missing[0]}", call, needs_models=True)
        if outcome(job, "Refining the masks"):
            st.rerun()
    for note in set(refinement.notes) - set(location.notes):
        st.html(notice_html(note))
    fine = refinement.so_far()
    return panel.but(
        fine=fine and session.layer(fine), refining="off" if refinement.notes else "held" if wait else "on"
    )
