"""Track's "Which of these sounds?": draw a few boxes, and have each tested against chance."""

from __future__ import annotations

from functools import partial

import streamlit as st

from engine.evaluation import Outline
from engine.render.palette import source_colour
from pages.parts import jobs, layout, tasks
from pages.parts.desk import Desk
from pages.parts.easel import Brush, Drawn, easel, wipe
from pages.parts.presentation import Panel, Reel, Shape

_LETTERS = "ABCDEFGH"


def which_sounds(desk: Desk, reel: Reel, method: str) -> None:
    def add(drawn: Drawn) -> None:
        if len(drawn.points) == 4 and len(desk.notes.regions) < len(_LETTERS):
            desk.note(regions=(*desk.notes.regions, Outline(drawn.time_s, drawn.points)))
        else:
            wipe()

    def clear() -> None:
        desk.note(regions=())
        wipe()

    regions = desk.notes.regions
    shapes = tuple(
        Shape(points=region.points, colour=source_colour(k + 1), closed=True, label=_LETTERS[k])
        for k, region in enumerate(regions)
    )
    st.caption(f"Drag a box around each of up to {len(_LETTERS)} things, all on one frame.")
    plain = reel.but(panels=(Panel(),), shapes=shapes, lanes=False, adjustable=False)
    easel(plain, desk.project.outputs, Brush("rect", source_colour(len(regions) + 1)), add, leads=False)
    if not regions:
        return
    boxes = [(*region.points[0], *region.points[2]) for region in regions]
    time_s = regions[-1].time_s if desk.clip.covers(regions[-1].time_s) else None
    job = jobs.ask(
        "ranking", desk.key(method, regions), partial(tasks.rank_boxes, desk.clip, boxes, time_s, method)
    )
    layout.show_table(
        [
            {"Box": _LETTERS[index], "Verdict": "Sounds" if sounds else "No better than chance", **measures}
            for index, sounds, measures in jobs.outcome(job, "Ranking the boxes") or ()
        ]
    )
    st.button("Clear the boxes", on_click=clear)
