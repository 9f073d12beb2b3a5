"""Track's "Which of these sounds?": draw a few boxes, and have each tested against chance."""

from __future__ import annotations

from functools import partial

import streamlit as st

import engine
from engine.evaluation import Outline
from engine.render.palette import source_colour
from engine.server.presentation import Annotation, Panel, PlayerSettings
from engine.server.session import ClipSession
from pages.parts import layout
from pages.parts.canvas import Brush, Drawn, canvas, clear_canvas
from pages.parts.progress import outcome

_LETTERS = "ABCDEFGH"


def which_sounds(session: ClipSession, player: PlayerSettings, method: str) -> None:
    def add(drawn: Drawn) -> None:
        if len(drawn.points) == 4 and len(session.work.regions) < len(_LETTERS):
            session.change(regions=(*session.work.regions, Outline(drawn.time_s, drawn.points)))
        else:
            clear_canvas()

    def clear() -> None:
        session.change(regions=())
        clear_canvas()

    regions = session.work.regions
    boxes_drawn = tuple(
        Annotation(points=region.points, colour=source_colour(k + 1), closed=True, label=_LETTERS[k])
        for k, region in enumerate(regions)
    )
    st.caption(f"Drag a box around each of up to {len(_LETTERS)} things, all on one frame.")
    plain = player.but(
        panels=(Panel(waveform=player.panels[0].layer),),
        annotations=boxes_drawn,
        lanes=False,
        adjustable=False,
    )
    canvas(plain, session, Brush("rect", source_colour(len(regions) + 1)), add, leads=False)
    if not regions:
        return
    boxes = [(*region.points[0], *region.points[2]) for region in regions]
    time_s = regions[-1].time_s if session.clip.covers(regions[-1].time_s) else None
    job = session.jobs.ask(
        "ranking",
        session.key(method, regions),
        partial(engine.rank_regions, session.clip, boxes, time_s=time_s, method=method),
    )
    layout.show_table(
        [
            {
                "Box": _LETTERS[each.index],
                "Verdict": "Sounds" if each.beats_chance else "No better than chance",
                "Standard deviations above chance": each.score,
            }
            for each in outcome(job, "Ranking the boxes") or ()
        ]
    )
    st.button("Clear the boxes", on_click=clear)
