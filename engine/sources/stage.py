"""The sources stage: from a clip's chunks and its offset to who sounds when, and where."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.audio.events import find_events, is_audible
from engine.audio.features import AudioFeatures
from engine.progress import Progress, Update
from engine.results import Face, LazyMasks, MapSequence, Source, Spans
from engine.results.diagnostics import SynchronyDiagnostics
from engine.results.spans import flags_to_spans, spans_to_flags
from engine.series import smooth
from engine.sources.heat import heat_maps
from engine.sources.hypotheses import Hypothesizer
from engine.sources.hypothesis import NAMELESS, Hypothesis, Identity
from engine.sync.measure import Measurement
from engine.vision.chunks import Chunk

# Once a clip is known to have a talker, a face is one of a few choices. A thing is one of hundreds.
ENOUGH_EVIDENCE = {"face": 2.0, "object": 3.5}
FIRST_TALKER = 7.0
SHORTEST_SPAN_S, SHORTEST_OFF_SCREEN_S = 0.1, 0.4
LEAST_SEEN_S = 0.7  # for a face to be listed
LONG_S = 300  # from this length, heat maps are fewer and smaller


@dataclass(frozen=True, eq=False)
class Attribution:
    """`sources` has the best guess first, and the others that would be sources if it were one.

    Each of `faces` comes with the id that it has among those, if any.
    """

    heat: MapSequence
    sources: tuple[Source, ...]
    faces: list[tuple[int | None, Face]]
    audible_s: Spans
    cuts_s: tuple[float, ...]
    diagnostics: SynchronyDiagnostics | None


def attribute(
    chunks: Iterable[Chunk], audio: AudioFeatures, speech: np.ndarray, sync: Measurement, progress: Progress
) -> Attribution:
    hypothesize, pieces = (
        Hypothesizer(audio, speech, sync.model),
        defaultdict[Identity, list[tuple[int, Hypothesis]]](list),
    )
    heat_hz, shrink = (16, 2) if audio.end_s - audio.start_s < LONG_S else (5, 4)
    clocks, heat, cuts_s, count = [], [], [], 0
    diagnostics, strongest = None, -math.inf
    for chunk in chunks:
        hypotheses, rate_hz = hypothesize(chunk), chunk.rate_hz
        heard = smooth(
            is_audible(audio.loudness_at(chunk.times_s + sync.delay(chunk.times_s)), rate_hz), 0.1 * rate_hz
        )
        frames = range(0, len(chunk), math.ceil(rate_hz / heat_hz))
        maps = heat_maps(hypotheses, heard, frames, (chunk.size_px[0] // shrink, chunk.size_px[1] // shrink))
        heat.append(MapSequence.of(chunk.times_s[frames], maps))
        if (
            chunk.views
            and (best := max((each.evidence for each in hypotheses), default=-math.inf)) > strongest
        ):
            middle = chunk.views[0].frames[len(chunk.views[0].frames) // 2]
            strongest, diagnostics = (
                best,
                SynchronyDiagnostics(chunk.pictures[0], heat[-1].at(chunk.times_s[middle])),
            )
        for each in (each for each in hypotheses if each.identity != NAMELESS):
            pieces[each.identity].append((count, replace(each, field=None)))
        clocks.append(chunk.times_s)
        cuts_s += chunk.times_s[chunk.cuts].tolist()
        count += len(chunk)
        progress(
            Update(min(1.0, count / rate_hz / (audio.end_s - audio.start_s)), "Telling the sources apart")
        )

    times_s = np.concatenate(clocks)
    audible = is_audible(audio.loudness_at(times_s + sync.delay(times_s)), rate_hz)
    support = {identity: _support([each for _, each in own]) for identity, own in pieces.items()}
    ranked = sorted(support, key=lambda identity: -support[identity])
    has_talker = any(support[each] > FIRST_TALKER for each in ranked if each.kind == "face")
    needed = ENOUGH_EVIDENCE if has_talker else {**ENOUGH_EVIDENCE, "face": FIRST_TALKER}
    chosen = [each for each in ranked if each == ranked[0] or support[each] > needed[each.kind]]
    tracks = [_whole(pieces[each], count) for each in chosen]
    tracks = [
        each
        for each in tracks
        if each is tracks[0] or ((each.on > 0.5) & audible).sum() >= SHORTEST_OFF_SCREEN_S * rate_hz
    ]
    sources = [_as_source(number, each, times_s, audible, rate_hz) for number, each in enumerate(tracks, 1)]
    events_s = _shared_out(find_events(audio), sources, tracks, sync, rate_hz)
    numbers = {each.identity: number for number, each in enumerate(tracks, 1)}
    faces = [(numbers.get(each), _seen(pieces[each], times_s)) for each in ranked if each.kind == "face"]
    return Attribution(
        MapSequence.joined(heat),
        tuple(replace(source, events_s=own) for source, own in zip(sources, events_s, strict=True)),
        [(number, face) for number, face in faces if len(face.times_s) >= LEAST_SEEN_S * rate_hz],
        flags_to_spans(audible, times_s[0], rate_hz),
        tuple(cuts_s),
        diagnostics,
    )


def _support(own: list[Hypothesis]) -> float:
    """The best chunk's evidence, and what the others have beyond chance. The best of many is less."""
    best, *others = sorted((each.evidence for each in own), reverse=True)
    return (
        best
        + sum(max(0.0, each - ENOUGH_EVIDENCE[own[0].identity.kind]) for each in others)
        - math.log(len(own))
    )


