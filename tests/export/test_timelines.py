"""Timelines, read back with OpenTimelineIO. Their crops must show what the reframed video does."""

from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import engine
from engine.media import open_clip
from engine.media.timecode import first_frame_number
from tests.export.squares import moving_square, square_location
from tests.media.slate import ffmpeg, write_slate

otio = pytest.importorskip("opentimelineio")

NAME = 'Ann & "Bo"\x01'
TALK = square_location(
    moving_square(1, NAME, lambda t: 0.2 + 0.05 * min(t, 3) ** 2 / 3, [(0, 4), (5, 6), (7, 8)], 8),
    moving_square(2, "Cy", lambda t: 0.8, [(4, 5), (6, 7)], 8),
)
STACKED = engine.Framing(size="180x320", stack=True)
HOUR = 90_000


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timelines")
    return open_clip(
        ffmpeg(write_slate(folder / "a.mp4", 8), folder / "a #1.mov", "-c copy -timecode 01:00:00:00")
    )


@pytest.mark.parametrize("name", ["otio", "fcpxml"])
def test_the_original_is_cut_as_the_reframe_is_with_a_marker_for_each_turn(clip, tmp_path, name):
    part = clip.between(1, 8)
    read = otio.adapters.read_from_file(str(engine.export_result(part, TALK, name, tmp_path / f"a.{name}")))
    timeline = read if name == "otio" else read[0]
    (track,) = timeline.video_tracks()
    firsts = [round(25 * start_s) for start_s, _ in engine.plan_reframe(part, TALK).spans_s]
    assert [each.source_range.start_time.to_frames() - HOUR for each in track] == firsts
    assert [each.name for each in track] == ['Ann & "Bo"', "Cy"] * 2 + ['Ann & "Bo"']
    assert timeline.duration().to_seconds() == 7
    assert {each.media_reference.target_url for each in track} == {clip.path.as_uri()}
    assert track[0].available_range().start_time.to_timecode() == "01:00:00:00"
    markers = (
        timeline.tracks.markers if name == "otio" else [marker for each in track for marker in each.markers]
    )
    zero_s = 1 if name == "otio" else -3600
    assert [each.marked_range.start_time.to_seconds() + zero_s for each in markers] == [1, 4, 5, 6, 7]
    assert (markers[1].name, markers[1].marked_range.duration.to_seconds()) == ("Cy", 1)


def otio_transforms(path, clip):
    """By segment and from the top layer down: the zoom, shifts in pixels by frame, and the bottom trim."""
    layers = otio.adapters.read_from_file(str(path)).video_tracks()
    for items in zip(*reversed(layers), strict=True):
        for item in (each for each in items if isinstance(each, otio.schema.Clip)):
            given = {
                p["Parameter ID"]: p for e in item.effects for p in e.metadata["Resolve_OTIO"]["Parameters"]
            }
            pans, tilts = (
                {int(k): key["Value"] for k, key in each["Key Frames"].items()}
                or {0: each["Parameter Value"]}
                for each in (given["transformationPan"], given["transformationTilt"])
            )
            shifts_px = {k: (180 * pans[k], 180 * clip.height / clip.width * tilts[k]) for k in sorted(pans)}
            yield (
                given["transformationZoomX"]["Parameter Value"],
                shifts_px,
                given["cropBottom"]["Parameter Value"],
            )


def fcpxml_transforms(path, clip):
    for base in ElementTree.parse(path).iterfind(".//spine/asset-clip"):
        for item in (*base.iterfind("asset-clip"), base):
            transform, trim = item.find("adjust-transform"), item.find("adjust-crop/trim-rect")
            start = Fraction(item.get("start")[:-1])
            keys = {
                25 * (Fraction(k.get("time")[:-1]) - start): k.get("value")
                for k in transform.iter("keyframe")
            }
            shifts_px = {
                int(k): 3.2 * np.array(v.split(), float)
                for k, v in (keys or {0: transform.get("position")}).items()
            }
            yield (
                float(transform.get("scale").split()[0]),
                shifts_px,
                0 if trim is None else float(trim.get("bottom")) / 100,
            )


@pytest.mark.parametrize(("name", "transforms"), [("otio", otio_transforms), ("fcpxml", fcpxml_transforms)])
def test_each_transform_puts_the_crop_where_the_reframed_video_has_it(clip, tmp_path, name, transforms):
    plan = engine.plan_reframe(clip, TALK, STACKED)
    placed = [pair for each in plan.segments for pair in zip(each.crops, plan.places(each), strict=True)]
    found = list(
        transforms(engine.export_result(clip, TALK, name, tmp_path / f"a.{name}", framing=STACKED), clip)
    )
    assert len(placed) > len(plan.segments) > 1
    assert 2 < len(found[0][1]) < 30
    media_px = np.array([clip.width, clip.height])
    for (crop, (x, y, width, height)), (zoom, shifts_px, trim) in zip(placed, found, strict=True):
        scale, frames = zoom * 180 / clip.width, np.arange(len(crop.corners_px))
        moved_px = np.transpose(
            [np.interp(frames, list(shifts_px), axis) for axis in np.transpose(list(shifts_px.values()))]
        )
        corners_px = [90, 160] + moved_px * [1, -1] + scale * (crop.corners_px - media_px / 2)
        assert np.abs(corners_px - [x, y]).max() < 1
        assert scale * crop.size_px == pytest.approx([width, height], abs=0.1)
        last_row = (1 - trim) * clip.height
        assert last_row == pytest.approx(
            crop.corners_px[0, 1] + crop.size_px[1] if y + height < 320 else clip.height
        )


def test_the_medias_path_can_be_another(clip, tmp_path):
    path = engine.export_result(clip, TALK, "fcpxml", tmp_path / "a.fcpxml", media_path="my clip.mov")
    assert 'src="my%20clip.mov"' in path.read_text()
    assert clip.path.parent.name not in path.read_text()


def test_drop_frame_timecode_is_counted_as_opentimelineio_counts_it(tmp_path):
    slate = write_slate(tmp_path / "a.mp4", 1, 30_000 / 1001)
    clip = open_clip(ffmpeg(slate, tmp_path / "a.mov", "-c copy -timecode 10:23:45;12"))
    assert first_frame_number(clip) == otio.opentime.from_timecode("10:23:45;12", 30_000 / 1001).to_frames()


@pytest.mark.parametrize(
    ("fps", "duration"), [(23.9761, "1001/24000s"), (29.98, "1001/30000s"), (12.5, "2/25s")]
)
def test_a_measured_frame_rate_becomes_one_that_editors_know(clip, tmp_path, fps, duration):
    clip = replace(clip, survey=replace(clip.survey, picture=replace(clip.survey.picture, fps=fps)))
    path = engine.export_result(clip, TALK, "fcpxml", tmp_path / "a.fcpxml")
    assert {each.get("frameDuration") for each in ElementTree.parse(path).iter("format")} == {duration}
