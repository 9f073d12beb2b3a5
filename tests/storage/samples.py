"""Small results that use every field."""

import numpy as np

from engine.evaluation import Reference
from engine.results import Location, Loudness, MapSequence, Offset, OffsetPiece, Source
from engine.results.diagnostics import SynchronyDiagnostics
from engine.storage.work import Analysis, Work
from engine.strokes import Stroke


def sample_location(seed=0, frames=5):
    random = np.random.default_rng(seed)
    times_s = np.arange(frames) / 25
    heat, masks = (MapSequence.of(times_s, random.integers(0, 256, (frames, 9, 16))) for _ in range(2))
    boxes = np.tile(np.float32([0.1, 0.2, 0.5, 0.75]), (frames, 1))
    boxes[-1] = np.nan
    source = Source(1, "Source 1", masks, boxes, random.random(frames), ((0.0, np.float32(0.125)),))
    lags_ms = np.linspace(-100, 100, 5)
    pieces = (OffsetPiece(0.0, 0.2, 120.0, 120.0),)
    offset = Offset(
        "synchrony", np.float64(120), np.True_, (110.0, 130.0), (), pieces, lags_ms, lags_ms**2, 4.0
    )
    picture = random.integers(0, 256, (9, 16, 3), np.uint8)
    diagnostics = SynchronyDiagnostics(picture, np.asfortranarray(random.random((3, 2))))
    return Location(
        "synchrony", heat, (source,), None, offset, Loudness(times_s, np.ones(frames)), diagnostics
    )


def sample_work(clip, frames=5):
    location = sample_location(frames=frames)
    analyses = (
        Analysis("locate", "synchrony", {"max_offset_s": 1.0}, location),
        Analysis("sync", "synchrony", {}, location.offset),
    )
    strokes = (Stroke(time=0.1, label="source", points=((0.25, 0.5), (0.3, 0.6))),)
    reference = Reference("masks.zip", MapSequence.of(np.zeros(1), [np.eye(9, 16)]))
    return Work.of(clip, analyses=analyses, strokes=strokes, names={1: "=1+1 <b>é"}, reference=reference)
