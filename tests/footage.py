"""Generated scenes as people film and edit them, for tests of the default method."""

import numpy as np

from engine.audio.features import SAMPLE_RATE_HZ, describe_spectra, measure_spectra
from engine.media.encode import write_video
from engine.scenes import SOUND_RATE_HZ
from engine.scoring.calibration import calibration


def filmed(path, frames, heard, fps=None):
    """Frames with a scene's sound."""
    fps = fps or heard.fps
    timed = zip(np.arange(round(heard.duration_s * fps)) / fps, frames, strict=False)
    return write_video(path, timed, heard.sound_blocks(), fps=fps, sound_rate_hz=SOUND_RATE_HZ)


def as_read_ms(offset_ms, kind):
    """A real source moves before it is heard, which a measurement takes out. A drawn one does not."""
    return offset_ms - 1000 * calibration().leads_s["face" if kind in ("talker", "turns") else "object"]


def features_of(sound, start_s=0.0, block_samples=SAMPLE_RATE_HZ):
    blocks = np.split(sound.astype(np.float32), range(block_samples, len(sound), block_samples))
    return describe_spectra(np.concatenate(list(measure_spectra(blocks))), start_s, 25)


def sound_of(scene):
    """At the rate of the audio features."""
    return (
        np.concatenate(list(scene.sound_blocks())).reshape(-1, SOUND_RATE_HZ // SAMPLE_RATE_HZ).mean(axis=1)
    )


def holds(box, other):
    """Whether a box holds the middle of another."""
    middle = np.add(other[:2], other[2:]) / 2
    return box is not None and bool((box[:2] < middle).all() and (middle < box[2:]).all())
