"""The player on a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine.media import Clip
from engine.render.overlay import OverlayStyle
from engine.server import Project
from engine.server.presentation import Panel, PlayerSettings
from engine.server.session import ClipSession
from pages.parts.components import mount, news
from pages.parts.progress import outcome
from pages.parts.tab import tab, url_for


def player_for(
    session: ClipSession, panels: Sequence[Panel], clip: Clip | None = None, **more: Any
) -> PlayerSettings | None:
    """The session's clip with these panels. Until it can be played, None, and the progress is shown."""
    _take_style(session)
    previews = session.previews(clip or session.clip)
    with st.container():
        outcome(previews[0][1], "Preparing the video")
    for part, job in previews:
        if job.state == "done":
            return PlayerSettings(
                video=job.result().name,
                start_s=part.start_s,
                duration_s=part.duration_s,
                fps=part.fps,
                aspect=part.width / part.height,
                panels=tuple(panels),
                names=session.work.names,
                style=session.work.style(tab().page),
                **more,
            )
    return None


def play(player: PlayerSettings, project: Project, name: str = "player", **more: Any) -> None:
    data = player.data(
        lambda file: url_for(project.outputs / file), clip=f"{project.id}-{player.start_s}", **more
    )
    mount(
        "player", player_key(project, name), data, ["style", "nudge", "frame", "right_click", "view", "edit"]
    )


def player_key(project: Project, name: str = "player") -> str:
    """It names the clip, so that what one clip's player reports never reaches the next."""
    return f"{tab().page}-{name}-{project.id}"


def _take_style(session: ClipSession) -> None:
    for name in ("player", "canvas"):
        if told := news(player_key(session.project, name), "style"):
            style = OverlayStyle(told["view"], told["threshold"], told["opacity"])
            views = session.work.views | {tab().page: style.view}
            session.change(views=views, threshold=style.threshold, opacity=style.opacity)
