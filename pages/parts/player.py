"""The player on a page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import streamlit as st

from engine.render.overlay import VIEWS, OverlayStyle, View
from pages.parts import choices, jobs
from pages.parts.components import component
from pages.parts.desk import Desk
from pages.parts.presentation import Panel, Reel
from pages.parts.tickets import file_url


def reel_of(desk: Desk, panels: Sequence[Panel], **more: Any) -> Reel | None:
    """The desk's clip with these panels. Until it can be played, None, and the progress is shown."""
    previews = desk.previews()
    with st.container():
        jobs.outcome(previews[0][1], "Preparing the video")
    for part, job in previews:
        if job.state == "done":
            return Reel(
                video=job.result().name,
                start_s=part.start_s,
                duration_s=part.duration_s,
                fps=part.fps,
                aspect=part.width / part.height,
                panels=tuple(panels),
                names=desk.notes.names,
                **more,
            )
    return None


def kept_look(view: View = "mask") -> OverlayStyle:
    """How the main player draws results: as the visitor last set it, or as the page's link says."""
    default, kept = OverlayStyle(view), choices.current().get("view")
    look = OverlayStyle(
        next((each for each in VIEWS if each == kept), view),
        choices.number("threshold", default.threshold, 0, 1),
        choices.number("opacity", default.opacity, 0, 1),
    )
    for name, value in asdict(look).items():
        choices.keep(name, value, getattr(default, name))
    return look


def play(
    reel: Reel,
    outputs: Path,
    key: str = "player",
    *,
    on_right_click: Callable[[], None] | None = None,
    **more: Any,
) -> None:
    """Show a reel whose files are in `outputs`. What the visitor sets in it becomes the page's choices."""
    key = player_key(key)

    def keep_look() -> None:
        for name in asdict(reel.look):
            choices.keep(name, st.session_state[key]["look"][name])

    component("player", "player")(
        key=key,
        data=reel.data(
            lambda name: file_url(outputs / name), clip=f"{outputs.parent.name}-{reel.start_s}", **more
        ),
        on_look_change=keep_look,
        on_nudge_change=lambda: choices.keep("nudge", st.session_state[key]["nudge"]["ms"], 0),
        on_frame_change=lambda: None,
        on_right_click_change=on_right_click or (lambda: None),
    )


def player_key(name: str) -> str:
    return f"{st.session_state.page}-{name}"
