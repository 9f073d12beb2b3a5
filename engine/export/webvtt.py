"""WebVTT cues that say who sounds."""

from functools import partial

from engine.export.cues import write_cues

write = partial(write_cues, kind="vtt")
