"""Copy a file's picture, packet for packet, into a new file with its sound moved."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream

from engine.media import matroska
from engine.media.clip import Clip
from engine.media.container import RAW_TAGS, tag_text
from engine.media.encode import writing
from engine.media.packets import copied_packets, interleave
from engine.media.retime import LOSSLESS, Retiming, Shift, add_encoder, add_recorder_encoder
from engine.progress import Progress

ISO_MUXERS = ("mp4", "mov", "3gp")
# Tags that describe a stream's old bytes.
STALE_TAGS = ("ENCODER", "DURATION", "BPS", "NUMBER_OF_", "_STATISTICS_")


def write_shifted(clip: Clip, target: Path, shifts: Sequence[Shift], progress: Progress) -> list[str]:
    """Write the whole file in its own container, with every audio track moved.

    If the clip has a recording, that is moved instead and goes before the file's own, which stay as they are.

    Returns a sentence for each thing that the user should know.
    """
    count = len(clip.sound_tracks)
    notes = [f"All {count} audio tracks were moved alike."] if count > 1 and not clip.recording else []
    with clip.file.opened(thorough=True) as source:
        muxer = _muxer_for(clip, source)
        with _writing_like(clip, source, target, muxer) as output:
            output.metadata.update(source.metadata)
            output.set_chapters(source.chapters())
            copies, sounds = {}, []
            # The recording (None) goes before the first audio track, or else last.
            streams: list[Stream | None] = list(source.streams)
            streams.insert(clip.sound_tracks[0].stream_index if clip.sound_tracks else len(streams), None)
            for stream in streams:
                if stream is None:
                    sounds += [_recorded(clip, output, muxer, shifts, notes)] if clip.recording else []
                elif stream.type == "audio" and not (clip.recording and _holds(muxer, clip, source, stream)):
                    own = [Shift(0, clip.survey.end_s, 0, 0)] if clip.recording else shifts
                    sounds.append(_moved(clip, cast(av.AudioStream, stream), output, muxer, own, notes))
                elif Disposition.attached_pic in stream.disposition and muxer == "matroska":
                    _attach_cover(clip, stream, output)
                elif _holds(muxer, clip, source, stream):
                    copies[stream.index] = _described(_add_copy(output, stream, muxer), stream)
                elif not _is_rebuilt(stream, source):
                    notes.append(f"Left out, as it cannot be copied: {_name_of(stream)}.")
            for camera in output.streams.audio[1:] if clip.recording else ():
                camera.disposition &= ~Disposition.default  # players are to choose the recording
            if _loses_pixel_shape(clip, source):
                shape = f"{clip.width}×{clip.height}"
                notes.append(f"Left out, as it cannot be copied: the flag that shows the picture at {shape}.")
            interleave(output, [copied_packets(clip, source, copies, 0.0, progress), *sounds])
    return notes


def _muxer_for(clip: Clip, source: InputContainer) -> str:
    """FFmpeg reads whole families of containers with one demuxer, but writes each with its own muxer."""
    family = clip.survey.container
    if family == "mov":
        brand = source.metadata.get("major_brand", "qt")
        return "mov" if brand.startswith("qt") else "3gp" if brand.startswith("3g") else "mp4"
    if family == "matroska":
        with clip.path.open("rb") as file:
            says_webm = b"webm" in file.read(64)
        # Browsers also record H.264 and PCM under that name, which the WebM muxer refuses.
        is_webm = says_webm and clip.survey.picture.codec != "h264"
        return "webm" if is_webm and all(t.codec in ("opus", "vorbis") for t in clip.sound_tracks) else family
    return "vob" if family == "mpeg" else family


def _writing_like(
    clip: Clip, source: InputContainer, target: Path, muxer: str
) -> AbstractContextManager[OutputContainer]:
    if clip.survey.container != "matroska":
        return writing(target, muxer, _options_for(muxer, source))
    with clip.path.open("rb") as file:
        header = matroska.Header.read(file)
    videos = (stream for stream in source.streams.video if Disposition.attached_pic not in stream.disposition)
    kept = tuple(v for v, s in zip(header.videos, videos, strict=False) if _holds(muxer, clip, source, s))
    header = replace(header, videos=kept)
    return writing(target, muxer, {"metadata_header_padding": str(header.room_bytes)}, header.write_into)


def _options_for(muxer: str, source: InputContainer) -> dict[str, str]:
    if muxer in ISO_MUXERS:
        # Phones keep place and make under keys of their own, which the default leaves out.
        own_keys = any("." in key for key in source.metadata)
        return {"movflags": "+faststart" + "+use_metadata_tags" * own_keys, "strict": "unofficial"}
    if muxer == "mpegts" and any(_codec_of(stream) in ("pcm_bluray", "pgssub") for stream in source.streams):
        return {"mpegts_m2ts_mode": "1"}
    return {}


def _moved(
    clip: Clip,
    stream: av.AudioStream,
    output: OutputContainer,
    muxer: str,
    shifts: Sequence[Shift],
    notes: list[str],
) -> Iterator[av.Packet]:
    track = next(track for track in clip.sound_tracks if track.stream_index == stream.index)
    if not (track.channels and track.rate_hz):
        notes.append(f"Left out, as it cannot be decoded: audio track {track.index + 1}.")
        return iter(())
    retiming = Retiming(clip.file, track, shifts, clip.survey.clock.origin_s)
    if retiming.can_copy(stream, muxer):
        target = _described(output.add_stream_from_template(stream), stream)
        return retiming.copied(stream, cast(av.AudioStream, target), trims=muxer in ISO_MUXERS)
    encoder = add_encoder(output, stream, muxer)
    _described(encoder, stream)
    if not track.codec.startswith(LOSSLESS):
        codec = encoder.codec_context.codec.canonical_name
        notes.append(f"Audio track {track.index + 1} had to be encoded again, as {codec}.")
    return retiming.encoded(encoder)


def _recorded(
    clip: Clip, output: OutputContainer, muxer: str, shifts: Sequence[Shift], notes: list[str]
) -> Iterator[av.Packet]:
    file, track = clip.heard
    stream = add_recorder_encoder(output, track, muxer)
    stream.disposition = Disposition.default
    own = ", and the video's own sound follows it" if clip.sound_tracks else ""
    mixed = ", mixed to stereo" if stream.codec_context.channels < track.channels else ""
    notes.append(f"{file.name} is audio track 1, as {stream.codec_context.codec.canonical_name}{mixed}{own}.")
    return Retiming(file, track, shifts, clip.survey.clock.origin_s).encoded(stream)


def _add_copy(output: OutputContainer, stream: Stream, muxer: str) -> Stream:
    copy = output.add_stream_from_template(stream, opaque=True)
    if isinstance(stream, av.VideoStream) and Disposition.attached_pic not in stream.disposition:
        copy = cast(av.VideoStream, copy)
        if stream.sample_aspect_ratio:
            copy.codec_context.sample_aspect_ratio = stream.sample_aspect_ratio
        if stream.average_rate:
            copy.codec_context.framerate = stream.average_rate
        if muxer in (*ISO_MUXERS, "avi") and (tag := stream.codec_context.codec_tag).isprintable():
            copy.codec_context.codec_tag = tag  # Apple's players take HEVC under one of its two tags only
    return copy


def _described(copy: Stream, stream: Stream) -> Stream:
    copy.metadata.update({k: v for k, v in stream.metadata.items() if not k.upper().startswith(STALE_TAGS)})
    copy.disposition = stream.disposition
    return copy


def _holds(muxer: str, clip: Clip, source: InputContainer, stream: Stream) -> bool:
    """Whether the muxer takes a stream, found by writing a header with it."""
    if stream.index == clip.survey.picture.stream_index:
        return True
    if _is_rebuilt(stream, source) or (stream.type != "attachment" and not _codec_of(stream)):
        return False
    try:
        with av.open(io.BytesIO(), "w", muxer, **RAW_TAGS) as trial:
            _add_copy(trial, source.streams[clip.survey.picture.stream_index], muxer)
            _described(_add_copy(trial, stream, muxer), stream)
            trial.start_encoding()
    except (av.FFmpegError, ValueError):
        return False
    return True


def _is_rebuilt(stream: Stream, source: InputContainer) -> bool:
    """MP4's tracks of chapters and of timecode: the muxer makes them anew from the chapters and tags."""
    is_chapters = stream.name == "bin_data" and bool(source.chapters()) and "Subtitle" in str(stream.metadata)
    return stream.type == "data" and ("timecode" in stream.metadata or is_chapters)


def _loses_pixel_shape(clip: Clip, source: InputContainer) -> bool:
    """A pixel aspect ratio that only the container holds is passed on in MP4's family and Matroska alone."""
    picture = cast(av.VideoStream, source.streams[clip.survey.picture.stream_index])
    in_packets = float(picture.codec_context.sample_aspect_ratio or 1)
    is_kept = clip.survey.container in ("mov", "matroska")
    return not is_kept and abs(clip.survey.picture.pixel_aspect / in_packets - 1) > 0.01


def _attach_cover(clip: Clip, stream: Stream, output: OutputContainer) -> None:
    """FFmpeg reads Matroska's cover as a picture stream, but would write that as a second video."""
    picture = bytes(next(clip.file.packets(stream.index)))
    tags = stream.metadata
    output.add_attachment(
        tag_text(tags.get("filename", "cover")), tags.get("mimetype", "image/jpeg"), picture
    )


def _codec_of(stream: Stream) -> str | None:
    return (
        stream.codec_context.name if stream.codec_context else stream.name if stream.type == "data" else None
    )


def _name_of(stream: Stream) -> str:
    return f"{stream.type} stream {stream.index} ({_codec_of(stream) or 'unknown format'})"
