"""Everything that a user has chosen and made for one clip."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, JsonValue

from engine.errors import InputError
from engine.evaluation import Outline, Prediction, Reference
from engine.limits import LOCAL_LIMITS, Limits
from engine.media import Clip, open_clip
from engine.methods.registry import Task, methods_for
from engine.reframing.framing import parse_aspect
from engine.render.overlay import DEFAULT_STYLE, OverlayStyle, View
from engine.results import Location, Offset
from engine.sources.editing import apply_edits
from engine.sources.edits import Edit
from engine.storage.request import AnalysisTask, MethodChoice, Request
from engine.storage.source_ids import SourceTrack, renumbered
from engine.strokes import Stroke

Number = Annotated[float, Field(allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]

PANELS = dict(zip("abcd", methods_for("locate"), strict=False))
"""Compare's panels, each with its default method."""
_DEFAULT_VIEWS: dict[str, View] = {"compare": "heat", "track": "boxes"}
_ANALYSES_KEPT = 10


@dataclass(frozen=True)
class ClipRecord:
    """Which file the work is about, and which part of it. It holds no path, so it travels.

    `sound_delay_s` is a shift that tests the measurement of sync. Nothing else hears it.
    """

    name: str
    fingerprint: str
    start_s: Number
    end_s: Number
    sound_track: int
    sound_delay_s: Number

    @classmethod
    def of(cls, clip: Clip, fingerprint: str) -> ClipRecord:
        return cls(clip.name, fingerprint, *part_of(clip), clip.sound_delay_s)

    def covers(self, item: object) -> bool:
        """Whether a stroke, or anything else that was drawn on one frame, lies in the range."""
        time_s = getattr(item, "time_s", getattr(item, "time", self.start_s))
        return self.start_s <= time_s < self.end_s


def part_of(clip: Clip | ClipRecord) -> tuple[float, float, int]:
    """The range and the audio track."""
    return clip.start_s, clip.end_s, clip.sound_track


@dataclass(frozen=True)
class Analysis:
    """A result, and how it was asked for."""

    task: AnalysisTask
    method: str
    settings: dict[str, JsonValue]
    result: Location | Offset
    strokes: tuple[Stroke, ...] = ()
    sound_delay_s: Number = 0.0

    @property
    def request(self) -> Request:
        delay_s = self.sound_delay_s if self.task == "sync" else 0.0
        return Request(self.task, self.method, self.settings, self.strokes, delay_s)

    @property
    def offset(self) -> Offset | None:
        if isinstance(self.result, Offset):
            return self.result
        return self.result.offset and replace(self.result.offset, notes=self.result.notes)


def _checked_aspect(aspect: str) -> str:
    try:
        parse_aspect(aspect)
    except InputError as error:
        raise ValueError(str(error)) from None
    return aspect


