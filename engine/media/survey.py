"""Find out what a file holds. Timestamps and decoded frames are believed; headers are not."""

from __future__ import annotations

import io
import itertools
import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from engine.errors import MediaError
from engine.media import matroska
from engine.media.container import Clock, MediaFile, readable, seek, spliced, tag_text
from engine.media.decode import Picture, decoded_frames
from engine.media.pixels import HDR_CURVES
from engine.media.sound import AudioTrack

RESTARTING = ("mpegts", "mpeg")  # containers whose clock may restart, so that every packet must be seen
HEAD_PACKETS = 3000
TAIL_S = 20.0
FASTEST_FPS = 1000
ASIDES = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions


@dataclass(frozen=True)
class Survey:
    """A file's container, clock, picture and sound.

    Attributes
    ----------
    end_s : where the last of its streams ends.
    stream_kinds : for each stream "video", "audio", "subtitle", "data", "attachment" or "cover".
    likeliest_tracks : the indices of the audio tracks that can be decoded, the one to prefer first.
    cut_short : the file ends before its header says it does.
    """

    container: str
    byte_count: int
    clock: Clock
    picture: Picture
    end_s: float
    stream_kinds: tuple[str, ...]
    sound_tracks: tuple[AudioTrack, ...]
    likeliest_tracks: tuple[int, ...]
    cut_short: bool


@dataclass
class _Scan:
    """What the packets say, in the file's own timestamps."""

    frame_times_s: array = field(default_factory=lambda: array("d"))
    last_frame_s: float = -math.inf
    last_duration_s: float = 0.0
    end_s: float = -math.inf
    ends_mid_packet: bool = False

    def read(self, packets: Iterable[av.Packet], in_slots: bool) -> int:
        count, clock = 0, Clock()
        for packet in packets:
            if in_slots:
                packet.pts = packet.dts
            time_s, duration_s = clock.time_s(packet), (packet.duration or 0) * float(packet.time_base)
            self.ends_mid_packet = packet.is_corrupt
            if packet.is_discard or math.isnan(time_s):
                continue
            self.end_s = max(self.end_s, time_s + duration_s)
            if packet.stream.type == "video":
                count += 1
                self.frame_times_s.append(time_s)
                if time_s > self.last_frame_s:
                    self.last_frame_s, self.last_duration_s = time_s, duration_s
        return count


def survey(file: MediaFile) -> Survey:
    with file.opened(thorough=True) as container:
        stream = _picture_stream(container, file)
        kind, sounds = container.format.name.split(",")[0], container.streams.audio
        scan, splices_s = _scanned(container, stream, kind, leap=kind not in RESTARTING) or _rescanned(
            file, kind
        )
        if not scan.frame_times_s:
            raise _no_frames(file)
        times_s = np.unique(scan.frame_times_s)
        # Sound before zero is an encoder's run-in, which players skip.
        starts_s = [
            max(0.0, float(s.start_time * (s.time_base or 0))) for s in sounds if s.start_time is not None
        ]
        clock = Clock(min([float(times_s[0]), *starts_s]), splices_s)
        picture = Picture(
            stream.index,
            stream.codec_context.name,
            fps=_frame_rate(times_s, stream),
            first_s=float(times_s[0]) - clock.origin_s,
            pixel_aspect=float(stream.sample_aspect_ratio or 1),
            crop_px=_container_crop(stream) if kind in ("mov", "matroska") else Picture.crop_px,
            decoder_lag_s=0.0 if kind == "avi" else None,
        )
        picture = _looked_at(replace(file, clock=clock), picture)
        end_s = scan.last_frame_s + _last_frame_length_s(scan, picture.fps)
        return Survey(
            kind,
            file.path.stat().st_size,
            clock,
            replace(
                picture, last_s=scan.last_frame_s - clock.origin_s, end_s=round(end_s - clock.origin_s, 6)
            ),
            max(scan.end_s, end_s) - clock.origin_s,
            tuple(
                "cover" if Disposition.attached_pic in s.disposition else s.type for s in container.streams
            ),
            tuple(itertools.starmap(sound_track, enumerate(sounds))),
            likeliest_tracks(sounds),
            scan.ends_mid_packet or _claimed_end_s(container, stream, kind) > max(scan.end_s, end_s) + 0.5,
        )


def _picture_stream(container: InputContainer, file: MediaFile) -> av.VideoStream:
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not container.streams:
        raise _no_frames(file)
    if not streams:
        raise MediaError(f"{file.name} is not a video: it has no moving picture.")
    streams = [stream for stream in streams if stream.codec_context]
    if not streams:
        raise MediaError(f"{file.name} has its picture in a format that cannot be decoded.")
    stream = max(
        streams,
        key=lambda s: (Disposition.default in s.disposition, s.codec_context.width * s.codec_context.height),
    )
    file.limits.check_picture(file.name, stream.codec_context.width, stream.codec_context.height)
    return stream


def _container_crop(stream: av.VideoStream) -> tuple[int, ...]:
    """PyAV 18 hides a stream's side data, but passes it on to a Matroska header, where it can be read."""
    header = io.BytesIO()
    try:
        with av.open(header, "w", "matroska") as trial:
            trial.add_stream_from_template(stream, opaque=True)
            trial.start_encoding()
    except (av.FFmpegError, ValueError):
        return Picture.crop_px
    return matroska.Header.read(io.BytesIO(header.getvalue())).crop_px(0)


