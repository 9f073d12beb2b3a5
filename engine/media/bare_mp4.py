"""An MP4 of a clip's own picture packets and one audio track, with nothing else of the original."""

from __future__ import annotations

from pathlib import Path

from av.stream import Stream

from engine.media.clip import Clip
from engine.media.encode import SOUND_RATE_HZ, add_aac, writing
from engine.media.packets import copied_packets, interleave
from engine.media.retime import Retiming, Shift
from engine.progress import Progress

BROWSER_PIXELS = 1920 * 1088


def fits_in_mp4(clip: Clip) -> bool:
    """Whether the clip is a whole file whose picture an MP4 holds as it is."""
    picture = clip.survey.picture
    return (
        clip.survey.container in ("mov", "matroska")
        and picture.codec in ("h264", "hevc")
        and picture.pixel_aspect == 1
        and not any(picture.crop_px)
        and not clip.survey.cut_short
        and (clip.start_s, clip.end_s) == (picture.first_s, picture.end_s)
    )


def plays_in_browsers(clip: Clip) -> bool:
    """Whether browsers would show that picture as we do."""
    picture = clip.survey.picture
    mirrored = picture.transposed ^ picture.flipped_x ^ picture.flipped_y
    return (
        fits_in_mp4(clip)
        and picture.codec == "h264"
        and picture.pixel_format in ("yuv420p", "yuvj420p")
        and picture.width * picture.height <= BROWSER_PIXELS
        and not (picture.interlaced or picture.high_dynamic_range or mirrored)
    )


def write_bare_mp4(clip: Clip, target: Path, progress: Progress) -> None:
    """Copy the picture and the clip's one audio track into an MP4 whose zero is `start_s`, with no tags."""
    (file, track), late_s = clip.heard, -clip.sound_delay_s
    retiming = Retiming(file, track, [Shift(clip.start_s, clip.end_s, late_s, late_s)], -clip.start_s)
    with (
        clip.file.opened(thorough=True) as source,
        writing(target, "mp4", {"movflags": "+faststart"}) as output,
    ):
        index = clip.survey.picture.stream_index
        copies: dict[int, Stream] = {index: output.add_stream_from_template(source.streams[index], True)}
        if track.codec == "aac" and track.channels <= 2 and not clip.recording:
            sound = source.streams.audio[track.index]
            packets = retiming.copied(sound, output.add_stream_from_template(sound), trims=True)
        else:
            packets = retiming.encoded(add_aac(output, SOUND_RATE_HZ, 2))
        earlier_s = clip.survey.clock.origin_s + clip.start_s
        interleave(output, [copied_packets(clip, source, copies, earlier_s, progress), packets])
