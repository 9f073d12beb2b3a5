"""OpenTimelineIO: the original media, cut and cropped as the auto-reframe, with a marker for each turn.

The JSON is written here because the library is compiled, and has no wheels for the newest Python.
The format has no crop of its own, so each is given as the effects that DaVinci Resolve reads.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from engine.export.job import Export
from engine.export.timeline import Timeline, TimelineClip, Transform
from engine.files import write_json
from engine.results.lanes import OFF_SCREEN

MARKER_COLOURS = ("ORANGE", "CYAN", "GREEN", "PINK", "YELLOW", "BLUE", "RED")  # nearest to the sources' own
SCALE_TO_FIT = 2

Json = dict[str, Any]


def write(export: Export, target: Path) -> None:
    timeline = Timeline(export)

    def frames(first: int, count: int) -> Json:
        start, duration = (
            _item("RationalTime.1", rate=float(timeline.rate), value=float(n)) for n in (first, count)
        )
        return _item("TimeRange.1", start_time=start, duration=duration)

    media = _item(
        "ExternalReference.1",
        name=export.clip.name,
        target_url=timeline.media_url,
        available_range=frames(timeline.media_first, timeline.media_count),
    )

    def clip(name: str, first: int, count: int, **fields: Any) -> Json:
        references = {
            "media_references": {"DEFAULT_MEDIA": media},
            "active_media_reference_key": "DEFAULT_MEDIA",
        }
        return _item("Clip.2", name=name, source_range=frames(first, count), **references, **fields)

    def picture(each: TimelineClip, layer: int) -> Json:
        if layer >= len(each.transforms):
            return _item("Gap.1", source_range=frames(0, each.count))
        return clip(
            each.name, each.first, each.count, effects=_effects(each.transforms[-1 - layer], timeline)
        )

    tracks = [
        _item(
            "Track.1",
            name=f"V{layer + 1}",
            kind="Video",
            children=[picture(each, layer) for each in timeline.clips],
        )
        for layer in range(max(len(each.transforms) for each in timeline.clips))
    ]
    sound = clip(export.clip.name, timeline.first, timeline.count)
    tracks.append(_item("Track.1", name="A1", kind="Audio", children=[sound]))
    markers = [
        _item(
            "Marker.2",
            name=each.name,
            color="WHITE"
            if each.source_id == OFF_SCREEN
            else MARKER_COLOURS[(each.source_id - 1) % len(MARKER_COLOURS)],
            marked_range=frames(each.first - timeline.first, each.count),
        )
        for each in timeline.markers
    ]
    metadata = {
        "Resolve_OTIO": {"Resolve OTIO Meta Version": "1.0"},
        "soundsight": {"size_px": timeline.plan.size_px},
    }
    stack = _item("Stack.1", name="tracks", children=tracks, markers=markers)
    write_json(target, _item("Timeline.1", name=export.stem, metadata=metadata, tracks=stack))


def _item(schema: str, **fields: Any) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}


def _effects(transform: Transform, timeline: Timeline) -> list[Json]:
    """Resolve's pan and tilt are normalized by the size of the fitted picture."""
    pans, tilts = (
        {frame: shift_px[axis] / timeline.fitted_px[axis] for frame, shift_px in transform.shifts_px.items()}
        for axis in (0, 1)
    )
    zooms = (_parameter(f"transformationZoom{axis}", {0: transform.zoom}, 1.0) for axis in "XY")
    trims = (
        _parameter(f"crop{side}", {0: part})
        for side, part in zip(("Right", "Bottom"), transform.trim, strict=True)
    )
    return [
        _effect(
            "Transform",
            2,
            [*zooms, _parameter("transformationPan", pans), _parameter("transformationTilt", tilts)],
        ),
        _effect("Cropping", 3, list(trims)),
        _effect("Retime and Scaling", 22, [_parameter("scale", {0: SCALE_TO_FIT}, 0, "UInt")]),
    ]


def _effect(name: str, kind: int, parameters: list[Json]) -> Json:
    fields = {"Effect Name": name, "Name": name, "Type": kind, "Display Type": 1, "Enabled": True}
    metadata = {"Resolve_OTIO": fields | {"Parameters": parameters}}
    return _item("Effect.1", name="", effect_name="Resolve Effect", metadata=metadata)


def _parameter(id: str, by_frame: dict[int, float], default: float = 0.0, variant: str = "Double") -> Json:
    keys = {str(frame): {"Value": value, "Variant Type": variant} for frame, value in by_frame.items()}
    return {
        "Parameter ID": id,
        "Parameter Value": by_frame[0],
        "Default Parameter Value": default,
        "Variant Type": variant,
        "Key Frames": keys if len(keys) > 1 else {},
    }
