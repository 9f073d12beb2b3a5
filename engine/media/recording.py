"""Sound from a file of its own, such as a field recorder's."""

from __future__ import annotations

from dataclasses import dataclass, replace

from engine.errors import MediaError
from engine.media.container import Clock, MediaFile
from engine.media.sound import AudioTrack, is_audible
from engine.media.survey import likeliest_tracks, sound_track


@dataclass(frozen=True)
class Recording:
    """One audio track of a file, on a clock that starts with its first sample."""

    file: MediaFile
    track: AudioTrack
    length_s: float


def open_recording(file: MediaFile) -> Recording:
    """The file's main audio track, or the next one if that is silent. Its header's length is not believed."""
    with file.opened(kind="an audio file") as container:
        sounds = container.streams.audio
        tracks = [
            (
                sound_track(index, sounds[index]),
                (sounds[index].start_time or 0) * (sounds[index].time_base or 0),
            )
            for index in likeliest_tracks(sounds)
        ]
    if not tracks:
        raise MediaError(f"{file.name} has no sound that can be decoded.")
    for track, start_s in tracks:
        timed = replace(file, clock=Clock(max(float(start_s), 0.0)))
        length_s = _length_s(timed, track)
        file.limits.check_length(file.name, length_s)
        if length_s and is_audible(timed, track, 0, length_s):
            return Recording(timed, track, length_s)
    raise MediaError(f"{file.name} is silent.")


def _length_s(file: MediaFile, track: AudioTrack) -> float:
    ends_s = (
        file.clock.time_s(packet) + (packet.duration or 0) * float(packet.time_base)
        for packet in file.packets(track.stream_index)
    )
    return max((end_s for end_s in ends_s if end_s > 0), default=0.0)
