"""Final Cut Pro XML: the original media, cut and cropped as the auto-reframe, with a marker for each turn."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from engine.export.job import Export, text_file
from engine.export.timeline import Timeline, TimelineClip, Transform
from engine.results.lanes import one_line

VERSION = "1.8"  # the oldest that has all that is used here, and so the one that most programs import


def write(export: Export, target: Path) -> None:
    timeline, name = Timeline(export), one_line(export.stem)
    root = Element("fcpxml", version=VERSION)
    resources = _add(root, "resources")
    for id, (width, height) in (("r1", timeline.plan.size_px), ("r2", export.size_px)):
        _add(resources, "format", id=id, frameDuration=_time(1, timeline), width=width, height=height)
    tracks = export.clip.sound_tracks
    sound = {"audioSources": len(tracks), "audioChannels": sum(track.channels for track in tracks)}
    extent = {
        "start": _time(timeline.media_first, timeline),
        "duration": _time(timeline.media_count, timeline),
    }
    _add(
        resources,
        "asset",
        id="r3",
        name=name,
        src=timeline.media_url,
        format="r2",
        hasVideo=1,
        hasAudio=1,
        **sound,
        **extent,
    )
    project = _add(_add(_add(root, "library"), "event", name=name), "project", name=name)
    sequence = _add(project, "sequence", format="r1", duration=_time(timeline.count, timeline), tcStart="0s")
    spine, markers = _add(sequence, "spine"), timeline.markers[::-1]
    for each in timeline.clips:
        clip = _add_clip(
            spine, each, each.transforms[-1], timeline, offset=_time(each.first - timeline.first, timeline)
        )
        for upper in each.transforms[:-1]:  # a connected clip is timed on the clock of the one below it
            _add_clip(clip, each, upper, timeline, offset=clip.attrib["start"], lane=1, srcEnable="video")
        while markers and markers[-1].first < each.first + each.count:
            marker = markers.pop()
            _add(
                clip,
                "marker",
                start=_time(marker.first, timeline),
                duration=_time(marker.count, timeline),
                value=marker.name,
            )
    ElementTree.indent(root)
    with text_file(target) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n')
        file.write(ElementTree.tostring(root, "unicode") + "\n")


def _add_clip(
    parent: Element, clip: TimelineClip, transform: Transform, timeline: Timeline, **attributes: object
) -> Element:
    """Positions are in percent of the frame's height, and trims in percent of the media's."""
    extent = {"start": _time(clip.first, timeline), "duration": _time(clip.count, timeline)}
    element = _add(parent, "asset-clip", ref="r3", name=clip.name, format="r2", **extent, **attributes)
    if any(transform.trim):
        right, bottom = 100 * timeline.media_px * transform.trim / timeline.media_px[1]
        _add(
            _add(element, "adjust-crop", mode="trim"),
            "trim-rect",
            right=f"{right:.4f}",
            bottom=f"{bottom:.4f}",
        )
    positions = {
        frame: " ".join(f"{100 * side_px / timeline.plan.size_px[1]:.4f}" for side_px in shift_px)
        for frame, shift_px in transform.shifts_px.items()
    }
    _add(element, "adjust-conform", type="fit")
    adjustment = _add(
        element, "adjust-transform", scale=f"{transform.zoom:.5f} {transform.zoom:.5f}", position=positions[0]
    )
    if len(positions) > 1:
        animation = _add(_add(adjustment, "param", name="position"), "keyframeAnimation")
        for frame, position in positions.items():
            _add(
                animation,
                "keyframe",
                time=_time(clip.first + frame, timeline),
                value=position,
                curve="linear",
            )
    return element


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return ElementTree.SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _time(frames: int, timeline: Timeline) -> str:
    return f"{frames * timeline.rate.denominator}/{timeline.rate.numerator}s"
