"""Sync: how far the sound is from the picture, with what confidence, and the repaired file."""

from dataclasses import replace
from functools import partial

import streamlit as st

import engine
from engine.calls.request import run_request
from engine.media import Clip
from engine.render.charts import offset_curve, offset_over_time
from engine.results import Offset
from engine.server.presentation import Nudge, Panel, Presentation
from engine.server.sentences import search_words
from engine.server.session import ClipSession
from engine.storage.request import Request
from engine.sync.plan import Plan, late_ms_at, moved, planned, shift_notes
from engine.sync.players import player_options
from engine.sync.verdict import describe, verdict
from pages.parts import downloads, layout
from pages.parts.clip_bar import open_session
from pages.parts.components import news
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for, player_key
from pages.parts.progress import outcome
from pages.parts.recorder import heard_clip, recorder_menu
from pages.parts.tab import bound

FINE_REACH_MS = 500


def shift_form(session: ClipSession) -> None:
    """Puts a known offset into the clip, so that a visitor can check the answer on their own video."""
    bound(
        st.number_input,
        "Shift this clip by (ms)",
        round(1000 * session.work.clip.sound_delay_s),
        lambda shift_ms: session.select(sound_delay_s=shift_ms / 1000),
        min_value=-600_000,
        max_value=600_000,
        step=100,
        help="Test the measurement: a positive number makes the sound late. Only this page hears it.",
    )


def nudge_for(session: ClipSession, offset: Offset) -> Nudge:
    """A confident measurement needs a fine control; a doubtful one needs all that was searched."""
    searched_ms = 0 if offset.confident else round(abs(offset.lags_ms).max(initial=0))
    return Nudge(
        ms=session.work.nudge_ms, reach_ms=max(FINE_REACH_MS, searched_ms, abs(session.work.nudge_ms))
    )


def candidates(session: ClipSession, offset: Offset) -> None:
    """A doubtful measurement repairs nothing by itself, but each of its guesses can be heard."""
    if offset.confident or offset.offset_ms is None:
        return
    with st.container(horizontal=True):
        for guess_ms in sorted({round(ms) for ms in (offset.offset_ms, *offset.rivals_ms)}):
            st.button(f"Try it as {describe(guess_ms)}", on_click=partial(session.change, nudge_ms=-guess_ms))


def other_programs(clip: Clip, correction: Plan) -> None:
    if commands := player_options(clip, correction):
        with st.expander("The same correction in mpv, VLC, mkvmerge or ffmpeg"):
            for command in commands.values():
                st.code(command, "bash", wrap_lines=True)


def measured(session: ClipSession, request: Request, clip: Clip) -> Offset | None:
    """A recording's offset is not among the work's results, which are all of the video's own sound."""
    if not clip.recording:
        return layout.answer(session, request, "Measuring the offset")[1]
    key = session.key(request, clip.recording.file.path)
    return outcome(
        session.jobs.ask("sync", key, partial(run_request, request, clip)), "Lining up the recording"
    )


def playback(clip: Clip, offset: Offset | None, waveform: str | None) -> tuple[Clip, list[Panel], Plan]:
    """The clip to play, its panels, and what the repaired panel takes out."""
    plan = planned(offset) if offset else ()
    if not clip.recording:
        title = "After" if plan else "After your nudge"
        return (
            clip,
            [
                Panel(title="Before", waveform=waveform),
                *([Panel(title=title, repaired=True)] if offset else []),
            ],
            plan,
        )
    if not plan:
        return clip, [], plan
    # A lead of minutes goes into the preview, which leaves the player only the drift and the nudge.
    lead_ms = late_ms_at(plan, (clip.start_s + clip.end_s) / 2)
    clip = replace(clip, sound_delay_s=clip.sound_delay_s - lead_ms / 1000)
    return clip, [Panel(title="With the recording", repaired=True)], moved(plan, -lead_ms)


session, areas = open_session(needs_sound=False), layout.areas()

if nudge := news(player_key(session.project), "nudge"):
    session.change(nudge_ms=float(nudge["ms"]))

with areas.side:
    request = method_form(session, "sync")
    shift_form(session)
    recorder_menu(session)
    request = request and session.work.request("sync")

with areas.head:
    clip = heard_clip(session)
    offset = measured(session, request, clip) if clip and request else None
    if offset:
        said = verdict(offset)
        notes = (*shift_notes(session.work.clip.sound_delay_s), *offset.notes)
        layout.show_answer(said.headline, said.detail, notes)

player = None
if clip:
    located = None if clip.sound_delay_s else session.work.location("locate")
    heard, panels, pieces = playback(clip, offset, session.layer(located) if located else None)
    repair = {"nudge": nudge_for(session, offset), "evidence_s": offset.evidence_s} if offset else {}
    with areas.main:
        if panels and (
            player := player_for(session, panels, heard, adjustable=False, pieces=pieces, **repair)
        ):
            play(player, session.project)

if clip and request and offset and player and player.nudge:
    charts = {"Match at each offset": offset_curve(offset)} if len(offset.lags_ms) else {}
    charts["Offset over time"] = offset_over_time(offset)
    correction, files = planned(offset, player.nudge.ms), {}
    with areas.main:
        candidates(session, offset)
        if searched := search_words(offset, session.clip.duration_s):
            st.caption(searched)
        layout.show_charts(charts)
        if correction:
            other_programs(clip, correction)
    with areas.side:
        if correction:
            write = partial(engine.repair, clip, offset=correction)
            summary = f"The whole file as “{panels[-1].title}” plays it, with the picture untouched."
            files["Repaired video"] = downloads.Download(
                summary, f"repaired{session.clip.path.suffix}", write
            )
        else:
            st.caption("A doubtful measurement is not repaired. Nudge the sound to give the offset yourself.")
        shown = Presentation(
            headline=said.headline,
            detail=said.detail,
            notes=notes,
            player=player,
            charts=charts,
            settings=request.described(),
        )
        downloads.offer(session, shown, files, heard=heard)
