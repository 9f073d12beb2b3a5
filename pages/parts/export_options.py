"""The downloads that are made of a result, each with the options that it takes."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

import engine
from engine.calls.export import write_reframe
from engine.errors import InputError
from engine.export.closeup import write_closeup
from engine.export.formats import FORMATS
from engine.files import safe_name
from engine.reframing.framing import Framing, parse_aspect
from engine.results import Location
from engine.server.markup import card_html, notice_html
from engine.server.sentences import distinct
from engine.server.session import ClipSession
from pages.parts.components import upload_button
from pages.parts.downloads import Download, withdraw_download
from pages.parts.tab import bound, tab

ASPECTS = ("9:16", "1:1", "4:5", "16:9")
LONGEST_PX = 3840


def exports(session: ClipSession, location: Location) -> dict[str, Download]:
    """Every export format, by title. Without a source there are only those that need none."""
    work, subtitles = session.work, _subtitles(session)
    chosen = [work.matte_source] if any(each.id == work.matte_source for each in location.sources) else None
    # The timelines name the clip as the visitor has it, and not by its place on this machine.
    options: dict[tuple[str, ...], tuple[dict[str, Any], Callable[[], None] | None]] = {
        ("matte", "ffv1", "cutout"): ({"sources": chosen}, partial(_source_field, session, location)),
        ("otio", "fcpxml"): ({"media_path": session.clip.name}, partial(_framing_fields, session)),
        ("srt", "webvtt"): ({"subtitles": subtitles}, partial(_subtitles_field, session)),
    }
    downloads = {}
    for name, each in FORMATS.items():
        if location.found or name in ("overlay", "otio", "fcpxml"):
            keywords, fields = next((own for names, own in options.items() if name in names), ({}, None))
            keywords = {"style": work.style(tab().page), "framing": _framing(session), **keywords}
            write = partial(engine.export_result, session.clip, location, name, **keywords)
            downloads[each.title] = Download(
                f"{each.summary}.", each.file_name + ".zip" * each.is_folder, write, fields
            )
    return downloads


def reframes(session: ClipSession, location: Location) -> dict[str, Download]:
    """The auto-reframe, and a close-up of each source."""
    auto = Download(
        "The clip in a window that stays on whatever is sounding.",
        "reframed.mp4",
        partial(write_reframe, session.clip, location, _framing(session)),
        partial(_framing_fields, session),
    )
    close_ups = {
        f"Close-up {source.id}: {source.name}": Download(
            "A steadied video of this source alone.",
            f"close-up-{source.id}.mp4",
            partial(write_closeup, session.clip, source),
        )
        for source in location.sources
    }
    return {"Auto-reframe": auto, **close_ups}


def _framing(session: ClipSession) -> Framing:
    work = session.work
    return Framing(work.aspect, _size_px(work.aspect, work.short_side_px), work.tight, work.stack)


def _size_px(aspect: str, short_side_px: int) -> tuple[int, int] | None:
    shape = parse_aspect(aspect)
    side_px = min(short_side_px, LONGEST_PX / max(shape, 1 / shape))
    width, height = (2 * round(side_px * max(ratio, 1) / 2) for ratio in (shape, 1 / shape))
    return (width, height) if short_side_px else None


def _framing_fields(session: ClipSession) -> None:
    def change_aspect(typed: str) -> None:
        try:
            parse_aspect(typed)
        except InputError as error:
            st.html(notice_html(str(error)))
        else:
            session.change(aspect=typed)

    def size_text(short_side_px: int) -> str:
        size_px = _size_px(session.work.aspect, short_side_px)
        return "{}×{}".format(*size_px) if size_px else "Unscaled"

    work = session.work
    bound(
        st.selectbox,
        "Auto-reframe to",
        work.aspect,
        change_aspect,
        options=dict.fromkeys((*ASPECTS, work.aspect)),
        accept_new_options=True,
        help="Choose an aspect ratio, or type any other, such as 2.39:1.",
    )
    bound(
        st.selectbox,
        "Size",
        work.short_side_px,
        lambda new: session.change(short_side_px=new),
        options=(0, 720, 1080),
        format_func=size_text,
        name=f"size-{session.work.aspect}",
    )
    bound(st.checkbox, "Head and shoulders", work.tight, lambda new: session.change(tight=new))
    bound(st.checkbox, "Stack a quick exchange", work.stack, lambda new: session.change(stack=new))


def _source_field(session: ClipSession, location: Location) -> None:
    names = distinct({0: "All sources"} | {each.id: each.name for each in location.sources})
    if len(names) > 2:
        chosen = session.work.matte_source if session.work.matte_source in names else 0
        bound(
            st.selectbox,
            "Cut out",
            chosen,
            lambda new: session.change(matte_source=new),
            options=list(names),
            format_func=names.get,
        )


def _subtitles(session: ClipSession) -> Path | None:
    return next((session.project.folder / "subtitles").glob("*"), None)


def _subtitles_field(session: ClipSession) -> None:
    folder, kept = session.project.folder / "subtitles", _subtitles(session)
    upload = upload_button("Label my own subtitles", "subtitles")
    if kept:
        st.html(card_html("", f"The download is {kept.name}, with each cue's speaker."))
    if upload or (kept and st.button("Leave them out", width="stretch")):
        shutil.rmtree(folder, ignore_errors=True)
        if upload:
            folder.mkdir()
            upload[1].replace(folder / safe_name(upload[0]))
        withdraw_download(session)
        st.rerun()
