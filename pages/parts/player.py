"""The player on a page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import streamlit as st

from engine.render.overlay import VIEWS, OverlayStyle, View
from pages.parts import choices, jobs
from pages.parts.components import mount, news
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


def kept_look(view: View = "mask", player: str = "player") -> OverlayStyle:
    """How a player draws results: as the visitor last set it, or as the page's link says."""
    if changed := news(player_key(player), "look"):
        for name in asdict(OverlayStyle()):
            choices.keep(name, changed[name])
    default, kept = OverlayStyle(view), choices.current().get("view")
    look = OverlayStyle(
        next((each for each in VIEWS if each == kept), view),
        choices.number("threshold", default.threshold, 0, 1),
        choices.number("opacity", default.opacity, 0, 1),
    )
    for name, value in asdict(look).items():
        choices.keep(name, value, getattr(default, name))
    return look


def play(reel: Reel, outputs: Path, name: str = "player", **more: Any) -> None:
    """Show a reel whose files are in `outputs`."""
    clip = f"{outputs.parent.name}-{reel.start_s}"
    data = reel.data(lambda file: file_url(outputs / file), clip=clip, **more)
    mount("player", player_key(name), data, ["look", "nudge", "frame", "right_click"])


def player_key(name: str = "player") -> str:
    return f"{st.session_state.page}-{name}"