def _whole(own: list[tuple[int, Hypothesis]], count: int) -> Hypothesis:
    """One identity over all of the clip's frames."""
    boxes, on, motion = np.full((count, 4), np.nan), np.zeros(count), np.zeros(count)
    strongest = max(each.evidence for _, each in own)
    for first, each in own:
        frames = slice(first, first + len(each.on))
        seen = ((each.boxes[:, :2] < 1) & (each.boxes[:, 2:] > 0)).all(axis=1)
        boxes[frames][seen] = each.boxes[seen]
        if each.identity.kind == "face" or each.evidence >= min(strongest, 1):
            on[frames], motion[frames][seen] = np.maximum(on[frames], each.on), each.motion[seen]
    return replace(own[0][1], boxes=boxes, on=on, motion=motion)


def _seen(own: list[tuple[int, Hypothesis]], times_s: np.ndarray) -> Face:
    """From the first frame in which a face is seen to the last."""
    start = own[0][0]
    boxes = _whole(
        [(first - start, each) for first, each in own], own[-1][0] + len(own[-1][1].on) - start
    ).boxes
    first, last = np.flatnonzero(np.isfinite(boxes[:, 0]))[[0, -1]]
    return Face(times_s[start + first : start + last + 1], boxes[first : last + 1])


def _as_source(
    number: int, track: Hypothesis, times_s: np.ndarray, audible: np.ndarray, rate_hz: float
) -> Source:
    activity = track.on * audible
    spans_s = flags_to_spans(activity > 0.5, times_s[0], rate_hz, shortest_s=SHORTEST_SPAN_S)
    return Source(
        number,
        f"Source {number}",
        LazyMasks(times_s),
        track.boxes,
        activity,
        spans_s,
        kind=track.identity.kind,
    )


def _shared_out(
    events_s: np.ndarray, sources: list[Source], tracks: list[Hypothesis], sync: Measurement, rate_hz: float
) -> list[Spans]:
    """Each event goes to the source that is heard then and, of several, moves most with it."""
    if not sources:
        return []
    times_s = sources[0].times_s
    seen_s = events_s[:, 0] - sync.model(events_s[:, 0] - sync.model(events_s[:, 0]))
    events_s = events_s - sync.delay(seen_s)[:, None]
    heard = np.array([spans_to_flags(each.spans_s, events_s[:, 0] + 2 / rate_hz) for each in sources])
    moves = np.array(
        [np.interp(seen_s + 0.5 / rate_hz, times_s, smooth(each.motion, 0.03 * rate_hz)) for each in tracks]
    )
    owners = np.where(heard.any(axis=0), np.where(heard, moves, -np.inf).argmax(axis=0), -1)
    return [tuple(map(tuple, events_s[owners == k].round(3).tolist())) for k in range(len(sources))]