def _scanned(
    container: InputContainer, picture: av.VideoStream, kind: str, leap: bool
) -> tuple[_Scan, tuple[float, ...]] | None:
    """Reads the packets, or with `leap` only the first and the last. None if the leap lands nowhere."""
    scan, splices_s = _Scan(), list[float]()
    streams = [picture, *container.streams.audio, *container.streams.subtitles]
    packets = spliced(readable(container, streams), splices_s, learn=kind in RESTARTING)
    frames = scan.read(itertools.islice(packets, HEAD_PACKETS), kind == "avi")
    tail_s = (container.duration or 0) / av.time_base - TAIL_S
    if leap and frames and tail_s > scan.end_s + TAIL_S and next(packets, None) is not None:
        if not (seek(container, tail_s) and scan.read(readable(container, streams), kind == "avi")):
            return None
    else:
        scan.read(packets, kind == "avi")
    return scan, tuple(splices_s)


def _rescanned(file: MediaFile, kind: str) -> tuple[_Scan, tuple[float, ...]]:
    with file.opened(thorough=True) as container:
        return _scanned(container, _picture_stream(container, file), kind, leap=False) or (_Scan(), ())


def _no_frames(file: MediaFile) -> MediaError:
    return MediaError(f"{file.name} is cut short or damaged: none of its frames can be decoded.")


def _frame_rate(times_s: np.ndarray, stream: av.VideoStream) -> float:
    """The usual rate. A rate from the header only serves to undo the rounding of timestamps."""
    steps_s = np.diff(times_s)
    if not len(steps_s):
        return 25.0
    middle_s = np.quantile(steps_s, 0.5, method="lower")
    usual_s = steps_s[np.abs(steps_s / middle_s - 1) < 0.34]
    measured = 1 / usual_s.mean()
    gaps = len(steps_s) - len(usual_s)
    precision = min(float(stream.time_base or 0) * (1 + gaps) / usual_s.sum(), 0.02)
    claims = (float(rate) for rate in (stream.guessed_rate, stream.average_rate) if rate)
    return min(next((r for r in claims if abs(r / measured - 1) <= precision), float(measured)), FASTEST_FPS)


def _last_frame_length_s(scan: _Scan, fps: float) -> float:
    """One frame, unless the file holds its last picture while the sound goes on."""
    return scan.last_duration_s if scan.last_duration_s > 2 / fps else 1 / fps


def _looked_at(file: MediaFile, picture: Picture) -> Picture:
    """Adds what only decoded frames tell."""
    frames = decoded_frames(file, picture, picture.first_s, threads=False)
    first_s, frame = next(frames, (0.0, None))
    if frame is None:
        raise _no_frames(file)
    fps = picture.fps
    if frame.interlaced_frame:
        # Camcorders store each field as a packet of its own.
        steps_s = np.diff([first_s, *(time_s for time_s, _ in itertools.islice(frames, 5))])
        fps /= 2 if len(steps_s) and np.median(steps_s) * fps > 1.75 else 1
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
    transposed = abs(b) > abs(a)  # the matrix takes a stored (x, y) to (a x + c y, b x + d y)
    stored_width, stored_height = picture.cropped(frame.width, frame.height)
    size_px = max(1, round(stored_width * picture.pixel_aspect)), stored_height
    width, height = size_px[::-1] if transposed else size_px
    file.limits.check_picture(file.name, width, height)
    in_slots = picture.decoder_lag_s is not None
    return replace(
        picture,
        pixel_format=frame.format.name,
        width=width,
        height=height,
        fps=fps,
        first_s=picture.first_s if in_slots else first_s,
        transposed=transposed,
        flipped_x=(c if transposed else a) < 0,
        flipped_y=(b if transposed else d) < 0,
        interlaced=frame.interlaced_frame,
        high_dynamic_range=frame.color_trc in HDR_CURVES,
        decoder_lag_s=first_s - picture.first_s if in_slots else None,
    )


def _claimed_end_s(container: InputContainer, picture: av.VideoStream, kind: str) -> float:
    if kind == "avi":  # FFmpeg scales an AVI's duration to the bytes that are left, but not its frame count
        return float(picture.frames * (picture.time_base or 0))
    return 0.0 if kind in RESTARTING else (container.duration or 0) / av.time_base


def sound_track(index: int, stream: av.AudioStream) -> AudioTrack:
    tags = {key.lower(): tag_text(value) for key, value in stream.metadata.items()}
    language, title = tags.get("language", "und"), tags.get("title") or tags.get("name", "")
    codec = stream.codec_context
    facts = (codec.name, codec.channels, codec.layout.name, codec.rate) if codec else ("unknown", 0, "", 0)
    return AudioTrack(index, stream.index, *facts, "" if language == "und" else language, title)


def likeliest_tracks(sounds: tuple[av.AudioStream, ...]) -> tuple[int, ...]:
    """The main mix before commentaries, and the file's default before the others."""

    def rank(index: int) -> tuple[bool, bool]:
        return bool(sounds[index].disposition & ASIDES), Disposition.default not in sounds[index].disposition

    return tuple(sorted((index for index, stream in enumerate(sounds) if stream.codec_context), key=rank))
