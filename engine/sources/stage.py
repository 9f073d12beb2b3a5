"""The sources stage: from a clip's chunks and its offset to who sounds when, and where."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from engine.audio.events import find_events, is_audible
from engine.audio.features import AudioFeatures
from engine.parallel import read_ahead
from engine.progress import Progress, Update
from engine.results import Face, LazyMasks, MapSequence, Source, Spans
from engine.results.diagnostics import SynchronyDiagnostics
from engine.results.spans import flags_to_spans, spans_to_flags
from engine.series import smooth
from engine.sources.heat import HeatPainter
from engine.sources.hypotheses import Hypothesizer
from engine.sources.hypothesis import FURTHER_TURN, NAMELESS, Hypothesis, Identity
from engine.sync.measure import Measurement
from engine.vision.chunks import Chunk

# Once a clip is known to have a talker, a face is one of a few choices. A thing is one of hundreds.
ENOUGH_EVIDENCE = {"face": 2.0, "object": 3.5}
FIRST_TALKER = 7.0
SHORTEST_SPAN_S = 0.1
LEAST_HEARD_S = 0.4  # for a further source to count
LEAST_SEEN_S = 0.7  # for a face to be listed

Pieces: TypeAlias = list[tuple[int, Hypothesis]]
"""One identity in each chunk that has it, with the number of that chunk's first frame."""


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
    hypothesize, heat = Hypothesizer(audio, speech, sync.model), HeatPainter(audio.end_s - audio.start_s)
    pieces, clocks, cuts_s, count = defaultdict[Identity, Pieces](list), [], [], 0

    def audible_at(times_s: np.ndarray) -> np.ndarray:
        return is_audible(audio.loudness_at(times_s + sync.delay(times_s)), rate_hz)

    with read_ahead(((chunk, hypothesize(chunk)) for chunk in chunks), 1) as weighed:
        for chunk, hypotheses in weighed:
            rate_hz = chunk.rate_hz
            heat.add(chunk, hypotheses, audible_at(chunk.times_s))
            for each in (each for each in hypotheses if each.identity != NAMELESS):
                pieces[each.identity].append((count, replace(each, field=None)))
            clocks.append(chunk.times_s)
            cuts_s += chunk.times_s[chunk.cuts].tolist()
            count += len(chunk)
            share = count / rate_hz / (audio.end_s - audio.start_s)
            progress(Update(min(1.0, share), "Telling the sources apart"))

    audible = audible_at(times_s := np.concatenate(clocks))
    support = {identity: _support([each for _, each in own]) for identity, own in pieces.items()}
    support = dict(sorted(support.items(), key=lambda each: -each[1]))
    tracks = _chosen(pieces, support, audible, rate_hz)
    sources = [_as_source(number, each, times_s, audible, rate_hz) for number, each in enumerate(tracks, 1)]
    events_s = _shared_out(find_events(audio), sources, tracks, sync, rate_hz)
    numbers = {each.identity: number for number, each in enumerate(tracks, 1)}
    faces = [(numbers.get(each), _seen(pieces[each], times_s)) for each in support if each.kind == "face"]
    return Attribution(
        heat.maps,
        tuple(replace(source, events_s=own) for source, own in zip(sources, events_s, strict=True)),
        [(number, face) for number, face in faces if len(face.times_s) >= LEAST_SEEN_S * rate_hz],
        flags_to_spans(audible, times_s[0], rate_hz),
        tuple(cuts_s),
        heat.diagnostics,
    )


def _chosen(
    pieces: dict[Identity, Pieces], support: dict[Identity, float], audible: np.ndarray, rate_hz: float
) -> list[Hypothesis]:
    """The first in `support`, and the others that have evidence enough and are heard for long enough."""
    has_talker = any(evidence > FIRST_TALKER for each, evidence in support.items() if each.kind == "face")
    needed = ENOUGH_EVIDENCE if has_talker else {**ENOUGH_EVIDENCE, "face": FIRST_TALKER}
    tracks = [
        _whole(pieces[each], len(audible))
        for rank, (each, evidence) in enumerate(support.items())
        if rank == 0 or evidence > needed[each.kind]
    ]
    return tracks[:1] + [
        each for each in tracks[1:] if audible[each.on > 0.5].sum() >= LEAST_HEARD_S * rate_hz
    ]


def _support(own: list[Hypothesis]) -> float:
    """The best chunk's evidence, and what the others have beyond chance. The best of many is less."""
    best, *others = sorted((each.evidence for each in own), reverse=True)
    return (
        best
        + sum(max(0.0, each - ENOUGH_EVIDENCE[own[0].identity.kind]) for each in others)
        - math.log(len(own))
    )


def _whole(own: Pieces, count: int) -> Hypothesis:
    """One identity over all of the clip's frames."""
    boxes, on, motion = np.full((count, 4), np.nan), np.zeros(count), np.zeros(count)
    strongest = max(each.evidence for _, each in own)
    for first, each in own:
        frames = slice(first, first + len(each.on))
        seen = ((each.boxes[:, :2] < 1) & (each.boxes[:, 2:] > 0)).all(axis=1)
        boxes[frames][seen] = each.boxes[seen]
        if each.identity.kind == "face" or each.evidence >= min(strongest, FURTHER_TURN):
            on[frames], motion[frames][seen] = np.maximum(on[frames], each.on), each.motion[seen]
    return replace(own[0][1], boxes=boxes, on=on, motion=motion)


def _seen(own: Pieces, times_s: np.ndarray) -> Face:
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