@dataclass(frozen=True)
class Work:
    """One clip's state. Pages and verbs read and change it; saved work and shared links store it whole."""

    clip: ClipRecord
    analyses: tuple[Analysis, ...] = ()  # of the clip's range and audio track, oldest first
    strokes: tuple[Stroke, ...] = ()
    names: dict[int, str] = field(default_factory=dict)  # by source id
    reference: Reference | None = None
    source_tracks: dict[int, SourceTrack] = field(default_factory=dict)  # whom each source id stands for
    methods: dict[str, MethodChoice] = field(default_factory=dict)  # by task, or by Compare's panel
    track_chosen: bool = False  # until then, an analysis may move to an audio track that has a source
    way: Literal["seeds", "paper"] = "seeds"
    strokes_off: tuple[str, ...] = ()  # the tasks that leave the strokes out
    nudge_ms: Number = 0.0  # how much later than the measured repair the sound is to come
    recording: str = ""  # the name of a separate recorder's file, which Sync lines up; it is not stored
    outlines: tuple[Outline, ...] = ()  # a drawn reference, which is used before `reference`
    regions: tuple[Outline, ...] = ()  # boxes to rank
    views: dict[str, View] = field(default_factory=dict)  # by page
    threshold: Share = DEFAULT_STYLE.threshold
    opacity: Share = DEFAULT_STYLE.opacity
    panels: Annotated[int, Field(ge=2, le=len(PANELS))] = 2
    edits: tuple[Edit, ...] = ()  # to who sounds when, oldest first
    aspect: Annotated[str, AfterValidator(_checked_aspect)] = "9:16"  # and the rest of the auto-reframe:
    short_side_px: Literal[0, 720, 1080] = 0  # 0 leaves it unscaled
    tight: bool = False
    stack: bool = False
    matte_source: int = 0  # the id of the one source to cut out, or 0 for all
    prediction: Prediction | None = None  # another model's, for Compare

    @classmethod
    def of(cls, clip: Clip, **fields: Any) -> Work:
        return cls(ClipRecord.of(clip, clip.fingerprint), **fields).with_choices_inferred()

    def with_choices_inferred(self) -> Work:
        """For work that gives only results: the choices that lead to its latest ones."""
        strokes, delay_s = self.in_range("strokes"), self.clip.sound_delay_s
        analyses = tuple(
            replace(each, strokes=() if each.task == "locate" else strokes, sound_delay_s=delay_s)
            for each in self.analyses
        )
        methods = {
            task: each.request.choice
            for own in (False, True)  # a task's own analysis counts before one that `locate` shares with it
            for each in analyses
            for task in get_args(Task)
            if (each.task == task if own else each.task in ("locate", "correct"))
            and each.method in methods_for(task)
        }
        corrected = self.latest("correct")
        if corrected:
            methods["locate"] = corrected.request.choice
        return replace(
            self,
            analyses=analyses,
            methods=methods | self.methods,
            way="paper" if corrected and corrected.settings.get("way") == "paper" else self.way,
            strokes_off=("locate", "track") if strokes and analyses and not corrected else self.strokes_off,
        )

    def changed(self, **fields: Any) -> Work:
        """The work with new values, and without the results and the nudge that these outdate."""
        work = replace(self, **fields)
        if work.clip.sound_track != self.clip.sound_track:
            work = replace(work, track_chosen=True)
        if moved := part_of(work.clip) != part_of(self.clip):
            work = replace(work, analyses=(), source_tracks=self.pinned().source_tracks)
        if moved or work.request("sync") != self.request("sync"):
            work = replace(work, nudge_ms=fields.get("nudge_ms", 0.0))
        return work

    def in_range(self, name: str) -> tuple[Any, ...]:
        """The strokes, outlines or the like that lie in the range."""
        return tuple(filter(self.clip.covers, getattr(self, name)))

    def style(self, page: str) -> OverlayStyle:
        view = self.views.get(page, _DEFAULT_VIEWS.get(page, DEFAULT_STYLE.view))
        return OverlayStyle(view, self.threshold, self.opacity)

    def method(self, slot: str) -> MethodChoice:
        """The method for a task, or for a panel of Compare."""
        return self.methods.get(slot, MethodChoice(PANELS[slot]) if slot in PANELS else MethodChoice())

    def request(self, slot: str) -> Request:
        """What the choices ask for: of a task, of "correct", or of a panel of Compare."""
        choice = self.method("locate" if slot == "correct" else slot)
        strokes = () if slot in (*PANELS, *self.strokes_off) else self.in_range("strokes")
        if slot == "sync" or (slot == "track" and choice.name not in methods_for("locate")):
            task: Task = "sync" if slot == "sync" else "track"
            method = methods_for(task).get(choice.name)
            strokes = strokes if method and method.takes_strokes else ()
            delay_s = self.clip.sound_delay_s if task == "sync" else 0.0
            return Request(task, choice.name, choice.settings, strokes, delay_s)
        if not strokes:
            return Request("locate", choice.name, choice.settings)
        way = {} if self.way == "seeds" else {"way": self.way}
        return Request("correct", choice.name, {**choice.settings, **way}, strokes)

    def result(self, request: Request) -> Location | Offset | None:
        """The stored answer, if there is one. A location holds the offset at which it was found."""
        for each in reversed(self.analyses):
            if each.request == request:
                return each.result
            as_sync = replace(each.request, task="sync", sound_delay_s=each.sound_delay_s)
            if each.task == "locate" and as_sync == request and each.offset:
                return each.offset
        return None

    def location(self, task: str) -> Location | None:
        """The stored answer to `locate` or `track`, or else the latest with the same strokes."""
        request = self.request(task)
        others = (each.result for each in reversed(self.analyses) if each.strokes == request.strokes)
        return next((each for each in (self.result(request), *others) if isinstance(each, Location)), None)

    def identified(self, location: Location) -> Location:
        """A new result whose sources have the ids under which the user knows them."""
        tracks = self.pinned().source_tracks
        taken = {*self.names, *(stroke.source for stroke in self.strokes)}
        return renumbered(location, tracks, taken) if tracks else location

    def with_result(self, request: Request, result: Location | Offset) -> Work:
        """The work with a new result, whose sources get the ids under which the user knows them."""
        work = self.pinned()
        return work.with_analysis(work._renumbered(Analysis(**vars(request), result=result)))

    def with_analysis(self, new: Analysis) -> Work:
        """The work with `new` as its latest analysis, in place of any with the same method and settings.

        If the analysis turned to another audio track, so does the work.
        """
        heard = new.offset.sound_track if new.offset else None
        work = self if heard is None else self.changed(clip=replace(self.clip, sound_track=heard))
        asked = (new.task, new.method, new.settings)
        others = (old for old in work.analyses if (old.task, old.method, old.settings) != asked)
        return replace(work, analyses=(*others, new)[-_ANALYSES_KEPT:])

    def with_sources_pinned(self, location: Location) -> Work:
        """From now on, the ids in `location` stand for its sources in every result."""
        new = {
            each.id: SourceTrack.of(each) for each in location.sources if each.id not in self.source_tracks
        }
        if not new:
            return self
        work = replace(self, source_tracks=self.source_tracks | new)
        analyses = (each if each.result is location else work._renumbered(each) for each in self.analyses)
        return replace(work, analyses=tuple(analyses))

    def latest(self, *tasks: str) -> Analysis | None:
        """The latest analysis for one of `tasks`, or for any task if none is given."""
        return next((each for each in reversed(self.analyses) if not tasks or each.task in tasks), None)

    def without_pictures(self) -> Work:
        """The work without the methods' diagnostics, which hold frames of the clip and patches of them."""
        analyses = (
            replace(each, result=replace(each.result, diagnostics=None))
            if isinstance(each.result, Location)
            else each
            for each in self.analyses
        )
        return replace(self, analyses=tuple(analyses))

    def named(self, location: Location) -> Location:
        """The location with the user's edits, and their names for its sources."""
        return renamed(self.edited(location), self.names)

    def edited(self, location: Location) -> Location:
        """The location with those of the user's edits that are about its range and its sources."""
        return apply_edits(location, self.edits, strict=False)

    def unused_id(self, location: Location) -> int:
        """An id for a new source, which nothing of the user's refers to."""
        ids = (*(source.id for source in location.sources), *(stroke.source for stroke in self.strokes))
        return max((*ids, *self.names, *self.source_tracks), default=0) + 1

    def names_in_range(self) -> dict[int, str]:
        """Without those that were given to sources of another range."""
        locations = (each.result for each in self.analyses if isinstance(each.result, Location))
        ids = {source.id for location in locations for source in self.edited(location).sources}
        return {id: name for id, name in self.names.items() if id in ids}

    def open_clip(self, path: str | os.PathLike[str], limits: Limits = LOCAL_LIMITS, **options: Any) -> Clip:
        """The file at `path` with the work's range and sound. Raises `InputError` if it is another clip."""
        record, whole = self.clip, open_clip(path, limits=limits, needs_sound=False)
        if whole.fingerprint != record.fingerprint:
            raise InputError(
                f"{whole.name} is not the clip that this work was saved from, {record.name}: "
                "their contents differ."
            )
        return open_clip(
            path,
            start_s=record.start_s,
            end_s=record.end_s,
            sound_track=record.sound_track,
            sound_delay_s=record.sound_delay_s,
            limits=limits,
            **options,
        )

    def pinned(self) -> Work:
        """Names and strokes from a file were given to the sources of the result that they came with."""
        location = self.result(self.request("locate").uncorrected)
        unpinned = (self.names or self.strokes or self.edits) and not self.source_tracks
        return self.with_sources_pinned(location) if unpinned and isinstance(location, Location) else self

    def _renumbered(self, analysis: Analysis) -> Analysis:
        """A correction has the ids of the result that it started from, and of its strokes."""
        if analysis.task == "correct" or isinstance(analysis.result, Offset):
            return analysis
        return replace(analysis, result=self.identified(analysis.result))


def renamed(location: Location, names: dict[int, str]) -> Location:
    sources = (replace(source, name=names.get(source.id, source.name)) for source in location.sources)
    return replace(location, sources=tuple(sources))
