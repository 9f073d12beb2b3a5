"""The timecode at which a camera's file starts."""

from __future__ import annotations

import re

from engine.media.clip import Clip


def first_frame_number(clip: Clip) -> int:
    """The file's starting timecode as a count of frames from midnight; 0 if it has none."""
    with clip.file.opened() as container:
        tags = [stream.metadata for stream in container.streams] + [container.metadata]
        text = next(
            (value for each in tags for name, value in each.items() if name.lower() == "timecode"), ""
        )
    if not (found := re.fullmatch(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})", text)):
        return 0
    minutes, rate = 60 * int(found[1]) + int(found[2]), round(clip.fps)
    # Drop-frame timecode skips two numbers in thirty at each minute but every tenth.
    dropped = (found[4] != ":") * (rate // 15) * (minutes - minutes // 10)
    return (60 * minutes + int(found[3])) * rate + int(found[5]) - dropped
