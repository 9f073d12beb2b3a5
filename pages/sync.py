"""Sync: how far the sound is from the picture, how sure that is, and the repaired file."""

from functools import partial

import streamlit as st

import engine
from engine.render.charts import offset_curve, offset_over_time
from engine.results import Offset
from engine.sync.players import player_options
from engine.sync.verdict import describe, verdict
from pages.parts import choices, layout, takeaway
from pages.parts.clip_bar import open_desk
from pages.parts.desk import Desk
from pages.parts.method_form import method_form
from pages.parts.nudging import nudge_for, nudged, trusted_pieces
from pages.parts.player import play, reel_of
from pages.parts.presentation import Panel, Presentation


def shift_form(desk: Desk) -> None:
    """Puts a known offset into the clip, so that a visitor can check the answer on their own video."""

    def shift() -> None:
        desk.note(span=desk.notes.span.model_copy(update={"sound_delay_s": st.session_state[key] / 1000}))
        choices.forget("nudge")

    key, shift_ms = f"shift-{desk.key()}", round(1000 * desk.clip.sound_delay_s)
    about = "Test the measurement: a positive number makes the sound late. Your file is not changed."
    st.number_input(
        "Shift this clip by (ms)", -60_000, 60_000, shift_ms, 100, key=key, help=about, on_change=shift
    )


def candidates(offset: Offset) -> None:
    """A doubtful measurement repairs nothing by itself, but each of its guesses can be heard."""
    if offset.confident or offset.offset_ms is None:
        return
    with st.container(horizontal=True):
        for guess_ms in sorted({round(ms) for ms in (offset.offset_ms, *offset.rivals_ms)}):
            st.button(f"Try it as {describe(guess_ms)}", on_click=choices.keep, args=("nudge", -guess_ms, 0))


def other_programs(desk: Desk, correction: Offset) -> None:
    if commands := player_options(desk.clip, correction):
        with st.expander("The same correction in mpv, VLC, mkvmerge or ffmpeg"):
            for command in commands.values():
                st.code(command, "bash", wrap_lines=True)


desk, areas = open_desk(), layout.areas()

with areas.side:
    question = method_form(desk, "sync")
    shift_form(desk)

with areas.head:
    _, offset = layout.answer(desk, question, "Measuring the offset")
    if offset:
        said = verdict(offset)
        layout.show_answer(said.headline, said.detail, offset.notes)

with areas.main:
    panels, repair = [Panel(title="Before")], {}
    if offset:
        panels.append(Panel(title="After" if offset.confident else "After your nudge", repaired=True))
        repair = {"pieces": trusted_pieces(offset), "nudge": nudge_for(offset)}
    if reel := reel_of(desk, panels, adjustable=False, **repair):
        play(reel, desk.project.outputs)

if question and offset and reel and reel.nudge:
    charts = {"Match at each offset": offset_curve(offset), "Offset over time": offset_over_time(offset)}
    correction, downloads = nudged(offset, reel.nudge.ms), {}
    with areas.main:
        candidates(offset)
        layout.show_charts(charts)
        if correction:
            other_programs(desk, correction)
    with areas.side:
        if correction:
            write = partial(engine.repair, desk.clip, offset=correction)
            summary = "The whole file as “After” plays it, with the picture untouched."
            downloads["Repaired video"] = takeaway.Download(
                summary, f"repaired{desk.clip.path.suffix}", write
            )
        else:
            st.caption("A doubtful measurement is not repaired. Nudge the sound to give the offset yourself.")
        shown = Presentation(
            headline=said.headline,
            detail=said.detail,
            notes=offset.notes,
            reel=reel,
            charts=charts,
            settings=question.described(),
        )
        takeaway.offer(desk, shown, downloads)
